#ifndef LAMINA_RUNTIME_CUDA_LAUNCH_TIMER_H_
#define LAMINA_RUNTIME_CUDA_LAUNCH_TIMER_H_

#include <cstdint>
#include <deque>
#include <vector>

#include "absl/status/status.h"
#include "runtime/cuda/stream.h"

namespace lamina::runtime {

// Estimates the time in each kernel from a sample of its launches. It never
// waits for the GPU.
class LaunchTimer {
 public:
  LaunchTimer(Stream& stream, int kernel_count)
      : stream_(stream), tallies_(kernel_count) {}

  // Call these on either side of a launch; skip the second if it fails.
  absl::Status BeforeLaunch(int kernel);
  absl::Status AfterLaunch();

  // Counts the samples that have finished.
  absl::Status Collect();

  double Seconds(int kernel) const;

 private:
  struct Tally {
    int64_t launches = 0;
    int64_t samples = 0;
    double sampled_seconds = 0;
  };
  struct Sample {
    int kernel = 0;
    EventPair events;
  };

  Stream& stream_;
  std::vector<Tally> tallies_;
  std::vector<EventPair> idle_;
  std::deque<Sample> queued_;  // Oldest first.
  int open_kernel_ = -1;       // Whose start is recorded in idle_.back().
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_LAUNCH_TIMER_H_
