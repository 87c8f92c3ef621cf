#include "frontend/derivatives.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "frontend/arguments.h"
#include "frontend/limits.h"
#include "frontend/resolve.h"
#include "frontend/scope.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/status_macros.h"
#include "ir/stencil.h"
#include "ir/weights.h"

namespace lamina::frontend {
namespace {

using ir::Op;
using Result = absl::StatusOr<const Term*>;
using Side = ir::Stencil::Spelling::Side;

// One part of a name such as `dx2dy`.
struct Derivative {
  char axis = 'x';  // Or y, z or t.
  int order = 1;
  char side = 0;  // c, l, r or none.
};

// Empty if `name` is not a derivative's.
std::vector<Derivative> SplitDerivatives(std::string_view name) {
  const auto next_is = [&name](std::string_view letters) {
    return !name.empty() && letters.find(name[0]) != std::string_view::npos;
  };
  std::vector<Derivative> parts;
  while (absl::ConsumePrefix(&name, "d")) {
    if (!next_is("xyzt")) return {};
    Derivative& part = parts.emplace_back(Derivative{.axis = name[0]});
    name.remove_prefix(1);
    if (next_is("clr")) {
      part.side = name[0];
      name.remove_prefix(1);
    } else if (next_is("123456789")) {
      const std::string_view digits = name.substr(0, name.find('d'));
      if (!absl::SimpleAtoi(digits, &part.order)) return {};
      name.remove_prefix(digits.size());
    }
  }
  return name.empty() ? parts : std::vector<Derivative>{};
}

const Term* Apply(StencilRequest request, const Term* operand,
                  ir::Location where, Scope& scope) {
  return scope.terms().Add(
      {.kind = Term::Kind::kStencil,
       .operands = {operand},
       .where = where,
       .stencil = std::make_shared<StencilRequest>(std::move(request)),
       .uses = kUsesStencil});
}

Result OperandOf(const Syntax& node, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Term* operand, Resolve(node, scope));
  // A dipole.
  if (operand->kind == Term::Kind::kValue && operand->uses == kUsesPoints)
    return operand;
  if ((operand->uses & kUsesPoints) != 0) {
    return ir::UserError(
        node.where, "a dipole is one derivative of the points alone",
        "put any factor outside it, as in 2*src.dx, or in the points' default");
  }
  LAMINA_RETURN_IF_ERROR(
      RequireOnly(*operand, kUsesGrid, "a stencil or a time level"));
  return operand;
}

absl::Status ReadWeights(const Syntax& list, Scope& scope,
                         StencilRequest& request) {
  const std::vector<const Syntax*> items = Items(list);
  if (items.empty() || items.size() > 2 * kMaxReach + 1) {
    return ir::UserError(
        list.where,
        absl::StrCat("a stencil has from 1 to ", 2 * kMaxReach + 1, " weights"),
        "write them as in weights=[-0.5, 0, 0.5]");
  }
  for (const Syntax* item : items) {
    LAMINA_ASSIGN_OR_RETURN(request.weights.emplace_back(),
                            Number(*item, 0, "a weight", scope));
  }
  request.weights_where = list.where;
  request.spelling.user_weights = true;
  return absl::OkStatus();
}

// The options that apply to every axis of one attribute or call.
absl::StatusOr<StencilRequest> CommonOptions(const Arguments& arguments,
                                             int accuracy, Scope& scope,
                                             bool one_sided = false) {
  StencilRequest request = {.spelling = {.accuracy = accuracy}};
  if (const Syntax* order = arguments["order"]) {
    LAMINA_ASSIGN_OR_RETURN(
        request.spelling.accuracy,
        Accuracy(*order, "order", scope,
                 one_sided && arguments["shift"] == nullptr));
  }
  if (const Syntax* shift = arguments["shift"]) {
    LAMINA_ASSIGN_OR_RETURN(request.spelling.shift,
                            Number(*shift, 0, "shift", scope));
    if (std::abs(*request.spelling.shift) > kMaxReach) {
      return ir::UserError(
          shift->where,
          absl::StrCat("the shift is more than ", kMaxReach, " cells"),
          "it counts cells: half a cell ahead is shift=0.5");
    }
  }
  if (const Syntax* weights = arguments["weights"]) {
    LAMINA_RETURN_IF_ERROR(ReadWeights(*weights, scope, request));
  }
  return request;
}

Result TimeDerivative(const Derivative& part, const Term* now,
                      ir::Location where, Scope& scope) {
  if (part.order > 2) {
    return ir::UserError(where, "time derivatives go up to .dt2",
                         "write the difference out with .forward and "
                         ".backward, or add a field for a lower derivative");
  }
  Terms& terms = scope.terms();
  const auto apply = [&](Op op, const Term* a, const Term* b) {
    return terms.Operation(op, {a, b}, where);
  };
  LAMINA_ASSIGN_OR_RETURN(const Term* next, ShiftInTime(now, 1, where, scope));
  LAMINA_ASSIGN_OR_RETURN(const Term* last, ShiftInTime(now, -1, where, scope));
  const Term* dt = terms.Value(ir::TimeStep(), kUsesTimeStep, where);
  const Term* two = terms.Value(ir::Constant(2), 0, where);
  if (part.order == 2) {
    const Term* ahead =
        apply(Op::kSubtract, next, apply(Op::kMultiply, two, now));
    return apply(Op::kDivide, apply(Op::kAdd, ahead, last),
                 apply(Op::kPower, dt, two));
  }
  if (part.side == 'c') {
    return apply(Op::kDivide, apply(Op::kSubtract, next, last),
                 apply(Op::kMultiply, two, dt));
  }
  return apply(Op::kDivide,
               part.side == 'l' ? apply(Op::kSubtract, now, last)
                                : apply(Op::kSubtract, next, now),
               dt);
}

Result SpaceDerivative(const Derivative& part, StencilRequest request,
                       const Term* operand, ir::Location where, Scope& scope) {
  request.axis = part.axis - 'x';
  request.order = part.order;
  request.spelling.side = part.side == 'l'   ? Side::kLeft
                          : part.side == 'r' ? Side::kRight
                                             : Side::kCenter;
  if (request.axis >= scope.axes()) {
    return MissingAxis(where, request.axis, scope.axes());
  }
  if (part.order > ir::kMaxDerivativeOrder) {
    return ir::UserError(
        where,
        absl::StrCat("derivatives go up to order ", ir::kMaxDerivativeOrder),
        "the number in .dx2 counts derivatives; for accuracy write "
        ".dx(order=8)");
  }
  return Apply(std::move(request), operand, where, scope);
}

Result Laplacian(const StencilRequest& request, const Term* operand,
                 ir::Location where, Scope& scope) {
  const Term* sum = nullptr;
  for (int axis = 0; axis < std::max(scope.axes(), 1); ++axis) {
    LAMINA_ASSIGN_OR_RETURN(
        const Term* second,
        SpaceDerivative({.axis = ir::kAxisNames[axis][0], .order = 2}, request,
                        operand, where, scope));
    sum = axis == 0 ? second
                    : scope.terms().Operation(Op::kAdd, {sum, second}, where);
  }
  return sum;
}

Signature SignatureOf(std::string_view name,
                      const std::vector<Derivative>& parts) {
  Signature signature = {.function = name};
  if (name == "laplace" || std::ranges::any_of(parts, [](const auto& part) {
        return part.axis != 't';
      })) {
    signature.parameters = {"order", "shift"};
    signature.aliases = {{"fd_order", "order"}};
    if (parts.size() == 1) signature.parameters.emplace_back("weights");
  }
  return signature;
}

// The declared attribute of `points` that `node` names, or null.
const Term* AttributeOf(const Term& points, const Syntax& node, Scope& scope) {
  const std::string name = absl::StrCat(points.value.name(), ".", node.text);
  if (ir::Find(scope.program().attributes, name) == nullptr) return nullptr;
  return scope.terms().Add({.where = node.where,
                            .value = ir::Read(name, 0, {}),
                            .uses = kUsesAttribute,
                            .points = {&points}});
}

// Kept apart from the recursion on the operand, whose frames must stay small.
[[gnu::noinline]] Result ApplyAttribute(const Syntax& node,
                                        const Syntax& attribute,
                                        const Term* operand, Scope& scope) {
  const std::string_view name = attribute.text;
  const std::vector<Derivative> parts = SplitDerivatives(name);
  const bool is_level = name == "forward" || name == "backward";
  if (name == "T") {
    return ir::UserError(
        attribute.text_where, "there is no .T for a transpose",
        "write it out: that of u.dt is -u.dtl, and that of u.dx is -u.dx");
  }
  if (parts.empty() && !is_level && name != "laplace") {
    return ir::UserError(attribute.text_where,
                         "unknown attribute " + Quote(name),
                         SuggestOrList(name,
                                       {"dx", "dy", "dz", "dx2", "dy2", "dz2",
                                        "dxl", "dxr", "laplace", "dt", "dtc",
                                        "dtl", "dt2", "forward", "backward"},
                                       "usual attributes"));
  }
  LAMINA_ASSIGN_OR_RETURN(const Arguments arguments,
                          Arguments::Match(node, SignatureOf(name, parts)));
  if (is_level) {
    return ShiftInTime(operand, name == "forward" ? 1 : -1, node.where, scope);
  }
  const bool one_sided =
      !parts.empty() && std::ranges::all_of(parts, [](const auto& part) {
        return part.axis == 't' || part.side == 'l' || part.side == 'r';
      });
  LAMINA_ASSIGN_OR_RETURN(const StencilRequest request,
                          CommonOptions(arguments,
                                        operand->fields.SpaceOrder(
                                            scope.program().grid.space_order),
                                        scope, one_sided));
  if (parts.empty()) return Laplacian(request, operand, node.where, scope);
  for (const Derivative& part : parts) {
    LAMINA_ASSIGN_OR_RETURN(
        operand,
        part.axis == 't'
            ? TimeDerivative(part, operand, node.where, scope)
            : SpaceDerivative(part, request, operand, node.where, scope));
  }
  return operand;
}

}  // namespace

