#include "api/survey/aperture.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "io/array.h"
#include "ir/accesses.h"
#include "ir/analysis/check_bindings.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/status_macros.h"

namespace lamina::api {
namespace {

constexpr double kWhole = std::numeric_limits<double>::infinity();

// The last axis is depth, unless it is the only one.
double LengthAlong(int axis, const std::vector<double>& lengths, int axes) {
  if (lengths.size() == axes) return lengths[axis];
  return axis + 1 < axes ? lengths[lengths.size() == 1 ? 0 : axis] : kWhole;
}

// A region counts cells from the grid's ends, so it moves with them. That is
// right for a layer, and wrong for a place in the model.
bool StaysNearEnds(const ir::Region& region, int axis,
                   const ir::Program& program, const ir::Bindings& bindings) {
  const auto [before, after] = ir::Padding(axis, program, bindings);
  const auto& [begin, end] = region.bounds[axis];
  return std::ranges::all_of(std::array{begin, end}, [&](const auto& bound) {
    const double index = bound ? ir::Evaluate(*bound, program, bindings) : 0;
    return std::abs(index) <= static_cast<double>((index < 0 ? after : before) +
                                                  program.grid.space_order);
  });
}

absl::Status CheckAxis(int axis, const ir::Program& program, const Job& job) {
  const std::string_view name = ir::kAxisNames[axis];
  for (const ir::Region& region : program.regions) {
    if (StaysNearEnds(region, axis, program, job.bindings)) continue;
    return ir::UserError(
        region.where,
        absl::StrCat("--aperture would move the region '", region.name,
                     "' along ", name),
        absl::StrCat("keep regions to the padding, and choose a place in the "
                     "model with where(",
                     name, " < ...)"));
  }
  for (const ir::Field& field : program.fields) {
    if (field.outside[axis][0] != ir::Outside::kPeriodic) continue;
    return ir::UserError(
        field.where,
        absl::StrCat("--aperture cannot cut ", name, ", along which '",
                     field.name, "' is periodic"),
        "give it a length for each axis, with inf for that one");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<absl::Status>> CheckAperture(
    const std::vector<double>& lengths, const ir::Program& program,
    const Job& job) {
  const int axes = program.grid.axes;
  if (axes == 0 || lengths.size() > axes) {
    return ir::UserError({},
                         absl::StrCat("--aperture has ", lengths.size(),
                                      " lengths for a grid of ", axes, " axes"),
                         "give one length, or one for each axis");
  }
  if (job.keep_pad) {
    return ir::UserError({}, "with --aperture, each shot has its own padding",
                         "leave out --keep-pad");
  }
  for (const auto& [variable, input] : job.inputs) {
    if (!variable.is_field()) continue;
    const std::vector<int64_t> model = ShapeOf(variable, program, job.bindings);
    const size_t frames = variable.kind == Variable::Kind::kFrames ? 1 : 0;
    if (io::Indices(model).subspan(frames) ==
        io::Indices(input.shape()).subspan(frames))
      continue;
    return ir::UserError(
        {}, input.Label() + " has padding, which --aperture would move",
        "give the model alone, and compute layers from pad_x, pad_y and pad_z");
  }
  std::vector<absl::Status> warnings;
  for (int axis = 0; axis < axes; ++axis) {
    if (LengthAlong(axis, lengths, axes) == kWhole) continue;
    LAMINA_RETURN_IF_ERROR(CheckAxis(axis, program, job));
    const auto [before, after] = ir::Padding(axis, program, job.bindings);
    if (before > 0 && after > 0) continue;
    warnings.push_back(ir::UserError(
        program.grid.where,
        absl::StrCat("--aperture cuts ", ir::kAxisNames[axis],
                     ", which lacks padding, so waves will reflect at the cut"),
        "give the grid pad= and an absorbing layer; if that axis is depth, "
        "give a length for each axis, with inf for it"));
  }
  return warnings;
}

absl::StatusOr<Corner> CutToAperture(const std::vector<double>& lengths,
                                     const ir::Program& program, Job& job) {
  const int axes = program.grid.axes;
  ir::Bindings& bindings = job.bindings;
  Corner corner = {};
  for (int axis = 0; axis < axes; ++axis) {
    double low = kWhole, high = -kWhole;
    for (int set = 0; set < program.points.size(); ++set) {
      const std::vector<double>& points = ir::AllPositions(set, bindings);
      for (size_t i = axis; i < points.size(); i += axes) {
        low = std::min(low, points[i]);
        high = std::max(high, points[i]);
      }
    }
    if (low > high) continue;
    const double length = LengthAlong(axis, lengths, axes);
    // A position that rounding has moved off a node must not add a cell.
    constexpr double kSlack = 1e-6;
    const auto index = [&](double at) {
      return std::clamp((at - bindings.origin[axis]) / bindings.spacing[axis],
                        0.0, static_cast<double>(bindings.shape[axis] - 1));
    };
    corner[axis] = static_cast<int64_t>(index(low - length) + kSlack);
    const double last = std::ceil(index(high + length) - kSlack);
    bindings.shape[axis] = static_cast<int64_t>(last) + 1 - corner[axis];
    bindings.origin[axis] +=
        static_cast<double>(corner[axis]) * bindings.spacing[axis];
  }
  for (auto& [variable, input] : job.inputs)
    input = CutInput(input, variable, corner, program, bindings);
  LAMINA_RETURN_IF_ERROR(ir::CheckBindings(program, bindings));
  return corner;
}

std::vector<int64_t> PlaceOf(const Corner& corner, const Variable& variable,
                             int rank, const ir::Program& program) {
  std::vector<int64_t> place(rank);
  if (!variable.is_field()) return place;
  const std::vector<int> axes =
      ir::AxesOf(program.fields[variable.index], program.grid);
  // Counted from the end, since frames add a first axis.
  std::ranges::transform(axes, place.end() - std::ssize(axes),
                         [&corner](int axis) { return corner[axis]; });
  return place;
}

Input CutInput(const Input& input, const Variable& variable,
               const Corner& corner, const ir::Program& program,
               const ir::Bindings& cut) {
  if (!variable.is_field()) return input;
  std::vector<int64_t> shape = ShapeOf(variable, program, cut);
  if (variable.kind == Variable::Kind::kFrames) shape[0] = input.shape()[0];
  return input.Cut(
      {PlaceOf(corner, variable, static_cast<int>(shape.size()), program),
       shape});
}

}  // namespace lamina::api
