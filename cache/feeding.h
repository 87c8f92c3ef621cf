// A window on a field, from which temporaries are computed into theirs.
//
//   r0 = u.dx   --- cache(u, index=zzz, rolling=True, reads=r0) --->
//
//   at each x:  load the plane x+8 of u, and compute x+4 of r0 from the last
//   nine
#ifndef LAMINA_CACHE_FEEDING_H_
#define LAMINA_CACHE_FEEDING_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cache/active_block.h"
#include "cache/source.h"
#include "ir/kernel.h"
#include "ir/plan.h"

namespace lamina::cache {

struct Feeding {
  std::vector<int> fills;  // The caches that compute those temporaries.
  // The corners of what they read, from the point of the kernel's own sweep.
  std::vector<Subscripts> accesses;
};

// For the temporaries that the request's `reads` names, if any.
absl::StatusOr<Feeding> FindFeeding(const ir::CacheRequest& request,
                                    const Source& source,
                                    const ir::Kernel& kernel);

// Adds `window` to the kernel, ahead of the fills, which then read from it.
// `own` are the accesses of the kernel's sweep that it serves too.
absl::Status Feed(ir::Cache window, const Feeding& feeding,
                  const std::vector<Subscripts>& own, const Source& source,
                  ir::Kernel& kernel);

}  // namespace lamina::cache

#endif  // LAMINA_CACHE_FEEDING_H_
