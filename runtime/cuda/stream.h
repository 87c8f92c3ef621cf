#ifndef LAMINA_RUNTIME_CUDA_STREAM_H_
#define LAMINA_RUNTIME_CUDA_STREAM_H_

#include <cstdint>
#include <set>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cuda.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/memory_pool.h"

namespace lamina::runtime {

// Two events, to be recorded before and after some work.
struct EventPair {
  CUevent start = nullptr;
  CUevent stop = nullptr;
};

// A queue of work on the GPU. It owns the memory and events that the work uses.
class Stream {
 public:
  Stream(const CudaContext& context, MemoryPool& pool)
      : context_(context), pool_(pool) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  // Call it first.
  absl::Status Create();

  const CudaContext& context() const { return context_; }
  CUstream handle() const { return handle_; }

  // Zero for all later work on this stream.
  absl::StatusOr<CUdeviceptr> Allocate(int64_t bytes);
  absl::Status Release(CUdeviceptr memory);

  absl::StatusOr<CUevent> NewEvent();
  absl::StatusOr<EventPair> NewEvents();
  absl::Status Record(CUevent event);
  // Holds later work back until `other` has done all that it has been given.
  absl::Status Follow(Stream& other);
  // Both events must have been reached.
  absl::StatusOr<double> Seconds(const EventPair& events) const;

  absl::Status Wait();

 private:
  const CudaContext& context_;
  MemoryPool& pool_;
  CUstream handle_ = nullptr;
  CUevent latest_ = nullptr;  // What other streams follow.
  std::set<CUdeviceptr> allocations_;
  std::vector<CUevent> events_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_STREAM_H_
