// Binomial checkpointing (Griewank and Walther, 2000). A run is cut into
// leaves, each as long as the tape can be, and these are reversed from the
// last. `lamina compile --wrt` ships this file.
#ifndef LAMINA_RUNTIME_STEP_BINOMIAL_H_
#define LAMINA_RUNTIME_STEP_BINOMIAL_H_

// NOLINTBEGIN(modernize-deprecated-headers): it needs only the C library.
#include <math.h>
#include <stdint.h>
// NOLINTEND(modernize-deprecated-headers)

namespace lamina::step {

// The most leaves that can be reversed if none is run more than `runs` times
// with no tape. It stops counting far above any run's steps.
inline double MostLeaves(int64_t checkpoints, int64_t runs) {
  double leaves = runs < 0 ? 0 : 1;
  const int64_t fewer = runs < checkpoints ? runs : checkpoints;
  const int64_t more = runs + checkpoints - fewer;
  for (int64_t i = 1; i <= fewer && leaves < 0x1p100; ++i)
    leaves =
        round(leaves * static_cast<double>(more + i) / static_cast<double>(i));
  return leaves;
}

inline int64_t RunsNeeded(int64_t leaves, int64_t checkpoints) {
  int64_t low = 0, high = leaves;
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (MostLeaves(checkpoints, middle) < static_cast<double>(leaves)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// How many leaves are run with no tape, in all, to reverse that many. The count
// of checkpoints includes the one at the start.
inline double UntapedLeaves(int64_t leaves, int64_t checkpoints) {
  const int64_t runs = RunsNeeded(leaves, checkpoints);
  return static_cast<double>(runs) * static_cast<double>(leaves) -
         MostLeaves(checkpoints + 1, runs - 1);
}

// The next leaf at which to save, on the way from a checkpoint at `from` to the
// later leaf that is reversed next. It is that leaf if there is none.
inline int64_t NextCheckpoint(int64_t from, int64_t target,
                              int64_t free_checkpoints) {
  if (free_checkpoints <= 0) return target;
  const int64_t leaves = target + 1 - from;
  const int64_t runs = RunsNeeded(leaves, free_checkpoints + 1);
  return from +
         static_cast<int64_t>(fmin(MostLeaves(free_checkpoints + 1, runs - 1),
                                   static_cast<double>(leaves) -
                                       MostLeaves(free_checkpoints, runs - 1)));
}

}  // namespace lamina::step

#endif  // LAMINA_RUNTIME_STEP_BINOMIAL_H_
