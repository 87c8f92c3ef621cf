// Fields that are stored on regions, whose buffers leave indices out.
#ifndef LAMINA_RUNTIME_GAPS_H_
#define LAMINA_RUNTIME_GAPS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::runtime {

// How many indices of `axis` have a place in memory.
int64_t StoredExtent(const lamina_buffer& buffer, int axis);

// Lends `visit` the host buffer, or if it has gaps, a copy with zeros in them.
// If it `writes`, the copy's values are stored afterwards.
absl::Status VisitWithoutGaps(const lamina_buffer& buffer,
                              const Simulation::Visitor& visit, bool writes);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_GAPS_H_
