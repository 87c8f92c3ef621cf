#include "frontend/resolve.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/arguments.h"
#include "frontend/derivatives.h"
#include "frontend/derived_parameters.h"
#include "frontend/scope.h"
#include "frontend/subscripts.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/field_summary.h"
#include "ir/location.h"
#include "ir/status_macros.h"

namespace lamina::frontend {
namespace {

using ir::Op;
using Kind = Syntax::Kind;
using Result = absl::StatusOr<const Term*>;

Result BuiltInName(const Syntax& node, Scope& scope) {
  Terms& terms = scope.terms();
  const std::string_view name = node.text;
  if (name == "pi") {
    return terms.Value(ir::Constant(std::numbers::pi), 0, node.where);
  }
  if (name == "dt")
    return terms.Value(ir::TimeStep(), kUsesTimeStep, node.where);
  if (name == "t") {
    return terms.Add(
        {.kind = Term::Kind::kTime, .where = node.where, .uses = kUsesTime});
  }
  for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
    const bool spacing = name == ir::Spacing(axis).name();
    // A program's own declaration hides these.
    const bool depth = name == ir::PadDepth(axis, false).name() &&
                       (node.built_in || scope.KeywordOf(name).empty());
    if (!spacing && !depth && name != ir::kAxisNames[axis]) continue;
    if (axis >= scope.axes())
      return MissingAxis(node.where, axis, scope.axes());
    if (spacing)
      return terms.Value(ir::Spacing(axis), kUsesSpacing, node.where);
    return terms.Add(
        {.kind = depth ? Term::Kind::kPadDepth : Term::Kind::kCoordinate,
         .where = node.where,
         .number = axis,
         .uses = kUsesCoordinate});
  }
  if (std::ranges::count(FunctionNames(), name) > 0) {
    return ir::UserError(node.where, Quote(name) + " is a function",
                         absl::StrCat("call it, as in ", name, "(...)"));
  }
  return scope.Unknown(node);
}

Result Name(const Syntax& node, Scope& scope) {
  const Meaning* meaning = scope.Find(node);
  if (meaning == nullptr) return BuiltInName(node, scope);
  Terms& terms = scope.terms();
  switch (meaning->kind) {
    case Meaning::Kind::kLet:
      return meaning->term;
    case Meaning::Kind::kIndex:
      return terms.Value(meaning->term->value, kUsesIndex, node.where);
    case Meaning::Kind::kParameter:
      return terms.Value(ir::Symbol(node.text), kUsesParameter, node.where);
    case Meaning::Kind::kPoints:
      return terms.Value(ir::Read(node.text, 0, {}), kUsesPoints, node.where);
    case Meaning::Kind::kSeries:
      return terms.Value(ir::Tabulated(node.text), kUsesSeries, node.where);
    case Meaning::Kind::kReduction:
      return terms.Add({.where = node.where,
                        .value = meaning->term->value,
                        .uses = kUsesReduction,
                        .every = meaning->term->every});
    case Meaning::Kind::kField: {
      const ir::Field& field = scope.program().fields[meaning->number];
      return terms.Add({.kind = Term::Kind::kField,
                        .where = node.where,
                        .number = meaning->number,
                        .uses = kUsesField,
                        .fields = ir::FieldSummary(field),
                        .every = std::max<int64_t>(field.save, 1),
                        .has_frames = field.save > 0});
    }
    default:
      return ir::UserError(
          node.where,
          absl::StrCat(Quote(node.text), " is ", Describe(meaning->kind),
                       ", not a value"),
          meaning->kind == Meaning::Kind::kArray
              ? "read one element inside a nest, as in A[i, j]"
              : "use a field, parameter or let here");
  }
}

const Term* Condition(Op op, std::vector<const Term*> operands,
                      ir::Location where, Terms& terms, bool reversed = false) {
  return terms.Add({.kind = Term::Kind::kOperation,
                    .operands = std::move(operands),
                    .where = where,
                    .op = op,
                    .reversed = reversed,
                    .is_condition = true});
}

absl::Status NotACondition(const Syntax& node) {
  return ir::UserError(
      node.text_where, Quote(node.text) + " applies only to comparisons",
      "put each comparison in round brackets, as in (a < b) & (c < d)");
}

Result Unary(const Syntax& node, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Term* operand, Resolve(node.child(0), scope));
  Terms& terms = scope.terms();
  if (node.text == "+") return operand;
  if (node.text == "-")
    return terms.Operation(Op::kNegate, {operand}, node.where);
  if (!operand->is_condition) return NotACondition(node);
  return Condition(Op::kEqual, {operand, terms.Value({}, 0, node.where)},
                   node.where, terms);
}

