// Gives a cache its storage, and the loops that fill it.
#ifndef LAMINA_CACHE_WINDOW_H_
#define LAMINA_CACHE_WINDOW_H_

#include <vector>

#include "absl/status/statusor.h"
#include "cache/active_block.h"
#include "cache/source.h"
#include "ir/kernel.h"
#include "ir/plan.h"
#include "ir/target.h"

namespace lamina::cache {

struct Window {
  ir::Cache cache;  // With sizes, storage, and a fill that has no outputs yet.
  Subscripts filled;  // The element that one iteration of the fill sets.
};

// `cache` is a resolved request with a name; `block` is its active block.
absl::StatusOr<Window> OpenWindow(ir::Cache cache,
                                  const ir::CacheRequest& request,
                                  ActiveBlock block, const Source& source,
                                  const ir::Sweep& consumer,
                                  const ir::Target& target);

// Whether the cache would hold `block` just as the source does.
bool RepeatsSource(const ir::Cache& cache, const ir::CacheRequest& request,
                   const ActiveBlock& block, const Source& source,
                   const ir::Target& target);

// The axes from the slowest in memory to the fastest.
std::vector<int> MemoryOrder(const ir::Layout& layout, int rank);

}  // namespace lamina::cache

#endif  // LAMINA_CACHE_WINDOW_H_
