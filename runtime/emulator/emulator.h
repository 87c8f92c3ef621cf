// Runs CUDA kernel text on the host, to check it. It says nothing about speed.
//
// Faults that it reports: divergent barriers, misaligned or stray accesses, and
// tensor maps or launches that a GPU would refuse. Faults that it turns into
// wrong numbers: a missing barrier or wait, and reading shared memory that was
// never written.
#ifndef LAMINA_RUNTIME_EMULATOR_EMULATOR_H_
#define LAMINA_RUNTIME_EMULATOR_EMULATOR_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/target.h"
#include "runtime/device.h"
#include "runtime/host/compiler.h"

namespace lamina::runtime {

absl::StatusOr<Library> CompileForEmulator(std::string_view device_source,
                                           std::vector<std::string> flags);

// Reads LAMINA_EMULATE_ORDER, which is "forward" or "reverse".
absl::StatusOr<bool> EnvironmentReversesOrder();

absl::StatusOr<std::unique_ptr<Device>> MakeEmulator(
    const Library& library, const std::vector<std::string>& kernel_names,
    const ir::Target& target, bool reverse_order, const LoadObserver& on_load);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_EMULATOR_EMULATOR_H_