bool IsComparison(const Syntax& node) {
  return node.kind == Kind::kBinary &&
         std::string_view("<>=!").find(node.text[0]) != std::string_view::npos;
}

const Term* Compare(const Syntax& node, const Term* a, const Term* b,
                    Terms& terms) {
  const Op op = node.text == "=="       ? Op::kEqual
                : node.text == "!="     ? Op::kNotEqual
                : node.text.size() == 2 ? Op::kLessEqual
                                        : Op::kLess;
  return Condition(op, {a, b}, node.where, terms, node.text[0] == '>');
}

// `//` and `%`, which round down as Python's do.
Result WholeDivision(const Syntax& node, const Term& left, const Term& right,
                     Scope& scope) {
  const std::string what = "the operator " + Quote(node.text);
  LAMINA_ASSIGN_OR_RETURN(const double a, Number(left, 0, what, scope));
  LAMINA_ASSIGN_OR_RETURN(const double b, Number(right, 0, what, scope));
  const double quotient = std::floor(a / b);
  if (!std::isfinite(quotient * b)) {
    return ir::UserError(node.where, "this divides by zero or overflows",
                         "correct the divisor");
  }
  return scope.terms().Value(
      ir::Constant(node.text == "%" ? a - quotient * b : quotient), 0,
      node.where);
}

// `last` is the operand written just before the operator.
Result Infix(const Syntax& node, const Term* left, const Term* last,
             const Term* right, Scope& scope) {
  Terms& terms = scope.terms();
  if (node.text == "in") {
    return ir::UserError(node.text_where, "'in' cannot stand in a value",
                         "it belongs in the condition of an if");
  }
  if (IsComparison(node)) {
    if (!IsComparison(node.child(0)) || node.child(0).parenthesized) {
      return Compare(node, left, right, terms);
    }
    return Condition(Op::kMultiply, {left, Compare(node, last, right, terms)},
                     node.where, terms);
  }
  const bool both = node.text == "and" || node.text == "&";
  if (both || node.text == "or" || node.text == "|") {
    if (!left->is_condition || !right->is_condition) return NotACondition(node);
    return Condition(both ? Op::kMultiply : Op::kMax, {left, right}, node.where,
                     terms);
  }
  if (node.text == "//" || node.text == "%") {
    return WholeDivision(node, *left, *right, scope);
  }
  return Arithmetic(node.text, left, right, node.where, terms);
}

// Loops over the left operands, so that a long sum needs no stack.
Result Binary(const Syntax& root, Scope& scope) {
  std::vector<const Syntax*> chain;
  const Syntax* first = &root;
  for (; first->kind == Kind::kBinary && (first == &root || !first->shared);
       first = first->children[0]) {
    chain.push_back(first);
  }
  LAMINA_ASSIGN_OR_RETURN(const Term* left, Resolve(*first, scope));
  const Term* last = left;
  for (const Syntax* node : std::views::reverse(chain)) {
    LAMINA_ASSIGN_OR_RETURN(const Term* right, Resolve(node->child(1), scope));
    LAMINA_ASSIGN_OR_RETURN(left, Infix(*node, left, last, right, scope));
    LAMINA_RETURN_IF_ERROR(scope.terms().CheckLimits(*left));
    last = right;
  }
  return left;
}

