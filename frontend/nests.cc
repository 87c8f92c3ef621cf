#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/arguments.h"
#include "frontend/limits.h"
#include "frontend/lower.h"
#include "frontend/resolve.h"
#include "frontend/scope.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/location.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/spellings.h"
#include "ir/status_macros.h"

namespace lamina::frontend {
namespace {

using Role = ir::Array::Role;

constexpr Uses kUsesNest = kUsesParameter | kUsesArray | kUsesIndex;
constexpr std::array<std::string_view, ir::kMaxRank> kSubscriptNames = {
    "i0", "i1", "i2", "i3", "i4", "i5", "i6", "i7"};

Meaning IndexNamed(std::string_view variable, ir::Location where,
                   Scope& scope) {
  return {
      .kind = Meaning::Kind::kIndex,
      .term = scope.terms().Value(ir::IndexValue(ir::Index::Variable(variable)),
                                  kUsesIndex, where)};
}

absl::StatusOr<ir::Expr> ArrayDefault(const Syntax& node, int rank,
                                      Scope& scope) {
  for (int i = 0; i < rank; ++i) {
    scope.SetLocal(kSubscriptNames[i],
                   IndexNamed(absl::StrCat("dim.", i), node.where, scope));
  }
  absl::StatusOr<ir::Expr> value =
      Expression(node, kUsesNest, "an array's default", scope);
  scope.ClearLocals();
  return value;
}

absl::Status ReadLoops(const Syntax& call, Scope& scope, ir::Nest& nest) {
  constexpr std::string_view kRemedy =
      "name each loop and its extent, as in nest copy(i=8, j=n)";
  if (call.children.size() < 2 || call.children.size() > kMaxLoops + 1) {
    return ir::UserError(
        call.where, absl::StrCat("a nest has from 1 to ", kMaxLoops, " loops"),
        kRemedy);
  }
  for (int i = 1; i < call.children.size(); ++i) {
    const Syntax& loop = call.child(i);
    if (loop.kind != Syntax::Kind::kKeyword) {
      return ir::UserError(loop.where, "expected INDEX=EXTENT", kRemedy);
    }
    LAMINA_ASSIGN_OR_RETURN(const ir::Index extent,
                            Size(loop.child(0), "a loop's extent", scope));
    LAMINA_RETURN_IF_ERROR(
        scope.DeclareLocal({.kind = Syntax::Kind::kName,
                            .text = loop.text,
                            .where = loop.text_where},
                           IndexNamed(loop.text, loop.text_where, scope)));
    nest.loops.push_back({std::string(loop.text), extent});
  }
  return absl::OkStatus();
}

absl::StatusOr<ir::Nest::Update> ReadUpdate(const SyntaxStatement& statement,
                                            Uses allowed, Scope& scope) {
  const Syntax& head = *statement.head;
  if (statement.value == nullptr || head.kind != Syntax::Kind::kSubscript) {
    return ir::UserError(head.where,
                         "a nest holds assignments to array elements",
                         "write one as in C[i, j] += A[i, k]*B[k, j]");
  }
  LAMINA_ASSIGN_OR_RETURN(const int number,
                          scope.Expect(head.child(0), Meaning::Kind::kArray));
  if (const ir::Array& array = scope.program().arrays[number];
      array.role == Role::kInput || array.role == Role::kConst) {
    return ir::UserError(
        head.where,
        absl::StrCat(Quote(array.name),
                     " has role=", ir::kRoleNames[static_cast<int>(array.role)],
                     ", so it cannot be written"),
        "declare it with role=input_output or role=temp");
  }
  LAMINA_ASSIGN_OR_RETURN(const Term* target, Resolve(head, scope));
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(*statement.value, scope));
  LAMINA_RETURN_IF_ERROR(RequireOnly(*term, allowed, "this nest"));
  const std::string_view operation = statement.operation;
  if (operation == "-=") {
    term = scope.terms().Operation(ir::Op::kNegate, {term}, statement.where);
  } else if (operation == "*=" || operation == "/=") {
    term = Arithmetic(operation.substr(0, 1), target, term, statement.where,
                      scope.terms());
  }
  LAMINA_ASSIGN_OR_RETURN(const ir::Expr value, scope.placer().Place(*term));
  return ir::Nest::Update{.target = target->value,
                          .value = value,
                          .accumulate = operation == "+=" || operation == "-=",
                          .where = statement.where};
}

}  // namespace

