#include "passes/adjoint/adjoint.h"

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ir/accesses.h"
#include "ir/analysis/bounds.h"
#include "ir/program.h"
#include "passes/adjoint/add_pauses.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/fit_levels.h"
#include "passes/adjoint/question.h"
#include "passes/adjoint/reverse_defaults.h"
#include "passes/adjoint/reverse_step.h"
#include "passes/adjoint/sum_extremes.h"
#include "passes/adjoint/transposer.h"

namespace lamina::passes {
namespace {

using adjoint::Statements, adjoint::Transposer;

// The adjoints of outputs that are not fields of the step.
void DeclareSeeds(Transposer& t) {
  for (const ir::ReadKey& key : t.question.outputs) {
    const std::string& name = key.first;
    if (!t.activity.IsActive(name)) continue;
    if (ir::Find(t.primal.arrays, name) != nullptr) {
      t.result.seeds[key] = t.ArrayOf(name);
    } else if (ir::Find(t.primal.fields, name) != nullptr &&
               !t.activity.Evolves(name)) {
      t.result.seeds[key] = t.SumOf(name).name();
    }
  }
  const auto add_rows = [&t](const auto& declarations) {
    for (const auto& one : declarations) {
      if (t.activity.IsActive(one.name) &&
          t.StartsActive(one.name, one.initial))
        t.result.row_gradients[one.name] = t.RowsOf({one.name});
    }
  };
  add_rows(t.primal.points);
  add_rows(t.primal.attributes);
}

// Gives each attribute to a set of `derived` that has its owner's coordinates.
void MoveAttributes(const AdjointPrograms& programs, ir::Program& derived) {
  for (ir::Attribute& attribute : derived.attributes) {
    for (const ir::PointSet& points : derived.points) {
      if (ir::OwnerOf(programs.rows.at(points.name).source) ==
          ir::OwnerOf(attribute.name))
        attribute.points = points.name;
    }
  }
}

ir::Program WithTape(const std::multimap<size_t, ir::Equation>& equations,
                     const std::map<size_t, Statements>& nests, Transposer& t) {
  ir::Program forward = t.primal;
  if (t.result.tape.empty()) return forward;
  const ir::Program& all = t.scope.program();
  for (const Taped& taped : t.result.tape) {
    if (const ir::Field* field = ir::Find(all.fields, taped.name))
      forward.fields.push_back(*field);
    if (const ir::Array* array = ir::Find(all.arrays, taped.name))
      forward.arrays.push_back(*array);
  }
  // They name kernels, which now differ.
  forward.plans.clear();
  Statements& out = forward.statements = {};
  // A sample stays next to those that add to it.
  size_t unit = 0;
  for (size_t i = 0; i < t.primal.statements.size(); ++i) {
    const ir::Statement& statement = t.primal.statements[i];
    const auto* sample = std::get_if<ir::Sample>(&statement);
    if (sample == nullptr || !sample->accumulate) unit = out.size();
    for (auto [at, end] = equations.equal_range(i); at != end; ++at)
      out.insert(out.begin() + unit++, at->second);
    const Statements own =
        nests.contains(i) ? nests.at(i) : Statements{statement};
    out.insert(out.end(), own.begin(), own.end());
  }
  return forward;
}

}  // namespace

AdjointPrograms MakeAdjoint(const ir::Program& program,
                            const Question& question) {
  const ir::Program primal =
      adjoint::AddPauses(SumExtremes(program, question), question);
  Transposer t(primal, question);
  AdjointPrograms& result = t.result;
  adjoint::ReversedStep step = ReverseStep(t);
  DeclareSeeds(t);
  result.forward =
      WithTape(t.tape.Choose(step.statements, result.tape), step.nests, t);
  Statements finish = ReverseDefaults(step.between, t);

  std::set<std::string> kept;
  for (const auto& [key, name] : result.gradients) kept.insert(name);
  result.finish = t.scope.With(std::move(finish), std::exchange(kept, {}));
  for (ir::Field& field : result.finish.fields) field.time_order = 0;
  result.finish.backward = false;
  result.finish.steps = 1;
  std::erase_if(result.handed, [&result](const auto& entry) {
    return ir::Find(result.finish.fields, entry.first) == nullptr &&
           ir::Find(result.finish.arrays, entry.first) == nullptr;
  });

  std::vector<ir::ReadKey> handed;
  for (const auto& [name, key] : result.handed)
    kept.insert(handed.emplace_back(key).first);
  for (const auto& [key, name] : result.seeds) kept.insert(name);
  for (const auto& [source, name] : result.row_gradients) kept.insert(name);
  for (const Relay& relay : result.handed_sums) kept.insert(relay.to);
  result.reverse = t.scope.With(std::move(step.statements), std::move(kept));
  MoveAttributes(result, result.reverse);
  MoveAttributes(result, result.finish);
  result.reverse.backward = !primal.backward;
  // A threshold suits the size of the waves, and not that of their adjoints.
  result.reverse.options.zero_threshold.reset();
  result.finish.options.zero_threshold.reset();
  adjoint::FitLevels(t.levelled, handed, result.reverse);
  result.active = t.activity.names();
  result.shapes = t.gatherer.shapes();
  return std::move(result);
}

}  // namespace lamina::passes