absl::StatusOr<const Term*> ResolveAttribute(const Syntax& node, Scope& scope) {
  const Syntax& attribute =
      node.kind == Syntax::Kind::kCall ? node.child(0) : node;
  LAMINA_ASSIGN_OR_RETURN(const Term* operand,
                          OperandOf(attribute.child(0), scope));
  if (&node == &attribute && operand->uses == kUsesPoints &&
      operand->kind == Term::Kind::kValue) {
    if (const Term* own = AttributeOf(*operand, node, scope)) return own;
    if (SplitDerivatives(node.text).empty() && node.text != "laplace") {
      return ir::UserError(
          node.text_where,
          absl::StrCat(Quote(operand->value.name()), " has no attribute ",
                       Quote(node.text)),
          absl::StrCat("declare it, as in points ", operand->value.name(),
                       "(attributes=(", node.text, ",))"));
    }
  }
  return ApplyAttribute(node, attribute, operand, scope);
}

absl::StatusOr<const Term*> ResolveInterp(const Syntax& call, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(
      const Arguments arguments,
      Arguments::Match(call, {.function = "interp",
                              .parameters = {"order", "shift"},
                              .variadic = true}));
  const std::vector<const Syntax*>& list = arguments.list();
  if (list.size() < 2) {
    return ir::UserError(call.where, "interp needs an expression and an axis",
                         "write it as in interp(b, x, order=4)");
  }
  LAMINA_ASSIGN_OR_RETURN(const Term* result, OperandOf(*list[0], scope));
  LAMINA_ASSIGN_OR_RETURN(StencilRequest request,
                          CommonOptions(arguments, 2, scope));
  request.order = 0;
  for (int i = 1; i < list.size(); ++i) {
    LAMINA_ASSIGN_OR_RETURN(request.axis, Axis(*list[i], scope.axes()));
    result = Apply(request, result, call.where, scope);
    LAMINA_RETURN_IF_ERROR(scope.terms().CheckLimits(*result));
  }
  return result;
}

