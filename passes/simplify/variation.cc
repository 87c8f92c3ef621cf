#include "passes/simplify/variation.h"

#include "ir/expr.h"

namespace lamina::passes {

Variation Variations::Of(ir::Expr e) {
  if (const auto found = known_.find(e); found != known_.end()) {
    return found->second;
  }
  const ir::Op op = e.op();
  Variation variation = {
      .data = op == ir::Op::kRead || op == ir::Op::kIndexValue,
      .stencil = op == ir::Op::kStencil};
  if (op == ir::Op::kCoordinate) variation.axes = 1 << e.axis();
  if (op == ir::Op::kSymbol) variation.time = e == ir::Time();
  if (op == ir::Op::kRead) variation.time = !fixed_.contains(e.name());
  for (const ir::Expr operand : e.operands()) {
    const Variation inner = Of(operand);
    variation.axes |= inner.axes;
    variation.data |= inner.data;
    variation.time |= inner.time;
    variation.stencil |= inner.stencil;
  }
  known_.emplace(e, variation);
  return variation;
}

}  // namespace lamina::passes
