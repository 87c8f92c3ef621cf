#include "api/gradient/binomial.h"

#include <cstdint>
#include <vector>

#include "runtime/step/binomial.h"

namespace lamina::api {

std::vector<int64_t> CheckpointLeaves(int64_t from, int64_t target,
                                      int64_t free_checkpoints) {
  std::vector<int64_t> saved;
  while (from < target) {
    from = step::NextCheckpoint(from, target, free_checkpoints--);
    if (from < target) saved.push_back(from);
  }
  return saved;
}

}  // namespace lamina::api