// The arguments in the signature's order, up to the first that is left out.
absl::StatusOr<std::vector<const Term*>> Operands(const Syntax& call,
                                                  const Signature& signature,
                                                  Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Arguments arguments,
                          Arguments::Match(call, signature));
  std::vector<const Syntax*> nodes = arguments.list();
  for (const std::string_view parameter : signature.parameters) {
    if (arguments[parameter] != nullptr) nodes.push_back(arguments[parameter]);
  }
  std::vector<const Term*> operands;
  for (const Syntax* node : nodes) {
    LAMINA_ASSIGN_OR_RETURN(operands.emplace_back(), Resolve(*node, scope));
  }
  return operands;
}

Result Extreme(Op op, const Syntax& call, Scope& scope) {
  const std::string_view name = ir::FunctionName(op);
  LAMINA_ASSIGN_OR_RETURN(
      const std::vector<const Term*> operands,
      Operands(call, {.function = name, .variadic = true}, scope));
  if (operands.size() == 1 && IsFixed(*operands[0]))
    return ResolveExtreme(op, *operands[0], call.where, scope);
  if (operands.size() == 1 &&
      (operands[0]->uses & (kUsesTime | kUsesSeries)) != 0) {
    return ir::UserError(FirstUse(*operands[0], kUsesTime | kUsesSeries).where,
                         absl::StrCat("this changes with time, so its ", name,
                                      " is not known before the run"),
                         absl::StrCat("a material must be fixed; for a value "
                                      "at each step, write reduce NAME = ",
                                      name, "(...)"));
  }
  if (operands.size() < 2) {
    return ir::UserError(call.where,
                         absl::StrCat(name, " needs two or more arguments"),
                         absl::StrCat("it compares values at one point; for "
                                      "the whole grid, write reduce NAME = ",
                                      name, "(...)"));
  }
  const Term* result = operands[0];
  for (const Term* operand : operands | std::views::drop(1)) {
    result = scope.terms().Operation(op, {result, operand}, call.where);
  }
  return result;
}

Result Ricker(const Syntax& call, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const std::vector<const Term*> operands,
                          Operands(call, {"ricker", {"f0", "t0"}, 1}, scope));
  Terms& terms = scope.terms();
  const auto number = [&](double value) {
    return terms.Value(ir::Constant(value), 0, call.where);
  };
  const auto apply = [&](Op op, std::vector<const Term*> arguments) {
    return terms.Operation(op, std::move(arguments), call.where);
  };
  const Term* f0 = operands[0];
  const Term* t0 =
      operands.size() > 1 ? operands[1] : apply(Op::kDivide, {number(1), f0});
  const Term* t = terms.Add(
      {.kind = Term::Kind::kTime, .where = call.where, .uses = kUsesTime});
  const Term* r = apply(Op::kMultiply,
                        {apply(Op::kMultiply, {number(std::numbers::pi), f0}),
                         apply(Op::kSubtract, {t, t0})});
  const Term* square = apply(Op::kPower, {r, number(2)});
  return apply(Op::kMultiply,
               {apply(Op::kSubtract,
                      {number(1), apply(Op::kMultiply, {number(2), square})}),
                apply(Op::kExp, {apply(Op::kNegate, {square})})});
}

Result SolveCall(const Syntax& call, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(
      const std::vector<const Term*> operands,
      Operands(call, {"solve", {"eq", "target"}, 2}, scope));
  if (NamedField(*operands[1]) == nullptr) {
    return ir::UserError(call.children.back()->where,
                         "solve finds one time level of a field",
                         "write it as in solve(u.dt - f, u.forward)");
  }
  return scope.terms().Add(
      {.kind = Term::Kind::kSolve, .operands = operands, .where = call.where});
}

