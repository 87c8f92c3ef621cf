#ifndef LAMINA_RUNTIME_HOST_HOST_DEVICE_H_
#define LAMINA_RUNTIME_HOST_HOST_DEVICE_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "runtime/device.h"
#include "runtime/host/host_memory.h"

namespace lamina::runtime {

// The CPU: only memory, since a CPU program runs its own loops.
class HostDevice : public Device {
 public:
  bool lends_memory() const override { return true; }
  absl::StatusOr<int64_t> AvailableBytes() override;
  absl::StatusOr<void*> Allocate(int64_t bytes) override;
  absl::Status Release(void* memory) override;
  void Admit(const void* memory, int64_t bytes) override {
    admitted_ = {static_cast<const char*>(memory), static_cast<size_t>(bytes)};
  }
  void AdmitMemoryOf(const std::vector<const Device*>& others) override {
    others_ = others;
  }
  absl::Status Upload(void* device, const void* host, int64_t bytes) override;
  absl::Status Download(void* host, const void* device, int64_t bytes) override;
  absl::StatusOr<char*> PinnedMemory(int64_t bytes) override;
  absl::Status Launch(const KernelLaunch& launch) override;

  // Whether all of the `bytes` at `address` are inside one allocation.
  bool Owns(const void* address, int64_t bytes) const;

 private:
  std::map<const void*, HostMemory> allocations_;
  std::span<const char> admitted_;
  std::vector<const Device*> others_;
  std::vector<char> pinned_;
  int64_t next_offset_ = 0;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_HOST_HOST_DEVICE_H_
