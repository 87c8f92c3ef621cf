#include "api/run/bind_inputs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/options.h"
#include "api/run/buffers.h"
#include "io/array.h"
#include "io/resample.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

constexpr double kMostResampledValues = 0x1p31;

// One value from the C interface, which stands for the whole variable.
bool IsNumber(const Input& input) {
  return input.shape().empty() && input.memory() == nullptr &&
         input.path().empty();
}

absl::StatusOr<Input> Repeated(const Input& number,
                               std::vector<int64_t> shape) {
  double value = 0;
  LAMINA_RETURN_IF_ERROR(number.CopyTo(DenseBuffer(&value, sizeof value, {}),
                                       ir::ScalarType::kFloat64));
  const auto fill = [value](const io::Box& /*box*/, const lamina_buffer& to) {
    double copy = value;
    CopyValues({.data = &copy, .element_bytes = sizeof copy, .rank = to.rank},
               to);
    return absl::OkStatus();
  };
  return Input::FromReader(number.name(), std::move(shape), fill);
}

// An input's size along each axis of the grid that its field varies along.
struct FieldInput {
  const Input* input;
  std::vector<int> axes;
  io::Indices sizes;
};

absl::StatusOr<FieldInput> SizesOf(const BoundInput& bound,
                                   const ir::Program& program) {
  const ir::Field& field = program.fields[bound.variable.index];
  const std::vector<int> axes = ir::AxesOf(field, program.grid);
  const io::Indices shape = bound.input.shape();
  const size_t frames = field.save > 0 ? 1 : 0;
  if (shape.size() == frames + axes.size() &&
      io::ElementCount(shape.subspan(frames)) > 0)
    return FieldInput{&bound.input, axes, shape.subspan(frames)};
  return ir::UserError(
      {},
      absl::StrCat(HasShape(bound.input),
                   field.axes.empty() ? ", but the grid has "
                                      : ", but the field varies along ",
                   Axes(axes.size()),
                   field.save > 0 ? ", and frames add one" : ""),
      field.save > 0 ? "a field with save= takes frames by the grid's shape, "
                       "in a .npy file"
                     : "a field needs one value for each grid point");
}

// Whether it holds what an earlier part of the run wrote, up to where this one
// starts.
bool Continues(const BoundInput& bound, const ir::Program& program,
               const Job& job) {
  ir::Bindings earlier = job.bindings;
  earlier.steps = earlier.first_step;
  return earlier.steps > 0 && !program.backward &&
         !job.IntervalOf(bound.variable) &&
         bound.input.shape().front() >=
             ShapeOf(bound.variable, program, earlier)[0] &&
         std::ranges::count(WrittenVariables(program), bound.variable) > 0;
}

void TakeLaterRows(const ir::Program& program, Job& job) {
  const int64_t end = job.bindings.steps;
  for (const Variable& variable : WrittenVariables(program)) {
    const Input* input = job.InputFor(variable);
    if (input == nullptr || input->shape().empty() || job.IntervalOf(variable))
      continue;
    int64_t rows = variable.has_rows() ? input->shape().front() : 0;
    if (variable.kind == Kind::kFrames)
      rows =
          (input->shape().front() - 1) * program.fields[variable.index].save +
          1;
    job.bindings.steps = std::max(job.bindings.steps, rows);
  }
  job.later_rows = job.bindings.steps - end;
}

absl::Status CheckPointValues(const BoundInput& bound, int64_t steps,
                              int64_t points) {
  const std::vector<int64_t>& shape = bound.input.shape();
  const std::string& name = bound.variable.name;
  const bool table = shape.size() == 2 && shape[1] == points;
  if (!table && !(shape.size() == 1 && points == 1)) {
    return ir::UserError(
        {},
        absl::StrFormat("%s, but '%s' has %d point%s", HasShape(bound.input),
                        name, points, points == 1 ? "" : "s"),
        absl::StrFormat("values are steps by points, here (%d, %d); "
                        "--in %s.coordinates=FILE gives the points",
                        steps, points, name));
  }
  if (shape[0] < steps) {
    return ir::UserError(
        {},
        absl::StrFormat("%s: values for %d steps, but the run has %d",
                        HasShape(bound.input), shape[0], steps),
        absl::StrFormat("give more rows, or run with --steps %d", shape[0]));
  }
  return absl::OkStatus();
}

absl::Status CheckRows(const BoundInput& bound,
                       const std::vector<int64_t>& shape) {
  const std::vector<int64_t>& given = bound.input.shape();
  if (given.size() != shape.size()) {
    return ir::UserError(
        {}, HasShape(bound.input),
        absl::StrCat(
            "'", bound.variable.name,
            "' has one value for each step: give a list, with no other axis"));
  }
  if (given[0] >= shape[0]) return absl::OkStatus();
  return ir::UserError(
      {},
      absl::StrFormat("%s, but the run has %d %s", HasShape(bound.input),
                      shape[0], bound.variable.is_field() ? "frames" : "steps"),
      "give at least as many, or run fewer steps");
}

