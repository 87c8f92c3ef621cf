#include "api/run/positions.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/run/bind_inputs.h"
#include "api/run/buffers.h"
#include "io/array.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

constexpr int64_t kMaxPoints = int64_t{1} << 26;
constexpr int64_t kMostPathValues = int64_t{1} << 28;

bool IsPath(const Input& input) { return input.shape().size() == 3; }

absl::Status CheckShape(const Input& input, int axes) {
  const std::vector<int64_t>& shape = input.shape();
  const bool table = (shape.size() == 2 || (IsPath(input) && shape[0] > 0)) &&
                     shape.back() == axes;
  const bool list = shape.size() == 1 && (axes == 1 || shape[0] == axes);
  if (!table && !list) {
    return ir::UserError(
        {}, absl::StrCat(HasShape(input), ", but the grid has ", Axes(axes)),
        absl::StrFormat("coordinates are points by axes: (points, %d), or "
                        "(steps, points, %d) if they move",
                        axes, axes));
  }
  if (shape[IsPath(input) ? 1 : 0] <= kMaxPoints) return absl::OkStatus();
  return ir::UserError(
      {}, absl::StrCat(HasShape(input), ", which is too many points"),
      absl::StrCat("a set holds at most ", kMaxPoints));
}

// Of a path, only the first `steps`.
absl::StatusOr<std::vector<double>> Read(const Input& input, int64_t steps) {
  std::vector<int64_t> shape = input.shape();
  if (IsPath(input)) shape[0] = steps;
  std::vector<double> values(io::ElementCount(shape));
  LAMINA_RETURN_IF_ERROR(
      input.CopyTo(DenseBuffer(values.data(), sizeof(double), shape),
                   ir::ScalarType::kFloat64));
  return values;
}

// Some programs write depths where the standard has elevations.
void WarnOfHeights(const ir::Bindings& bindings, const Variable& points,
                   int axes, Input& input) {
  const std::vector<double>& coordinates = bindings.coordinates[points.index];
  const double top = bindings.origin[axes - 1];
  for (size_t i = axes - 1; i < coordinates.size(); i += axes) {
    if (coordinates[i] >= std::min(top, 0.0)) continue;
    input.Warn(absl::StrFormat("puts '%s' above the model, at a depth of %g "
                               "where its top is at %g",
                               points.name, coordinates[i], top),
               "bytes 41 and 45 are elevations; if they hold depths, as JUDI "
               "writes them, give --segy-depths positive");
    return;
  }
}

}  // namespace

absl::Status TakeCoordinates(const ir::Program& program, Job& job) {
  for (size_t i = 0; i < program.points.size(); ++i) {
    job.bindings.coordinates[i] =
        ir::PointCoordinates(program.points[i], program, job.bindings);
  }
  for (auto& [variable, input] : job.inputs) {
    if (variable.kind != Kind::kCoordinates) continue;
    LAMINA_RETURN_IF_ERROR(CheckShape(input, program.grid.axes));
    LAMINA_ASSIGN_OR_RETURN(job.bindings.coordinates[variable.index],
                            Read(input, 1));
    if (input.has_elevations())
      WarnOfHeights(job.bindings, variable, program.grid.axes, input);
  }
  return absl::OkStatus();
}

absl::Status TakePaths(const ir::Program& program, Job& job) {
  ir::Bindings& bindings = job.bindings;
  const int64_t steps = std::max<int64_t>(bindings.steps, 1);
  for (Variable variable : DeclaredVariables(program)) {
    if (variable.kind != Kind::kPointValues) continue;
    variable.kind = Kind::kCoordinates;
    const ir::PointSet& points = program.points[variable.index];
    const Input* input = job.InputFor(variable);
    if (input != nullptr ? !IsPath(*input) : !ir::Moves(points)) continue;
    if (input != nullptr && input->shape()[0] < steps) {
      return ir::UserError(
          {},
          absl::StrFormat("%s: positions for %d steps, but the run has %d",
                          HasShape(*input), input->shape()[0], steps),
          "give points that move a row for each step; if the rows are shots, "
          "give --shots");
    }
    if (std::ssize(bindings.coordinates[variable.index]) >
        kMostPathValues / steps) {
      return ir::UserError(
          points.where,
          absl::StrCat("the path of '", points.name, "' has more than ",
                       kMostPathValues, " coordinates"),
          "move fewer points, or run fewer steps");
    }
    LAMINA_ASSIGN_OR_RETURN(bindings.paths[variable.index],
                            input != nullptr
                                ? Read(*input, steps)
                                : ir::PointPath(points, program, bindings));
  }
  return absl::OkStatus();
}

}  // namespace lamina::api
