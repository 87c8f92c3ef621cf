#include "passes/autoplan/gpu_form.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <future>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/module.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "passes/model/gpu_model.h"
#include "passes/model/occupancy.h"
#include "passes/plan/plan_kernels.h"
#include "passes/simplify/count.h"

namespace lamina::passes {
namespace {

// By the number of axes. The real shape is known only at run time.
constexpr std::array<double, 3> kTypicalSides = {1 << 27, 8192, 512};

// A kernel with fewer distinct reads has room for two blocks without asking.
constexpr int kFewLoads = 40;

bool SweepsTheGrid(const ir::Function& function) {
  return function.phase == ir::Function::Phase::kStep &&
         function.kernel.stage.kind == ir::Stage::Kind::kGrid;
}

bool Spills(const ir::KernelResources& resources) {
  return resources.spill_bytes + resources.stack_bytes > 0;
}

bool IsHeavy(const ir::Kernel& kernel) {
  return kernel.stage.kind == ir::Stage::Kind::kGrid && kernel.default_plan &&
         (CountOperations(kernel.stage).loads >= kFewLoads ||
          !kernel.fused_description.empty());
}

// The assembler's figures, once each kernel whose registers would let a
// multiprocessor hold only one block is limited to half, unless it then spills.
// `form` learns which kernels those are.
absl::StatusOr<std::vector<ir::KernelResources>> FitTwoBlocks(
    ir::Module module, const GpuSearch& search, GpuForm& form) {
  LAMINA_ASSIGN_OR_RETURN(std::vector<ir::KernelResources> resources,
                          search.assemble(module));
  std::vector<size_t> crowded;
  for (size_t i = 0; i < resources.size(); ++i) {
    ir::Function& function = module.functions[i];
    const auto blocks = [&](int registers, int64_t shared_bytes) {
      const auto [x, y, z] = function.threads;
      return PredictOccupancy(search.target, x * y * z, registers, shared_bytes)
          .blocks;
    };
    if (!SweepsTheGrid(function) || !IsHeavy(function.kernel) ||
        module.MergedLaunchOf(static_cast<int>(i)) != nullptr ||
        blocks(resources[i].registers, 0) >= 2 ||
        blocks(/*registers=*/32, function.shared_bytes) < 2)
      continue;
    function.kernel.min_blocks = 2;
    crowded.push_back(i);
  }
  if (crowded.empty()) return resources;
  LAMINA_ASSIGN_OR_RETURN(const std::vector<ir::KernelResources> limited,
                          search.assemble(module));
  for (const size_t i : crowded) {
    if (Spills(limited[i])) continue;
    resources[i] = limited[i];
    form.two_blocks.insert(module.functions[i].name());
  }
  return resources;
}

struct Ranked {
  GpuForm form;
  bool spills = false;
  double seconds = 0;
};

absl::StatusOr<Ranked> Rank(GpuForm form, const PlannedProgram& planned,
                            const GpuSearch& search) {
  LAMINA_ASSIGN_OR_RETURN(const ir::Module module, search.lower(planned));
  LAMINA_ASSIGN_OR_RETURN(const std::vector<ir::KernelResources> resources,
                          FitTwoBlocks(module, search, form));
  Ranked ranked = {std::move(form)};
  const int axes = search.program.grid.axes;
  for (size_t i = 0; i < resources.size(); ++i) {
    if (!SweepsTheGrid(module.functions[i])) continue;
    ranked.spills |= Spills(resources[i]);
    ranked.seconds +=
        PredictGpuSeconds(module.functions[i], module, resources[i],
                          std::vector<double>(axes, kTypicalSides[axes - 1]));
  }
  return ranked;
}

}  // namespace

GpuForm ChooseGpuForm(const ir::StagedProgram& staged,
                      const GpuSearch& search) {
  const bool has_temporaries =
      std::ranges::count(staged.buffers, ir::Buffer::Role::kTemporary,
                         &ir::Buffer::role) > 0;
  const auto has_many_loads = [](const ir::Stage* stage) {
    return CountOperations(*stage).loads >= kFewLoads;
  };
  if (!search.assemble ||
      (!has_temporaries &&
       std::ranges::none_of(ir::WorkIn(staged.step), has_many_loads)))
    return {};
  // A fault in the plain form comes up again, where it can be reported.
  const auto apart = PlanKernels(search.program, staged, search.target);
  if (!apart.ok()) return {};
  const auto fused = has_temporaries
                         ? PlanKernels(search.program, staged, search.target,
                                       {.on_chip = true})
                         : apart;
  const bool can_fuse = fused.ok() && fused->storage.buffers.size() <
                                          apart->storage.buffers.size();
  const auto is_heavy = [](const ir::Kernel* kernel) {
    return IsHeavy(*kernel);
  };
  if (!can_fuse && std::ranges::none_of(ir::WorkIn(apart->step), is_heavy))
    return {};

  std::future<absl::StatusOr<Ranked>> ranking;
  if (can_fuse)
    ranking = std::async(std::launch::async, [&] {
      return Rank({.on_chip = true}, *fused, search);
    });
  const absl::StatusOr<Ranked> in_arrays = Rank({}, *apart, search);
  if (!in_arrays.ok()) return {};
  const absl::StatusOr<Ranked> on_chip = can_fuse ? ranking.get() : in_arrays;
  const bool wins =
      on_chip.ok() && !on_chip->spills && on_chip->seconds < in_arrays->seconds;
  return wins ? on_chip->form : in_arrays->form;
}

absl::StatusOr<ir::KernelResources> MeasureConsumer(
    const ir::StagedProgram& staged, const GpuSearch& search) {
  LAMINA_ASSIGN_OR_RETURN(const PlannedProgram planned,
                          PlanKernels(search.program, staged, search.target));
  PlannedProgram alone = {.storage = planned.storage};
  for (const ir::Kernel* kernel : ir::WorkIn(planned.step)) {
    if (kernel->stage.cluster) alone.step = {{*kernel}};
  }
  if (alone.step.empty()) return ir::KernelResources{};
  LAMINA_ASSIGN_OR_RETURN(ir::Module module, search.lower(std::move(alone)));
  GpuForm form;
  LAMINA_ASSIGN_OR_RETURN(const std::vector<ir::KernelResources> resources,
                          FitTwoBlocks(std::move(module), search, form));
  return resources.front();
}

}  // namespace lamina::passes
