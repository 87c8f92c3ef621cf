#include "passes/extract/context.h"

#include <algorithm>
#include <string>
#include <vector>

#include "ir/accesses.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lamina::passes {

ExtractionContext MakeExtractionContext(const ir::Program& program,
                                        const ir::Target& target) {
  ExtractionContext context = {
      .axes = program.grid.axes,
      .sample_bytes = program.type == ir::ScalarType::kFloat64 ? 8 : 4,
      .is_gpu = target.is_gpu(),
      .has_time_loop = program.has_time};
  for (const std::string& name : ir::ConstantFields(program))
    context.materials.insert(name);
  return context;
}

ir::ExprSet SteadyNodes(const std::vector<ir::Expr>& roots,
                        const ExtractionContext& context) {
  ir::ExprSet steady;
  const auto is_steady = [&steady](ir::Expr e) { return steady.contains(e); };
  for (const ir::Expr e : ir::PostOrder(roots)) {
    if (e.op() == ir::Op::kRead
            ? context.materials.contains(e.name())
            : !ir::ChangesWithTime(e) &&
                  std::ranges::all_of(e.operands(), is_steady)) {
      steady.insert(e);
    }
  }
  return steady;
}

std::vector<ir::Expr> ValuesOf(const std::vector<ir::Equation>& equations) {
  std::vector<ir::Expr> values;
  values.reserve(equations.size());
  for (const ir::Equation& equation : equations) {
    values.push_back(equation.value);
  }
  return values;
}

}  // namespace lamina::passes
