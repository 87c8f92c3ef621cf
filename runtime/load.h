// From generated source to simulations.
//
//   LAMINA_ASSIGN_OR_RETURN(LoadedProgram program, LoadForCpu(code, source));
//   LAMINA_ASSIGN_OR_RETURN(auto run, program.Start(bindings, {.axes = 3}));
#ifndef LAMINA_RUNTIME_LOAD_H_
#define LAMINA_RUNTIME_LOAD_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/bindings.h"
#include "ir/target.h"
#include "runtime/compiled_simulation.h"
#include "runtime/cuda/gpu.h"
#include "runtime/device.h"
#include "runtime/simulation.h"

namespace lamina::runtime {

struct LoadOptions {
  // For the host compiler, after the defaults and before LAMINA_CXXFLAGS.
  std::vector<std::string> extra_flags = {};
  // The emulator runs blocks and threads from last to first. So does
  // LAMINA_EMULATE_ORDER=reverse.
  bool reverse_order = false;
  LoadObserver on_load = {};  // For the emulator.
};

// Compiled code, from which any number of simulations can be started. It is
// cheap to copy, and a simulation may outlive it.
class LoadedProgram {
 public:
  LoadedProgram(CompiledProgram program, DeviceFactory make_device,
                bool from_cache)
      : program_(std::make_shared<CompiledProgram>(std::move(program))),
        make_device_(std::move(make_device)),
        from_cache_(from_cache) {}

  // Refuses, before allocating, a run that does not fit in memory.
  absl::StatusOr<std::unique_ptr<Simulation>> Start(
      const ir::Bindings& bindings, const StartOptions& options) const;

  // Does now what the first simulation that shares launches would have to.
  // Gives whether no compiler had to run.
  absl::StatusOr<bool> CompileToShareLaunches() const;

  // Whether no compiler had to run.
  bool from_cache() const { return from_cache_; }

 private:
  std::shared_ptr<const CompiledProgram> program_;
  DeviceFactory make_device_;
  bool from_cache_;
};

// `source` defines `lamina_kernels`, which points to a list of CpuKernels.
absl::StatusOr<LoadedProgram> LoadForCpu(CompiledProgram program,
                                         std::string_view source,
                                         const LoadOptions& options = {});

// The source is that generated for `gpu->target()`.
absl::StatusOr<LoadedProgram> LoadForCuda(CompiledProgram program,
                                          std::string_view device_source,
                                          std::shared_ptr<const Gpu> gpu);

// Runs the same source on the host, within the limits of `target`.
absl::StatusOr<LoadedProgram> LoadForEmulator(CompiledProgram program,
                                              std::string_view device_source,
                                              const ir::Target& target,
                                              const LoadOptions& options = {});

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_LOAD_H_