absl::Status TakeIntervals(const Settings& settings, const ir::Program& program,
                           Job& job) {
  for (const auto& [name, interval] : settings.resample) {
    LAMINA_ASSIGN_OR_RETURN(const Variable variable,
                            FindVariable(name, program));
    if (variable.kind != Kind::kPointValues) {
      return ir::UserError({}, absl::StrCat("cannot resample '", name, "'"),
                           "--resample takes a point set");
    }
    const std::vector<int64_t> shape = ShapeOf(variable, program, job.bindings);
    const double ratio = job.bindings.dt / interval;
    const double values = ratio * static_cast<double>(shape[0]) *
                          static_cast<double>(std::max<int64_t>(shape[1], 1));
    if (!(interval > 0 && ratio > 1e-6 && values <= kMostResampledValues)) {
      return ir::UserError(
          {},
          absl::StrFormat(
              "cannot resample '%s' between an interval of %g and a dt of %g",
              name, interval, job.bindings.dt),
          "give an interval above 0, in the units of dt");
    }
    job.intervals[name] = interval;
  }
  return absl::OkStatus();
}

// Brings point values to `dt`. Steps less than an interval past the last sample
// get zero.
absl::Status Resample(BoundInput& bound, Job& job) {
  const double dt = job.bindings.dt;
  const double interval = job.IntervalOf(bound.variable).value_or(dt);
  const Input& input = bound.input;
  LAMINA_RETURN_IF_ERROR(CheckInterval(input, bound.variable, job));
  if (interval == dt || input.shape().empty() || input.shape().size() > 2)
    return absl::OkStatus();
  job.given_shapes[bound.variable.name] = input.shape();
  io::Array values = {input.shape(),
                      std::vector<double>(io::ElementCount(input.shape()))};
  LAMINA_RETURN_IF_ERROR(
      input.CopyTo(DenseBuffer(values), ir::ScalarType::kFloat64));
  const double covered =
      std::ceil(static_cast<double>(values.shape[0]) * interval / dt - 1e-6);
  const auto rows = static_cast<int64_t>(
      std::min(covered, static_cast<double>(job.bindings.steps)));
  if (values.shape.size() == 1) values.shape.push_back(1);
  bound.input = input.With(io::Resample(values, interval, dt, rows));
  return absl::OkStatus();
}

}  // namespace

std::string Axes(size_t count) {
  return absl::StrCat(count, count == 1 ? " axis" : " axes");
}

std::string HasShape(const Input& input) {
  return absl::StrCat(input.Label(), " has shape ",
                      io::ShapeText(input.shape()));
}

absl::StatusOr<Input> Arrange(const Input& input, const Variable& variable,
                              const ir::Program& program) {
  switch (variable.kind) {
    case Kind::kField:
      return input.AsModel(static_cast<int>(
          ir::AxesOf(program.fields[variable.index], program.grid).size()));
    case Kind::kArray:
      return input.AsModel(
          static_cast<int>(program.arrays[variable.index].shape.size()));
    case Kind::kPointValues:
      return input.AsGather();
    case Kind::kCoordinates:
      return input.AsPositions(program.grid.axes);
    case Kind::kSeries:
    case Kind::kAttribute:
      return input.AsModel(1);
    case Kind::kFrames:
      return input.AsFrames(static_cast<int>(
          1 + ir::AxesOf(program.fields[variable.index], program.grid).size()));
    default:
      return input.AsModel(0);
  }
}

absl::StatusOr<Input> GiveShape(const Input& input, const Variable& variable,
                                const ir::Program& program, const Job& job) {
  if (variable.kind == Kind::kCoordinates) return input;
  if (IsNumber(input))
    return Repeated(input, OutputShape(variable, program, job));
  if (input.path().empty()) return input;
  std::vector<std::vector<int64_t>> shapes = {
      ShapeOf(variable, program, job.bindings),
      ShapeOf(variable, program, job.bindings, /*padded=*/true)};
  for (int i = 0;
       i < 2 && (variable.has_rows() || variable.kind == Kind::kFrames); ++i)
    shapes.emplace_back(std::vector(shapes[i])).front() = -1;
  for (const std::vector<int64_t>& shape : shapes) {
    if (absl::StatusOr<Input> shaped = input.Reshaped(shape); shaped.ok())
      return shaped;
  }
  return input.Reshaped(shapes.front());
}

absl::Status CheckInterval(const Input& gather, const Variable& variable,
                           const Job& job) {
  const double dt = job.bindings.dt;
  const double interval = job.IntervalOf(variable).value_or(dt);
  // A header holds whole microseconds.
  if (gather.interval() > 0 && std::abs(gather.interval() - interval) > 5e-7) {
    return ir::UserError(
        {},
        absl::StrFormat("%s has a sample every %g s, but %s is %g",
                        gather.Label(), gather.interval(),
                        interval == dt ? "dt" : "--resample", interval),
        absl::StrFormat(
            "give --resample %s=%g; times are taken to be in seconds",
            variable.name, gather.interval()));
  }
  return absl::OkStatus();
}

