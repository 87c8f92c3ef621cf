#include "api/program.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/options.h"
#include "api/run/stopwatch.h"
#include "frontend/frontend.h"
#include "frontend/imports.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "passes/extract/extract_program.h"
#include "passes/pipeline.h"
#include "runtime/communicator.h"
#include "runtime/cuda/architecture.h"
#include "runtime/cuda/gpu.h"
#include "runtime/host/machine.h"

namespace lamina::api {
namespace {

constexpr std::string_view kDefaultArch = "sm_90";
constexpr size_t kMostDevices = 256;
// With so few, even a small grid's blocks each go through several planes.
constexpr int kEmulatedMultiprocessors = 4;

absl::Status CheckOptions(const Options& options) {
  if (options.emulate && options.backend != Backend::kCuda) {
    return ir::UserError({},
                         absl::StrCat("--emulate runs CUDA code, but the "
                                      "target is ",
                                      Name(options.backend)),
                         "add --target cuda, or leave out --emulate");
  }
  if (!options.devices.empty() && options.backend != Backend::kCuda) {
    return ir::UserError(
        {},
        absl::StrCat("--devices chooses GPUs, but the target is ",
                     Name(options.backend)),
        "add --target cuda, or leave out --devices");
  }
  if (options.devices.size() > kMostDevices ||
      std::ranges::any_of(options.devices, [](int n) { return n < 0; })) {
    return ir::UserError({}, "--devices is not a list of GPUs",
                         absl::StrCat("give at most ", kMostDevices,
                                      " numbers, which count from 0"));
  }
  if (options.dtype && options.dtype != ir::ScalarType::kFloat32 &&
      options.dtype != ir::ScalarType::kFloat64) {
    return ir::UserError(
        {}, absl::StrCat("cannot compute in ", ir::Name(*options.dtype)),
        "--dtype takes float32 or float64");
  }
  const int width = options.vector_bytes.value_or(16);
  if (width != 16 && width != 32 && width != 64) {
    return ir::UserError(
        {}, absl::StrCat("there are no vectors of ", width, " bytes"),
        "the widths are 16, 32 and 64");
  }
  for (const std::string& pass : options.dump_after) {
    if (std::ranges::count(passes::PassNames(), pass) > 0) continue;
    return ir::UserError(
        {}, absl::StrCat("unknown pass '", pass, "'"),
        absl::StrCat("--dump-after takes ",
                     absl::StrJoin(passes::PassNames(), ", ")));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const runtime::Gpu>> OpenGpus(
    const Options& options) {
  const std::vector<int>& devices = options.devices;
  const int turn =
      options.world ? options.world->local_rank() : options.local_rank;
  if (devices.empty()) return runtime::Gpu::Open(turn);
  return runtime::Gpu::OpenAll(
      options.world ? std::vector{devices[turn % devices.size()]} : devices);
}

}  // namespace

absl::StatusOr<Program> Program::Parse(std::string_view text,
                                       const Options& options) {
  return Parse(text, options, {});
}

absl::StatusOr<Program> Program::Parse(std::string_view text,
                                       const Options& options,
                                       frontend::Imports imports) {
  LAMINA_RETURN_IF_ERROR(CheckOptions(options));
  Program program;
  program.text_ = text;
  program.options_ = options;
  const Stopwatch stopwatch;
  LAMINA_ASSIGN_OR_RETURN(
      frontend::Parsed parsed,
      frontend::ParseWithImports(text, std::move(imports), options.counts));
  program.placed_ = std::move(parsed.program);
  program.defaults_ = std::move(parsed.defaults);
  program.checks_ = std::move(parsed.checks);
  program.periods_ = std::move(parsed.periods);
  program.lists_ = std::move(parsed.lists);
  program.warnings_ = std::move(parsed.warnings);
  program.imports_ = std::move(parsed.imports);
  program.parse_seconds_ = stopwatch.Seconds();
  LAMINA_RETURN_IF_ERROR(program.ChooseTarget());
  program.target_.distributed = options.world != nullptr;
  if (options.world != nullptr && (options.backend == Backend::kReference ||
                                   program.placed_.grid.axes == 0)) {
    return ir::UserError({},
                         options.backend == Backend::kReference
                             ? "the reference target runs on one rank"
                             : "the program has no grid to divide among ranks",
                         "start it without mpiexec");
  }
  LAMINA_RETURN_IF_ERROR(program.ApplyOptions());
  return program;
}

Program Program::With(ir::Program placed) const {
  Program other = *this;
  other.placed_ = std::move(placed);
  other.defaults_.clear();
  other.checks_.clear();
  other.periods_.clear();
  other.parse_seconds_ = 0;
  return other;
}

absl::Status Program::ChooseTarget() {
  const bool named = !options_.arch.empty();
  LAMINA_ASSIGN_OR_RETURN(target_, runtime::ParseArchitecture(
                                       named ? options_.arch : kDefaultArch));
  gpu_ = absl::FailedPreconditionError("the program does not run on a GPU");
  if (options_.backend != Backend::kCuda) {
    target_ = runtime::DetectCpu();
    target_.vector_bytes = options_.vector_bytes.value_or(target_.vector_bytes);
    if (named) {
      warnings_.push_back(ir::UserError({}, "--arch has no effect here",
                                        "it belongs with --target cuda"));
    }
    return absl::OkStatus();
  }
  if (options_.emulate) target_.cores = kEmulatedMultiprocessors;
  if (named && options_.emulate) return absl::OkStatus();

  gpu_ = OpenGpus(options_);
  if (!gpu_.ok()) return absl::OkStatus();
  const ir::Target card = (*gpu_)->target();
  if (!named || card.compute_capability == target_.compute_capability) {
    target_ = card;
  } else {
    gpu_ = ir::UserError(
        {},
        absl::StrCat("--arch is ", options_.arch, ", but the ", (*gpu_)->name(),
                     " is sm_", card.compute_capability),
        "leave out --arch, or add --emulate");
  }
  return absl::OkStatus();
}

absl::Status Program::ApplyOptions() {
  for (const auto& [key, value] : options_.keys) {
    LAMINA_RETURN_IF_ERROR(frontend::SetOption(key, value, placed_.options));
  }
  if (!options_.cire_modes.empty()) placed_.options.cire_modes.clear();
  for (const std::string& mode : options_.cire_modes) {
    placed_.options.cire_modes.push_back({.value = mode});
  }
  if (options_.dtype) {
    placed_.type = *options_.dtype;
    for (ir::Array& array : placed_.arrays) array.type = *options_.dtype;
  }
  // The interpreter checks programs written for any target, so it accepts the
  // modes that only a GPU has.
  const ir::Target any_mode = {.kind = ir::TargetKind::kCuda};
  return passes::CheckModes(
      placed_.options,
      options_.backend == Backend::kReference ? any_mode : target_);
}

}  // namespace lamina::api
