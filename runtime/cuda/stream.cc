#include "runtime/cuda/stream.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cuda.h"
#include "ir/status_macros.h"
#include "runtime/cuda/context.h"

namespace lamina::runtime {

// These calls fail only after a fault that Wait has already reported.
Stream::~Stream() {
  if (handle_ == nullptr) return;
  Wait().IgnoreError();
  for (CUevent event : events_) {
    context_.Call(&CudaDriver::cuEventDestroy, event);
  }
  for (const CUdeviceptr memory : allocations_) {
    context_.Call(&CudaDriver::cuMemFree, memory);
  }
  context_.Call(&CudaDriver::cuStreamDestroy, handle_);
}

absl::Status Stream::Create() {
  return LAMINA_CUDA_CALL(context_, cuStreamCreate, &handle_,
                          CU_STREAM_NON_BLOCKING);
}

absl::StatusOr<CUdeviceptr> Stream::Allocate(int64_t bytes) {
  const size_t size = std::max<int64_t>(bytes, 1);  // The driver refuses zero.
  CUdeviceptr memory = 0;
  LAMINA_RETURN_IF_ERROR(LAMINA_CUDA_CALL(context_, cuMemAlloc, &memory, size));
  allocations_.insert(memory);
  LAMINA_RETURN_IF_ERROR(
      LAMINA_CUDA_CALL(context_, cuMemsetD8Async, memory, 0, size, handle_));
  return memory;
}

absl::Status Stream::Release(CUdeviceptr memory) {
  // cuMemFree is not promised to wait for work that uses the memory.
  LAMINA_RETURN_IF_ERROR(Wait());
  allocations_.erase(memory);
  return LAMINA_CUDA_CALL(context_, cuMemFree, memory);
}

absl::StatusOr<EventPair> Stream::NewEvents() {
  EventPair events;
  for (CUevent* event : {&events.start, &events.stop}) {
    LAMINA_RETURN_IF_ERROR(
        LAMINA_CUDA_CALL(context_, cuEventCreate, event, CU_EVENT_DEFAULT));
    events_.push_back(*event);
  }
  return events;
}

absl::Status Stream::Record(CUevent event) {
  return LAMINA_CUDA_CALL(context_, cuEventRecord, event, handle_);
}

absl::StatusOr<double> Stream::Seconds(const EventPair& events) const {
  float milliseconds = 0;
  LAMINA_RETURN_IF_ERROR(LAMINA_CUDA_CALL(
      context_, cuEventElapsedTime, &milliseconds, events.start, events.stop));
  return milliseconds * 1e-3;
}

absl::Status Stream::Wait() {
  return LAMINA_CUDA_CALL(context_, cuStreamSynchronize, handle_);
}

}  // namespace lamina::runtime
