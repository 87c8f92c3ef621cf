#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "frontend/arguments.h"
#include "frontend/limits.h"
#include "frontend/lower.h"
#include "frontend/reach.h"
#include "frontend/resolve.h"
#include "frontend/scope.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/spellings.h"
#include "ir/status_macros.h"

namespace lamina::frontend {

absl::Status LowerReduce(const SyntaxStatement& statement, Scope& scope) {
  if (scope.axes() == 0) return MissingAxis(statement.where, 0, 0);
  const Syntax& call = *statement.value;
  const auto* op =
      std::ranges::find_if(ir::kReduceNames, [&](std::string_view name) {
        return call.kind == Syntax::Kind::kCall && call.children.size() == 2 &&
               call.child(0).IsName(name);
      });
  if (op == ir::kReduceNames.end()) {
    return ir::UserError(call.where,
                         "a reduction is sum, min or max of one expression",
                         "write it as in reduce e = sum(u**2), and take "
                         "sqrt(e) where it is used");
  }
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(call.child(1), scope));
  LAMINA_RETURN_IF_ERROR(RequireOnly(*term, kUsesGrid, "reduce"));
  const Syntax& name = *statement.names[0];
  ir::Reduce reduce = {
      .name = std::string(name.text),
      .op = static_cast<ir::ReduceOp>(op - ir::kReduceNames.begin()),
      .lattice = term->fields.Common(),
      .where = statement.where,
      .every = term->every};
  LAMINA_ASSIGN_OR_RETURN(reduce.value,
                          scope.placer().Place(*term, reduce.lattice));
  Evaluation evaluation = {reduce.value, call.child(1).where};
  if (statement.region != nullptr) {
    LAMINA_ASSIGN_OR_RETURN(
        const int region,
        scope.Expect(*statement.region, Meaning::Kind::kRegion));
    evaluation.region = &scope.program().regions[region];
    reduce.region = evaluation.region->name;
  }
  LAMINA_RETURN_IF_ERROR(CheckReach(evaluation, scope));
  scope.program().statements.emplace_back(reduce);

  const Meaning* earlier = scope.Find(name.text);
  if (earlier != nullptr && earlier->kind == Meaning::Kind::kReduction)
    return absl::OkStatus();
  scope.program().reductions.push_back({reduce.name, name.where});
  // Its readers run only when it does, so none sees an earlier step's value.
  return scope.Declare(
      name, {.kind = Meaning::Kind::kReduction,
             .term = scope.terms().Add(
                 {.value = ir::Reduced(name.text), .every = reduce.every})});
}

absl::Status LowerStop(const SyntaxStatement& statement, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(*statement.head, scope));
  LAMINA_RETURN_IF_ERROR(RequireOnly(
      *term, kUsesSettings | kUsesTime | kUsesReduction | kUsesSeries, "stop"));
  if (!term->is_condition) {
    return ir::UserError(statement.head->where, "stop needs a comparison",
                         "write it as in stop if err < 1e-6");
  }
  LAMINA_ASSIGN_OR_RETURN(const ir::Expr condition,
                          scope.placer().Place(*term));
  scope.program().statements.emplace_back(
      ir::Stop{condition, statement.where, term->every});
  return absl::OkStatus();
}

absl::Status LowerRepeat(const Syntax& passes, Scope& scope,
                         absl::FunctionRef<absl::Status()> lower_body) {
  constexpr std::string_view kWhat = "the number of passes";
  LAMINA_RETURN_IF_ERROR(
      Whole(passes, kUsesParameter, kWhat, 0, kMaxWhole, scope).status());
  LAMINA_ASSIGN_OR_RETURN(const ir::Expr count,
                          Expression(passes, kUsesParameter, kWhat, scope));
  std::vector<ir::Statement>& statements = scope.program().statements;
  statements.emplace_back(ir::Repeat{count, passes.where});
  const size_t before = statements.size();
  LAMINA_RETURN_IF_ERROR(lower_body());
  if (statements.size() == before) {
    return ir::UserError(passes.where, "the repeat is empty",
                         "write an equation between its braces");
  }
  statements.emplace_back(ir::EndRepeat{});
  return absl::OkStatus();
}

}  // namespace lamina::frontend
