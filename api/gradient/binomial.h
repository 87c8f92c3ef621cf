// The schedule of runtime/step/binomial.h, for one sweep.
#ifndef LAMINA_API_GRADIENT_BINOMIAL_H_
#define LAMINA_API_GRADIENT_BINOMIAL_H_

#include <cstdint>
#include <vector>

namespace lamina::api {

// The leaves at which to save, on the way from a checkpoint at `from` to the
// leaf that is reversed next.
std::vector<int64_t> CheckpointLeaves(int64_t from, int64_t target,
                                      int64_t free_checkpoints);

}  // namespace lamina::api

#endif  // LAMINA_API_GRADIENT_BINOMIAL_H_
