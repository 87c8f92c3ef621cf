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
#include "ir/program.h"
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

// The arithmetic below moves minus signs outward, where most of them cancel.
bool IsNegated(Expr e) {
  return e.op() == Op::kNegate || (e.IsConstant() && e.value() < 0);
}

Expr Unsigned(Expr e) { return IsNegated(e) ? -e : e; }

Expr Plus(Expr a, Expr b) {
  if (!IsNegated(a)) return IsNegated(b) ? a - Unsigned(b) : a + b;
  return IsNegated(b) ? -(Unsigned(a) + Unsigned(b)) : b - Unsigned(a);
}

// A product or a quotient.
Expr Scale(Op op, Expr a, Expr b) {
  const Expr size = ir::Make(op, {Unsigned(a), Unsigned(b)});
  return IsNegated(a) == IsNegated(b) ? size : -size;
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
      return Linear{Plus(a.slope, -b.slope), Plus(a.rest, -b.rest)};
    case Op::kNegate:
      return Linear{-a.slope, -a.rest};
    case Op::kMultiply:
      if (!holds(0)) {
        return Linear{Scale(e.op(), e.operand(0), b.slope),
                      Scale(e.op(), e.operand(0), b.rest)};
      }
      [[fallthrough]];
    case Op::kDivide:
      if (holds(1)) return std::nullopt;
      return Linear{Scale(e.op(), a.slope, e.operand(1)),
                    Scale(e.op(), a.rest, e.operand(1))};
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
                           ir::Location where, const ir::Program& program) {
  const auto name = [&] { return ir::ToSource(target, program); };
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
        program.backward
            ? "add a term that holds it: as time runs backward, that is .dtl "
              "and not .dt"
            : "add a term that holds it, such as a time derivative");
  }
  return Scale(Op::kDivide, root->second.rest, root->second.slope);
}

}  // namespace lamina::frontend
