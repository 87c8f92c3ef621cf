// What a Python test needs of the fake driver's state.
#include <cstddef>

#include "cuda.h"
#include "tests/runtime/fake_driver.h"

extern "C" {

void ResetFakeDriver(size_t free_bytes) {
  GetFakeDriver()->free_bytes = free_bytes;
  GetFakeDriver()->calls.clear();
  GetFakeDriver()->failures.clear();
  GetFakeDriver()->kernels_run.clear();
  GetFakeDriver()->host_bytes = 0;
}

void DescribeFakeGpus(int count, int most_pitch) {
  GetFakeDriver()->device_count = count;
  GetFakeDriver()->most_pitch = most_pitch;
}

void FillFakeGpus() {
  GetFakeDriver()->failures["cuMemAlloc"] = CUDA_ERROR_OUT_OF_MEMORY;
}

size_t HostBytesOfFakeDriver() { return GetFakeDriver()->host_bytes; }

int KernelsRunByFakeGpu(int gpu) { return GetFakeDriver()->kernels_run[gpu]; }

int LiveObjectsOfFakeDriver() { return GetFakeDriver()->live_objects; }

int CallsOfFakeDriver(const char* function) {
  return GetFakeDriver()->calls[function];
}

// Null if no rule was broken.
const char* FirstViolationOfFakeDriver() {
  const auto& violations = GetFakeDriver()->violations;
  return violations.empty() ? nullptr : violations.front().c_str();
}
}
