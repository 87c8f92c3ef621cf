#include "api/outputs/selection.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/outputs/economies.h"
#include "frontend/suggest.h"
#include "io/array.h"
#include "io/file_format.h"
#include "io/file_options.h"
#include "io/formats/formats.h"
#include "io/output_file.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/half_float.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"

namespace lamina::api {
namespace {

using Requests = std::vector<std::pair<std::string, std::string>>;

// `flag` has just the entry that is at fault.
absl::Status Refusal(const Economies& flag, std::string_view cause,
                     std::string_view remedy) {
  return ir::UserError({}, absl::StrCat(ToFlags(flag), ": ", cause), remedy);
}

// A variable may have two spellings, such as `u.backward` and `u.forward`.
bool Names(std::string_view name, const Variable& variable,
           const ir::Program& program) {
  const absl::StatusOr<Variable> named = FindVariable(name, program);
  return named.ok() && *named == variable;
}

// The last entry for the variable, or null.
template <typename Entry>
const Entry* EntryFor(const std::vector<Entry>& entries,
                      const Variable& variable, const ir::Program& program) {
  const Entry* last = nullptr;
  for (const Entry& entry : entries) {
    if (Names(entry.first, variable, program)) last = &entry;
  }
  return last;
}

absl::StatusOr<Variable> FindOutput(const Economies& flag,
                                    const std::string& name,
                                    const Requests& requests,
                                    const ir::Program& program) {
  absl::StatusOr<Variable> variable = FindVariable(name, program);
  if (!variable.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(ToFlags(flag), ": ", variable.status().message()));
  }
  if (EntryFor(requests, *variable, program) != nullptr) return variable;
  return Refusal(flag, absl::StrCat("'", name, "' is not written to a file"),
                 absl::StrCat("add --out ", name, "=FILE"));
}

absl::Status CheckSteps(const std::string& name, const StepRange& range,
                        const Requests& requests, const ir::Program& program) {
  const Economies flag = {.steps = {{name, range}}};
  LAMINA_ASSIGN_OR_RETURN(const Variable variable,
                          FindOutput(flag, name, requests, program));
  if (variable.kind != Variable::Kind::kFrames) {
    return Refusal(flag, absl::StrCat("'", name, "' has no frames"),
                   "--out-steps takes a field with save=");
  }
  if (range.begin >= 0 && (!range.end || range.begin < *range.end))
    return absl::OkStatus();
  return Refusal(flag, "this is not a range of steps",
                 "give A:B with 0 <= A < B, even if time runs backward");
}

absl::Status CheckRegion(const std::string& name, const std::string& region,
                         const Requests& requests, const ir::Program& program) {
  const Economies flag = {.regions = {{name, region}}};
  LAMINA_ASSIGN_OR_RETURN(const Variable variable,
                          FindOutput(flag, name, requests, program));
  if (!variable.is_field()) {
    return Refusal(flag, absl::StrCat("'", name, "' is not on the grid"),
                   "--out-region takes a field");
  }
  if (ir::Find(program.regions, region) != nullptr) return absl::OkStatus();
  frontend::Words known;
  for (const ir::Region& declared : program.regions)
    known.push_back(declared.name);
  return Refusal(
      flag, absl::StrCat("unknown region '", region, "'"),
      known.empty()
          ? "declare one in the program, such as `region target(x=(10, 20))`"
          : frontend::SuggestOrList(region, known, "regions"));
}

bool HasChoiceOfBits(io::FileFormat format) {
  return format == io::FileFormat::kNpy || format == io::FileFormat::kNpz ||
         format == io::FileFormat::kRaw || format == io::FileFormat::kHdf5;
}

absl::Status CheckBits(const std::string& name, int bits,
                       const Requests& requests, const ir::Program& program) {
  const Economies flag = {.bits = {{name, bits}}};
  LAMINA_ASSIGN_OR_RETURN(const Variable variable,
                          FindOutput(flag, name, requests, program));
  if (bits != 16 && bits != 32 && bits != 64)
    return Refusal(flag, "no float has that size", "give 16, 32 or 64");
  for (const auto& [requested, path] : requests) {
    if (Names(requested, variable, program) &&
        HasChoiceOfBits(io::ArrayFormatOf(path)))
      return absl::OkStatus();
  }
  return Refusal(flag,
                 "SEG-Y, SU, RSF, text and pictures have no choice of bits",
                 absl::StrCat("write '", name, "' to a .npy file"));
}

absl::Status KeepSteps(const std::pair<std::string, StepRange>& entry,
                       int64_t save, int64_t steps, io::Box& box) {
  const auto frames_before = [&](int64_t step) {
    return (std::min(step, steps) + save - 1) / save;
  };
  const auto& [name, range] = entry;
  box.first[0] = frames_before(range.begin);
  box.shape[0] = frames_before(range.end.value_or(steps)) - box.first[0];
  if (box.shape[0] > 0) return absl::OkStatus();
  return Refusal({.steps = {entry}},
                 absl::StrCat("'", name, "' has no frame in that range"),
                 absl::StrCat("include a multiple of save=", save,
                              " that is below the run's ", steps, " steps"));
}

absl::Status KeepRegion(const std::pair<std::string, std::string>& entry,
                        const ir::Field& field, const ir::Program& program,
                        const Job& job, io::Box& box) {
  const std::string& region = entry.second;
  const ir::GridBox padded = ir::RegionBox(region, program, job.bindings);
  size_t i = field.save > 0 ? 1 : 0;
  for (const int axis : ir::AxesOf(field, program.grid)) {
    // A region counts from the padding, and an output may not.
    const int64_t pad =
        job.keep_pad ? 0 : ir::Padding(axis, program, job.bindings)[0];
    box.first[i] = std::max<int64_t>(padded[axis].begin - pad, 0);
    box.shape[i] =
        std::min(padded[axis].end - pad, box.shape[i]) - box.first[i];
    if (box.shape[i++] > 0) continue;
    const bool empty = padded[axis].size() == 0;
    return ir::UserError(
        ir::Find(program.regions, region)->where,
        absl::StrCat(ToFlags({.regions = {entry}}), ": the region ",
                     empty ? "is empty" : "has only padding", " along ",
                     ir::kAxisNames[axis]),
        empty ? "widen the region, or use a larger shape"
              : "add --keep-pad, or move it: its bounds count the padding");
  }
  return absl::OkStatus();
}

}  // namespace

