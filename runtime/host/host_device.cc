#include "runtime/host/host_device.h"

#include <cstdint>
#include <cstring>
#include <iterator>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ir/status_macros.h"
#include "runtime/device.h"
#include "runtime/host/host_memory.h"
#include "runtime/host/machine.h"

namespace lamina::runtime {
namespace {

// Arrays that all start on a huge page would put element i of each in the same
// cache set. The sets of L2 repeat about every 64 KiB, and those of L1 every
// 4 KiB. An odd step near the golden ratio spreads arrays evenly over both.
constexpr int64_t kOffsetPeriod = 256 * 256;
constexpr int64_t kOffsetStep = 157 * 256;

}  // namespace

absl::StatusOr<int64_t> HostDevice::AvailableBytes() {
  return AvailableMemoryBytes();
}

absl::StatusOr<void*> HostDevice::Allocate(int64_t bytes) {
  LAMINA_ASSIGN_OR_RETURN(HostMemory memory,
                          HostMemory::Allocate(bytes, next_offset_));
  next_offset_ = (next_offset_ + kOffsetStep) % kOffsetPeriod;
  void* data = memory.data();
  allocations_.emplace(data, std::move(memory));
  return data;
}

absl::Status HostDevice::Release(void* memory) {
  if (allocations_.erase(memory) == 1) return absl::OkStatus();
  return absl::InternalError("the program released memory that it did not own");
}

absl::Status HostDevice::Upload(void* device, const void* host, int64_t bytes) {
  if (!Owns(device, bytes)) {
    return absl::InternalError("an upload falls outside every allocation");
  }
  std::memcpy(device, host, bytes);
  return absl::OkStatus();
}

absl::Status HostDevice::Download(void* host, const void* device,
                                  int64_t bytes) {
  if (!Owns(device, bytes)) {
    return absl::InternalError("a download falls outside every allocation");
  }
  std::memcpy(host, device, bytes);
  return absl::OkStatus();
}

absl::StatusOr<char*> HostDevice::PinnedMemory(int64_t bytes) {
  if (bytes > pinned_.size()) pinned_.resize(bytes);
  return pinned_.data();
}

absl::Status HostDevice::Launch(const KernelLaunch& /*launch*/) {
  return absl::InternalError("a program loaded for the CPU launched a kernel");
}

bool HostDevice::Owns(const void* address, int64_t bytes) const {
  const auto into = reinterpret_cast<uintptr_t>(address) -
                    reinterpret_cast<uintptr_t>(admitted_.data());
  if (into < admitted_.size() && into + bytes <= admitted_.size()) return true;
  for (const Device* other : others_) {
    if (dynamic_cast<const HostDevice&>(*other).Owns(address, bytes))
      return true;
  }
  const auto after = allocations_.upper_bound(address);
  return after != allocations_.begin() &&
         std::prev(after)->second.Contains(address, bytes);
}

}  // namespace lamina::runtime
