#include "runtime/load.h"

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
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

}  // namespace

absl::StatusOr<std::unique_ptr<Simulation>> LoadedProgram::Start(
    const ir::Bindings& bindings, const StartOptions& options) const {
  LAMINA_ASSIGN_OR_RETURN(std::unique_ptr<Device> device, make_device_());
  return StartSimulation(program_, std::move(device), bindings, options);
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
  LAMINA_ASSIGN_OR_RETURN(
      Cubin cubin, CompileCubin(device_source, gpu->target().compute_capability,
                                gpu->driver_version()));
  LoadedProgram::DeviceFactory devices =
      CudaDevices(std::move(gpu), std::move(cubin.image), EntryNames(program));
  return LoadedProgram(std::move(program), std::move(devices),
                       cubin.from_cache);
}

absl::StatusOr<LoadedProgram> LoadForEmulator(CompiledProgram program,
                                              std::string_view device_source,
                                              const ir::Target& target,
                                              const LoadOptions& options) {
  LAMINA_ASSIGN_OR_RETURN(const bool reversed, EnvironmentReversesOrder());

  LAMINA_ASSIGN_OR_RETURN(
      const Library kernels,
      CompileForEmulator(device_source, options.extra_flags));
  const std::vector<std::string> names = EntryNames(program);
  return LoadedProgram(
      std::move(program),
      [kernels, target, names,
       reverse_order = reversed || options.reverse_order,
       on_load = options.on_load] {
        return MakeEmulator(kernels, names, target, reverse_order, on_load);
      },
      kernels.from_cache);
}

}  // namespace lamina::runtime
