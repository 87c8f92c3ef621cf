// Checks a cache's arguments and fills in their defaults.
//
//   cache(A, index=kk, double_buffer=True)    on a GPU, 6 loops, kk fifth
//       --->  level 2, trigger level 2, SHARED, STRIPED, staged in PRIVATE
#ifndef LAMINA_CACHE_RESOLVE_REQUEST_H_
#define LAMINA_CACHE_RESOLVE_REQUEST_H_

#include <vector>

#include "absl/status/statusor.h"
#include "cache/active_block.h"
#include "cache/source.h"
#include "ir/kernel.h"
#include "ir/loop.h"
#include "ir/plan.h"
#include "ir/target.h"

namespace lamina::cache {

// Sets the decided part of a Cache, but for its name and sizes, and its depth.
absl::StatusOr<ir::Cache> ResolveRequest(
    const ir::CacheRequest& request, const Source& source,
    const std::vector<Subscripts>& accesses, const std::vector<ir::Loop>& loops,
    const ir::Target& target);

// How many loops stay outside `level`. Threads fill shared memory together, so
// there it also takes in the thread loops just outside.
int DepthOf(int level, ir::MemorySpace location,
            const std::vector<ir::Loop>& loops);

}  // namespace lamina::cache

#endif  // LAMINA_CACHE_RESOLVE_REQUEST_H_
