#include "frontend/frontend.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "frontend/checks.h"
#include "frontend/defaults.h"
#include "frontend/derived_parameters.h"
#include "frontend/expander.h"
#include "frontend/imports.h"
#include "frontend/lower.h"
#include "frontend/modules.h"
#include "frontend/parser.h"
#include "frontend/places.h"
#include "frontend/scope.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "ir/accesses.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/status_macros.h"

namespace lamina::frontend {
namespace {

struct Lowering {
  std::string_view word;
  absl::Status (*lower)(const SyntaxStatement&, Scope&);
};

// By the word that starts the statement.
constexpr std::array<Lowering, 15> kWords = {{
    {"param", LowerParam},
    {"let", LowerLet},
    {"field", LowerField},
    {"points", LowerPoints},
    {"series", LowerSeries},
    {"region", LowerRegion},
    {"array", LowerArray},
    {"inject", LowerInject},
    {"sample", LowerSample},
    {"reduce", LowerReduce},
    {"stop", LowerStop},
    {"require", LowerCheck},
    {"warn", LowerCheck},
    {"nest", LowerNest},
    {"plan", LowerPlan},
}};

// By the function that the statement calls.
constexpr std::array<Lowering, 3> kCalls = {{
    {"grid", LowerGrid},
    {"time", LowerTime},
    {"options", LowerOptions},
}};

}  // namespace

absl::Status LowerStatement(const SyntaxStatement& statement, Scope& scope) {
  if (!statement.keyword.empty()) {
    return std::ranges::find(kWords, statement.keyword, &Lowering::word)
        ->lower(statement, scope);
  }
  if (NamesATarget(statement)) return absl::OkStatus();
  if (statement.value != nullptr) return LowerEquation(statement, scope);

  const Syntax& head = *statement.head;
  if (head.kind == Syntax::Kind::kCall &&
      head.child(0).kind == Syntax::Kind::kName) {
    const Syntax& name = head.child(0);
    const auto* call = std::ranges::find(kCalls, name.text, &Lowering::word);
    if (call != kCalls.end()) return call->lower(statement, scope);
    return ir::UserError(name.where, "unknown statement " + Quote(name.text),
                         Suggest(name.text, {"grid", "time", "options"},
                                 "an equation is written TARGET = VALUE"));
  }
  if (head.IsName("stop")) {
    return ir::UserError(statement.where, "stop needs a condition",
                         "write it as in stop if err < 1e-6");
  }
  return ir::UserError(statement.where, "this expression is not a statement",
                       "assign it to a field, or enclose a line that continues "
                       "in round brackets");
}

absl::StatusOr<Parsed> ParseWithImports(std::string_view text, Imports imports,
                                        const Counts& counts) {
  SyntaxTree tree;
  LAMINA_RETURN_IF_ERROR(ParseSyntax(text, tree));
  // A plan may come before what it schedules.
  std::ranges::stable_partition(tree.statements, [](const auto& statement) {
    return statement.keyword != "plan";
  });
  Scope scope(tree.statements, counts);
  const auto places = std::make_shared<Places>(imports.file, text);
  Modules modules(imports, *places);
  absl::Status status = Expander(scope, modules, *places).Run(tree.statements);
  if (status.ok()) status = CheckExtremes(scope);
  if (!status.ok()) return places->Explain(status);

  const auto computes = [](const ir::Statement& statement) {
    return ir::GridValue(statement) != nullptr ||
           std::holds_alternative<ir::Nest>(statement);
  };
  if (std::ranges::none_of(scope.program().statements, computes)) {
    return ir::UserError({.offset = 0},
                         "the program is empty: it has nothing to compute",
                         "add an equation, such as u.forward = ..., or a nest");
  }
  Parsed parsed = {.program = std::move(scope.program()),
                   .defaults = std::move(scope.defaults()),
                   .checks = std::move(scope.checks()),
                   .imports = std::move(imports),
                   .periods = std::move(scope.periods()),
                   .lists = std::move(scope.lists())};
  for (const auto& [name, length] : counts.lengths) {
    if (parsed.lists.contains(name)) continue;
    return ir::UserError({}, Quote(name) + " is not a list parameter",
                         "give it one value, or declare it with several, as in "
                         "param frequencies = (5, 10)");
  }
  for (Period& period : parsed.periods)
    period.where = places->InProgram(period.where);
  places->MoveIntoProgram(parsed.program);
  for (Default& value : parsed.defaults)
    value.where = places->InProgram(value.where);
  for (Check& check : parsed.checks) check.places = places;
  for (const absl::Status& warning : scope.warnings())
    parsed.warnings.push_back(places->Explain(warning));
  return parsed;
}

absl::StatusOr<ir::Program> Parse(std::string_view text,
                                  std::vector<Default>* defaults,
                                  std::vector<absl::Status>* warnings) {
  LAMINA_ASSIGN_OR_RETURN(Parsed parsed, ParseWithImports(text, {}));
  if (defaults != nullptr) *defaults = std::move(parsed.defaults);
  if (warnings != nullptr) *warnings = std::move(parsed.warnings);
  return std::move(parsed.program);
}

}  // namespace lamina::frontend