double LeastPrecise(ir::ScalarType type) {
  return std::ldexp(1.0, 8 - ExponentBias(type) - FractionBits(type));
}

absl::Status CheckEconomies(const Economies& economies,
                            const Requests& requests,
                            const ir::Program& program) {
  for (const auto& [name, range] : economies.steps)
    LAMINA_RETURN_IF_ERROR(CheckSteps(name, range, requests, program));
  for (const auto& [name, region] : economies.regions)
    LAMINA_RETURN_IF_ERROR(CheckRegion(name, region, requests, program));
  for (const auto& [name, bits] : economies.bits)
    LAMINA_RETURN_IF_ERROR(CheckBits(name, bits, requests, program));
  return absl::OkStatus();
}

absl::StatusOr<Selection> Select(const Economies& economies,
                                 const Variable& variable,
                                 const std::string& path, io::Indices whole,
                                 const ir::Program& program, const Job& job,
                                 const io::FormatChoice& choice) {
  Selection selection = {io::Box::Whole(whole), variable.type};
  if (const auto* steps = EntryFor(economies.steps, variable, program)) {
    LAMINA_RETURN_IF_ERROR(KeepSteps(*steps,
                                     program.fields[variable.index].save,
                                     job.bindings.steps, selection.box));
  }
  if (const auto* region = EntryFor(economies.regions, variable, program)) {
    LAMINA_RETURN_IF_ERROR(KeepRegion(*region, program.fields[variable.index],
                                      program, job, selection.box));
  }
  const io::FileFormat format = io::ArrayFormatOf(path, choice.kind);
  const auto* bits = EntryFor(economies.bits, variable, program);
  const bool chosen = bits != nullptr && HasChoiceOfBits(format);
  const int own_bytes = ir::Bytes(variable.type);
  const int bytes =
      chosen ? bits->second / 8 : io::StoredBytes(format, choice, own_bytes);
  if (chosen || (bytes != own_bytes && !io::HasTraces(format))) {
    selection.type = bytes == 2   ? ir::ScalarType::kFloat16
                     : bytes == 4 ? ir::ScalarType::kFloat32
                                  : ir::ScalarType::kFloat64;
  }
  const Input* input = job.InputFor(variable);
  if (io::Indices(selection.box.shape) == whole || input == nullptr ||
      !io::IsSameFile(input->path(), path))
    return selection;
  return ir::UserError(
      {},
      absl::StrCat("writing a part of '", variable.name, "' to '", path,
                   "' would replace the whole input ", input->Label()),
      "give the output another path");
}

}  // namespace lamina::api
