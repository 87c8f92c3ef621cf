#include "passes/adjoint/tangent.h"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ir/expr.h"
#include "ir/program.h"
#include "passes/adjoint/activity.h"
#include "passes/adjoint/declarations.h"
#include "passes/adjoint/differentiate.h"
#include "passes/adjoint/question.h"
#include "passes/adjoint/sum_extremes.h"

namespace lamina::passes {
namespace {

using ir::Expr;

class Linearizer {
 public:
  Linearizer(const ir::Program& program, const Question& question)
      : question_(question), activity_(program, question), scope_(program) {}

  Tangent Run() && {
    ir::Program& program = scope_.program();
    Declare(program.parameters);
    Declare(program.fields);
    Declare(program.points);
    Declare(program.arrays);
    Declare(program.reductions);
    Declare(program.series);
    Declare(program.attributes);
    program.plans.clear();
    // A change comes first, since it needs the values that its statement reads.
    std::vector<ir::Statement> samples;
    for (const ir::Statement& statement :
         std::exchange(program.statements, {})) {
      const auto* sample = std::get_if<ir::Sample>(&statement);
      if (sample == nullptr || !sample->accumulate) Flush(samples);
      std::visit([this](const auto& s) { AddChange(s); }, statement);
      if (sample != nullptr) {
        samples.push_back(statement);
      } else if (!std::holds_alternative<ir::Nest>(statement)) {
        program.statements.push_back(statement);
      }
    }
    Flush(samples);
    return {std::move(program), std::move(changes_)};
  }

 private:
  template <typename Declaration>
  void Declare(std::vector<Declaration>& declarations) {
    for (size_t i = 0, count = declarations.size(); i < count; ++i) {
      Declaration change = declarations[i];
      if (!activity_.IsActive(change.name)) continue;
      if constexpr (requires { change.initial; }) {
        change.initial =
            question_.UsesDefault(change.name) ? Of(change.initial) : Expr();
      }
      // The run gives the coordinates.
      if constexpr (requires { change.at; })
        change.at.assign(scope_.axes(), Expr());
      if constexpr (requires { change.storage; }) change.storage.reset();
      change.name = changes_[declarations[i].name] =
          scope_.Name("d_" + change.name);
      declarations.push_back(std::move(change));
    }
  }

  Expr Of(Expr value) {
    return Differentiate(value, [this](Expr e) -> std::optional<Expr> {
      if (!activity_.Of(e).active) return Expr();
      if (!e.operands().empty()) return std::nullopt;
      const std::string& name = changes_.at(e.name());
      if (e.op() == ir::Op::kRead)
        return ir::Read(name, e.level(), e.subscripts());
      if (ir::IsTabulated(e)) return ir::Tabulated(name);
      return ir::IsReduced(e) ? ir::Reduced(name) : ir::Symbol(name);
    });
  }

  // A sample stays next to those that add to it.
  void Flush(std::vector<ir::Statement>& samples) {
    for (ir::Statement& sample : std::exchange(samples, {}))
      Add(std::move(sample));
  }

  void Add(ir::Statement statement) {
    scope_.program().statements.push_back(std::move(statement));
  }

  // Renames it, unless it is not active.
  bool Change(std::string& name) const {
    if (!activity_.IsActive(name)) return false;
    name = changes_.at(name);
    return true;
  }
  bool Change(Expr& target) {
    target = Of(target);
    return !target.Is(0);
  }

  template <typename Statement>
  void AddChange(Statement s) {
    if constexpr (requires { s.value; }) {
      if constexpr (requires { s.target; }) {
        if (!Change(s.target)) return;
      } else if constexpr (requires { s.points; }) {
        if (!Change(s.points)) return;
      } else {
        if (!Change(s.name)) return;
      }
      s.value = Of(s.value);
      Add(std::move(s));
    }
  }

  void AddChange(ir::Nest nest) {
    for (const ir::Nest::Update& update : std::exchange(nest.body, {})) {
      if (ir::Nest::Update change = update; Change(change.target)) {
        change.value = Of(update.value);
        nest.body.push_back(change);
      }
      nest.body.push_back(update);
    }
    Add(std::move(nest));
  }

  const Question& question_;
  adjoint::Activity activity_;
  Declarations scope_;
  std::map<std::string, std::string> changes_;
};

}  // namespace

Tangent MakeTangent(const ir::Program& program, const Question& question) {
  return Linearizer(SumExtremes(program, question), question).Run();
}

}  // namespace lamina::passes
