#include "passes/lower/place_barriers.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "ir/index.h"
#include "ir/module.h"
#include "ir/statement.h"

namespace lamina::passes {
namespace {

using Caches = std::set<std::string>;

// What has happened since the last barrier.
struct Unsynchronized {
  Caches read, arrived;
  bool operator==(const Unsynchronized&) const = default;
};

bool Meet(const Caches& a, const Caches& b) {
  return std::ranges::any_of(a, [&b](const auto& c) { return b.contains(c); });
}

void Merge(const Unsynchronized& more, Unsynchronized& state) {
  state.read.insert(more.read.begin(), more.read.end());
  state.arrived.insert(more.arrived.begin(), more.arrived.end());
}

// Gives whether a barrier must come first.
bool Apply(const ir::SharedUse& use, Unsynchronized& state) {
  const bool conflicts =
      Meet(use.read, state.arrived) || Meet(use.overwritten, state.read);
  if (conflicts) state = {};
  Merge({use.read, use.arrived}, state);
  return conflicts;
}

bool Repeats(const ir::For& loop) {
  const ir::Index size = loop.range.size();
  return !size.IsConstant() || size.constant() > loop.step;
}

// What any iteration of each loop may start with.
using Tops = std::map<const ir::For*, Unsynchronized>;

// Uses stand under no condition, and a loop that never runs uses nothing.
void Walk(ir::Block& block, Unsynchronized& state, Tops& tops, bool places) {
  for (ir::Stmt& statement : block) {
    if (const auto* use = statement.As<ir::SharedUse>()) {
      if (Apply(*use, state) && places) statement = {ir::Sync::kBarrier};
    } else if (auto* loop = statement.As<ir::For>()) {
      Merge(tops[loop], state);
      Walk(loop->body, state, tops, places);
      if (Repeats(*loop)) Merge(state, tops[loop]);
    } else if (auto* scope = statement.As<ir::If>();
               scope != nullptr && scope->condition.empty()) {
      Walk(scope->body, state, tops, places);
    }
  }
  if (places)
    std::erase_if(block, [](ir::Stmt& s) { return s.As<ir::SharedUse>(); });
}

}  // namespace

ir::Function PlaceBarriers(ir::Function function) {
  if (function.shared_bytes == 0) return function;
  Tops tops, before;
  const auto walk = [&](bool places) {
    Unsynchronized state;
    Walk(function.body, state, tops, places);
  };
  do {
    before = tops;
    walk(/*places=*/false);
  } while (tops != before);
  walk(/*places=*/true);
  return function;
}

}  // namespace lamina::passes
