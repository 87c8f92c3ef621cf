// A simulation that runs generated code on a device.
#ifndef LAMINA_RUNTIME_COMPILED_SIMULATION_H_
#define LAMINA_RUNTIME_COMPILED_SIMULATION_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/bindings.h"
#include "runtime/communicator.h"
#include "runtime/device.h"
#include "runtime/simulation.h"
#include "runtime/step/owned_table.h"
#include "runtime/step/table.h"

namespace lamina::runtime {

inline constexpr int kMaxThreads = 4096;

struct StartOptions {
  int axes = 0;     // Of the grid: how many coordinates each point has.
  int threads = 0;  // On a CPU; 0 for every core.
  Part part = {};
  // A prepared simulation of the same program, grid and parameters on a CPU.
  // The new one uses its constants, and must not outlive it.
  const Simulation* lender = nullptr;
};

struct DeviceCode {
  DeviceFactory make_device;
  bool from_cache = false;
};

// What runtime/step runs.
struct CompiledProgram {
  step::OwnedTable table;
  std::vector<std::string> kernel_names;
  const step::CpuKernel* cpu_kernels = nullptr;
  // Its kernels in the form that shares launches, if they have one. The first
  // call compiles them.
  std::function<absl::StatusOr<DeviceCode>()> sharing_code = nullptr;
};

absl::StatusOr<std::unique_ptr<Simulation>> StartSimulation(
    std::shared_ptr<const CompiledProgram> program,
    std::unique_ptr<Device> device, const ir::Bindings& bindings,
    const StartOptions& options);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_COMPILED_SIMULATION_H_
