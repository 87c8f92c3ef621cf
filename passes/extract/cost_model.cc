#include "passes/extract/cost_model.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/cluster.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/traverse.h"
#include "passes/extract/aliases.h"
#include "passes/extract/context.h"
#include "passes/extract/report.h"

namespace lamina::passes {
namespace {

// On a CPU a temporary is a rolling window in the second-level cache, with a
// halo that neighbouring tiles compute again. On a GPU it is a whole array, and
// moving a byte takes as long as ten operations.
constexpr int64_t kCpuStorageCost = 32;
constexpr int64_t kGpuCostPerByte = 10;

constexpr int64_t kDivisionCost = 4;
constexpr int64_t kLibraryFunctionCost = 20;
constexpr int64_t kMaxWholeCost = 1'000'000;

using Taps = std::vector<ir::Offset>;  // Sorted.

int64_t NonzeroWeights(ir::Expr stencil) {
  return std::ranges::count_if(stencil.stencil().weights,
                               [](double weight) { return weight != 0; });
}

// Weights of equal magnitude share a multiply.
int64_t StencilFlops(ir::Expr stencil) {
  std::set<double> magnitudes;
  for (const double weight : stencil.stencil().weights) {
    if (weight != 0) magnitudes.insert(std::abs(weight));
  }
  return std::max<int64_t>(NonzeroWeights(stencil) - 1, 0) +
         std::ssize(magnitudes);
}

int64_t Flops(ir::Expr e) {
  switch (e.op()) {
    case ir::Op::kStencil:
      return StencilFlops(e);
    case ir::Op::kNegate:
      return 0;
    case ir::Op::kDivide:
    case ir::Op::kSqrt:
      return kDivisionCost;
    case ir::Op::kPower:
      if (e.operand(1).Is(2)) return 1;
      return e.operand(1).IsConstant() ? kDivisionCost : kLibraryFunctionCost;
    case ir::Op::kSin:
    case ir::Op::kCos:
    case ir::Op::kTan:
    case ir::Op::kExp:
    case ir::Op::kLog:
    case ir::Op::kTanh:
      return kLibraryFunctionCost;
    default:
      return e.operands().empty() ? 0 : 1;
  }
}

// A stencil pays for a load, a multiply and an add at each weight.
int64_t Operations(ir::Expr e) {
  return e.op() == ir::Op::kStencil
             ? std::max<int64_t>(3 * NonzeroWeights(e) - 1, 0)
             : Flops(e);
}

// Adds `from`, moved by `shift`, to the taps of `alias`.
void AddTaps(Taps from, const ir::Offset& shift, const Alias& alias, Taps& to) {
  if (to.size() >= kMaxTaps) return;
  for (ir::Offset& tap : from) {
    for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
      tap[axis] = alias.varies[axis] ? tap[axis] + shift[axis] : 0;
    }
  }
  if (!std::ranges::is_sorted(from)) std::ranges::sort(from);
  Taps merged;
  std::ranges::merge(to, from, std::back_inserter(merged));
  merged.erase(std::ranges::unique(merged).begin(), merged.end());
  merged.resize(std::min<size_t>(merged.size(), kMaxTaps));
  to = std::move(merged);
}

// Where `user` evaluates `operand`, relative to its own point.
std::vector<ir::Offset> ShiftsOf(const Alias& user, const AliasUse& operand) {
  const ir::Expr e = user.example;
  if (e.op() != ir::Op::kStencil) return {operand.shift};
  std::vector<ir::Offset> shifts;
  ir::Offset shift = operand.shift;
  for (const double weight : e.stencil().weights) {
    if (weight != 0) shifts.push_back(shift);
    ++shift[e.axis()];
  }
  return shifts;
}

std::vector<int> CountTaps(const AliasGraph& graph,
                           const std::vector<bool>& stored,
                           const std::vector<bool>& hoisted) {
  std::vector<Taps> taps(graph.aliases.size());
  for (const ir::Expr root : graph.roots) {
    const auto& [alias, shift] = graph.uses.at(root);
    AddTaps({ir::Offset{}}, shift, graph.aliases[alias], taps[alias]);
  }
  std::vector<int> counts(taps.size());
  for (size_t i = taps.size(); i-- > 0;) {
    const Taps own = std::move(taps[i]);
    counts[i] = static_cast<int>(own.size());
    if (stored[i] || own.empty()) continue;
    for (const AliasUse& use : graph.aliases[i].operands) {
      const Alias& operand = graph.aliases[use.alias];
      if (hoisted[use.alias] && !hoisted[i]) {
        AddTaps({ir::Offset{}}, {}, operand, taps[use.alias]);
        continue;
      }
      for (const ir::Offset& shift : ShiftsOf(graph.aliases[i], use)) {
        AddTaps(own, shift, operand, taps[use.alias]);
      }
    }
  }
  return counts;
}

// What is computed once and not at every tap: whatever a time loop leaves
// unchanged, and in any case plain arithmetic on materials.
std::vector<bool> Hoisted(const AliasGraph& graph,
                          const ExtractionContext& context) {
  const ir::ExprSet steady = SteadyNodes(graph.roots, context);
  std::vector<bool> hoisted;
  hoisted.reserve(graph.aliases.size());
  for (const Alias& alias : graph.aliases) {
    const bool plain =
        alias.example.op() != ir::Op::kStencil &&
        std::ranges::all_of(alias.operands, [&](const AliasUse& use) -> bool {
          return hoisted[use.alias];
        });
    hoisted.push_back(steady.contains(alias.example) &&
                      (context.has_time_loop || plain));
  }
  return hoisted;
}

int64_t SweepFlops(const std::vector<ir::Expr>& values,
                   const ExtractionContext& context) {
  const AliasGraph graph = FindAliases(values, {});
  const std::vector<bool> hoisted = Hoisted(graph, context);
  const std::vector<int> taps =
      CountTaps(graph, std::vector<bool>(hoisted.size()), hoisted);
  int64_t flops = 0;
  for (size_t i = 0; i < taps.size(); ++i) {
    const Alias& alias = graph.aliases[i];
    if (alias.varies.none() || (hoisted[i] && context.has_time_loop)) continue;
    flops += taps[i] * Flops(alias.example);
  }
  return flops;
}

// The levels of fields that `values` read before `equations` write them.
std::set<std::pair<std::string, int>> Inputs(
    const std::vector<ir::Expr>& values,
    const std::vector<ir::Equation>& equations) {
  std::set<std::pair<std::string, int>> inputs;
  std::set<std::pair<std::string, int>> written;
  // A read that is new to the order belongs to the first value not yet reached.
  size_t current = 0;
  ir::ExprSet reached;
  for (const ir::Expr e : ir::PostOrder(values)) {
    if (e.op() == ir::Op::kRead && !written.contains({e.name(), e.level()})) {
      inputs.emplace(e.name(), e.level());
    }
    reached.insert(e);
    while (current < equations.size() &&
           reached.contains(equations[current].value)) {
      const ir::Expr target = equations[current++].target;
      written.emplace(target.name(), target.level());
    }
  }
  return inputs;
}

std::vector<ir::Expr> Definitions(const std::vector<ir::Temporary>& producer) {
  std::vector<ir::Expr> values;
  values.reserve(producer.size());
  for (const ir::Temporary& temporary : producer) {
    values.push_back(temporary.value);
  }
  return values;
}

// A GPU sweeps memory once for each producer. On a CPU they share one sweep
// with the consumer, and their temporaries stay in the cache.
int64_t ArraysMoved(const ir::Cluster& cluster, bool is_gpu) {
  auto inputs = Inputs(ValuesOf(cluster.equations), cluster.equations);
  ir::ExprSet outputs;
  for (const ir::Equation& equation : cluster.equations) {
    outputs.insert(equation.target);
  }
  int64_t arrays = std::ssize(outputs);
  for (const std::vector<ir::Temporary>& producer : cluster.producers) {
    auto own = Inputs(Definitions(producer), {});
    if (is_gpu) {
      arrays += std::ssize(own) + std::ssize(producer);
    } else {
      inputs.merge(own);
      arrays -= std::ssize(producer);  // Each is among the inputs.
    }
  }
  return arrays + std::ssize(inputs);
}

}  // namespace

