// A GPU's memory, as it is used outside any simulation: the arrays that callers
// lend, and the results that they keep.
#ifndef LAMINA_RUNTIME_CUDA_GPU_MEMORY_H_
#define LAMINA_RUNTIME_CUDA_GPU_MEMORY_H_

#include <cstdint>
#include <memory>
#include <mutex>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {

class Gpu;
class Stream;

// Any thread may call it, and each call has finished when it returns.
class GpuMemory {
 public:
  enum class Direction { kFromHost, kToHost, kOnGpu };

  // Those who use one GPU at the same time share one.
  static absl::StatusOr<std::shared_ptr<GpuMemory>> Of(int number);

  explicit GpuMemory(std::shared_ptr<const Gpu> gpu);
  ~GpuMemory();

  int number() const;
  absl::StatusOr<bool> Holds(const void* address) const;
  // `stream` is a CUstream of the primary context, or null for its default one.
  absl::Status WaitFor(void* stream) const;

  absl::StatusOr<void*> Allocate(int64_t bytes);
  // First waits for all work on the GPU, since any library's may be using it.
  absl::Status Free(void* memory);

  // The two have one shape and type, and any strides. It is fast if their axes
  // lie in the same order.
  absl::Status Copy(const lamina_buffer& from, const lamina_buffer& to,
                    Direction direction);

 private:
  const std::shared_ptr<const Gpu> gpu_;
  std::mutex mutex_;
  const std::unique_ptr<Stream> stream_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_GPU_MEMORY_H_
