// What it costs to compute a value or to store it, for one grid point. The unit
// is one operation: an add, a multiply, or a load that hits the cache.
#ifndef LAMINA_PASSES_EXTRACT_COST_MODEL_H_
#define LAMINA_PASSES_EXTRACT_COST_MODEL_H_

#include <cstdint>
#include <vector>

#include "ir/cluster.h"
#include "passes/extract/aliases.h"
#include "passes/extract/context.h"
#include "passes/extract/report.h"

namespace lamina::passes {

// Counts stop here, far past the point where storing pays.
inline constexpr int kMaxTaps = 1024;

struct AliasCost {
  // At how many distinct offsets the value is needed. `u.dx` has 8 taps in an
  // eighth-order `u.dx.dy`.
  int taps = 0;
  int64_t own = 0;    // One evaluation, given its operands.
  int64_t whole = 0;  // One evaluation from the fields up.
};

// One cost for each alias. The operands of a `stored` alias get no taps from
// it. What later passes hoist out of the time loop is needed at one tap.
std::vector<AliasCost> CostAliases(const AliasGraph& graph,
                                   const std::vector<bool>& stored,
                                   const ExtractionContext& context);

// Of writing a temporary and reading it back.
int64_t StorageCost(const ExtractionContext& context);

Estimate EstimateCluster(const ir::Cluster& cluster,
                         const ExtractionContext& context);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_COST_MODEL_H_