std::vector<AliasCost> CostAliases(const AliasGraph& graph,
                                   const std::vector<bool>& stored,
                                   const ExtractionContext& context) {
  const std::vector<bool> hoisted = Hoisted(graph, context);
  const std::vector<int> taps = CountTaps(graph, stored, hoisted);
  std::vector<AliasCost> costs(taps.size());
  for (size_t i = 0; i < costs.size(); ++i) {
    const Alias& alias = graph.aliases[i];
    AliasCost& cost = costs[i];
    cost.taps = taps[i];
    if (alias.varies.none() ||
        (hoisted[i] && alias.role == Role::kCoefficient)) {
      continue;
    }
    cost.own = cost.whole = Operations(alias.example);
    for (const AliasUse& use : alias.operands) {
      cost.whole += std::ssize(ShiftsOf(alias, use)) * costs[use.alias].whole;
    }
    cost.whole = std::min(cost.whole, kMaxWholeCost);
  }
  return costs;
}

int64_t StorageCost(const ExtractionContext& context) {
  return context.is_gpu ? kGpuCostPerByte * 2 * context.sample_bytes
                        : kCpuStorageCost;
}

Estimate EstimateCluster(const ir::Cluster& cluster,
                         const ExtractionContext& context) {
  Estimate estimate = {
      .flops = SweepFlops(ValuesOf(cluster.equations), context),
      .bytes = ArraysMoved(cluster, context.is_gpu) * context.sample_bytes};
  for (const std::vector<ir::Temporary>& producer : cluster.producers) {
    estimate.flops += SweepFlops(Definitions(producer), context);
  }
  return estimate;
}

}  // namespace lamina::passes
