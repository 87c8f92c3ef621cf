#include "runtime/load.h"

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "ir/bindings.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "runtime/compiled_simulation.h"
#include "runtime/cuda/cuda_device.h"
#include "runtime/cuda/gpu.h"
#include "runtime/cuda/nvrtc.h"
#include "runtime/device.h"
#include "runtime/emulator/emulator.h"
#include "runtime/host/compiler.h"
#include "runtime/host/host_device.h"
#include "runtime/simulation.h"
#include "runtime/step/table.h"

namespace lamina::runtime {
namespace {

// What each kernel's number launches.
std::vector<std::string> EntryNames(const CompiledProgram& program) {
  std::vector<std::string> names(program.kernel_names.size());
  for (int i = 0; i < names.size(); ++i)
    names[i] = program.kernel_names[program.table.Leader(i)];
  return names;
}

using Compiler = std::function<absl::StatusOr<DeviceCode>(std::string_view)>;

// The source is compiled again if a survey comes to share its launches.
absl::StatusOr<LoadedProgram> LoadDeviceCode(CompiledProgram program,
                                             std::string_view source,
                                             const Compiler& compile) {
  LAMINA_ASSIGN_OR_RETURN(DeviceCode code, compile(source));
  struct Sharing {
    std::string source;
    std::mutex mutex = {};
    DeviceCode code = {};
  };
  if (program.table.CanShareLaunches()) {
    program.sharing_code = [compile,
                            sharing = std::make_shared<Sharing>(absl::StrCat(
                                "#define LAMINA_SHARED_LAUNCHES\n",
                                source))]() -> absl::StatusOr<DeviceCode> {
      const std::scoped_lock lock(sharing->mutex);
      if (!sharing->code.make_device) {
        LAMINA_ASSIGN_OR_RETURN(sharing->code, compile(sharing->source));
      }
      return sharing->code;
    };
  }
  return LoadedProgram(std::move(program), std::move(code.make_device),
                       code.from_cache);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Simulation>> LoadedProgram::Start(
    const ir::Bindings& bindings, const StartOptions& options) const {
  LAMINA_ASSIGN_OR_RETURN(std::unique_ptr<Device> device, make_device_());
  return StartSimulation(program_, std::move(device), bindings, options);
}

absl::StatusOr<bool> LoadedProgram::CompileToShareLaunches() const {
  if (!program_->sharing_code) return true;
  LAMINA_ASSIGN_OR_RETURN(const DeviceCode code, program_->sharing_code());
  return code.from_cache;
}

absl::StatusOr<LoadedProgram> LoadForCpu(CompiledProgram program,
                                         std::string_view source,
                                         const LoadOptions& options) {
  LAMINA_ASSIGN_OR_RETURN(
      const Library host,
      CompileLibrary(source, Effort::kFastCode, options.extra_flags));
  LAMINA_ASSIGN_OR_RETURN(void* kernels, host.Find("lamina_kernels"));
  program.cpu_kernels = *static_cast<const step::CpuKernel* const*>(kernels);
  return LoadedProgram(
      std::move(program), [] { return std::make_unique<HostDevice>(); },
      host.from_cache);
}

absl::StatusOr<LoadedProgram> LoadForCuda(CompiledProgram program,
                                          std::string_view device_source,
                                          std::shared_ptr<const Gpu> gpu) {
  const Compiler compile =
      [gpu = std::move(gpu), names = EntryNames(program)](
          std::string_view source) -> absl::StatusOr<DeviceCode> {
    LAMINA_ASSIGN_OR_RETURN(
        Cubin cubin, CompileCubin(source, gpu->target().compute_capability,
                                  gpu->driver_version()));
    return DeviceCode{CudaDevices(gpu, std::move(cubin.image), names),
                      cubin.from_cache};
  };
  return LoadDeviceCode(std::move(program), device_source, compile);
}

absl::StatusOr<LoadedProgram> LoadForEmulator(CompiledProgram program,
                                              std::string_view device_source,
                                              const ir::Target& target,
                                              const LoadOptions& options) {
  LAMINA_ASSIGN_OR_RETURN(const bool reversed, EnvironmentReversesOrder());
  const Compiler compile =
      [target, options, reversed, names = EntryNames(program)](
          std::string_view source) -> absl::StatusOr<DeviceCode> {
    LAMINA_ASSIGN_OR_RETURN(const Library kernels,
                            CompileForEmulator(source, options.extra_flags));
    return DeviceCode{[=] {
                        return MakeEmulator(kernels, names, target,
                                            reversed || options.reverse_order,
                                            options.on_load);
                      },
                      kernels.from_cache};
  };
  return LoadDeviceCode(std::move(program), device_source, compile);
}

}  // namespace lamina::runtime