Result Function(Op op, const Syntax& call, const Signature& signature,
                Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const std::vector<const Term*> operands,
                          Operands(call, signature, scope));
  return scope.terms().Operation(op, operands, call.where);
}

Result Call(const Syntax& call, Scope& scope) {
  const Syntax& callee = call.child(0);
  if (callee.kind == Kind::kAttribute) return ResolveAttribute(call, scope);
  if (callee.kind != Kind::kName || scope.Find(callee) != nullptr) {
    return ir::UserError(callee.where, "this is not a function",
                         "a product needs a *, and subscripts take square "
                         "brackets");
  }
  const std::string_view name = callee.text;
  if (name == "interp") return ResolveInterp(call, scope);
  if (name == "stencil") return ResolveStencil(call, scope);
  if (name == "solve") return SolveCall(call, scope);
  if (name == "ricker") return Ricker(call, scope);
  if (name == "min") return Extreme(Op::kMin, call, scope);
  if (name == "max") return Extreme(Op::kMax, call, scope);
  if (name == "ceil" || name == "floor") {
    LAMINA_ASSIGN_OR_RETURN(const std::vector<const Term*> operands,
                            Operands(call, {name, {"value"}, 1}, scope));
    return ResolveRounding(name, *operands[0], call.where, scope);
  }
  if (name == "where") {
    return Function(Op::kSelect, call,
                    {name, {"condition", "if_true", "if_false"}, 3}, scope);
  }
  for (const Op op : {Op::kSin, Op::kCos, Op::kTan, Op::kExp, Op::kLog,
                      Op::kSqrt, Op::kTanh, Op::kAbs}) {
    if (name == ir::FunctionName(op)) {
      return Function(op, call, {name, {"value"}, 1}, scope);
    }
  }
  if (name == "sum") {
    return ir::UserError(callee.where, "sum is a reduction, not a function",
                         "give it a statement: reduce total = sum(...)");
  }
  return ir::UserError(callee.where, "unknown function " + Quote(name),
                       SuggestOrList(name, FunctionNames(), "functions"));
}

Result Dispatch(const Syntax& node, Scope& scope) {
  switch (node.kind) {
    case Kind::kNumber:
      return scope.terms().Value(ir::Constant(node.number), 0, node.where);
    case Kind::kName:
      return Name(node, scope);
    case Kind::kUnary:
      return Unary(node, scope);
    case Kind::kBinary:
      return Binary(node, scope);
    case Kind::kAttribute:
      return ResolveAttribute(node, scope);
    case Kind::kCall:
      return Call(node, scope);
    case Kind::kSubscript:
      return ResolveSubscript(node, scope);
    default:
      return ir::UserError(node.where, "expected a number or an expression",
                           "strings, tuples and lists are not values here");
  }
}

}  // namespace

absl::StatusOr<const Term*> Resolve(const Syntax& node, Scope& scope) {
  if (node.shared && scope.resolved().contains(&node))
    return scope.resolved().at(&node);
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Dispatch(node, scope));
  LAMINA_RETURN_IF_ERROR(scope.terms().CheckLimits(*term));
  if (node.shared) scope.resolved().emplace(&node, term);
  return term;
}

const Term* Arithmetic(std::string_view symbol, const Term* a, const Term* b,
                       ir::Location where, Terms& terms) {
  const Op op = symbol == "+"   ? Op::kAdd
                : symbol == "-" ? Op::kSubtract
                : symbol == "*" ? Op::kMultiply
                : symbol == "/" ? Op::kDivide
                                : Op::kPower;
  return terms.Operation(op, {a, b}, where);
}

const Term* NamedField(const Term& term) {
  const Term* inner = &term;
  while (
      inner->kind == Term::Kind::kTimeShift ||
      (inner->kind == Term::Kind::kOffset && inner->offset == ir::Offset{})) {
    inner = inner->operands[0];
  }
  return inner->kind == Term::Kind::kField ? inner : nullptr;
}

}  // namespace lamina::frontend
