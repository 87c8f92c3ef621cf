// Where one simulation keeps its arrays and runs its kernels.
#ifndef LAMINA_RUNTIME_DEVICE_H_
#define LAMINA_RUNTIME_DEVICE_H_

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {

struct KernelLaunch {
  int kernel = 0;  // An index into lamina_program::kernel_names.
  std::array<int64_t, 3> blocks = {1, 1, 1};
  std::array<int, 3> threads = {1, 1, 1};
  int shared_bytes = 0;
  void** arguments = nullptr;
};

// Is told of what an emulated kernel loads from main memory, but for strided
// vectors, 16-bit vectors and the points' indices.
using LoadObserver =
    std::function<void(int kernel, const void* address, int bytes)>;

// Copies and launches take effect in order. One thread at a time may call it.
class Device {
 public:
  virtual ~Device() = default;

  // Whether callers may use the memory directly, without copies.
  virtual bool lends_memory() const { return false; }
  // What messages call the memory.
  virtual std::string_view memory_name() const { return "memory"; }
  // Whether it is the real GPU that has this number.
  virtual bool IsGpu(int /*number*/) const { return false; }

  virtual absl::StatusOr<int64_t> AvailableBytes() = 0;
  // Zeroed memory on a 256-byte boundary; ResourceExhausted if there is none.
  // What is not released goes with the device.
  virtual absl::StatusOr<void*> Allocate(int64_t bytes) = 0;
  virtual absl::Status Release(void* memory) = 0;
  // Lets kernels use memory of another simulation on the same hardware, in
  // place of what was admitted before.
  virtual void Admit(const void* /*memory*/, int64_t /*bytes*/) {}
  // The same for all the memory of those devices.
  virtual void AdmitMemoryOf(const std::vector<const Device*>& /*others*/) {}
  // Both have finished with `host` on return.
  virtual absl::Status Upload(void* device, const void* host,
                              int64_t bytes) = 0;
  virtual absl::Status Download(void* host, const void* device,
                                int64_t bytes) = 0;
  // The grid is not empty. The kernel need not have finished on return.
  virtual absl::Status Launch(const KernelLaunch& launch) = 0;
  // `map` has 128 bytes, on a boundary of as many.
  virtual absl::Status EncodeTensorMap(const lamina_tensor& /*tensor*/,
                                       void* /*map*/) {
    return absl::InternalError("this device has no tensor copies");
  }
  // Host memory for fast copies. It lasts until the next call, which first
  // waits as WaitAside does.
  virtual absl::StatusOr<char*> PinnedMemory(int64_t bytes) = 0;
  virtual absl::Status Wait() { return absl::OkStatus(); }

  // Copies that run beside the kernels, and may use `host` until WaitAside. A
  // download follows the launches before it, and an upload precedes those after
  // it.
  virtual absl::Status DownloadAside(void* host, const void* device,
                                     int64_t bytes) {
    return Download(host, device, bytes);
  }
  virtual absl::Status UploadAside(void* device, const void* host,
                                   int64_t bytes) {
    return Upload(device, host, bytes);
  }
  virtual absl::Status WaitAside() { return absl::OkStatus(); }

  // One of two pinned buffers in turn, once no copy uses it; null if there is
  // none of that size. It lasts until the next call but one.
  virtual absl::StatusOr<char*> NextStagingBuffer(int64_t /*bytes*/) {
    return nullptr;
  }
  // Uploads from the latest of those, and does not wait.
  virtual absl::Status UploadStaged(void* device, const void* host,
                                    int64_t bytes) {
    return Upload(device, host, bytes);
  }
  // Between two places on the device. It need not have finished on return.
  virtual absl::Status Copy(void* /*to*/, const void* /*from*/,
                            int64_t /*bytes*/) {
    return absl::InternalError("this device has no copies of its own");
  }

  // Calls another library that is given the device's addresses.
  virtual absl::Status WithContext(const std::function<absl::Status()>& call) {
    return call();
  }

  // Whether the launches that follow count towards KernelSeconds.
  virtual void SetTiming(bool /*on*/) {}
  // As of the last Wait; zero if it is not measured.
  virtual double KernelSeconds(int /*kernel*/) const { return 0; }
};

using DeviceFactory = std::function<absl::StatusOr<std::unique_ptr<Device>>()>;

// What a GPU allows one kernel. The defaults hold for every supported one.
struct LaunchLimits {
  std::array<int64_t, 3> blocks = {2147483647, 65535, 65535};
  std::array<int, 3> threads = {1024, 1024, 64};
  int block_threads = 1024;
  int64_t shared_bytes = 48 << 10;
};

// A user error if the launch of the kernel `name` passes a limit.
absl::Status CheckLaunch(const KernelLaunch& launch, const LaunchLimits& limits,
                         std::string_view name);

// Such as "1.5 GiB".
std::string FormatBytes(double bytes);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_DEVICE_H_
