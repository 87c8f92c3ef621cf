#include "api/job.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/buffers.h"
#include "api/input.h"
#include "api/names.h"
#include "api/options.h"
#include "api/program.h"
#include "frontend/frontend.h"
#include "io/array.h"
#include "ir/analysis/check_bindings.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/compiled_simulation.h"
#include "runtime/host/machine.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

constexpr int64_t kMaxPoints = int64_t{1} << 26;

std::string Axes(size_t count) {
  return absl::StrCat(count, count == 1 ? " axis" : " axes");
}

std::string HasShape(const Input& input) {
  return absl::StrCat(input.Label(), " has shape ",
                      io::ShapeText(input.shape()));
}

absl::StatusOr<int> ChooseThreads(const Settings& settings) {
  if (settings.threads) {
    const int threads = *settings.threads;
    if (threads >= 1 && threads <= runtime::kMaxThreads) return threads;
    return ir::UserError({},
                         absl::StrCat("cannot run on ", threads, " threads"),
                         absl::StrCat("give --threads a number from 1 to ",
                                      runtime::kMaxThreads));
  }
  // OpenMP takes a list, with one number for each level of nesting.
  const char* variable = std::getenv("OMP_NUM_THREADS");
  const std::string_view list = variable == nullptr ? "" : variable;
  int threads = 0;
  if (absl::SimpleAtoi(list.substr(0, list.find(',')), &threads) &&
      threads >= 1) {
    return std::min(threads, runtime::kMaxThreads);
  }
  return runtime::DetectCpu().cores;
}

template <typename T>
absl::Status SetAxes(std::string_view flag, const std::vector<T>& values,
                     bool broadcasts, int axes,
                     std::array<T, ir::kMaxAxes>& bound) {
  if (values.empty()) return absl::OkStatus();
  if (axes == 0) {
    return ir::UserError(
        {}, absl::StrCat("the program has no grid for ", flag, " to change"),
        "an array's size can be a parameter, which --set changes");
  }
  if (values.size() != axes && !(broadcasts && values.size() == 1)) {
    return ir::UserError({},
                         absl::StrCat(flag, " is for ", Axes(values.size()),
                                      ", but the grid has ", Axes(axes)),
                         absl::StrCat("give one value for each axis",
                                      broadcasts ? ", or one for all" : ""));
  }
  for (int axis = 0; axis < axes; ++axis) {
    bound[axis] = values[values.size() == 1 ? 0 : axis];
  }
  return absl::OkStatus();
}

absl::Status ApplySettings(const Settings& settings, const ir::Program& program,
                           ir::Bindings& bindings) {
  const int axes = program.grid.axes;
  LAMINA_RETURN_IF_ERROR(
      SetAxes("--shape", settings.shape, false, axes, bindings.shape));
  LAMINA_RETURN_IF_ERROR(
      SetAxes("--spacing", settings.spacing, true, axes, bindings.spacing));
  LAMINA_RETURN_IF_ERROR(
      SetAxes("--origin", settings.origin, true, axes, bindings.origin));
  bindings.dt = settings.dt.value_or(bindings.dt);
  bindings.steps = settings.steps.value_or(bindings.steps);
  for (const auto& [name, value] : settings.parameters) {
    LAMINA_ASSIGN_OR_RETURN(const int index, FindParameter(name, program));
    bindings.parameters[index] = value;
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
    job.inputs.push_back({.variable = std::move(variable), .input = input});
  }
  return absl::OkStatus();
}

absl::Status TakeGridShape(const Settings& settings, int axes, Job& job) {
  std::vector<int64_t> shape = settings.shape;
  std::string source = absl::StrCat("--shape is ", io::ShapeText(shape));
  for (const auto& [variable, input] : job.inputs) {
    if (variable.kind != Kind::kField) continue;
    if (input.shape().size() != axes || io::ElementCount(input.shape()) == 0) {
      return ir::UserError(
          {}, absl::StrCat(HasShape(input), ", but the grid has ", Axes(axes)),
          "a field needs one value for each grid point");
    }
    if (shape.empty()) {
      shape = input.shape();
      source = HasShape(input);
    }
    if (input.shape() != shape) {
      return ir::UserError(
          {}, absl::StrCat(HasShape(input), ", but ", source),
          "every field has the grid's shape, with no halo; without --shape "
          "the inputs decide it");
    }
  }
  std::ranges::copy(shape, job.bindings.shape.begin());
  return absl::OkStatus();
}

