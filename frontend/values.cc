#include "frontend/values.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/arguments.h"
#include "frontend/defaults.h"
#include "frontend/limits.h"
#include "frontend/resolve.h"
#include "frontend/scope.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/spellings.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"
#include "ir/weights.h"

namespace lamina::frontend {
namespace {

using ir::Expr;
using ir::Index;
using ir::Op;

std::optional<Index> AffineStep(Expr e, const ir::ExprMap<Index>& done) {
  const auto operand = [&](int i) { return done.at(e.operand(i)); };
  switch (e.op()) {
    case Op::kConstant:
      if (e.value() != std::trunc(e.value()) ||
          std::abs(e.value()) > kMaxWhole) {
        return std::nullopt;
      }
      return Index(static_cast<int64_t>(e.value()));
    case Op::kSymbol:
      return Index::Variable(e.name());
    case Op::kCoordinate:
    case Op::kIndexValue:
      if (ir::IsPadDepth(e)) return std::nullopt;
      return e.subscripts()[0];
    case Op::kAdd:
      return operand(0) + operand(1);
    case Op::kSubtract:
      return operand(0) - operand(1);
    case Op::kNegate:
      return -operand(0);
    case Op::kMultiply:
      if (!operand(0).IsConstant() && !operand(1).IsConstant()) {
        return std::nullopt;
      }
      return operand(0) * operand(1);
    default:
      return std::nullopt;
  }
}

bool WithinLimit(const Index& index) {
  return std::abs(index.constant()) <= kMaxWhole &&
         std::ranges::all_of(index.terms(), [](const Index::Term& term) {
           return std::abs(term.coefficient) <= kMaxWhole;
         });
}

}  // namespace

absl::StatusOr<Expr> Expression(const Syntax& node, Uses allowed,
                                std::string_view what, Scope& scope,
                                ir::Lattice location) {
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(node, scope));
  LAMINA_RETURN_IF_ERROR(RequireOnly(*term, allowed, what));
  return scope.placer().Place(*term, location);
}

std::optional<double> DefaultValue(Expr e, const ir::Program& program) {
  if (e.IsConstant()) return e.value();
  const Expr folded = ir::Rewriter([&program](Expr node) {
    if (node.op() != Op::kSymbol) return node;
    if (node == ir::TimeStep()) return ir::Constant(program.dt);
    if (const auto* parameter = ir::Find(program.parameters, node.name())) {
      return ir::Constant(parameter->value);
    }
    for (int axis = 0; axis < program.grid.axes; ++axis) {
      if (node == ir::Spacing(axis)) {
        return ir::Constant(program.grid.spacing[axis]);
      }
    }
    return node;
  })(e);
  return folded.IsConstant() ? std::optional(folded.value()) : std::nullopt;
}

absl::StatusOr<double> Number(const Term& term, Uses allowed,
                              std::string_view what, Scope& scope) {
  LAMINA_RETURN_IF_ERROR(RequireOnly(term, allowed, what));
  LAMINA_ASSIGN_OR_RETURN(const Expr e, scope.placer().Place(term));
  const double value = DefaultValue(e, scope.program()).value_or(NAN);
  if (!std::isfinite(value) && scope.IsEstimated(e)) return 1.0;
  return AsFinite(value, what, term.where);
}

absl::StatusOr<double> Number(const Syntax& node, Uses allowed,
                              std::string_view what, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(node, scope));
  return Number(*term, allowed, what, scope);
}

absl::StatusOr<double> Positive(const Syntax& node, Uses allowed,
                                std::string_view what, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const double value,
                          Number(node, allowed, what, scope));
  return AsPositive(value, what, node.where);
}

absl::StatusOr<int64_t> Whole(const Syntax& node, Uses allowed,
                              std::string_view what, int64_t least,
                              int64_t most, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const double value,
                          Number(node, allowed, what, scope));
  return AsWhole(value, what, least, most, node.where);
}

absl::StatusOr<int64_t> StepsBetween(const Syntax& node, std::string_view what,
                                     Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Expr value,
                          Expression(node, kUsesSettings, what, scope));
  if (value.IsConstant())
    return Whole(node, kUsesSettings, what, 1, kMaxWhole, scope);
  std::vector<Period>& periods = scope.periods();
  const auto known = std::ranges::find(periods, value, &Period::value);
  if (known != periods.end()) return known->steps;
  for (const Expr symbol : ir::Collect({value}, Op::kSymbol)) {
    for (ir::Parameter& parameter : scope.program().parameters)
      parameter.sets_period |= parameter.name == symbol.name();
  }
  // A default that is no count is refused only if a run keeps it.
  const std::vector<int64_t>& given = scope.counts().periods;
  const int64_t steps =
      periods.size() < given.size()
          ? given[periods.size()]
          : AsWhole(DefaultValue(value, scope.program()).value_or(1), what, 1,
                    kMaxWhole, node.where)
                .value_or(1);
  periods.push_back({value, what, node.where, steps});
  return steps;
}

absl::StatusOr<int> Accuracy(const Syntax& node, std::string_view what,
                             Scope& scope, bool one_sided) {
  LAMINA_ASSIGN_OR_RETURN(const double value, Number(node, 0, what, scope));
  if (one_sided) return AsWhole(value, what, 1, ir::kMaxAccuracy, node.where);
  if (value >= 2 && value <= ir::kMaxAccuracy && std::fmod(value, 2) == 0) {
    return static_cast<int>(value);
  }
  return ir::UserError(
      node.where, absl::StrCat(what, " is ", value),
      absl::StrCat("it must be an even number from 2 to ", ir::kMaxAccuracy));
}

std::optional<Index> AsAffine(Expr e) {
  ir::ExprMap<Index> done;
  for (const Expr node : ir::PostOrder({e})) {
    const std::optional<Index> index = AffineStep(node, done);
    if (!index || !WithinLimit(*index)) return std::nullopt;
    done.emplace(node, *index);
  }
  return done.at(e);
}

absl::StatusOr<Index> Affine(const Syntax& node, Uses allowed,
                             std::string_view what, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Expr e, Expression(node, allowed, what, scope));
  if (const std::optional<Index> index = AsAffine(e)) return *index;
  return ir::UserError(
      node.where,
      absl::StrCat(what, " must be affine, with whole numbers up to ",
                   kMaxWhole),
      "add and subtract names, and multiply them only by whole numbers");
}

absl::StatusOr<Index> Size(const Syntax& node, std::string_view what,
                           Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Index size,
                          Affine(node, kUsesParameter, what, scope));
  if (!size.IsConstant() || size.constant() > 0) return size;
  return ir::UserError(node.where, absl::StrCat(what, " is ", size.constant()),
                       "it must be greater than zero");
}

absl::StatusOr<ir::Layout> LayoutValue(const Syntax& node, Scope& scope) {
  ir::Layout layout = {.kind = ir::Layout::Kind::kStrides};
  if (node.kind != Syntax::Kind::kSequence) {
    LAMINA_ASSIGN_OR_RETURN(layout.kind, Enumerator<ir::Layout::Kind>(
                                             node, "layout", ir::kLayoutNames));
    return layout;
  }
  for (const Syntax* stride : node.children) {
    LAMINA_ASSIGN_OR_RETURN(layout.strides.emplace_back(),
                            Whole(*stride, 0, "a stride", 1, kMaxWhole, scope));
  }
  return layout;
}

}  // namespace lamina::frontend
