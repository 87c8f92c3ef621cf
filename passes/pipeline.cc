#include "passes/pipeline.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ir/print.h"
#include "ir/print_stages.h"
#include "ir/print_statements.h"
#include "ir/status_macros.h"
#include "passes/autoplan/gpu_form.h"
#include "passes/dump.h"
#include "passes/extract/extract_program.h"
#include "passes/lower/allocate.h"
#include "passes/lower/bind_sizes.h"
#include "passes/lower/find_arguments.h"
#include "passes/lower/lower_program.h"
#include "passes/lower/merge_launches.h"
#include "passes/lower/place_barriers.h"
#include "passes/lower/read_device_scalars.h"
#include "passes/optimize/align_vectors.h"
#include "passes/optimize/bind_tile_bounds.h"
#include "passes/optimize/flatten_parallel_loops.h"
#include "passes/optimize/name_bounds.h"
#include "passes/optimize/name_common.h"
#include "passes/optimize/pin_strides.h"
#include "passes/optimize/share_row_loads.h"
#include "passes/optimize/shorten_loops.h"
#include "passes/optimize/sum_in_vectors.h"
#include "passes/partition/ranks.h"
#include "passes/plan/plan_kernels.h"
#include "passes/stages/check_size.h"
#include "passes/stages/cut_sweeps.h"
#include "passes/stages/device_scalars.h"
#include "passes/stages/drop_unread.h"
#include "passes/stages/fill_halos.h"
#include "passes/stages/find_skippable.h"
#include "passes/stages/form_stages.h"
#include "passes/stages/fuse_layers.h"
#include "passes/stages/hoist_invariants.h"
#include "passes/stages/hoist_scalars.h"
#include "passes/stages/infer_bounds.h"
#include "passes/stages/name_stages.h"
#include "passes/stages/place_coordinates.h"
#include "passes/stages/point_stages.h"
#include "passes/stages/profiles.h"
#include "passes/stages/reductions.h"
#include "passes/stages/sample_early.h"
#include "passes/stages/simplify_values.h"
#include "passes/stages/time_levels.h"

