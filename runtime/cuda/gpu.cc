#include "runtime/cuda/gpu.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "cuda.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/stream.h"

namespace lamina::runtime {
namespace {

constexpr int kWarmUpCopies = 10;
constexpr int kTimedCopies = 21;

}  // namespace

absl::StatusOr<std::shared_ptr<const Gpu>> Gpu::Open(int turn) {
  LAMINA_ASSIGN_OR_RETURN(auto context, CudaContext::Open(turn));
  return std::make_shared<const Gpu>(std::move(context));
}

Gpu::Gpu(std::unique_ptr<CudaContext> context) : context_(std::move(context)) {
  const GpuProperties& properties = context_->properties();
  name_ = properties.name;
  target_ = {.kind = ir::TargetKind::kCuda,
             .cores = properties.multiprocessors,
             .compute_capability = properties.major * 10 + properties.minor,
             .shared_bytes = properties.shared_bytes};
}

Gpu::~Gpu() = default;

int Gpu::driver_version() const {
  return context_->properties().driver_version;
}

absl::StatusOr<int64_t> Gpu::FreeBytes() const {
  size_t free = 0;
  size_t total = 0;
  LAMINA_RETURN_IF_ERROR(
      LAMINA_CUDA_CALL(*context_, cuMemGetInfo, &free, &total));
  return static_cast<int64_t>(free);
}

absl::StatusOr<double> Gpu::MeasureCopyBandwidth(int64_t bytes) const {
  Stream stream(*context_);
  LAMINA_RETURN_IF_ERROR(stream.Create());
  LAMINA_ASSIGN_OR_RETURN(const CUdeviceptr from, stream.Allocate(bytes));
  LAMINA_ASSIGN_OR_RETURN(const CUdeviceptr to, stream.Allocate(bytes));
  // All are queued before any wait, so the GPU never idles between the events.
  std::vector<EventPair> copies(kWarmUpCopies + kTimedCopies);
  for (EventPair& events : copies) {
    LAMINA_ASSIGN_OR_RETURN(events, stream.NewEvents());
    LAMINA_RETURN_IF_ERROR(stream.Record(events.start));
    LAMINA_RETURN_IF_ERROR(LAMINA_CUDA_CALL(*context_, cuMemcpyDtoDAsync, to,
                                            from, bytes, stream.handle()));
    LAMINA_RETURN_IF_ERROR(stream.Record(events.stop));
  }
  LAMINA_RETURN_IF_ERROR(stream.Wait());
  std::vector<double> seconds(kTimedCopies);
  for (int copy = 0; copy < kTimedCopies; ++copy) {
    LAMINA_ASSIGN_OR_RETURN(seconds[copy],
                            stream.Seconds(copies[kWarmUpCopies + copy]));
  }
  std::ranges::sort(seconds);
  return 2.0 * static_cast<double>(bytes) / seconds[kTimedCopies / 2];
}

}  // namespace lamina::runtime