absl::Status LowerArray(const SyntaxStatement& statement, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(
      const Arguments arguments,
      Arguments::Match(*statement.head,
                       {.function = "array",
                        .parameters = {"shape", "role", "layout", "dtype"},
                        .required = 1,
                        .aliases = {{"element_type", "dtype"}}}));
  const std::vector<const Syntax*> shape = Items(*arguments["shape"]);
  if (shape.empty() || shape.size() > ir::kMaxRank) {
    return ir::UserError(
        arguments["shape"]->where,
        absl::StrCat("an array has from 1 to ", ir::kMaxRank, " dimensions"),
        "for a single value write shape=(1,)");
  }
  ir::Array array;
  for (const Syntax* size : shape) {
    LAMINA_ASSIGN_OR_RETURN(array.shape.emplace_back(),
                            Size(*size, "an array's size", scope));
  }
  if (const Syntax* role = arguments["role"]) {
    LAMINA_ASSIGN_OR_RETURN(array.role,
                            Enumerator<Role>(*role, "role", ir::kRoleNames));
  }
  if (const Syntax* layout = arguments["layout"]) {
    LAMINA_ASSIGN_OR_RETURN(array.layout, LayoutValue(*layout, scope));
    if (array.layout.kind == ir::Layout::Kind::kStrides &&
        array.layout.strides.size() != shape.size()) {
      return ir::UserError(layout->where,
                           "the layout and the shape differ in length",
                           "give one stride for each dimension");
    }
  }
  if (const Syntax* dtype = arguments["dtype"]) {
    LAMINA_ASSIGN_OR_RETURN(array.type, FloatType(*dtype));
  }
  if (statement.value != nullptr) {
    LAMINA_ASSIGN_OR_RETURN(
        array.initial, ArrayDefault(*statement.value, shape.size(), scope));
  }
  return DeclareAll(statement, Meaning::Kind::kArray, array,
                    scope.program().arrays, scope);
}

absl::Status LowerNest(const SyntaxStatement& statement, Scope& scope) {
  std::vector<ir::Statement>& statements = scope.program().statements;
  const Syntax& name = *statement.names[0];
  LAMINA_RETURN_IF_ERROR(scope.Declare(
      name, {Meaning::Kind::kNest, static_cast<int>(statements.size())}));
  ir::Nest nest = {.name = std::string(name.text), .where = name.where};
  LAMINA_RETURN_IF_ERROR(ReadLoops(*statement.head, scope, nest));
  // A loop called `t` hides the time, from earlier lets too.
  const Uses allowed = kUsesNest | kUsesSettings | kUsesReduction |
                       kUsesSeries |
                       (scope.Find("t") == nullptr ? kUsesTime : Uses{0});
  for (const SyntaxStatement& line : statement.body) {
    if (line.keyword == "let") {
      LAMINA_RETURN_IF_ERROR(LowerLet(line, scope));
    } else {
      LAMINA_ASSIGN_OR_RETURN(nest.body.emplace_back(),
                              ReadUpdate(line, allowed, scope));
    }
  }
  scope.ClearLocals();
  if (nest.body.empty()) {
    return ir::UserError(name.where, "the nest assigns nothing",
                         "write an assignment between its braces");
  }
  statements.emplace_back(std::move(nest));
  return absl::OkStatus();
}

}  // namespace lamina::frontend
