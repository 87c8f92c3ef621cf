// Carries out a plan's `prefetch`, for the leading edge of each array: the read
// that reaches new memory first. The others find it in the cache.
//
//   u[x-4 … x+4, y-4 … y+4, z]    --- prefetch(yy, distance=2) --->
//
//   fetch u[x+4, y+2, z]
#ifndef LAMINA_PASSES_PLAN_PREFETCH_H_
#define LAMINA_PASSES_PLAN_PREFETCH_H_

#include <vector>

#include "absl/status/statusor.h"
#include "ir/kernel.h"
#include "ir/stage.h"
#include "ir/target.h"

namespace lamina::passes {

absl::StatusOr<ir::Kernel> AddPrefetches(ir::Kernel kernel,
                                         const std::vector<ir::Buffer>& buffers,
                                         const ir::Target& target);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_PLAN_PREFETCH_H_