namespace lamina::passes {
namespace {

using enum Unit::Level;

// The searches on a GPU try the later passes on their candidates.
Lowerer LowerFor(const Unit& u) {
  return [&u](PlannedProgram planned) -> absl::StatusOr<ir::Module> {
    Unit trial = {.program = u.program,
                  .target = u.target,
                  .planned = std::move(planned)};
    LAMINA_RETURN_IF_ERROR(RunPasses("allocate", "lower", trial));
    return std::move(trial.module);
  };
}

RegisterProbe ProbeFor(const Unit& u) {
  if (!u.hooks.assemble) return {};
  return
      [&u](const ir::Cluster& cluster) -> absl::StatusOr<ir::KernelResources> {
        ir::Program unplanned = u.program;
        unplanned.plans.clear();
        Unit trial = {.program = unplanned,
                      .target = u.target,
                      .extracted = {.statements = {cluster}}};
        LAMINA_RETURN_IF_ERROR(RunPasses("form-stages", "stages", trial));
        return MeasureConsumer(
            trial.staged,
            {unplanned, u.target, LowerFor(trial), u.hooks.assemble});
      };
}

template <typename T>
absl::Status Set(T& part, std::type_identity_t<absl::StatusOr<T>> result) {
  LAMINA_ASSIGN_OR_RETURN(part, std::move(result));
  return absl::OkStatus();
}

// Runs a pass over one level, giving it the parts of the unit that it takes.
template <auto kPass, auto... kParts>
absl::Status OnStages(Unit& u) {
  u.staged = kPass(std::move(u.staged), kParts(u)...);
  return absl::OkStatus();
}
template <auto kPass, auto... kParts>
absl::Status OnFunctions(Unit& u) {
  for (ir::Function& function : u.module.functions)
    function = kPass(std::move(function), kParts(u)...);
  return absl::OkStatus();
}
const ir::Program& Program(Unit& u) { return u.program; }
const ir::Target& Target(Unit& u) { return u.target; }
ir::NameSupply& Names(Unit& u) { return u.names; }
const ir::Module& Module(Unit& u) { return u.module; }

absl::Status Allocate(Unit& u) {
  const ir::StagedProgram& storage = u.planned.storage;
  u.module = {.program = u.program,
              .target = u.target,
              .halo = storage.halo,
              .bindings = BindSizes(u.program, storage.cores, u.target),
              .scalars = storage.scalars,
              .tables = storage.tables};
  AllocateBuffers(storage.buffers, u.module);
  return absl::OkStatus();
}

struct Pass {
  std::string_view name;
  Unit::Level level;  // Of its result.
  absl::Status (*run)(Unit&);
};

// clang-format off
constexpr Pass kPasses[] = {
  // The front end has done it.
  {"place", kProgram, [](Unit&) { return absl::OkStatus(); }},
  // Derivatives are still whole here, which the selectors need.
  {"extract", kClusters, [](Unit& u) {
    return Set(u.extracted, ExtractProgram(u.program, u.target, ProbeFor(u))); }},

  // Storage is settled before any plan, so that no plan can change a result.
  {"form-stages", kStages, [](Unit& u) {
    return Set(u.staged, FormStages(u.program, u.extracted.statements, u.names)); }},
  {"sum-samples", kStages, OnStages<SumInjectedSamples, Program, Target>},
  {"drop-unread", kStages, OnStages<DropUnread>},
  // Before anything whose time grows with the expanded size.
  {"check-size", kStages, [](Unit& u) { return CheckExpandedSize(u.staged); }},
  {"sample-early", kStages, OnStages<SampleEarly, Program>},
  {"time-levels", kStages, OnStages<AssignTimeLevels, Program>},
  // Before hoisting, so that the interior stores only what it needs.
  {"fuse-layers", kStages, OnStages<FuseLayers, Program>},
  {"cut-sweeps", kStages, OnStages<CutSweeps, Program>},
  // Profiles come first: they cost nothing to read, so less is worth hoisting.
  {"profiles", kStages, OnStages<ExtractProfiles, Program, Names>},
  {"hoist-invariants", kStages, OnStages<HoistInvariants, Program, Target, Names>},
  {"simplify", kStages, OnStages<SimplifyValues, Program>},
  {"drop-cancelled", kStages, OnStages<DropUnread>},
  {"hoist-scalars", kStages, OnStages<HoistScalars, Names>},
  // Reads are final from here on.
  {"infer-bounds", kStages, OnStages<InferBounds>},
  {"fill-halos", kStages, OnStages<FillHalos, Program, Target>},
  // Late, since the passes above take a subscript to be an axis and an offset.
  {"place-coordinates", kStages, OnStages<PlaceCoordinates, Program, Target>},
  {"lower-reductions", kStages, OnStages<LowerReductions>},
  {"scalars-on-device", kStages, OnStages<KeepScalarsOnDevice, Program, Target>},
  {"look-up-taps", kStages, OnStages<LookUpTaps, Target>},
  {"find-skippable", kStages, OnStages<FindSkippable, Program, Target>},
  {"stages", kStages, OnStages<MakeNamesUnique>},

  {"choose-gpu-form", kStages, [](Unit& u) {
    return Set(u.form, ChooseGpuForm(u.staged, {u.program, u.target, LowerFor(u), u.hooks.assemble})); }},
  {"plan-kernels", kKernels, [](Unit& u) {
    return Set(u.planned, PlanKernels(u.program, u.staged, u.target, u.form)); }},
  // After planning, which removes the stages that went into caches.
  {"plan", kKernels, [](Unit& u) { return Set(u.planned, OverlapExchanges(std::move(u.planned))); }},

  {"allocate", kModule, Allocate},
  {"lower-kernels", kModule, [](Unit& u) { return LowerProgram(u.planned, u.module); }},
  {"place-barriers", kModule, OnFunctions<PlaceBarriers>},
  {"flatten-parallel-loops", kModule, OnFunctions<FlattenParallelLoops>},
  {"sum-in-vectors", kModule, OnFunctions<SumInVectors>},
  {"pin-strides", kModule, [](Unit& u) { PinStrides(u.module); return absl::OkStatus(); }},
  {"shorten-loops", kModule, OnFunctions<ShortenLoops, Module>},
  // Before naming, which then shares the aligned loads between slices.
  {"align-vectors", kModule, OnFunctions<AlignVectors, Module>},
  {"share-row-loads", kModule, OnFunctions<ShareRowLoads, Module>},
  {"name-common", kModule, OnFunctions<NameCommonSubexpressions>},
  {"name-bounds", kModule, OnFunctions<NameLoopBounds, Module>},
  // After aligning, which needs to see what the bounds are multiples of.
  {"bind-tile-bounds", kModule, OnFunctions<BindTileBounds, Module>},
  {"read-device-scalars", kModule, OnFunctions<ReadDeviceScalars, Module>},
  // Last, since it must see all that each function reads.
  {"merge-launches", kModule, [](Unit& u) { MergeLaunches(u.module); return absl::OkStatus(); }},
  {"lower", kModule, OnFunctions<FindArguments, Module>},
};
// clang-format on

std::string Dump(const Unit& u) {
  switch (u.level) {
    case kProgram:
      return ir::ToSource(u.program);
    case kClusters:
      return passes::Dump(u.extracted.statements, u.program);
    case kStages:
      return ir::ToString(u.staged);
    case kKernels:
      return passes::Dump(u.planned);
    default:
      return ir::ToString(u.module);
  }
}

}  // namespace

std::vector<std::string_view> PassNames() {
  std::vector<std::string_view> names;
  for (const Pass& pass : kPasses) names.push_back(pass.name);
  return names;
}

absl::Status RunPasses(std::string_view first, std::string_view last,
                       Unit& unit) {
  const Hooks& hooks = unit.hooks;
  for (const Pass& pass :
       std::span(std::ranges::find(kPasses, first, &Pass::name),
                 std::ranges::find(kPasses, last, &Pass::name) + 1)) {
    LAMINA_RETURN_IF_ERROR(pass.run(unit));
    unit.level = pass.level;
    if (hooks.verify) LAMINA_RETURN_IF_ERROR(hooks.verify(pass.name, unit));
    if (hooks.dump && std::ranges::count(hooks.dump_after, pass.name) > 0)
      hooks.dump(pass.name, Dump(unit));
  }
  return absl::OkStatus();
}

absl::StatusOr<Compilation> Compile(const ir::Program& program,
                                    const ir::Target& target,
                                    const Hooks& hooks) {
  Unit unit = {program, target, hooks};
  LAMINA_RETURN_IF_ERROR(RunPasses("place", "lower", unit));
  std::vector<absl::Status>& warnings = unit.extracted.warnings;
  warnings.insert(warnings.end(), unit.planned.warnings.begin(),
                  unit.planned.warnings.end());
  return Compilation{std::move(unit.extracted.clusters), std::move(unit.module),
                     std::move(warnings)};
}

}  // namespace lamina::passes