absl::Status ResolveInputs(const std::vector<Input>& inputs,
                           const ir::Program& program, Job& job) {
  for (const Input& input : inputs) {
    LAMINA_ASSIGN_OR_RETURN(Variable variable,
                            FindVariable(input.name(), program));
    if (const Input* earlier = job.InputFor(variable)) {
      return ir::UserError(
          {},
          absl::StrCat("'", input.name(), "' has two inputs, ",
                       earlier->Label(), " and ", input.Label()),
          "give it one");
    }
    LAMINA_ASSIGN_OR_RETURN(Input arranged, Arrange(input, variable, program));
    job.inputs.push_back({std::move(variable), std::move(arranged)});
  }
  return absl::OkStatus();
}

absl::Status TakeGridShape(const Settings& settings, const ir::Program& program,
                           Job& job) {
  std::vector<FieldInput> inputs;
  for (const BoundInput& bound : job.inputs) {
    if (!bound.variable.is_field() || bound.input.is_shapeless() ||
        IsNumber(bound.input))
      continue;
    LAMINA_ASSIGN_OR_RETURN(inputs.emplace_back(), SizesOf(bound, program));
  }
  const auto is_padded = [&](const FieldInput& given) {
    return std::ranges::equal(given.sizes, given.axes, {}, {}, [&](int axis) {
      return ir::PaddedSize(axis, program, job.bindings);
    });
  };
  // On each axis the first input decides, unless a later one lacks just the
  // padding. If all have the program's own padded shape, that stays.
  std::array<const Input*, ir::kMaxAxes> deciders = {};
  const bool decided =
      !settings.shape.empty() || std::ranges::all_of(inputs, is_padded);
  for (const FieldInput& given : inputs) {
    for (size_t i = 0; !decided && i < given.axes.size(); ++i) {
      const int axis = given.axes[i];
      const auto [before, after] = ir::Padding(axis, program, job.bindings);
      int64_t& size = job.bindings.shape[axis];
      if (deciders[axis] != nullptr &&
          (size == given.sizes[i] || size - before - after != given.sizes[i]))
        continue;
      size = given.sizes[i];
      deciders[axis] = given.input;
    }
  }
  for (const FieldInput& given : inputs) {
    for (size_t i = 0; i < given.axes.size() && !is_padded(given); ++i) {
      const int axis = given.axes[i];
      if (given.sizes[i] == job.bindings.shape[axis]) continue;
      return ir::UserError(
          {},
          absl::StrCat(HasShape(*given.input), ", but ",
                       deciders[axis] != nullptr
                           ? HasShape(*deciders[axis])
                           : "--shape is " + io::ShapeText(settings.shape)),
          absl::StrCat(
              "every field has the grid's shape, with no halo",
              program.grid.IsPadded() ? " and all its padding or none" : "",
              "; without --shape the inputs decide it"));
    }
  }
  for (auto& [variable, input] : job.inputs) {
    if (variable.kind != Kind::kField || !IsNumber(input)) continue;
    LAMINA_ASSIGN_OR_RETURN(
        input, Repeated(input, ShapeOf(variable, program, job.bindings)));
  }
  return absl::OkStatus();
}

absl::Status FitInputs(const Settings& settings, const ir::Program& program,
                       Job& job) {
  LAMINA_RETURN_IF_ERROR(TakeIntervals(settings, program, job));
  for (auto& [variable, input] : job.inputs) {
    LAMINA_ASSIGN_OR_RETURN(input, GiveShape(input, variable, program, job));
  }
  const ir::Bindings to_run = job.bindings;
  if (program.backward && settings.keep_later_rows) TakeLaterRows(program, job);
  for (BoundInput& bound : job.inputs) {
    const Variable& variable = bound.variable;
    std::vector<int64_t> shape = ShapeOf(variable, program, to_run);
    if (variable.kind == Kind::kPointValues)
      LAMINA_RETURN_IF_ERROR(Resample(bound, job));
    if ((variable.has_rows() || variable.kind == Kind::kFrames) &&
        !bound.input.shape().empty() && Continues(bound, program, job))
      shape[0] = 0;
    if (variable.kind == Kind::kPointValues) {
      LAMINA_RETURN_IF_ERROR(CheckPointValues(bound, shape[0], shape[1]));
    } else if (variable.kind == Kind::kFrames || variable.has_rows()) {
      LAMINA_RETURN_IF_ERROR(CheckRows(bound, shape));
    } else if (variable.kind == Kind::kAttribute &&
               bound.input.shape() != shape) {
      const ir::Attribute& attribute = program.attributes[variable.index];
      return ir::UserError(
          attribute.where,
          absl::StrFormat("%s, but '%s' has %d point%s", HasShape(bound.input),
                          attribute.points, shape[0], shape[0] == 1 ? "" : "s"),
          "an attribute is a list with one value for each point");
    } else if (variable.kind == Kind::kArray && bound.input.shape() != shape) {
      return ir::UserError(
          program.arrays[variable.index].where,
          absl::StrCat(HasShape(bound.input), ", but the array has shape ",
                       io::ShapeText(shape)),
          "give values of that shape, or make the sizes parameters that agree "
          "with every input");
    }
  }
  return absl::OkStatus();
}

}  // namespace lamina::api
