#include "passes/partition/ranks.h"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <variant>

#include "ir/accesses.h"
#include "ir/expr.h"
#include "ir/kernel.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/step.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lamina::passes {
namespace {

// Goes backward. A row is summed once, when the samples that add to it are
// done.
void AddSums(ir::Step<ir::Stage>& step, const ir::Program& program,
             bool& next_adds) {
  for (size_t i = step.size(); i-- > 0;) {
    AddSums(step[i].body, program, next_adds);
    const ir::Stage* stage = step[i].work();
    if (stage == nullptr) continue;
    const bool samples = stage->kind == ir::Stage::Kind::kSample;
    const ir::Assignment output = stage->outputs.front();
    if (samples && !next_adds &&
        ir::IsInjected(output.target.name(), program) &&
        !HasPartialRows(output.target.name(), program))
      step.insert(step.begin() + i + 1,
                  {ir::host::SumSamples{output.target.name()}});
    next_adds = samples && output.mode == ir::Assignment::Mode::kAdd;
  }
}

// `whole` are the sets that were summed after their latest sample.
void AddSumsBeforeUse(ir::Step<ir::Stage>& step, const ir::Program& program,
                      std::set<std::string>& whole) {
  for (size_t i = 0; i < step.size(); ++i) {
    AddSumsBeforeUse(step[i].body, program, whole);
    const ir::Stage* stage = step[i].work();
    if (stage == nullptr || !stage->has_points()) continue;
    const ir::Assignment output = stage->outputs.front();
    for (const ir::Expr read : ir::Collect({output.value}, ir::Op::kRead)) {
      const std::string& name = read.name();
      if (name != output.target.name() && HasPartialRows(name, program) &&
          whole.insert(name).second)
        step.insert(step.begin() + i++, {ir::host::SumSamples{name}});
    }
    whole.erase(output.target.name());
  }
}

void Overlap(ir::Step<ir::Kernel>& step) {
  for (size_t i = 0; i < step.size(); ++i) {
    Overlap(step[i].body);
    auto* exchange = step[i].As<ir::host::Exchange>();
    const ir::Kernel* next = i + 1 < step.size() ? step[i + 1].work() : nullptr;
    if (exchange != nullptr && next != nullptr)
      exchange->overlaps = next->stage.kind == ir::Stage::Kind::kGrid;
  }
}

}  // namespace

ir::StagedProgram SumInjectedSamples(ir::StagedProgram staged,
                                     const ir::Program& program,
                                     const ir::Target& target) {
  bool next_adds = false;
  if (!target.distributed) return staged;
  AddSums(staged.step, program, next_adds);
  std::set<std::string> whole;
  AddSumsBeforeUse(staged.step, program, whole);
  return staged;
}

bool HasPartialRows(const std::string& points, const ir::Program& program) {
  if (!ir::IsInjected(points, program)) return ir::IsSampled(points, program);
  // Only the transpose of an injection has taps of its own.
  return std::ranges::any_of(program.statements, [&](const ir::Statement& s) {
    const auto* sample = std::get_if<ir::Sample>(&s);
    return sample != nullptr && sample->points == points && sample->taps;
  });
}

PlannedProgram OverlapExchanges(PlannedProgram planned) {
  Overlap(planned.step);
  Overlap(planned.prepare);
  return planned;
}

}  // namespace lamina::passes
