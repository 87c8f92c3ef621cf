#include "runtime/emulator/emulator.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "runtime/device.h"
#include "runtime/emulator/block_runner.h"
#include "runtime/emulator/emulator_abi.h"
#include "runtime/emulator/emulator_abi_text.h"
#include "runtime/emulator/tensor_map.h"
#include "runtime/host/compiler.h"
#include "runtime/host/host_device.h"
#include "runtime/host/host_memory.h"
#include "runtime/host/system.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {
namespace {

struct Kernel {
  std::string name;
  const lamina_emulated_kernel* code;
  LaunchLimits limits;
};

class Emulator final : public HostDevice {
 public:
  Emulator(std::vector<Kernel> kernels, HostMemory shared, bool reverse_order,
           LoadObserver on_load)
      : kernels_(std::move(kernels)),
        reverse_order_(reverse_order),
        runner_(*this, std::move(shared), reverse_order, std::move(on_load)) {}

  // So that inputs and outputs take the same path as with a GPU.
  bool lends_memory() const override { return false; }

  absl::Status Launch(const KernelLaunch& launch) override {
    const Kernel& kernel = kernels_[launch.kernel];
    LAMINA_RETURN_IF_ERROR(CheckLaunch(launch, kernel.limits, kernel.name));
    const auto [width, height, depth] = launch.blocks;
    const int64_t count = width * height * depth;
    for (int64_t done = 0; done < count; ++done) {
      const int64_t index = reverse_order_ ? count - 1 - done : done;
      const absl::Status status =
          runner_.Run(*kernel.code, launch,
                      {static_cast<int>(index % width),
                       static_cast<int>(index / width % height),
                       static_cast<int>(index / width / height)});
      if (!status.ok()) {
        return absl::InternalError(
            absl::StrCat("the emulator found a fault in kernel '", kernel.name,
                         "', ", status.message()));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Copy(void* to, const void* from, int64_t bytes) override {
    if (Owns(from, bytes)) return Upload(to, from, bytes);
    return absl::InternalError("a copy falls outside every allocation");
  }

  absl::Status EncodeTensorMap(const lamina_tensor& tensor,
                               void* map) override {
    *static_cast<lamina_tensor*>(map) = tensor;
    return CheckTensor(tensor, *this);
  }

 private:
  const std::vector<Kernel> kernels_;
  const bool reverse_order_;
  BlockRunner runner_;
};

}  // namespace

absl::StatusOr<Library> CompileForEmulator(std::string_view device_source,
                                           std::vector<std::string> flags) {
  flags.emplace_back("-DLAMINA_EMULATE");
  return CompileLibrary(
      absl::StrCat(kEmulatorAbiText, "#line 1\n", device_source),
      Effort::kQuickBuild, flags);
}

absl::StatusOr<bool> EnvironmentReversesOrder() {
  const std::string order = EnvironmentVariable("LAMINA_EMULATE_ORDER");
  if (order.empty() || order == "forward") return false;
  if (order == "reverse") return true;
  return ir::UserError(
      {}, absl::StrCat("unknown LAMINA_EMULATE_ORDER '", order, "'"),
      "the orders are forward and reverse");
}

absl::StatusOr<std::unique_ptr<Device>> MakeEmulator(
    const Library& library, const std::vector<std::string>& kernel_names,
    const ir::Target& target, bool reverse_order, const LoadObserver& on_load) {
  std::vector<Kernel> kernels;
  for (const std::string& name : kernel_names) {
    LAMINA_ASSIGN_OR_RETURN(void* symbol,
                            library.Find("lamina_emulated_" + name));
    const auto* code = static_cast<const lamina_emulated_kernel*>(symbol);
    LaunchLimits limits = {.shared_bytes = target.shared_bytes};
    limits.block_threads = std::min(limits.block_threads, code->max_threads);
    kernels.push_back({name, code, limits});
  }
  LAMINA_ASSIGN_OR_RETURN(HostMemory shared,
                          HostMemory::Allocate(target.shared_bytes));
  return std::make_unique<Emulator>(std::move(kernels), std::move(shared),
                                    reverse_order, on_load);
}

}  // namespace lamina::runtime