absl::StatusOr<const Term*> ResolveStencil(const Syntax& call, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(
      const Arguments arguments,
      Arguments::Match(call,
                       {"stencil", {"expr", "axis", "weights", "first"}, 3}));
  LAMINA_ASSIGN_OR_RETURN(const Term* operand,
                          OperandOf(*arguments["expr"], scope));
  LAMINA_ASSIGN_OR_RETURN(StencilRequest request,
                          CommonOptions(arguments, 0, scope));
  LAMINA_ASSIGN_OR_RETURN(request.axis, Axis(*arguments["axis"], scope.axes()));
  if (const Syntax* first = arguments["first"]) {
    LAMINA_ASSIGN_OR_RETURN(
        request.first, Whole(*first, 0, "first", -kMaxReach, kMaxReach, scope));
  } else if (request.weights.size() % 2 == 1) {
    request.first = -static_cast<int>(request.weights.size() / 2);
  } else {
    return ir::UserError(call.where, "an even number of weights has no middle",
                         "give the offset of the first, as in first=-1");
  }
  return Apply(std::move(request), operand, call.where, scope);
}

absl::StatusOr<const Term*> ShiftInTime(const Term* operand, int steps,
                                        ir::Location where, Scope& scope) {
  if ((operand->uses & kUsesSeries) != 0) {
    return ir::UserError(
        where, "a series has only this step's value",
        "take the time level or derivative of the other factors, or give the "
        "shifted values a series of their own");
  }
  if (operand->has_frames || (operand->uses & kUsesReduction) != 0) {
    return ir::UserError(
        where,
        operand->has_frames ? "a field with save= has only this step's frame"
                            : "a reduction has only its latest value",
        "take the time level or derivative of the other factors, or save what "
        "you need, as in us = u.dt2");
  }
  if (operand->fields.time_varying() || (operand->uses & kUsesTime) != 0) {
    return scope.terms().Add({.kind = Term::Kind::kTimeShift,
                              .operands = {operand},
                              .where = where,
                              .number = steps});
  }
  if (operand->fields.empty()) {
    return ir::UserError(where, "this expression does not vary in time",
                         "time levels belong to fields with a time_order");
  }
  const int field = FirstUse(*operand, kUsesField).number;
  if (!scope.program().fields[field].axes.empty()) {
    return ir::UserError(where, "a field with axes= does not vary in time",
                         "time levels belong to fields with a time_order");
  }
  return ir::UserError(
      where,
      Quote(scope.program().fields[field].name) +
          " has time_order=0, so it has no other time levels",
      "declare it with time_order=1, or time_order=2 for .backward and .dt2");
}

}  // namespace lamina::frontend
