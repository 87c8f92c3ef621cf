#include "frontend/solve.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/print.h"
#include "ir/traverse.h"

namespace lamina::frontend {
namespace {

using ir::Expr;
using ir::Op;

// slope*target - rest
struct Linear {
  Expr slope;
  Expr rest;
};

// Subtracts, but keeps a double negative out of the result.
Expr Minus(Expr a, Expr b) {
  if (b.op() == Op::kNegate) return a + b.operand(0);
  return a - b;
}

Expr Plus(Expr a, Expr b) {
  if (b.op() == Op::kNegate) return a - b.operand(0);
  return a + b;
}

// `e` as a linear form, given those of the nodes that hold the target.
std::optional<Linear> Combine(Expr e, const ir::ExprMap<Linear>& forms) {
  const auto holds = [&](int i) { return forms.contains(e.operand(i)); };
  const auto form = [&](int i) {
    return holds(i) ? forms.at(e.operand(i)) : Linear{Expr(), -e.operand(i)};
  };
  const Linear a = form(0);
  const Linear b = form(static_cast<int>(e.operands().size()) - 1);
  switch (e.op()) {
    case Op::kAdd:
      return Linear{Plus(a.slope, b.slope), Plus(a.rest, b.rest)};
    case Op::kSubtract:
      return Linear{Minus(a.slope, b.slope), Minus(a.rest, b.rest)};
    case Op::kNegate:
      return Linear{-a.slope, -a.rest};
    case Op::kMultiply:
      if (!holds(0))
        return Linear{e.operand(0) * b.slope, e.operand(0) * b.rest};
      if (holds(1)) return std::nullopt;
      return Linear{a.slope * e.operand(1), a.rest * e.operand(1)};
    case Op::kDivide:
      if (holds(1)) return std::nullopt;
      return Linear{a.slope / e.operand(1), a.rest / e.operand(1)};
    case Op::kSelect:
      if (holds(0)) return std::nullopt;
      return Linear{
          ir::Make(Op::kSelect, {e.operand(0), form(1).slope, b.slope}),
          ir::Make(Op::kSelect, {e.operand(0), form(1).rest, b.rest})};
    default:
      return std::nullopt;
  }
}

}  // namespace

absl::StatusOr<Expr> Solve(const std::vector<Expr>& nodes, Expr target,
                           ir::Location where) {
  const auto name = [&] { return ir::ToSource(target, {}); };
  const auto implicit = [&] {
    return ir::UserError(
        where,
        absl::StrCat("the equation reads ", name(),
                     " at other points, so it is implicit"),
        "solve finds one point at a time: apply derivatives, averages and "
        "offsets to an earlier time level");
  };
  ir::ExprMap<Linear> forms;
  for (const Expr e : nodes) {
    if (e == target) {
      forms.emplace(e, Linear{ir::Constant(1), Expr()});
    } else if (e.op() == Op::kRead) {
      if (e.name() == target.name() && e.level() == target.level()) {
        return implicit();
      }
    } else if (std::ranges::any_of(e.operands(), [&](Expr operand) {
                 return forms.contains(operand);
               })) {
      if (e.op() == Op::kStencil) return implicit();
      const std::optional<Linear> form = Combine(e, forms);
      if (!form) {
        return ir::UserError(
            where, absl::StrCat("the equation is not linear in ", name()),
            "use an earlier time level in the non-linear term, or write the "
            "update out");
      }
      forms.emplace(e, *form);
    }
  }
  const auto root = forms.find(nodes.back());
  if (root == forms.end() || root->second.slope.Is(0)) {
    return ir::UserError(
        where, absl::StrCat("the equation does not depend on ", name()),
        "add a term that holds it, such as a time derivative");
  }
  return root->second.rest / root->second.slope;
}

}  // namespace lamina::frontend
