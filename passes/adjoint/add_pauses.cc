#include "passes/adjoint/add_pauses.h"

#include <cstddef>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ir/expr.h"
#include "ir/location.h"
#include "ir/program.h"
#include "passes/adjoint/activity.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/pull_back.h"
#include "passes/adjoint/question.h"
#include "passes/adjoint/reverse_points.h"

namespace lamina::passes::adjoint {

std::set<std::string> ActiveScalars(const ir::Nest& nest, Activity& activity) {
  std::set<std::string> names;
  for (const ir::Nest::Update& update : nest.body) {
    if (!activity.IsActive(update.target.name())) continue;
    for (const Partial& partial :
         Partials(update.value, Leaves::kPlain, activity)) {
      if (ir::IsReduced(partial.leaf) || ir::IsTabulated(partial.leaf))
        names.insert(partial.leaf.name());
    }
  }
  return names;
}

ir::Program AddPauses(ir::Program program, const Question& question) {
  Activity activity(program, question);
  std::vector<ir::Statement> statements;
  const auto pause = [&](const ir::Location& where) {
    statements.emplace_back(ir::Repeat{ir::Constant(1), where});
    statements.emplace_back(ir::EndRepeat{});
    // One might ask for time tiles, which a repeat rules out.
    program.plans.clear();
  };
  for (size_t i = 0; i < program.statements.size(); ++i) {
    const ir::Statement& statement = program.statements[i];
    const auto* nest = std::get_if<ir::Nest>(&statement);
    if (nest != nullptr && !ActiveScalars(*nest, activity).empty())
      pause(nest->where);
    statements.push_back(statement);
    const auto* inject = std::get_if<ir::Inject>(&statement);
    if (inject != nullptr && activity.IsActive(inject->target.name()) &&
        ValuesSeen(i, program.statements, activity) == Rows::Holds::kRelayed)
      pause(inject->where);
  }
  program.statements = std::move(statements);
  return program;
}

}  // namespace lamina::passes::adjoint
