// Keeps what one run has freed for the next, since the driver is slow to
// allocate and stops the whole GPU to free.
#ifndef LAMINA_RUNTIME_CUDA_MEMORY_POOL_H_
#define LAMINA_RUNTIME_CUDA_MEMORY_POOL_H_

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "runtime/cuda/context.h"

namespace lamina::runtime {

// Any thread may call it.
class MemoryPool {
 public:
  enum class Space { kDevice, kPinned };

  // Other programs and libraries want memory too.
  static constexpr int64_t kMostKeptBytes = int64_t{1} << 30;

  // The process has one for each GPU that it uses.
  static std::shared_ptr<MemoryPool> Of(
      const std::shared_ptr<const CudaContext>& context);

  explicit MemoryPool(std::shared_ptr<const CudaContext> context)
      : context_(std::move(context)) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  // Its contents are undefined.
  absl::StatusOr<void*> Take(Space space, int64_t bytes);
  // No work may still be using it.
  absl::Status GiveBack(void* memory);

  int64_t KeptDeviceBytes();

 private:
  struct Block {
    void* memory;
    Space space;
    int64_t bytes;
  };

  absl::StatusOr<void*> Allocate(Space space, int64_t bytes) const;
  // Frees the oldest blocks.
  absl::Status ShrinkTo(int64_t bytes);

  const std::shared_ptr<const CudaContext> context_;
  std::mutex mutex_;
  std::map<void*, Block> in_use_;
  std::deque<Block> kept_;  // Oldest first.
  int64_t kept_bytes_ = 0;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_MEMORY_POOL_H_
