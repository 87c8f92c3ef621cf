#include "passes/simplify/share_reciprocals.h"

#include <optional>
#include <vector>

#include "ir/expr.h"
#include "ir/traverse.h"
#include "passes/simplify/count.h"
#include "passes/simplify/outermost.h"
#include "passes/simplify/variation.h"

namespace lamina::passes {
namespace {

using ir::Expr;
using ir::Op;

// The divisions that rounding may move: not those of scalars, which the host
// does, nor those that are compared.
ir::ExprSet MovableDivisions(const std::vector<Expr>& roots) {
  Variations variations;
  ir::ExprSet divisions;
  std::vector<Expr> comparisons;
  for (const Expr e : ir::PostOrder(roots)) {
    if (IsComparison(e.op())) comparisons.push_back(e);
    if (e.op() == Op::kDivide && !variations.Of(e).scalar()) {
      divisions.insert(e);
    }
  }
  for (const Expr e : ir::Collect(comparisons, Op::kDivide)) divisions.erase(e);
  return divisions;
}

}  // namespace

std::vector<Expr> ShareReciprocals(std::vector<Expr> roots) {
  const ir::ExprSet divisions = MovableDivisions(roots);
  ir::ExprMap<int> divisors;
  for (const Expr division : divisions) ++divisors[division.operand(1)];
  OutermostRewriter share([&](Expr e) -> std::optional<Expr> {
    if (!divisions.contains(e) || divisors[e.operand(1)] < 2) {
      return std::nullopt;
    }
    return share(e.operand(0)) * (ir::Constant(1) / share(e.operand(1)));
  });
  for (Expr& root : roots) root = share(root);
  return roots;
}

}  // namespace lamina::passes
