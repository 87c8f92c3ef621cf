// One function for each kind of statement. Each adds to the scope's program.
#ifndef LAMINA_FRONTEND_LOWER_H_
#define LAMINA_FRONTEND_LOWER_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "frontend/scope.h"
#include "frontend/syntax.h"
#include "ir/status_macros.h"

namespace lamina::frontend {

// frontend.cc: any of those below but a repeat. It has been expanded.
absl::Status LowerStatement(const SyntaxStatement& statement, Scope& scope);

// declarations.cc
absl::Status LowerGrid(const SyntaxStatement& statement, Scope& scope);
absl::Status LowerTime(const SyntaxStatement& statement, Scope& scope);
absl::Status LowerParam(const SyntaxStatement& statement, Scope& scope);
absl::Status LowerLet(const SyntaxStatement& statement, Scope& scope);
absl::Status LowerSeries(const SyntaxStatement& statement, Scope& scope);
absl::Status LowerRegion(const SyntaxStatement& statement, Scope& scope);

// equations.cc
absl::Status LowerEquation(const SyntaxStatement& statement, Scope& scope);
absl::Status LowerInject(const SyntaxStatement& statement, Scope& scope);
absl::Status LowerSample(const SyntaxStatement& statement, Scope& scope);

// fields.cc
absl::Status LowerField(const SyntaxStatement& statement, Scope& scope);

// iteration.cc
absl::Status LowerReduce(const SyntaxStatement& statement, Scope& scope);
absl::Status LowerStop(const SyntaxStatement& statement, Scope& scope);
absl::Status LowerRepeat(const Syntax& passes, Scope& scope,
                         absl::FunctionRef<absl::Status()> lower_body);

// nests.cc
absl::Status LowerArray(const SyntaxStatement& statement, Scope& scope);
absl::Status LowerNest(const SyntaxStatement& statement, Scope& scope);

// options.cc
absl::Status LowerOptions(const SyntaxStatement& statement, Scope& scope);

// plans.cc
absl::Status LowerPlan(const SyntaxStatement& statement, Scope& scope);
// Whether it is Accera's `name = Target(...)`, which has no effect.
bool NamesATarget(const SyntaxStatement& statement);

// points.cc
absl::Status LowerPoints(const SyntaxStatement& statement, Scope& scope);

// requirements.cc: `require` and `warn if`.
absl::Status LowerCheck(const SyntaxStatement& statement, Scope& scope);

// Declares a copy of `declaration` under each of the statement's names.
template <typename Declaration>
absl::Status DeclareAll(const SyntaxStatement& statement, Meaning::Kind kind,
                        Declaration declaration, std::vector<Declaration>& list,
                        Scope& scope) {
  for (const Syntax* name : statement.names) {
    LAMINA_RETURN_IF_ERROR(
        scope.Declare(*name, {kind, static_cast<int>(list.size())}));
    declaration.name = name->text;
    declaration.where = name->where;
    list.push_back(declaration);
  }
  return absl::OkStatus();
}

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_LOWER_H_
