// What a Python test needs of the fake driver's state.
#include <cstddef>

#include "tests/runtime/fake_driver.h"

extern "C" {

void ResetFakeDriver(size_t free_bytes) {
  GetFakeDriver()->free_bytes = free_bytes;
  GetFakeDriver()->calls.clear();
}

int CallsOfFakeDriver(const char* function) {
  return GetFakeDriver()->calls[function];
}

// Null if no rule was broken.
const char* FirstViolationOfFakeDriver() {
  const auto& violations = GetFakeDriver()->violations;
  return violations.empty() ? nullptr : violations.front().c_str();
}
}
