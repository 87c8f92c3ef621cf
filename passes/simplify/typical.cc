#include "passes/simplify/typical.h"

#include <cmath>
#include <map>
#include <memory>
#include <string>

#include "ir/expr.h"
#include "ir/program.h"
#include "ir/traverse.h"

namespace lamina::passes {

TypicalValue TypicalValues(const ir::Program& program) {
  using ir::Expr;
  const auto named = std::make_shared<std::map<std::string, double>>();
  const auto fold = std::make_shared<ir::Rewriter>(
      [named, grid = program.grid](Expr e) -> Expr {
        if (e.IsConstant()) return e;
        if (e.op() == ir::Op::kStencil) return e.operand(0);
        if (e.op() == ir::Op::kCoordinate && !ir::IsPadDepth(e)) {
          const auto cells = static_cast<double>(grid.shape[e.axis()]);
          return ir::Constant(grid.origin[e.axis()] +
                              0.45 * cells * grid.spacing[e.axis()]);
        }
        return ir::Constant(named->try_emplace(e.name(), 1).first->second);
      });
  *named = {{ir::TimeStep().name(), program.dt},
            {ir::Time().name(), program.dt}};
  for (int axis = 0; axis < program.grid.axes; ++axis)
    (*named)[ir::Spacing(axis).name()] = program.grid.spacing[axis];
  for (const ir::Parameter& parameter : program.parameters)
    (*named)[parameter.name] = parameter.value;
  // A reduction or a series may have any size, so two are never multiplied
  // ahead of time.
  for (const ir::Reduction& reduction : program.reductions)
    (*named)[reduction.name] =
        std::pow(10, 0.75 * StorableDecades(program.type));
  for (const ir::Series& series : program.series)
    (*named)[series.name] = std::pow(10, 0.75 * StorableDecades(program.type));
  for (const ir::Field& field : program.fields) {
    const double value = (*fold)(field.initial).value();
    (*named)[field.name] = std::isnormal(value) ? value : 1;
  }
  return [fold](Expr e) { return (*fold)(e).value(); };
}

}  // namespace lamina::passes
