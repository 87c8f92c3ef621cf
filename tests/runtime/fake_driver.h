// A stand-in for libcuda that enforces the driver's documented rules. Queued
// work waits for a synchronisation, and kernels only take time.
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
  size_t free_bytes = 1 << 20;
  std::map<std::string, CUresult> failures;  // By function.

  // Read by tests.
  std::map<std::string, int> calls;
  std::vector<std::string> violations;
  int live_objects = 0;
  int ordinal = -1;  // Of the device that was asked for last.
};

}  // namespace lamina::runtime

extern "C" lamina::runtime::FakeDriver* GetFakeDriver();

#endif  // LAMINA_TESTS_RUNTIME_FAKE_DRIVER_H_
