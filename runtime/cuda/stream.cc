#include "runtime/cuda/stream.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cuda.h"
#include "ir/status_macros.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/memory_pool.h"

namespace lamina::runtime {

// These calls fail only after a fault that Wait has already reported.
Stream::~Stream() {
  if (handle_ == nullptr) return;
  Wait().IgnoreError();
  for (CUevent event : events_) {
    context_.Call(&CudaDriver::cuEventDestroy, event);
  }
  for (const CUdeviceptr memory : allocations_) {
    pool_.GiveBack(std::bit_cast<void*>(memory)).IgnoreError();
  }
  context_.Call(&CudaDriver::cuStreamDestroy, handle_);
}

absl::Status Stream::Create() {
  return LAMINA_CUDA_CALL(context_, cuStreamCreate, &handle_,
                          CU_STREAM_NON_BLOCKING);
}

absl::StatusOr<CUdeviceptr> Stream::Allocate(int64_t bytes) {
  const size_t size = std::max<int64_t>(bytes, 1);
  LAMINA_ASSIGN_OR_RETURN(void* taken,
                          pool_.Take(MemoryPool::Space::kDevice, bytes));
  const auto memory = std::bit_cast<CUdeviceptr>(taken);
  allocations_.insert(memory);
  LAMINA_RETURN_IF_ERROR(
      LAMINA_CUDA_CALL(context_, cuMemsetD8Async, memory, 0, size, handle_));
  return memory;
}

absl::Status Stream::Release(CUdeviceptr memory) {
  // Another stream may be the next to use it.
  LAMINA_RETURN_IF_ERROR(Wait());
  allocations_.erase(memory);
  return pool_.GiveBack(std::bit_cast<void*>(memory));
}

absl::StatusOr<CUevent> Stream::NewEvent() {
  CUevent event = nullptr;
  LAMINA_RETURN_IF_ERROR(
      LAMINA_CUDA_CALL(context_, cuEventCreate, &event, CU_EVENT_DEFAULT));
  events_.push_back(event);
  return event;
}

absl::StatusOr<EventPair> Stream::NewEvents() {
  EventPair events;
  LAMINA_ASSIGN_OR_RETURN(events.start, NewEvent());
  LAMINA_ASSIGN_OR_RETURN(events.stop, NewEvent());
  return events;
}

// The wait is for this recording, whatever becomes of the event later.
absl::Status Stream::Follow(Stream& other) {
  if (other.latest_ == nullptr) {
    LAMINA_ASSIGN_OR_RETURN(other.latest_, other.NewEvent());
  }
  LAMINA_RETURN_IF_ERROR(other.Record(other.latest_));
  return LAMINA_CUDA_CALL(context_, cuStreamWaitEvent, handle_, other.latest_,
                          0);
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
