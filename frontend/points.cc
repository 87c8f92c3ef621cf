// The declaration of a point set: its positions, attributes and default.
#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/arguments.h"
#include "frontend/limits.h"
#include "frontend/lower.h"
#include "frontend/scope.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/spellings.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"

namespace lamina::frontend {
namespace {

using ir::Expr;
using Kind = Syntax::Kind;

absl::StatusOr<std::vector<Expr>> Position(const Syntax& node, Scope& scope) {
  const std::vector<const Syntax*> items = Items(node);
  if (items.size() != scope.axes()) {
    return WrongCount(node, "the point", scope.axes());
  }
  std::vector<Expr> position;
  for (const Syntax* item : items) {
    LAMINA_ASSIGN_OR_RETURN(position.emplace_back(),
                            Expression(*item, kUsesSettings | kUsesTime,
                                       "a point's position", scope));
  }
  return position;
}

bool IsLine(const Syntax* node) {
  return node->kind == Kind::kCall && node->child(0).IsName("line");
}

// line(first, last, count): evenly spaced, with both ends.
absl::Status AppendLine(const Syntax& call, Scope& scope,
                        std::vector<Expr>& at) {
  LAMINA_ASSIGN_OR_RETURN(
      const Arguments arguments,
      Arguments::Match(call, {"line", {"first", "last", "count"}, 3}));
  LAMINA_ASSIGN_OR_RETURN(const auto first,
                          Position(*arguments["first"], scope));
  LAMINA_ASSIGN_OR_RETURN(const auto last, Position(*arguments["last"], scope));
  LAMINA_ASSIGN_OR_RETURN(
      const int64_t count,
      Whole(*arguments["count"], 0, "count", 2, kMaxPoints, scope));
  LAMINA_RETURN_IF_ERROR(
      scope.placer().Charge(3 * count * scope.axes(), call.where));
  for (int64_t i = 0; i < count; ++i) {
    for (int axis = 0; axis < scope.axes(); ++axis) {
      const Expr a = first[axis];
      const Expr b = last[axis];
      at.push_back(i == count - 1 || a == b ? b
                                            : a + (b - a) * ir::Constant(i) /
                                                      ir::Constant(count - 1));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Expr>> Positions(const Syntax& node, Scope& scope) {
  const std::vector<const Syntax*> items = Items(node);
  const bool one_bare_point =
      scope.axes() > 1 && !items.empty() &&
      std::ranges::none_of(items, [](const Syntax* item) {
        return item->kind == Kind::kSequence || IsLine(item);
      });
  if (one_bare_point) return Position(node, scope);
  std::vector<Expr> at;
  for (const Syntax* item : items) {
    if (IsLine(item)) {
      LAMINA_RETURN_IF_ERROR(AppendLine(*item, scope, at));
    } else {
      LAMINA_ASSIGN_OR_RETURN(const auto position, Position(*item, scope));
      at.insert(at.end(), position.begin(), position.end());
    }
    if (at.size() > kMaxPoints * scope.axes()) {
      return ir::UserError(
          node.where,
          absl::StrCat("there are more than ", kMaxPoints, " points"),
          "give them in a file, with --in NAME.coordinates=FILE");
    }
  }
  return at;
}

// In it, `x`, `y` and `z` are the point's position.
absl::StatusOr<Expr> PointDefault(const Syntax& node, Uses allowed,
                                  std::string_view what, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(
      const Expr value,
      Expression(node, allowed | kUsesCoordinate, what, scope));
  if (std::ranges::any_of(ir::PostOrder({value}), ir::IsPadDepth)) {
    return ir::UserError(
        node.where, absl::StrCat(what, " cannot use a depth into the padding"),
        "write it with x, y and z, or multiply by it in the inject");
  }
  return ir::Rewriter([](Expr e) {
    if (e.op() != ir::Op::kCoordinate) return e;
    return ir::PointPosition(e.axis()) +
           ir::Constant(e.offset()[e.axis()]) * ir::Spacing(e.axis());
  })(value);
}

// From (tx, ty), or with defaults from {tx: 1, ty: 0}.
absl::Status DeclareAttributes(const Syntax& list, std::string_view points,
                               Scope& scope) {
  const bool has_defaults = list.kind == Kind::kDict;
  const std::vector<const Syntax*> items =
      has_defaults ? list.children : Items(list);
  std::vector<ir::Attribute>& all = scope.program().attributes;
  for (int i = 0; i < items.size(); i += has_defaults ? 2 : 1) {
    const Syntax& name = *items[i];
    ir::Attribute attribute = {.name = absl::StrCat(points, ".", name.text),
                               .points = std::string(points),
                               .where = name.where};
    if (name.kind != Kind::kName || name.text == "coordinates" ||
        ir::Find(all, attribute.name) != nullptr) {
      return ir::UserError(name.where, "this cannot name another attribute",
                           "list different names, as in attributes=(tx, ty) or "
                           "attributes={tx: 1, ty: 0}");
    }
    if (all.size() == kMaxDeclarations) {
      return ir::UserError(name.where,
                           absl::StrCat("the program declares more than ",
                                        kMaxDeclarations, " attributes"),
                           "split it into several programs");
    }
    if (has_defaults) {
      LAMINA_ASSIGN_OR_RETURN(
          attribute.initial,
          PointDefault(*items[i + 1], kUsesSettings,
                       "the default of an attribute", scope));
    }
    all.push_back(attribute);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LowerPoints(const SyntaxStatement& statement, Scope& scope) {
  if (scope.axes() == 0) return MissingAxis(statement.where, 0, 0);
  LAMINA_ASSIGN_OR_RETURN(
      const Arguments arguments,
      Arguments::Match(*statement.head,
                       {"points", {"at", "interpolation", "attributes"}}));
  ir::PointSet points;
  if (const Syntax* at = arguments["at"]) {
    LAMINA_ASSIGN_OR_RETURN(points.at, Positions(*at, scope));
    LAMINA_RETURN_IF_ERROR(scope.placer().Charge(
        points.at.size() * statement.names.size(), at->where));
  }
  if (const Syntax* kind = arguments["interpolation"]) {
    LAMINA_ASSIGN_OR_RETURN(points.interpolation, Enumerator<ir::Interpolation>(
                                                      *kind, "interpolation",
                                                      ir::kInterpolationNames));
  }
  if (statement.value != nullptr) {
    LAMINA_ASSIGN_OR_RETURN(
        points.initial,
        PointDefault(*statement.value, kUsesSettings | kUsesTime,
                     "the default of points", scope));
  }
  LAMINA_RETURN_IF_ERROR(DeclareAll(statement, Meaning::Kind::kPoints, points,
                                    scope.program().points, scope));
  if (const Syntax* list = arguments["attributes"]) {
    for (const Syntax* name : statement.names)
      LAMINA_RETURN_IF_ERROR(DeclareAttributes(*list, name->text, scope));
  }
  return absl::OkStatus();
}

}  // namespace lamina::frontend
