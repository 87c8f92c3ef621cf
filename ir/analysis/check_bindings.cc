#include "ir/analysis/check_bindings.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/analysis/check_nests.h"
#include "ir/analysis/evaluate.h"
#include "ir/analysis/self_overlap.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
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

// Whether the set injects into or samples some fields, all of them periodic.
bool WrapsAround(const PointSet& points, const Program& program) {
  std::vector<Expr> touched;
  for (const Statement& statement : program.statements) {
    if (const auto* inject = std::get_if<Inject>(&statement)) {
      if (inject->points == points.name) touched.push_back(inject->target);
    } else if (const auto* sample = std::get_if<Sample>(&statement)) {
      if (sample->points == points.name) touched.push_back(sample->value);
    }
  }
  const std::vector<Expr> reads = Collect(touched, Op::kRead);
  return !reads.empty() && std::ranges::all_of(reads, [&](Expr read) {
    const Field* field = Find(program.fields, read.name());
    return field == nullptr || field->outside == Outside::kPeriodic;
  });
}

// Files often hold float32, so a point on the boundary may be rounded past it.
double SlackInCells(double coordinate, double spacing) {
  const double rounding =
      std::abs(coordinate) * std::numeric_limits<float>::epsilon();
  return std::min(1e-6 + rounding / spacing, kMaxPointSlack);
}

absl::Status CheckPoints(const PointSet& points,
                         const std::vector<double>& coordinates,
                         const Program& program, const Bindings& bindings) {
  const size_t axes = program.grid.axes;
  if (coordinates.size() % axes != 0) {
    return UserError(
        points.where,
        absl::StrFormat("'%s' has %d coordinates on a grid of %d axes",
                        points.name, coordinates.size(), axes),
        "give each point one coordinate an axis");
  }
  const bool wraps = WrapsAround(points, program);
  for (size_t i = 0; i < coordinates.size(); ++i) {
    const size_t axis = i % axes;
    const double origin = bindings.origin[axis];
    const double spacing = bindings.spacing[axis];
    const auto last =
        static_cast<double>(bindings.shape[axis] - (wraps ? 0 : 1));
    const double cells = (coordinates[i] - origin) / spacing;
    const double slack = SlackInCells(coordinates[i], spacing);
    if (cells >= -slack && cells <= last + slack) continue;
    return UserError(
        points.where,
        absl::StrFormat(
            "point %d of '%s' is %s: its %s is %.12g", i / axes, points.name,
            std::isfinite(coordinates[i]) ? "outside the domain" : "not finite",
            kAxisNames[axis], coordinates[i]),
        absl::StrFormat("%s runs from %.12g to %.12g; move the point, or "
                        "change the grid's shape, spacing or origin",
                        kAxisNames[axis], origin, origin + last * spacing));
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

absl::Status CheckBindings(const Program& program, const Bindings& bindings) {
  if (bindings.parameters.size() != program.parameters.size() ||
      bindings.coordinates.size() != program.points.size()) {
    return absl::InternalError("the bindings are for another program");
  }
  LAMINA_RETURN_IF_ERROR(CheckGrid(program.grid, bindings));
  LAMINA_RETURN_IF_ERROR(CheckScalars(program, bindings));
  for (const Region& region : program.regions) {
    LAMINA_RETURN_IF_ERROR(CheckRegion(region, program, bindings));
  }
  for (size_t i = 0; i < program.points.size(); ++i) {
    LAMINA_RETURN_IF_ERROR(CheckPoints(
        program.points[i], bindings.coordinates[i], program, bindings));
  }
  for (const Statement& statement : program.statements) {
    if (const auto* equation = std::get_if<Equation>(&statement)) {
      LAMINA_RETURN_IF_ERROR(CheckEquation(*equation, program, bindings));
    }
  }
  return CheckNests(program, bindings);
}

}  // namespace lamina::ir
