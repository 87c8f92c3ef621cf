#include "runtime/cuda/gpu_memory.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cuda.h"
#include "ir/status_macros.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/gpu.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/stream.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {
namespace {

using Direction = GpuMemory::Direction;

// One axis of a copy, with its strides in bytes.
struct Axis {
  int64_t count = 1;
  int64_t from = 0;
  int64_t to = 0;
};

// What one call of the driver copies: planes of rows of adjacent bytes.
struct Block {
  int64_t width = 0;
  Axis rows = {};
  Axis planes = {};
};

// Takes from the front of `axes` those that fit in a block.
Block TakeBlock(int element_bytes, int64_t most_pitch,
                std::span<const Axis>& axes) {
  const auto take = [&axes] {
    return std::exchange(axes, axes.subspan(1)).front();
  };
  Block block = {.width = element_bytes};
  while (!axes.empty() && axes[0].from == block.width &&
         axes[0].to == block.width)
    block.width *= take().count;
  if (axes.empty() || std::min(axes[0].from, axes[0].to) < block.width ||
      std::max(axes[0].from, axes[0].to) > most_pitch)
    return block;
  block.rows = take();
  const auto is_whole_rows = [&block](int64_t plane, int64_t row) {
    return plane % row == 0 && plane / row >= block.rows.count;
  };
  if (!axes.empty() && is_whole_rows(axes[0].from, block.rows.from) &&
      is_whole_rows(axes[0].to, block.rows.to))
    block.planes = take();
  return block;
}

// The driver's 2D copy may refuse a pitch that it did not choose itself, so
// rows take the 3D one too.
absl::Status StartBlock(const Stream& stream, Direction direction,
                        const Block& block, const char* from, char* to) {
  const CudaContext& context = stream.context();
  const auto source = std::bit_cast<CUdeviceptr>(from);
  const auto target = std::bit_cast<CUdeviceptr>(to);
  const bool from_host = direction == Direction::kFromHost;
  const bool to_host = direction == Direction::kToHost;
  if (block.rows.count == 1) {
    return from_host ? LAMINA_CUDA_CALL(context, cuMemcpyHtoDAsync, target,
                                        from, block.width, stream.handle())
           : to_host ? LAMINA_CUDA_CALL(context, cuMemcpyDtoHAsync, to, source,
                                        block.width, stream.handle())
                     : LAMINA_CUDA_CALL(context, cuMemcpyDtoDAsync, target,
                                        source, block.width, stream.handle());
  }
  CUDA_MEMCPY3D copy = {
      .srcMemoryType = from_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
      .srcHost = from_host ? from : nullptr,
      .srcDevice = from_host ? 0 : source,
      .dstMemoryType = to_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
      .dstHost = to_host ? to : nullptr,
      .dstDevice = to_host ? 0 : target};
  const auto& [width, rows, planes] = block;
  copy.srcPitch = rows.from;
  copy.dstPitch = rows.to;
  copy.srcHeight = std::max(planes.from / rows.from, rows.count);
  copy.dstHeight = std::max(planes.to / rows.to, rows.count);
  copy.WidthInBytes = width;
  copy.Height = rows.count;
  copy.Depth = planes.count;
  return LAMINA_CUDA_CALL(context, cuMemcpy3DAsync, &copy, stream.handle());
}

// One for each index of the `outer` axes.
absl::Status StartBlocks(const Stream& stream, Direction direction,
                         const Block& block, std::span<const Axis> outer,
                         const char* from, char* to) {
  if (outer.empty()) return StartBlock(stream, direction, block, from, to);
  const Axis& axis = outer.back();
  for (int64_t i = 0; i < axis.count; ++i) {
    LAMINA_RETURN_IF_ERROR(StartBlocks(stream, direction, block,
                                       outer.first(outer.size() - 1),
                                       from + i * axis.from, to + i * axis.to));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<GpuMemory>> GpuMemory::Of(int number) {
  static std::mutex mutex;
  static auto& in_use = *new std::map<int, std::weak_ptr<GpuMemory>>;
  const std::scoped_lock lock(mutex);
  if (auto known = in_use[number].lock()) return known;
  LAMINA_ASSIGN_OR_RETURN(auto gpu, Gpu::OpenAll({number}));
  auto memory = std::make_shared<GpuMemory>(std::move(gpu));
  LAMINA_RETURN_IF_ERROR(memory->stream_->Create());
  in_use[number] = memory;
  return memory;
}

GpuMemory::GpuMemory(std::shared_ptr<const Gpu> gpu)
    : gpu_(std::move(gpu)),
      stream_(std::make_unique<Stream>(gpu_->context(), gpu_->pool())) {}

GpuMemory::~GpuMemory() = default;

int GpuMemory::number() const { return gpu_->context().properties().number; }

absl::StatusOr<bool> GpuMemory::Holds(const void* address) const {
  const CudaContext& context = gpu_->context();
  int holder = 0;
  const CUresult result = context.Call(
      &CudaDriver::cuPointerGetAttribute, &holder,
      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, std::bit_cast<CUdeviceptr>(address));
  if (result == CUDA_ERROR_INVALID_VALUE) return false;
  LAMINA_RETURN_IF_ERROR(context.Check("cuPointerGetAttribute", result));
  return holder == number();
}

absl::Status GpuMemory::WaitFor(void* stream) const {
  return LAMINA_CUDA_CALL(gpu_->context(), cuStreamSynchronize,
                          static_cast<CUstream>(stream));
}

absl::StatusOr<void*> GpuMemory::Allocate(int64_t bytes) {
  return gpu_->pool().Take(MemoryPool::Space::kDevice, bytes);
}

absl::Status GpuMemory::Free(void* memory) {
  const CudaContext& context = gpu_->context();
  LAMINA_RETURN_IF_ERROR(context.Check(
      "cuCtxSynchronize", context.Call(&CudaDriver::cuCtxSynchronize)));
  return gpu_->pool().GiveBack(memory);
}

absl::Status GpuMemory::Copy(const lamina_buffer& from, const lamina_buffer& to,
                             Direction direction) {
  const auto* source = static_cast<const char*>(from.data);
  auto* target = static_cast<char*>(to.data);
  std::vector<Axis> axes;
  for (int i = 0; i < to.rank; ++i) {
    Axis axis = {to.extent[i], from.stride[i] * to.element_bytes,
                 to.stride[i] * to.element_bytes};
    if (axis.count == 0) return absl::OkStatus();
    if (axis.count == 1 || axis.to == 0) continue;
    if (axis.to < 0) {
      source += (axis.count - 1) * axis.from;
      target += (axis.count - 1) * axis.to;
      axis = {axis.count, -axis.from, -axis.to};
    }
    axes.push_back(axis);
  }
  std::ranges::sort(axes, {}, &Axis::to);
  std::span<const Axis> outer = axes;
  const Block block = TakeBlock(to.element_bytes,
                                gpu_->context().properties().most_pitch, outer);
  const std::scoped_lock lock(mutex_);
  absl::Status status =
      StartBlocks(*stream_, direction, block, outer, source, target);
  // Even after a failure, earlier blocks may still be using the host's memory.
  status.Update(stream_->Wait());
  return status;
}

}  // namespace lamina::runtime
