#include "passes/extract/choose.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <set>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "passes/extract/aliases.h"
#include "passes/extract/candidates.h"
#include "passes/extract/context.h"
#include "passes/extract/cost_model.h"
#include "passes/extract/min_cut.h"

namespace lamina::passes {
namespace {

// Each alias has two vertices. On the source's side of the cut, the first says
// that the consumer needs the value, and the second that it computes it.
constexpr int kSource = 0;
constexpr int kSink = 1;
int Needed(int alias) { return 2 * alias + 2; }
int Computed(int alias) { return 2 * alias + 3; }

// What the consumer pays beyond the one evaluation that a producer would make.
int64_t Recomputation(const Alias& alias, const AliasCost& cost) {
  return std::max(cost.taps - 1, 0) *
         (alias.role == Role::kSelected ? cost.whole : cost.own);
}

// On a CPU, a coefficient that is read at every tap brings in as many rows as
// the temporary that it scales, and rows cost more than arithmetic.
void ChargeCoefficients(const AliasGraph& graph,
                        std::vector<AliasCost>& costs) {
  constexpr int64_t kRowCost = 3;
  for (size_t i = 0; i < costs.size(); ++i) {
    if (graph.aliases[i].role != Role::kCombination) continue;
    for (const AliasUse& use : graph.aliases[i].operands) {
      const Alias& operand = graph.aliases[use.alias];
      if (operand.role == Role::kCoefficient && operand.varies.count() > 1)
        costs[i].own += kRowCost;
    }
  }
}

std::vector<bool> CutCandidates(const AliasGraph& graph,
                                const std::vector<AliasCost>& costs, Goal goal,
                                int64_t storage) {
  const int count = static_cast<int>(graph.aliases.size());
  std::vector<FlowEdge> edges;
  edges.reserve(graph.roots.size() + 4 * graph.aliases.size());
  for (const ir::Expr root : graph.roots) {
    edges.push_back({kSource, Needed(graph.uses.at(root).alias), kUncuttable});
  }
  for (int i = 0; i < count; ++i) {
    const Alias& alias = graph.aliases[i];
    if (costs[i].taps == 0) continue;
    if (alias.role != Role::kOther) {
      const bool must_go =
          alias.role == Role::kSelected && goal == Goal::kEveryStencil;
      edges.push_back({Needed(i), Computed(i),
                       IsCandidate(alias.role) ? storage : kUncuttable});
      edges.push_back({Computed(i), kSink,
                       must_go ? kUncuttable : Recomputation(alias, costs[i])});
    }
    // The outermost match wins: nothing inside it is considered.
    if (alias.role == Role::kSelected) continue;
    // No candidate holds a kOther, so the consumer always computes that.
    const int user = alias.role == Role::kOther ? kSource : Computed(i);
    for (const AliasUse& operand : alias.operands) {
      edges.push_back({user, Needed(operand.alias), kUncuttable});
    }
  }
  const std::vector<bool> side = MinCut(Needed(count), edges, kSource, kSink);
  std::vector<bool> stored(count);
  for (int i = 0; i < count; ++i) {
    stored[i] = side[Needed(i)] && !side[Computed(i)];
  }
  return stored;
}

// A stored sum computes again any term that has a temporary of its own, which
// the cut does not see. The alternative is to store only its other terms.
struct Separation {
  std::vector<int> other_terms = {};
  int64_t gain = 0;
};

Separation Separate(int sum, const AliasGraph& graph,
                    const std::vector<AliasCost>& costs,
                    const std::vector<bool>& stored,
                    const std::vector<bool>& holds_stored, int64_t storage) {
  Separation separation = {.gain = storage};
  std::set<int> seen;
  std::vector<int> pending = {sum};
  while (!pending.empty()) {
    const int user = pending.back();
    pending.pop_back();
    separation.gain -= Recomputation(graph.aliases[user], costs[user]);
    for (const AliasUse& use : graph.aliases[user].operands) {
      const int term = use.alias;
      if (!IsCandidate(graph.aliases[term].role) || !seen.insert(term).second) {
        continue;
      }
      if (stored[term]) {
        separation.gain += costs[term].whole;
      } else if (holds_stored[term]) {
        pending.push_back(term);
      } else {
        separation.other_terms.push_back(term);
        separation.gain -= storage;
      }
    }
  }
  return separation;
}

void SeparateReusedSums(const AliasGraph& graph,
                        const std::vector<AliasCost>& costs, int64_t storage,
                        std::vector<bool>& stored) {
  std::vector<bool> holds_stored(stored.size());
  for (int i = 0; i < std::ssize(stored); ++i) {
    if (graph.aliases[i].role != Role::kCombination) continue;
    holds_stored[i] = std::ranges::any_of(
        graph.aliases[i].operands, [&](const AliasUse& use) {
          return stored[use.alias] || holds_stored[use.alias];
        });
    if (!stored[i] || !holds_stored[i]) continue;
    const Separation separation =
        Separate(i, graph, costs, stored, holds_stored, storage);
    if (separation.gain < 0) continue;
    stored[i] = false;
    for (const int term : separation.other_terms) stored[term] = true;
  }
}

}  // namespace

std::vector<bool> ChooseTemporaries(const AliasGraph& graph, Goal goal,
                                    const ExtractionContext& context) {
  std::vector<bool> selected;
  selected.reserve(graph.aliases.size());
  for (const Alias& alias : graph.aliases) {
    selected.push_back(alias.role == Role::kSelected);
  }
  std::vector<AliasCost> costs = CostAliases(graph, selected, context);
  if (goal == Goal::kGain && !context.is_gpu) ChargeCoefficients(graph, costs);
  const int64_t storage = StorageCost(context);
  std::vector<bool> stored = CutCandidates(graph, costs, goal, storage);
  SeparateReusedSums(graph, costs, storage, stored);
  return stored;
}

std::vector<bool> KeepCostliest(const AliasGraph& graph,
                                const std::vector<bool>& stored, double share,
                                const ExtractionContext& context) {
  const std::vector<AliasCost> costs = CostAliases(graph, stored, context);
  std::vector<std::pair<double, size_t>> reliefs;
  double total = 0;
  for (size_t i = 0; i < stored.size(); ++i) {
    if (!stored[i]) continue;
    reliefs.emplace_back(costs[i].taps * costs[i].whole, i);
    total += reliefs.back().first;
  }
  std::ranges::sort(reliefs, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first > b.first : a.second < b.second;
  });
  std::vector<bool> kept(stored.size());
  double reached = 0;
  for (const auto& [relief, alias] : reliefs) {
    kept[alias] = true;
    reached += relief;
    if (reached >= share * total) break;
  }
  return kept;
}

}  // namespace lamina::passes
