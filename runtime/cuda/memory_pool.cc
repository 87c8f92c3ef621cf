#include "runtime/cuda/memory_pool.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cuda.h"
#include "ir/status_macros.h"
#include "runtime/cuda/context.h"

namespace lamina::runtime {

std::shared_ptr<MemoryPool> MemoryPool::Of(
    const std::shared_ptr<const CudaContext>& context) {
  static std::mutex mutex;
  static auto& pools = *new std::map<CUcontext, std::weak_ptr<MemoryPool>>;
  const std::scoped_lock lock(mutex);
  std::weak_ptr<MemoryPool>& known = pools[context->handle()];
  std::shared_ptr<MemoryPool> pool = known.lock();
  if (pool == nullptr) known = pool = std::make_shared<MemoryPool>(context);
  return pool;
}

// Freeing fails only after a fault that a run has already reported.
MemoryPool::~MemoryPool() { ShrinkTo(0).IgnoreError(); }

absl::StatusOr<void*> MemoryPool::Take(Space space, int64_t bytes) {
  bytes = std::max<int64_t>(bytes, 1);  // The driver refuses zero.
  const std::scoped_lock lock(mutex_);
  const auto fits = std::ranges::find_if(kept_, [&](const Block& block) {
    return block.space == space && block.bytes == bytes;
  });
  absl::StatusOr<void*> memory =
      fits != kept_.end() ? fits->memory : Allocate(space, bytes);
  if (fits != kept_.end()) {
    kept_bytes_ -= bytes;
    kept_.erase(fits);
  } else if (absl::IsResourceExhausted(memory.status()) && !kept_.empty()) {
    LAMINA_RETURN_IF_ERROR(ShrinkTo(0));
    memory = Allocate(space, bytes);
  }
  if (memory.ok()) in_use_[*memory] = {*memory, space, bytes};
  return memory;
}

absl::Status MemoryPool::GiveBack(void* memory) {
  const std::scoped_lock lock(mutex_);
  const auto entry = in_use_.extract(memory);
  if (entry.empty())
    return absl::InternalError(
        "the program released memory that it did not own");
  const Block& block = entry.mapped();
  // One that is too large goes alone.
  kept_.insert(block.bytes > kMostKeptBytes ? kept_.begin() : kept_.end(),
               block);
  kept_bytes_ += block.bytes;
  return ShrinkTo(kMostKeptBytes);
}

int64_t MemoryPool::KeptDeviceBytes() {
  const std::scoped_lock lock(mutex_);
  int64_t bytes = 0;
  for (const Block& block : kept_)
    bytes += block.space == Space::kDevice ? block.bytes : 0;
  return bytes;
}

absl::StatusOr<void*> MemoryPool::Allocate(Space space, int64_t bytes) const {
  if (space == Space::kPinned) {
    void* memory = nullptr;
    LAMINA_RETURN_IF_ERROR(
        LAMINA_CUDA_CALL(*context_, cuMemHostAlloc, &memory, bytes, 0));
    return memory;
  }
  CUdeviceptr memory = 0;
  LAMINA_RETURN_IF_ERROR(
      LAMINA_CUDA_CALL(*context_, cuMemAlloc, &memory, bytes));
  return std::bit_cast<void*>(memory);
}

absl::Status MemoryPool::ShrinkTo(int64_t bytes) {
  absl::Status status;
  for (; kept_bytes_ > bytes; kept_.pop_front()) {
    const Block& block = kept_.front();
    kept_bytes_ -= block.bytes;
    status.Update(
        block.space == Space::kPinned
            ? LAMINA_CUDA_CALL(*context_, cuMemFreeHost, block.memory)
            : LAMINA_CUDA_CALL(*context_, cuMemFree,
                               std::bit_cast<CUdeviceptr>(block.memory)));
  }
  return status;
}

}  // namespace lamina::runtime
