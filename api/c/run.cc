#include "api/c/run.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "api/c/arguments.h"
#include "api/c/derivative.h"
#include "api/c/destination.h"
#include "api/c/lamina.h"
#include "api/c/operator.h"
#include "api/c/overlap.h"
#include "api/compile.h"
#include "api/execution.h"
#include "api/explain.h"
#include "api/gradient/explain.h"
#include "api/gradient/options.h"
#include "api/gradient/subject.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/outputs/economies.h"
#include "api/outputs/selection.h"
#include "api/program.h"
#include "api/report/json.h"
#include "api/report/limits.h"
#include "api/report/summary.h"
#include "api/run/buffers.h"
#include "api/run/lent_array.h"
#include "api/run/preflight.h"
#include "io/array.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "passes/pipeline.h"
#include "runtime/lamina_abi.h"

namespace lamina::api::c {

using Kind = Variable::Kind;

absl::Status Run::CheckUnbound() const {
  if (!job_ && !(shots_ && shots_->is_open())) return absl::OkStatus();
  return ir::UserError({}, "the run's settings and inputs are fixed",
                       "give them all before anything else");
}

absl::Status Run::CheckUnstarted() const {
  if (!started_) return absl::OkStatus();
  return ir::UserError({}, "the run has started already", "create another");
}

absl::Status Run::Set(std::string_view key, absl::Span<const double> values) {
  LAMINA_RETURN_IF_ERROR(CheckUnbound());
  return c::Set(key, values, settings());
}

absl::Status Run::AddValue(const std::string& name, double value) {
  LAMINA_RETURN_IF_ERROR(CheckUnbound());
  if (ir::Find(placed().parameters, name) != nullptr) {
    settings().parameters.emplace_back(name, value);
    return absl::OkStatus();
  }
  LAMINA_ASSIGN_OR_RETURN(
      const Variable variable,
      FindVariable(shots_ ? PlainName(name) : name, placed()));
  if (variable.kind == Kind::kCoordinates) {
    return ir::UserError({}, absl::StrCat("'", name, "' cannot be one number"),
                         "give an array of points by axes");
  }
  return AddInput(
      name, Input::FromArray(shots_ ? PlainName(name) : name, {{}, {value}}));
}

absl::Status Run::CheckRole(std::string_view name) const {
  if (derivative_) return absl::OkStatus();
  return ir::UserError({}, absl::StrCat("'", name, "' belongs to a derivative"),
                       "call lamina_run_differentiate first");
}

absl::Status Run::AddInput(std::string_view name, absl::StatusOr<Input> input) {
  if (shots_) {
    LAMINA_RETURN_IF_ERROR(CheckUnbound());
    LAMINA_RETURN_IF_ERROR(input.status());
    return shots_->AddInput(name, *std::move(input));
  }
  const std::string_view role = SplitRole(name).first;
  LAMINA_RETURN_IF_ERROR(role.empty() ? CheckUnbound() : CheckRole(name));
  LAMINA_RETURN_IF_ERROR(input.status());
  if (role.empty()) {
    inputs_.push_back(*std::move(input));
    return absl::OkStatus();
  }
  LAMINA_RETURN_IF_ERROR(Bind());
  return derivative_->Add(role, *input, *job_);
}

absl::Status Run::Differentiate(GradientOptions options) {
  LAMINA_RETURN_IF_ERROR(CheckUnstarted());
  if (options.of.empty()) options.of = UsualOutputs(placed());
  if (shots_) {
    LAMINA_RETURN_IF_ERROR(CheckUnbound());
    shots_->plan().gradient = options;
  }
  derivative_.emplace(*op_, std::move(options));
  return absl::OkStatus();
}

absl::Status Run::Trim(Economies economies) {
  LAMINA_RETURN_IF_ERROR(CheckUnbound());
  LAMINA_RETURN_IF_ERROR(CheckForArrays(economies, placed()));
  economies_ = std::move(economies);
  return absl::OkStatus();
}

absl::Status Run::MakeSurvey(SurveyOptions options) {
  if (shots_ || job_ || !inputs_.empty()) {
    return ir::UserError({}, "the run has inputs already",
                         "call lamina_run_survey once, before giving any");
  }
  SurveyPlan plan = {settings_, std::move(options)};
  if (derivative_) plan.gradient = derivative_->options();
  shots_.emplace(*op_, std::move(plan), economies_);
  return absl::OkStatus();
}

absl::StatusOr<Shots*> Run::Survey() {
  if (shots_) return &*shots_;
  return ir::UserError({}, "the run is not a survey",
                       "call lamina_run_survey first");
}

absl::Status Run::Bind() {
  if (job_) return absl::OkStatus();
  // Copying a program would cost a small run much of its time.
  if (op_->program.periods().empty()) {
    LAMINA_ASSIGN_OR_RETURN(job_, api::Bind(op_->program, settings_, inputs_));
    return absl::OkStatus();
  }
  Program fitted = op_->program;
  LAMINA_ASSIGN_OR_RETURN(Job job, FitAndBind(fitted, settings_, inputs_));
  if (!op_->HasPeriodsOf(fitted)) {
    LAMINA_ASSIGN_OR_RETURN(op_, compiled_->Fitted(fitted));
    if (derivative_)
      derivative_.emplace(*op_, GradientOptions(derivative_->options()));
  }
  job_ = std::move(job);
  return absl::OkStatus();
}

// Comes before any shape is given out, so that nobody allocates an absurd one.
absl::Status Run::Check() {
  if (warnings_) return absl::OkStatus();
  LAMINA_RETURN_IF_ERROR(Bind());
  if (derivative_)
    LAMINA_RETURN_IF_ERROR(
        FindSubject(op_->program, *job_, derivative_->options()).status());
  LAMINA_ASSIGN_OR_RETURN(warnings_, Preflight(op_->program, *job_));
  return absl::OkStatus();
}

absl::StatusOr<Run::Output> Run::Describe(std::string_view name) {
  LAMINA_RETURN_IF_ERROR(Check());
  const auto [role, rest] = SplitRole(name);
  if (!role.empty()) LAMINA_RETURN_IF_ERROR(CheckRole(name));
  Output output = {.name = std::string(name), .is_change = role == "change"};
  if (role == "gradient") {
    LAMINA_ASSIGN_OR_RETURN(output.variable, FindInput(rest, placed()));
    output.filled = {
        io::Box::Whole(GradientShape(output.variable, placed(), *job_)),
        output.variable.type};
    return output;
  }
  LAMINA_ASSIGN_OR_RETURN(
      output.variable, FindVariable(output.is_change ? rest : name, placed()));
  const std::vector<int64_t> whole =
      OutputShape(output.variable, placed(), *job_);
  LAMINA_ASSIGN_OR_RETURN(
      output.filled,
      SelectForArray(economies_, output.variable, whole, placed(), *job_));
  const auto names_it = [&](const std::string& other) {
    return FindVariable(other, placed()).value() == output.variable;
  };
  if (derivative_ && output.filled.box.shape != whole &&
      std::ranges::any_of(derivative_->options().of, names_it)) {
    return ir::UserError(
        {},
        absl::StrCat("'", name, "' has a derivative, so it cannot be trimmed"),
        "take all of it, and give a seed of zero where it does not count");
  }
  for (const Output& earlier : outputs_) {
    if (earlier.variable == output.variable && summary_)
      output.filled = earlier.filled;
  }
  return output;
}

absl::StatusOr<lamina_array> Run::Shape(std::string_view name) {
  if (shots_) return shots_->Shape(name);
  LAMINA_ASSIGN_OR_RETURN(const Output output, Describe(name));
  return LayoutOf(output.variable, output.filled);
}

absl::Status Run::AddOutput(std::string_view name, const LentArray& array) {
  if (shots_) return shots_->AddOutput(name, array);
  const lamina_buffer& buffer = array.buffer;
  const bool is_gradient = SplitRole(name).first == "gradient";
  if (!is_gradient) LAMINA_RETURN_IF_ERROR(CheckUnstarted());
  LAMINA_ASSIGN_OR_RETURN(Output output, Describe(name));
  output.array = array;
  const Variable& variable = output.variable;
  std::vector<int64_t>& shape = output.filled.box.shape;
  if (!is_gradient && job_->later_rows > 0 &&
      Extents(buffer) != io::Indices(shape)) {
    // The array may also end with the steps that are run.
    Job shorter = *job_;
    shorter.bindings.steps = shorter.end_step();
    const absl::StatusOr<Selection> fewer = SelectForArray(
        economies_, variable, OutputShape(variable, placed(), shorter),
        placed(), shorter);
    if (fewer.ok() && Extents(buffer) == io::Indices(fewer->box.shape))
      shape[0] = buffer.extent[0];
  }
  if (Extents(buffer) != io::Indices(shape)) {
    return ir::UserError(
        {},
        absl::StrCat("the array to fill with '", name, "' has shape ",
                     io::ShapeText(Extents(buffer))),
        absl::StrCat("this run needs ", io::ShapeText(shape)));
  }
  const auto shares = [&](std::string_view with) {
    return ir::UserError(
        {}, absl::StrCat("the array to fill with '", name, "' overlaps ", with),
        "give every element of every output memory of its own");
  };
  if (OverlapsItself(buffer)) return shares("itself");
  if (is_gradient) return derivative_->AddGradient(variable, array);
  for (const Output& other : outputs_) {
    if (!Overlap(buffer, other.array.buffer)) continue;
    if (other.variable == variable && other.is_change == output.is_change &&
        HaveSameFrames(buffer, other.array.buffer))
      continue;
    return shares(absl::StrCat("that for '", other.name, "'"));
  }
  outputs_.push_back(std::move(output));
  return absl::OkStatus();
}

// Frames alone are read while outputs are written. A frame may be replaced in
// place, since it is read first. Any other overlap would destroy unread frames.
absl::Status Run::CopyEndangeredFrames() {
  for (BoundInput& bound : job_->inputs) {
    const lamina_buffer* frames = bound.input.memory();
    if (bound.variable.kind != Kind::kFrames || frames == nullptr) continue;
    const auto destroys = [&](const Output& output) {
      return output.variable.kind == Kind::kFrames &&
             Overlap(*frames, output.array.buffer) &&
             !(output.variable == bound.variable && !derivative_ &&
               output.filled.box.first[0] == 0 &&
               HaveSameFrames(*frames, output.array.buffer));
    };
    if (std::ranges::none_of(outputs_, destroys)) continue;
    io::Array copy = {bound.input.shape()};
    copy.values.resize(io::ElementCount(copy.shape));
    LAMINA_RETURN_IF_ERROR(bound.input.lent()->CopyTo(DenseBuffer(copy)));
    bound.input = bound.input.With(std::move(copy));
  }
  return absl::OkStatus();
}

absl::Status Run::Finish(const Execution::Observer& observer) {
  if (!settings().check_finite && (shots_ || derivative_)) {
    return ir::UserError({}, "surveys and derivatives need finite values",
                         "leave check_finite on");
  }
  if (shots_) return shots_->Finish(observer);
  LAMINA_RETURN_IF_ERROR(CheckUnstarted());
  // It also refuses the one case with no executable, a missing GPU.
  LAMINA_RETURN_IF_ERROR(Check());
  started_ = true;
  LAMINA_RETURN_IF_ERROR(CopyEndangeredFrames());
  if (derivative_) {
    LAMINA_ASSIGN_OR_RETURN(Execution * execution,
                            derivative_->Start(*job_, *warnings_));
    return RunToEnd(*execution, observer);
  }
  LAMINA_ASSIGN_OR_RETURN(Execution execution,
                          Execution::Start(op_->executable.value(), *job_));
  LAMINA_RETURN_IF_ERROR(RunToEnd(execution, observer));
  // A caller may keep many finished runs, and inputs hold files open.
  inputs_.clear();
  job_->inputs.clear();
  return absl::OkStatus();
}

absl::Status Run::Pull(const Execution::Observer& observer) {
  LAMINA_RETURN_IF_ERROR(CheckRole("lamina_run_pull"));
  return derivative_->Pull(observer);
}

absl::Status Run::RunToEnd(Execution& execution,
                           const Execution::Observer& observer) {
  // With the variables that this execution holds them in.
  using Held = std::pair<Variable, Destination>;
  std::vector<Held> held;
  for (const Output& output : outputs_) {
    std::optional<Variable> source = output.variable;
    if (output.is_change) {
      LAMINA_ASSIGN_OR_RETURN(source, derivative_->ChangeOf(output.variable));
    }
    Destination destination(output.name, output.array, output.filled.box);
    if (source) {
      held.emplace_back(*source, std::move(destination));
      continue;
    }
    double zero = 0;
    lamina_buffer zeros =
        DenseBuffer(&zero, sizeof zero, Extents(output.array.buffer));
    std::ranges::fill(zeros.stride, 0);
    std::ranges::copy(output.filled.box.first, zeros.offset);
    LAMINA_RETURN_IF_ERROR(destination.Put(zeros));
  }
  const auto put_frame = [&](const Variable& variable, int64_t frame,
                             const lamina_buffer& values) {
    for (auto& [source, destination] : held) {
      if (source != variable) continue;
      LAMINA_RETURN_IF_ERROR(destination.Check(AsFrame(values, frame)));
      LAMINA_RETURN_IF_ERROR(destination.Put(AsFrame(values, frame)));
    }
    return absl::OkStatus();
  };
  const auto take_frame = [&](const Variable& variable,
                              int64_t frame) -> absl::StatusOr<bool> {
    for (const auto& [source, destination] : held) {
      if (source != variable) continue;
      LAMINA_ASSIGN_OR_RETURN(
          const bool taken, destination.TakeDirectly(execution, source, frame));
      if (!taken) return false;
    }
    return true;
  };
  const auto is_wanted = [&](const Variable& variable) {
    return std::ranges::count(held, variable, &Held::first) > 0;
  };
  LAMINA_ASSIGN_OR_RETURN(
      Summary summary,
      execution.Finish(observer, put_frame, is_wanted, take_frame));
  std::ranges::copy(execution.warnings(), std::back_inserter(*warnings_));
  // No array changes unless all can hold their values.
  for (Held& one : held) {
    if (one.first.kind != Kind::kFrames &&
        one.second.array().element_bytes < ir::Bytes(one.first.type))
      LAMINA_RETURN_IF_ERROR(execution.Visit(
          one.first, std::bind_front(&Destination::Check, &one.second)));
    if (const auto warning = one.second.warning())
      warnings_->push_back(*warning);
  }
  for (Output& output : outputs_) {
    io::Box& box = output.filled.box;
    if (summary.stopped && !placed().backward)
      box.shape[0] = std::clamp<int64_t>(
          execution.Shape(output.variable)[0] - box.first[0], 0, box.shape[0]);
  }
  for (const auto& [source, destination] : held) {
    if (source.kind == Kind::kFrames) continue;
    LAMINA_ASSIGN_OR_RETURN(const bool taken,
                            destination.TakeDirectly(execution, source));
    if (!taken)
      LAMINA_RETURN_IF_ERROR(execution.Visit(
          source, std::bind_front(&Destination::Put, &destination)));
  }
  summary_ = std::move(summary);
  return absl::OkStatus();
}

absl::StatusOr<std::string> Run::Explain(bool json) {
  LAMINA_RETURN_IF_ERROR(Bind());
  if (derivative_) {
    std::vector<absl::Status> unused;
    LAMINA_ASSIGN_OR_RETURN(
        const Explanation explanation,
        ExplainGradient(op_->program, *job_, derivative_->options(), unused));
    return json ? ToJson(explanation) : ToText(explanation);
  }
  const passes::Compilation* compilation =
      op_->executable ? op_->executable->compilation() : nullptr;
  std::optional<passes::Compilation> fresh;
  if (compilation == nullptr) {
    LAMINA_ASSIGN_OR_RETURN(fresh, Compile(op_->program));
    compilation = &*fresh;
  }
  LAMINA_ASSIGN_OR_RETURN(const Explanation explanation,
                          api::Explain(op_->program, *compilation, *job_));
  return json ? ToJson(explanation) : ToText(explanation);
}

absl::StatusOr<std::string> Run::Report(std::string_view kind) {
  if (shots_) return shots_->Report(kind);
  if (kind == "explain" || kind == "explain.json") {
    return Explain(kind.ends_with(".json"));
  }
  if (kind == "warnings.json") {
    LAMINA_RETURN_IF_ERROR(Check());
    return WarningsToJson(*warnings_, op_->source());
  }
  if (kind != "summary.json" && kind != "limits.json") {
    return ir::UserError({}, absl::StrCat("there is no report '", kind, "'"),
                         "lamina.h lists them");
  }
  if (!summary_) {
    return ir::UserError({}, "the run has not finished",
                         "only a finished run has a summary");
  }
  Summary summary = *summary_;
  if (derivative_ && derivative_->pullback() != nullptr)
    summary = derivative_->pullback()->Summarize(std::move(summary));
  if (kind == "limits.json") summary.limits = FindLimits(op_->program, summary);
  return ToJson(summary);
}

}  // namespace lamina::api::c