// An extent that is `a*n + b` for one parameter decides it. The first one wins.
void TakeArraySizes(const ir::Program& program, const Job& job,
                    std::map<std::string, double>& decided) {
  for (const auto& [variable, input] : job.inputs) {
    if (variable.kind != Kind::kArray) continue;
    const std::vector<ir::Index>& shape = program.arrays[variable.index].shape;
    if (shape.size() != input.shape().size()) continue;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis].terms().size() != 1) continue;
      const auto [atom, coefficient] = shape[axis].terms().front();
      const int64_t rest = input.shape()[axis] - shape[axis].constant();
      const absl::StatusOr<int> index = FindParameter(atom->name, program);
      if (!index.ok() || rest % coefficient != 0) continue;
      const int64_t value = rest / coefficient;
      decided.try_emplace(atom->name, static_cast<double>(value));
    }
  }
}

// Works the text's defaults out again, from what the settings and inputs give.
absl::Status FollowOverrides(const Program& program, const Settings& settings,
                             Job& job) {
  const ir::Program& placed = program.placed();
  frontend::Overrides given = {.dt = settings.dt, .steps = settings.steps};
  if (!settings.spacing.empty()) given.spacing = job.bindings.spacing;
  for (const auto& [name, value] : settings.parameters)
    given.parameters[name] = value;
  TakeArraySizes(placed, job, given.parameters);
  if (given.parameters.empty() && !given.spacing && !given.dt)
    return absl::OkStatus();
  const absl::StatusOr<ir::Program> again =
      frontend::Parse(program.text(), given);
  if (!again.ok()) {
    // A setting that is wrong in itself gets the plainer message.
    LAMINA_RETURN_IF_ERROR(ir::CheckBindings(placed, job.bindings));
    return again.status();
  }
  job.bindings = ir::DefaultBindings(*again);
  return ApplySettings(settings, placed, job.bindings);
}

absl::StatusOr<std::vector<double>> ReadCoordinates(const Input& input,
                                                    int axes) {
  const std::vector<int64_t>& shape = input.shape();
  const bool table = shape.size() == 2 && shape[1] == axes;
  const bool list = shape.size() == 1 && (axes == 1 || shape[0] == axes);
  if (!table && !list) {
    return ir::UserError(
        {}, absl::StrCat(HasShape(input), ", but the grid has ", Axes(axes)),
        absl::StrFormat("coordinates are points by axes: (points, %d)", axes));
  }
  if (shape[0] > kMaxPoints) {
    return ir::UserError(
        {}, absl::StrCat(HasShape(input), ", which is too many points"),
        absl::StrCat("a set holds at most ", kMaxPoints));
  }
  std::vector<double> values(io::ElementCount(shape));
  LAMINA_RETURN_IF_ERROR(
      input.CopyTo(DenseBuffer(values.data(), sizeof(double), shape),
                   ir::ScalarType::kFloat64));
  return values;
}

absl::Status TakeCoordinates(const ir::Program& program, Job& job) {
  for (size_t i = 0; i < program.points.size(); ++i) {
    job.bindings.coordinates[i] =
        ir::PointCoordinates(program.points[i], program, job.bindings);
  }
  for (const auto& [variable, input] : job.inputs) {
    if (variable.kind != Kind::kCoordinates) continue;
    LAMINA_ASSIGN_OR_RETURN(job.bindings.coordinates[variable.index],
                            ReadCoordinates(input, program.grid.axes));
  }
  return absl::OkStatus();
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

absl::Status CheckShapes(const ir::Program& program, const Job& job) {
  for (const BoundInput& bound : job.inputs) {
    const Variable& variable = bound.variable;
    const std::vector<int64_t> shape = ShapeOf(variable, program, job.bindings);
    if (variable.kind == Kind::kPointValues) {
      LAMINA_RETURN_IF_ERROR(CheckPointValues(bound, shape[0], shape[1]));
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

}  // namespace

const Input* Job::InputFor(const Variable& variable) const {
  const auto found = std::ranges::find(inputs, variable, &BoundInput::variable);
  return found == inputs.end() ? nullptr : &found->input;
}

absl::StatusOr<Job> Bind(const Program& program, const Settings& settings,
                         const std::vector<Input>& inputs) {
  const ir::Program& placed = program.placed();
  Job job = {.bindings = ir::DefaultBindings(placed)};
  LAMINA_ASSIGN_OR_RETURN(job.threads, ChooseThreads(settings));
  LAMINA_RETURN_IF_ERROR(ApplySettings(settings, placed, job.bindings));
  LAMINA_RETURN_IF_ERROR(ResolveInputs(inputs, placed, job));
  LAMINA_RETURN_IF_ERROR(FollowOverrides(program, settings, job));
  LAMINA_RETURN_IF_ERROR(TakeGridShape(settings, placed.grid.axes, job));
  LAMINA_RETURN_IF_ERROR(TakeCoordinates(placed, job));
  LAMINA_RETURN_IF_ERROR(ir::CheckBindings(placed, job.bindings));
  LAMINA_RETURN_IF_ERROR(CheckShapes(placed, job));
  return job;
}

}  // namespace lamina::api
