#include "api/job.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "api/input.h"
#include "api/names.h"
#include "api/options.h"
#include "api/program.h"
#include "api/run/bind_inputs.h"
#include "api/run/extremes.h"
#include "api/run/positions.h"
#include "frontend/checks.h"
#include "frontend/defaults.h"
#include "io/resample.h"
#include "ir/analysis/check_bindings.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "runtime/communicator.h"
#include "runtime/compiled_simulation.h"
#include "runtime/host/machine.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

absl::StatusOr<int> ChooseThreads(const Settings& settings,
                                  const Options& options) {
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
  const auto& world = options.world;
  if (world && world->cores() > 0) return world->cores();
  return std::max(
      runtime::DetectCpu().cores / (world ? world->core_sharers() : 1), 1);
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
  bindings.first_step = settings.first_step;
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

bool IsReplaced(const frontend::Default& value, const Settings& settings) {
  using Of = frontend::Default::Of;
  return (value.of == Of::kShape && !settings.shape.empty()) ||
         (value.of == Of::kSpacing && !settings.spacing.empty()) ||
         (value.of == Of::kOrigin && !settings.origin.empty()) ||
         (value.of == Of::kDt && settings.dt) ||
         (value.of == Of::kSteps && settings.steps);
}

// Works the text's defaults out again, from what the settings and inputs give.
// The `late` ones depend on the values of fields, and so on the grid's shape.
absl::Status FollowOverrides(const Program& program, const Settings& settings,
                             bool late, Job& job) {
  const ir::Program& placed = program.placed();
  std::map<std::string, double> given;
  for (const auto& [name, value] : settings.parameters) given[name] = value;
  TakeArraySizes(placed, job, given);
  for (const auto& [name, value] : given) {
    LAMINA_ASSIGN_OR_RETURN(const int index, FindParameter(name, placed));
    job.bindings.parameters[index] = value;
  }
  Extremes extremes(placed, job);
  for (const frontend::Default& value : program.defaults()) {
    if (value.late != late) continue;
    if (value.of == frontend::Default::Of::kParameter
            ? given.contains(placed.parameters[value.index].name)
            : IsReplaced(value, settings))
      continue;
    // Derivatives take extremes and rounded parameters to be fixed.
    if (value.take == frontend::Default::Take::kValue ||
        value.of != frontend::Default::Of::kParameter)
      job.followed.push_back(value);
    const absl::Status status = value.is_extreme()
                                    ? extremes.Apply(value)
                                    : value.Apply(placed, job.bindings);
    if (status.ok()) continue;
    // A setting that is wrong in itself gets the plainer message.
    LAMINA_RETURN_IF_ERROR(ir::CheckBindings(placed, job.bindings));
    return status;
  }
  return absl::OkStatus();
}

// A file that was read oddly may be why points lie outside, or shapes differ.
absl::Status WithLikelyCause(const absl::Status& fault, const Job& job) {
  for (const auto& [variable, input] : job.inputs) {
    if (input.warnings().empty() || !absl::IsInvalidArgument(fault)) continue;
    return ir::UserError(ir::LocationOf(fault), fault.message(),
                         input.warnings().back().message());
  }
  return fault;
}

// BindGrid, and then the defaults that depend on the values of fields.
absl::StatusOr<Job> BindScalars(const Program& program,
                                const Settings& settings,
                                const std::vector<Input>& inputs) {
  const ir::Program& placed = program.placed();
  LAMINA_ASSIGN_OR_RETURN(Job job, BindGrid(program, settings, inputs));
  if (std::ranges::any_of(program.defaults(), &frontend::Default::late)) {
    LAMINA_RETURN_IF_ERROR(
        FollowOverrides(program, settings, /*late=*/true, job));
    LAMINA_RETURN_IF_ERROR(TakeCoordinates(placed, job));
    LAMINA_RETURN_IF_ERROR(ir::CheckBindings(placed, job.bindings));
  }
  return job;
}

absl::Status CheckPeriods(const Program& program,
                          const ir::Bindings& bindings) {
  for (const frontend::Period& period : program.periods()) {
    LAMINA_ASSIGN_OR_RETURN(const int64_t steps,
                            period.StepsFor(program.placed(), bindings));
    if (steps == period.steps) continue;
    return ir::UserError(
        period.where,
        absl::StrCat(period.what, " is ", steps,
                     ", but the program was built for ", period.steps),
        "give all the shots of a survey the same count");
  }
  return absl::OkStatus();
}

// Reads the text again if `bindings` need other periods. No scalar depends on
// those, so the bindings still hold.
absl::Status TakePeriods(const ir::Bindings& bindings, Program& program) {
  Options options = program.options();
  options.counts.periods.clear();
  for (const frontend::Period& period : program.periods()) {
    LAMINA_ASSIGN_OR_RETURN(options.counts.periods.emplace_back(),
                            period.StepsFor(program.placed(), bindings));
  }
  if (std::ranges::equal(options.counts.periods, program.periods(), {}, {},
                         &frontend::Period::steps))
    return absl::OkStatus();
  LAMINA_ASSIGN_OR_RETURN(
      program, Program::Parse(program.text(), options, program.imports()));
  return ir::CheckBindings(program.placed(), bindings);
}

// What follows BindScalars.
absl::StatusOr<Job> BindRest(const Program& program, const Settings& settings,
                             Job job) {
  const ir::Program& placed = program.placed();
  LAMINA_RETURN_IF_ERROR(CheckPeriods(program, job.bindings));
  LAMINA_RETURN_IF_ERROR(TakePaths(placed, job));
  if (!job.bindings.paths.empty())
    LAMINA_RETURN_IF_ERROR(ir::CheckBindings(placed, job.bindings));
  for (const frontend::Check& check : program.checks()) {
    if (!check.is_warning)
      LAMINA_RETURN_IF_ERROR(check.Apply(placed, job.bindings));
  }
  const absl::Status status = FitInputs(settings, placed, job);
  if (!status.ok()) return WithLikelyCause(status, job);
  return job;
}

}  // namespace

