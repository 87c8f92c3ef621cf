// Turns clusters into stages: decides what is stored, what is computed once,
// and the exact arithmetic that is left for each step.
#ifndef LAMINA_PASSES_STAGES_BUILD_STAGES_H_
#define LAMINA_PASSES_STAGES_BUILD_STAGES_H_

#include <vector>

#include "absl/status/statusor.h"
#include "ir/cluster.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/target.h"

namespace lamina::passes {

// Refuses a stage that is too large once its stencils are expanded.
absl::StatusOr<ir::StagedProgram> BuildStages(
    const ir::Program& program,
    const std::vector<ir::ClusteredStatement>& statements,
    const ir::Target& target);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_BUILD_STAGES_H_
