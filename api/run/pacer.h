// Cuts a time loop into chunks, and says when to look for values that are not
// finite. It learns what steps and checks cost, and keeps no clock itself.
#ifndef LAMINA_API_RUN_PACER_H_
#define LAMINA_API_RUN_PACER_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace lamina::api {

class Pacer {
 public:
  // Short enough for a lively progress bar.
  static constexpr double kChunkSeconds = 0.15;
  // Stepping takes this many times as long as checking.
  static constexpr double kStepsToChecks = 200;
  // The check before the loop wakes threads and touches new pages, so its time
  // says little. The next comes after this many steps at the latest.
  static constexpr int64_t kFirstCheckSteps = 100;

  explicit Pacer(double check_seconds) : check_seconds_(check_seconds) {}

  int64_t NextChunk() const {
    if (step_seconds_ == 0) return 1;
    const double until_check =
        std::max(kStepsToChecks * check_seconds_ - unchecked_seconds_, 0.0);
    const double steps = std::min(
        std::ceil(std::min(kChunkSeconds, until_check) / step_seconds_),
        static_cast<double>(most_unchecked_steps_ - unchecked_steps_));
    // Steps get slower as a wave spreads, so a chunk at most doubles the run.
    return std::clamp<int64_t>(static_cast<int64_t>(steps), 1,
                               std::max(steps_, kFirstCheckSteps));
  }

  bool CheckIsDue() const {
    return unchecked_seconds_ >= kStepsToChecks * check_seconds_ ||
           unchecked_steps_ >= most_unchecked_steps_;
  }

  void Advanced(int64_t steps, double seconds) {
    step_seconds_ = std::max(seconds, 1e-9) / static_cast<double>(steps);
    unchecked_seconds_ += seconds;
    unchecked_steps_ += steps;
    steps_ += steps;
  }

  void Checked(double seconds) {
    check_seconds_ = seconds;
    most_unchecked_steps_ = int64_t{1} << 40;
    unchecked_seconds_ = 0;
    unchecked_steps_ = 0;
  }

 private:
  double check_seconds_;
  double step_seconds_ = 0;
  double unchecked_seconds_ = 0;
  int64_t steps_ = 0;
  int64_t unchecked_steps_ = 0;
  int64_t most_unchecked_steps_ = kFirstCheckSteps;
};

}  // namespace lamina::api

#endif  // LAMINA_API_RUN_PACER_H_
