// A reduction is simplified like any sweep, and then becomes two stages and a
// short sum on the host. The order of its additions never depends on threads.
//
//   reduce e = sum(u*u)   --->   partial[x, z] += u*u   over y
//                                totals[z] += partial[x, z]   over x, in
//                                float64 e = the sum of totals
#ifndef LAMINA_PASSES_STAGES_REDUCTIONS_H_
#define LAMINA_PASSES_STAGES_REDUCTIONS_H_

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/stage.h"

namespace lamina::passes {

// Adds the sweep, and the host's action after it.
void AddReduceStages(const ir::Reduce& reduce, const ir::Program& program,
                     ir::StagedProgram& staged);

// op(a, b), which keeps a NaN.
ir::Expr Combine(ir::ReduceOp op, ir::Expr a, ir::Expr b);
// target = op(target, value), or just `value` where `place` is 0.
ir::Assignment Accumulate(ir::ReduceOp op, ir::Expr target, ir::Expr value,
                          const ir::Index& place);

ir::StagedProgram LowerReductions(ir::StagedProgram staged);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_REDUCTIONS_H_
