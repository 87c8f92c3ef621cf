#include "runtime/cuda/launch_timer.h"

#include <cstdint>
#include <utility>

#include "absl/status/status.h"
#include "cuda.h"
#include "ir/status_macros.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/stream.h"

namespace lamina::runtime {
namespace {

// A prime, so that a kernel launched several times a step, at different sizes,
// is sampled at each of them.
constexpr int64_t kSamplePeriod = 17;

}  // namespace

absl::Status LaunchTimer::BeforeLaunch(int kernel) {
  open_kernel_ = -1;
  if (tallies_[kernel].launches++ % kSamplePeriod != 0) return absl::OkStatus();
  // The driver's queue is finite, which bounds the pool.
  if (idle_.empty()) LAMINA_RETURN_IF_ERROR(Collect());
  if (idle_.empty()) {
    LAMINA_ASSIGN_OR_RETURN(const EventPair events, stream_.NewEvents());
    idle_.push_back(events);
  }
  open_kernel_ = kernel;
  return stream_.Record(idle_.back().start);
}

absl::Status LaunchTimer::AfterLaunch() {
  if (open_kernel_ < 0) return absl::OkStatus();
  LAMINA_RETURN_IF_ERROR(stream_.Record(idle_.back().stop));
  queued_.push_back({std::exchange(open_kernel_, -1), idle_.back()});
  idle_.pop_back();
  return absl::OkStatus();
}

absl::Status LaunchTimer::Collect() {
  const CudaContext& context = stream_.context();
  for (; !queued_.empty(); queued_.pop_front()) {
    const Sample& sample = queued_.front();
    const CUresult state =
        context.Call(&CudaDriver::cuEventQuery, sample.events.stop);
    if (state == CUDA_ERROR_NOT_READY) break;
    LAMINA_RETURN_IF_ERROR(context.Check("cuEventQuery", state));
    LAMINA_ASSIGN_OR_RETURN(const double seconds,
                            stream_.Seconds(sample.events));
    Tally& tally = tallies_[sample.kernel];
    ++tally.samples;
    tally.sampled_seconds += seconds;
    idle_.push_back(sample.events);
  }
  return absl::OkStatus();
}

double LaunchTimer::Seconds(int kernel) const {
  const Tally& tally = tallies_[kernel];
  if (tally.samples == 0) return 0;
  return tally.sampled_seconds * tally.launches / tally.samples;
}

}  // namespace lamina::runtime
