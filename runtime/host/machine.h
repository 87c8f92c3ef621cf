// What this machine has.
#ifndef LAMINA_RUNTIME_HOST_MACHINE_H_
#define LAMINA_RUNTIME_HOST_MACHINE_H_

#include <cstdint>
#include <string>

#include "ir/target.h"

namespace lamina::runtime {

// This processor, and the cores that this process may use.
// LAMINA_VECTOR_BYTES, if it is 16, 32 or 64, replaces the vector width.
ir::Target DetectCpu();

// Differs between processors for which native code would differ.
const std::string& CpuFingerprint();

// What can be allocated without swapping or passing a control group's limit.
// `root` is put before the paths under /proc and /sys.
int64_t AvailableMemoryBytes(const std::string& root = "");

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_HOST_MACHINE_H_
