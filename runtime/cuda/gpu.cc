#include "runtime/cuda/gpu.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "cuda.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/stream.h"

namespace lamina::runtime {
namespace {

constexpr int kWarmUpCopies = 10;
constexpr int kTimedCopies = 21;

thread_local int member_in_turn = 0;

}  // namespace

absl::StatusOr<std::shared_ptr<const Gpu>> Gpu::Open(int turn) {
  LAMINA_ASSIGN_OR_RETURN(auto context,
                          CudaContext::Open(turn, /*wraps=*/true));
  return std::make_shared<const Gpu>(std::move(context));
}

absl::StatusOr<std::shared_ptr<const Gpu>> Gpu::OpenAll(
    const std::vector<int>& numbers) {
  LAMINA_ASSIGN_OR_RETURN(auto first,
                          CudaContext::Open(numbers.front(), /*wraps=*/false));
  std::vector<std::shared_ptr<const Gpu>> peers;
  for (size_t i = 1; i < numbers.size(); ++i) {
    LAMINA_ASSIGN_OR_RETURN(auto context,
                            CudaContext::Open(numbers[i], /*wraps=*/false));
    const GpuProperties &a = first->properties(), &b = context->properties();
    if (a.major != b.major || a.minor != b.minor) {
      return ir::UserError(
          {},
          absl::StrCat("GPU ", numbers.front(), " is sm_", a.major, a.minor,
                       ", but GPU ", numbers[i], " is sm_", b.major, b.minor),
          "give --devices GPUs of one kind, or a rank to each under mpiexec");
    }
    peers.push_back(std::make_shared<const Gpu>(std::move(context)));
  }
  return std::make_shared<const Gpu>(std::move(first), std::move(peers));
}

Gpu::Turn::Turn(int member) : earlier_(std::exchange(member_in_turn, member)) {}

Gpu::Turn::~Turn() { member_in_turn = earlier_; }

std::shared_ptr<const Gpu> Gpu::MemberInTurn(
    const std::shared_ptr<const Gpu>& first) {
  const int member = member_in_turn % first->members();
  return member == 0 ? first : first->peers_[member - 1];
}

Gpu::Gpu(std::unique_ptr<CudaContext> context,
         std::vector<std::shared_ptr<const Gpu>> peers)
    : context_(std::move(context)),
      pool_(MemoryPool::Of(context_)),
      peers_(std::move(peers)) {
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
  return static_cast<int64_t>(free) + pool_->KeptDeviceBytes();
}

absl::StatusOr<double> Gpu::MeasureCopyBandwidth(int64_t bytes) const {
  // These are not worth keeping.
  MemoryPool pool(context_);
  Stream stream(*context_, pool);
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
