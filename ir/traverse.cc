#include "ir/traverse.h"

#include <functional>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"

namespace lamina::ir {
namespace {

void Visit(Expr e, ExprSet& seen, std::vector<Expr>& order) {
  if (!seen.insert(e).second) return;
  for (const Expr operand : e.operands()) Visit(operand, seen, order);
  order.push_back(e);
}

}  // namespace

std::vector<Expr> PostOrder(const std::vector<Expr>& roots) {
  ExprSet seen;
  std::vector<Expr> order;
  for (const Expr root : roots) Visit(root, seen, order);
  return order;
}

std::vector<Expr> Collect(const std::vector<Expr>& roots, Op op) {
  std::vector<Expr> nodes = PostOrder(roots);
  std::erase_if(nodes, [op](Expr e) { return e.op() != op; });
  return nodes;
}

Expr Rewriter::operator()(Expr e) {
  if (const auto found = done_.find(e); found != done_.end()) {
    return found->second;
  }
  std::vector<Expr> operands = e.operands();
  for (Expr& operand : operands) operand = (*this)(operand);
  const Expr rebuilt = WithOperands(e, std::move(operands));
  // Folding can return an operand, which has been through the rule already.
  const Expr result = rebuilt.op() == e.op() ? rule_(rebuilt) : rebuilt;
  done_.emplace(e, result);
  return result;
}

Rewriter SubscriptRewriter(std::function<Index(const Index&)> change) {
  return Rewriter([change = std::move(change)](Expr e) {
    if (e.subscripts().empty()) return e;
    std::vector<Index> subscripts = e.subscripts();
    for (Index& subscript : subscripts) subscript = change(subscript);
    return WithSubscripts(e, std::move(subscripts));
  });
}

Expr Substitute(Expr e, const IndexMap& values) {
  return SubscriptRewriter(
      [&](const Index& index) { return Substitute(index, values); })(e);
}

Expr Shift(Expr e, const Offset& offset) {
  if (offset == Offset{}) return e;
  return SubscriptRewriter([&](const Index& index) {
    Index shifted = index;
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      shifted = shifted + index.Coefficient(kAxisNames[axis]) * offset[axis];
    }
    return shifted;
  })(e);
}

}  // namespace lamina::ir
