// The cache planner: turns a plan's cache requests into copies.
//
//   C[i, j] += A[i, k]*B[k, j]    --- BB = cache(B, index=ii) --->
//
//   outside ii:  BB[a, b] = B[a, b]  over the active block
//   inside:      C[i, j] += A[i, k]*BB[k, j]
#ifndef LAMINA_CACHE_PLAN_CACHES_H_
#define LAMINA_CACHE_PLAN_CACHES_H_

#include <vector>

#include "absl/status/statusor.h"
#include "ir/kernel.h"
#include "ir/stage.h"
#include "ir/target.h"

namespace lamina::cache {

// `kernel` has its loops and no caches. `producers` are the stages before it,
// in order, whose temporaries it may compute for itself.
absl::StatusOr<ir::Kernel> PlanCaches(ir::Kernel kernel,
                                      const std::vector<ir::Stage>& producers,
                                      const std::vector<ir::Buffer>& buffers,
                                      const ir::Target& target);

}  // namespace lamina::cache

#endif  // LAMINA_CACHE_PLAN_CACHES_H_