const Input* Job::InputFor(const Variable& variable) const {
  const auto found = std::ranges::find(inputs, variable, &BoundInput::variable);
  return found == inputs.end() ? nullptr : &found->input;
}

std::optional<double> Job::IntervalOf(const Variable& variable) const {
  const auto found = intervals.find(variable.name);
  if (variable.kind != Kind::kPointValues || found == intervals.end())
    return std::nullopt;
  return found->second;
}

std::vector<int64_t> OutputShape(const Variable& variable,
                                 const ir::Program& program, const Job& job) {
  std::vector<int64_t> shape =
      ShapeOf(variable, program, job.bindings, job.keep_pad);
  if (const std::optional<double> interval = job.IntervalOf(variable))
    shape[0] = io::ResampledRows(shape[0], job.bindings.dt, *interval);
  return shape;
}

absl::StatusOr<Job> BindGrid(const Program& program, const Settings& settings,
                             const std::vector<Input>& inputs) {
  const ir::Program& placed = program.placed();
  Job job = {.bindings = ir::DefaultBindings(placed),
             .keep_pad = settings.keep_pad,
             .topology = settings.topology,
             .check_finite = settings.check_finite};
  LAMINA_ASSIGN_OR_RETURN(job.threads,
                          ChooseThreads(settings, program.options()));
  LAMINA_RETURN_IF_ERROR(ApplySettings(settings, placed, job.bindings));
  LAMINA_RETURN_IF_ERROR(ResolveInputs(inputs, placed, job));
  LAMINA_RETURN_IF_ERROR(
      FollowOverrides(program, settings, /*late=*/false, job));
  LAMINA_RETURN_IF_ERROR(TakeGridShape(settings, placed, job));
  LAMINA_RETURN_IF_ERROR(TakeCoordinates(placed, job));
  const absl::Status status = ir::CheckBindings(placed, job.bindings);
  if (!status.ok()) return WithLikelyCause(status, job);
  return job;
}

absl::StatusOr<Program> FitPeriods(const Program& program,
                                   const Settings& settings,
                                   const std::vector<Input>& inputs) {
  if (program.periods().empty()) return program;
  LAMINA_ASSIGN_OR_RETURN(const Job job,
                          BindScalars(program, settings, inputs));
  Program fitted = program;
  LAMINA_RETURN_IF_ERROR(TakePeriods(job.bindings, fitted));
  return fitted;
}

absl::StatusOr<Job> Bind(const Program& program, const Settings& settings,
                         const std::vector<Input>& inputs) {
  LAMINA_ASSIGN_OR_RETURN(Job job, BindScalars(program, settings, inputs));
  return BindRest(program, settings, std::move(job));
}

absl::StatusOr<Job> FitAndBind(Program& program, const Settings& settings,
                               const std::vector<Input>& inputs) {
  LAMINA_ASSIGN_OR_RETURN(Job job, BindScalars(program, settings, inputs));
  LAMINA_RETURN_IF_ERROR(TakePeriods(job.bindings, program));
  return BindRest(program, settings, std::move(job));
}

}  // namespace lamina::api
