// Caches of temporaries, whose producers compute straight into them.
//
//   r0 = u.dx;  out = r0.dx    --- cache(r0, index=yy, rolling=True) --->
//
//   at each x:  compute the plane x+4 of r0, keep nine, then the plane x of out
#ifndef LAMINA_CACHE_TEMPORARIES_H_
#define LAMINA_CACHE_TEMPORARIES_H_

#include <vector>

#include "absl/status/statusor.h"
#include "ir/kernel.h"
#include "ir/plan.h"
#include "ir/stage.h"
#include "ir/target.h"

namespace lamina::cache {

// Adds a cache for each of `requests`, which are named and each for an output
// of `producers`, in the order in which they must be filled.
absl::StatusOr<ir::Kernel> CacheTemporaries(
    ir::Kernel kernel, const std::vector<ir::CacheRequest>& requests,
    const std::vector<ir::Stage>& producers, const ir::Target& target);

}  // namespace lamina::cache

#endif  // LAMINA_CACHE_TEMPORARIES_H_
