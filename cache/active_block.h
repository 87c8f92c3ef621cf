// The smallest box that holds what the inner loops of a nest touch.
//
//   loops i, k, ii (32), kk (128);  A[ii, kk+1] and A[ii, kk-1] at depth 2
//       --->  [i, i+32) by [k-1, k+129), of shape 32 by 130
#ifndef LAMINA_CACHE_ACTIVE_BLOCK_H_
#define LAMINA_CACHE_ACTIVE_BLOCK_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/index.h"
#include "ir/loop.h"

namespace lamina::cache {

using Subscripts = std::vector<ir::Index>;

struct ActiveBlock {
  std::vector<ir::Range> ranges;  // In the indices of the outer loops.
  std::vector<ir::Index> shape;   // The most that each range spans.

  // Absent if a size is known only at run time. It saturates.
  std::optional<int64_t> Elements() const;
};

// The first `depth` loops are held still, except that with `span_threads` those
// bound to threads run too. `extents` are the source's, and bound the shape
// where accesses move apart.
ActiveBlock FindActiveBlock(const std::vector<Subscripts>& accesses,
                            const std::vector<ir::Index>& extents,
                            const std::vector<ir::Loop>& loops, int depth,
                            bool span_threads);

// The most iterations that `loop` makes.
ir::Index Trips(const ir::Loop& loop);

}  // namespace lamina::cache

#endif  // LAMINA_CACHE_ACTIVE_BLOCK_H_
