#include "ir/analysis/check_bindings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/analysis/check_mirrors.h"
#include "ir/analysis/check_nests.h"
#include "ir/analysis/evaluate.h"
#include "ir/analysis/self_overlap.h"
#include "ir/bindings.h"
#include "ir/boundary.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"

namespace lamina::ir {
namespace {

absl::Status CheckGrid(const Grid& grid, const Bindings& bindings) {
  for (int axis = 0; axis < grid.axes; ++axis) {
    if (bindings.shape[axis] < 1 || bindings.shape[axis] > kMaxExtent) {
      return UserError(
          grid.where,
          absl::StrFormat("the grid's shape along %s is %d", kAxisNames[axis],
                          bindings.shape[axis]),
          absl::StrFormat("give each axis from 1 to %d points", kMaxExtent));
    }
    if (!std::isfinite(bindings.spacing[axis]) || bindings.spacing[axis] <= 0) {
      return UserError(
          grid.where,
          absl::StrFormat("the grid's spacing along %s is %g", kAxisNames[axis],
                          bindings.spacing[axis]),
          "give a finite spacing above 0");
    }
    if (!std::isfinite(bindings.origin[axis])) {
      return UserError(grid.where,
                       absl::StrFormat("the grid's origin along %s is %g",
                                       kAxisNames[axis], bindings.origin[axis]),
                       "give a finite origin");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckScalars(const Program& program, const Bindings& bindings) {
  if (!std::isfinite(bindings.dt)) {
    return UserError({}, absl::StrFormat("the time step dt is %g", bindings.dt),
                     "give a finite dt");
  }
  if (bindings.steps < 0) {
    return UserError(
        {}, absl::StrFormat("the number of steps is %d", bindings.steps),
        "give 0 or more steps");
  }
  if (bindings.first_step < 0 || bindings.first_step > bindings.steps) {
    return UserError({},
                     absl::StrFormat("the steps run from %d to %d",
                                     bindings.first_step, bindings.steps),
                     "give A:B with 0 <= A <= B, whichever way time runs");
  }
  for (size_t i = 0; i < program.parameters.size(); ++i) {
    if (std::isfinite(bindings.parameters[i])) continue;
    return UserError(
        program.parameters[i].where,
        absl::StrFormat("parameter '%s' is %g", program.parameters[i].name,
                        bindings.parameters[i]),
        "set it to a finite number");
  }
  return absl::OkStatus();
}

absl::Status CheckCount(Expr count, std::string_view what, Location where,
                        const Program& program, const Bindings& bindings) {
  const double value = Evaluate(count, program, bindings);
  if (value >= 0 && value <= kMaxExtent && value == std::floor(value))
    return absl::OkStatus();
  return UserError(
      where, absl::StrFormat("%s is %.15g", what, value),
      absl::StrFormat("make it a whole number from 0 to %d", kMaxExtent));
}

absl::Status CheckPadding(const Program& program, const Bindings& bindings) {
  const Grid& grid = program.grid;
  for (int axis = 0; axis < grid.axes; ++axis) {
    const std::string what =
        absl::StrFormat("the padding along %s", kAxisNames[axis]);
    for (const Expr cells : grid.pad[axis]) {
      LAMINA_RETURN_IF_ERROR(
          CheckCount(cells, what, grid.where, program, bindings));
    }
    if (PaddedSize(axis, program, bindings) <= kMaxExtent) continue;
    return UserError(
        grid.where, what + " makes the axis too long",
        absl::StrFormat("an axis has at most %d points", kMaxExtent));
  }
  return absl::OkStatus();
}

absl::Status CheckReduce(const Reduce& reduce, const Program& program,
                         const Bindings& bindings) {
  if (reduce.op == ReduceOp::kSum ||
      !IsEmpty(RegionBox(reduce.region, program, bindings)))
    return absl::OkStatus();
  return UserError(
      reduce.where,
      absl::StrFormat("region '%s' is empty, so it has no least or greatest "
                      "value",
                      reduce.region),
      "change its bounds, or the grid's shape");
}

absl::Status CheckRegion(const Region& region, const Program& program,
                         const Bindings& bindings) {
  for (int axis = 0; axis < program.grid.axes; ++axis) {
    for (const std::optional<Expr>& bound :
         {region.bounds[axis].begin, region.bounds[axis].end}) {
      if (!bound) continue;
      const double value = Evaluate(*bound, program, bindings);
      if (std::isfinite(value) && value == std::floor(value)) continue;
      std::vector<std::string> names;
      for (const Expr symbol : Collect({*bound}, Op::kSymbol)) {
        names.push_back("'" + symbol.name() + "'");
      }
      return UserError(
          region.where,
          absl::StrFormat("a bound of region '%s' along %s is %.15g, which is "
                          "not a whole number",
                          region.name, kAxisNames[axis], value),
          absl::StrFormat("bounds are grid indices: change %s",
                          names.empty() ? "it" : absl::StrJoin(names, " or ")));
    }
  }
  return absl::OkStatus();
}

// Whether the set injects into or samples some fields, all periodic on `axis`.
// The points of a transposed statement were checked in the original program.
bool WrapsAround(const PointSet& points, int axis, const Program& program) {
  std::vector<Expr> touched;
  for (const Statement& statement : program.statements) {
    if (const auto* inject = std::get_if<Inject>(&statement)) {
      if (inject->points != points.name) continue;
      if (inject->taps) return true;
      touched.push_back(inject->target);
    } else if (const auto* sample = std::get_if<Sample>(&statement)) {
      if (sample->points != points.name) continue;
      if (sample->taps) return true;
      touched.push_back(sample->value);
    }
  }
  const std::vector<Expr> reads = Collect(touched, Op::kRead);
  return !reads.empty() && std::ranges::all_of(reads, [&](Expr read) {
    const Field* field = Find(program.fields, read.name());
    return field == nullptr || field->outside[axis][0] == Outside::kPeriodic;
  });
}

// Files often hold float32, so a point on the boundary may be rounded past it.
double SlackInCells(double coordinate, double spacing) {
  const double rounding =
      std::abs(coordinate) * std::numeric_limits<float>::epsilon();
  return std::min(1e-6 + rounding / spacing, kMaxPointSlack);
}

absl::Status CheckPoints(int set, const Program& program,
                         const Bindings& bindings) {
  const PointSet& points = program.points[set];
  const std::vector<double>& coordinates = AllPositions(set, bindings);
  const size_t row = bindings.coordinates[set].size();
  const size_t axes = program.grid.axes;
  if (coordinates.size() % axes != 0) {
    return UserError(
        points.where,
        absl::StrFormat("'%s' has %d coordinates on a grid of %d axes",
                        points.name, coordinates.size(), axes),
        "give each point one coordinate an axis");
  }
  // The first and the last cell of each axis, counted from the origin.
  std::array<std::array<double, 2>, kMaxAxes> ends = {};
  for (int axis = 0; axis < axes; ++axis) {
    const auto [before, after] = Padding(axis, program, bindings);
    ends[axis] = {
        static_cast<double>(-before),
        static_cast<double>(bindings.shape[axis] + after -
                            (WrapsAround(points, axis, program) ? 0 : 1))};
  }
  for (size_t i = 0; i < coordinates.size(); ++i) {
    const size_t axis = i % axes;
    const double origin = bindings.origin[axis];
    const double spacing = bindings.spacing[axis];
    const auto [first, last] = ends[axis];
    const double cells = (coordinates[i] - origin) / spacing;
    const double slack = SlackInCells(coordinates[i], spacing);
    if (cells >= first - slack && cells <= last + slack) continue;
    return UserError(
        points.where,
        absl::StrFormat(
            "point %d of '%s' is %s%s: its %s is %.12g", i % row / axes,
            points.name,
            std::isfinite(coordinates[i]) ? "outside the domain" : "not finite",
            i < row ? "" : absl::StrFormat(" at step %d", i / row),
            kAxisNames[axis], coordinates[i]),
        absl::StrFormat("%s runs from %.12g to %.12g; move the point, or "
                        "change the grid's shape, spacing or origin",
                        kAxisNames[axis], origin + first * spacing,
                        origin + last * spacing));
  }
  return absl::OkStatus();
}

absl::Status CheckEquation(const Equation& equation, const Program& program,
                           const Bindings& bindings) {
  const std::optional<Offset> offset =
      FindSelfOverlap(equation, program, bindings);
  if (!offset) return absl::OkStatus();
  std::vector<std::string> subscripts;
  subscripts.reserve(program.grid.axes);
  for (int axis = 0; axis < program.grid.axes; ++axis) {
    subscripts.push_back(
        ToString(Index::Variable(kAxisNames[axis]) + (*offset)[axis]));
  }
  const bool whole = equation.region.empty();
  return UserError(
      equation.where,
      absl::StrFormat(
          "this equation reads '%s' at [%s], a sample that it also writes%s, "
          "so the result would depend on the order of the points",
          equation.target.name(), absl::StrJoin(subscripts, ", "),
          whole ? "" : " on region '" + equation.region + "'"),
      absl::StrFormat(
          "write to another field or time level%s",
          whole ? "" : ", or make the region thinner than the offset"));
}

}  // namespace

absl::Status CheckBindings(const Program& program, const Bindings& bindings,
                           bool checks_mirrors) {
  if (bindings.parameters.size() != program.parameters.size() ||
      bindings.coordinates.size() != program.points.size()) {
    return absl::InternalError("the bindings are for another program");
  }
  LAMINA_RETURN_IF_ERROR(CheckGrid(program.grid, bindings));
  LAMINA_RETURN_IF_ERROR(CheckScalars(program, bindings));
  LAMINA_RETURN_IF_ERROR(CheckPadding(program, bindings));
  if (checks_mirrors) LAMINA_RETURN_IF_ERROR(CheckMirrors(program, bindings));
  for (const Region& region : program.regions) {
    LAMINA_RETURN_IF_ERROR(CheckRegion(region, program, bindings));
  }
  for (int i = 0; i < program.points.size(); ++i)
    LAMINA_RETURN_IF_ERROR(CheckPoints(i, program, bindings));
  for (const Statement& statement : program.statements) {
    if (const auto* equation = std::get_if<Equation>(&statement)) {
      LAMINA_RETURN_IF_ERROR(CheckEquation(*equation, program, bindings));
    } else if (const auto* reduce = std::get_if<Reduce>(&statement)) {
      LAMINA_RETURN_IF_ERROR(CheckReduce(*reduce, program, bindings));
    } else if (const auto* repeat = std::get_if<Repeat>(&statement)) {
      LAMINA_RETURN_IF_ERROR(CheckCount(repeat->count, "the number of passes",
                                        repeat->where, program, bindings));
    }
  }
  return CheckNests(program, bindings);
}

}  // namespace lamina::ir
