#include "api/gradient/binomial.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "gtest/gtest.h"
#include "runtime/step/binomial.h"

namespace lamina::api {
namespace {

// The leaves that a whole reversal runs with no tape.
int64_t Follow(int64_t leaves, int64_t checkpoints) {
  std::vector<int64_t> saved = {0};
  int64_t untaped = 0;
  for (int64_t target = leaves - 1; target >= 0; --target) {
    while (saved.back() > target) saved.pop_back();
    untaped += target - saved.back();
    for (const int64_t leaf : CheckpointLeaves(saved.back(), target,
                                               checkpoints - std::ssize(saved)))
      saved.push_back(leaf);
    EXPECT_LE(std::ssize(saved), checkpoints);
  }
  return untaped;
}

TEST(Binomial, NoScheduleRunsFewerLeaves) {
  constexpr int kLeaves = 60, kCheckpoints = 6;
  std::vector<std::vector<int64_t>> least(kCheckpoints + 1,
                                          std::vector<int64_t>(kLeaves + 1));
  for (int held = 1; held <= kCheckpoints; ++held) {
    for (int64_t leaves = 1; leaves <= kLeaves; ++leaves) {
      int64_t& best = least[held][leaves] = leaves * (leaves - 1) / 2;
      for (int64_t first = 1; held > 1 && first < leaves; ++first)
        best = std::min(
            best, first + least[held][first] + least[held - 1][leaves - first]);
      EXPECT_EQ(Follow(leaves, held), best) << leaves << " with " << held;
      EXPECT_EQ(step::UntapedLeaves(leaves, held), best)
          << leaves << " with " << held;
    }
  }
}

}  // namespace
}  // namespace lamina::api
