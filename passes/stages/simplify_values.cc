#include "passes/stages/simplify_values.h"

#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/traverse.h"
#include "passes/simplify/expand_stencils.h"
#include "passes/simplify/factorize.h"
#include "passes/simplify/lower_powers.h"
#include "passes/simplify/share_reciprocals.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {

ir::StagedProgram SimplifyValues(ir::StagedProgram staged,
                                 const ir::Program& program) {
  // Scalars are expected to stay near their values in the program's text.
  ir::ExprMap<double> defaults = {{ir::TimeStep(), program.dt},
                                  {ir::Time(), program.dt}};
  for (int axis = 0; axis < program.grid.axes; ++axis) {
    defaults[ir::Spacing(axis)] = program.grid.spacing[axis];
  }
  for (const ir::Parameter& parameter : program.parameters) {
    defaults[ir::Symbol(parameter.name)] = parameter.value;
  }
  for (const ir::Reduction& reduction : program.reductions) {
    defaults[ir::Reduced(reduction.name)] = 1;
  }
  ir::Rewriter fold([&defaults](ir::Expr e) {
    return e.op() == ir::Op::kSymbol ? ir::Constant(defaults[e]) : e;
  });
  const TypicalValue typical = [&fold](ir::Expr e) { return fold(e).value(); };

  for (ir::Stage* stage : AllStages(staged)) {
    if (stage->kind == ir::Stage::Kind::kNest) continue;
    const std::vector<ir::Expr> values = LowerPowers(Values(*stage));
    SetValues(*stage,
              stage->kind == ir::Stage::Kind::kGrid
                  ? ShareReciprocals(Factorize(values, stage->type, typical))
                  : ExpandStencils(values));
  }
  return staged;
}

}  // namespace lamina::passes
