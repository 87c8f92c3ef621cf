// A stand-in for libcuda that enforces the driver's documented rules. Queued
// work runs only when something waits for it. Kernels only take time, but for
// the one that looks for values that are not finite.
#ifndef LAMINA_TESTS_RUNTIME_FAKE_DRIVER_H_
#define LAMINA_TESTS_RUNTIME_FAKE_DRIVER_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "cuda.h"

namespace lamina::runtime {

struct FakeDriver {
  static constexpr float kKernelMilliseconds = 2;
  static constexpr double kCopyBytesPerSecond = 1e9;  // Read plus written.
  static constexpr size_t kQueueLength = 64;

  // Set by tests.
  int version = 13000;
  int device_count = 1;
  std::map<int, int> capabilities;  // By device, for those that are not sm_90.
  size_t free_bytes = 1 << 20;
  int most_pitch = 2147483647;
  std::map<std::string, CUresult> failures;  // By function.

  // Read by tests.
  std::map<std::string, int> calls;
  std::vector<std::string> violations;
  int live_objects = 0;
  int pushed_contexts = 0;  // On all threads.
  int host_waits = 0;
  int pageable_copies = 0;
  size_t host_bytes = 0;           // That were copied to or from the host.
  std::map<int, int> kernels_run;  // By device.
  int ordinal = -1;                // Of the device that was asked for last.
};

}  // namespace lamina::runtime

extern "C" lamina::runtime::FakeDriver* GetFakeDriver();

#endif  // LAMINA_TESTS_RUNTIME_FAKE_DRIVER_H_
