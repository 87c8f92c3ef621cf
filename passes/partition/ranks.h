// What a step needs when the grid is divided among ranks. FillHalos has placed
// the exchanges.
#ifndef LAMINA_PASSES_PARTITION_RANKS_H_
#define LAMINA_PASSES_PARTITION_RANKS_H_

#include <string>

#include "ir/program.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "passes/plan/plan_kernels.h"

namespace lamina::passes {

// Each rank samples only its own taps, so a row that is injected again must be
// summed first. Other rows are summed once, when they are output.
//
//   sample_rec;  inject_rec   --->   sample_rec;  sum samples of rec;
//   inject_rec
ir::StagedProgram SumInjectedSamples(ir::StagedProgram staged,
                                     const ir::Program& program,
                                     const ir::Target& target);

// Whether each rank holds only its own part of the set's rows between steps.
// That is so if nothing injects them. It is also so in an adjoint that adds to
// them, which sums a row just before it is read, and then clears it.
bool HasPartialRows(const std::string& points, const ir::Program& program);

// Lets each exchange go on while the sweep after it does its inner points.
PlannedProgram OverlapExchanges(PlannedProgram planned);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_PARTITION_RANKS_H_
