#include "api/execution.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/executable.h"
#include "api/job.h"
#include "api/names.h"
#include "api/report/summary.h"
#include "api/run/buffers.h"
#include "api/run/finite_check.h"
#include "api/run/frames.h"
#include "api/run/growth_check.h"
#include "api/run/non_finite_scope.h"
#include "api/run/pacer.h"
#include "api/run/preflight.h"
#include "api/run/range_check.h"
#include "api/run/stopwatch.h"
#include "api/run/storage.h"
#include "io/array.h"
#include "ir/accesses.h"
#include "ir/diagnostic.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "passes/pipeline.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

// The interval at which an observer is called, when chunks are shorter.
constexpr double kObserverSeconds = 0.1;

// The last step that computed it, in a run from the boundary `start` to `end`.
std::optional<int64_t> LastStepOf(const std::string& reduction, int64_t start,
                                  int64_t end, const ir::Program& program) {
  std::optional<int64_t> last;
  for (const ir::Statement& statement : program.statements) {
    const auto* reduce = std::get_if<ir::Reduce>(&statement);
    if (reduce == nullptr || reduce->name != reduction) continue;
    const int64_t every = reduce->every;
    const int64_t step =
        (program.backward ? end + every - 1 : end - 1) / every * every;
    if (step >= std::min(start, end) && step < std::max(start, end) &&
        (!last || std::abs(step - start) > std::abs(*last - start)))
      last = step;
  }
  return last;
}

// Time tiles need whole rows.
void WarnOfUnusedSkew(const ir::Program& program,
                      std::vector<absl::Status>& warnings) {
  for (const ir::Plan& plan : program.plans) {
    for (const ir::Directive& directive : plan.directives) {
      const auto* skew = std::get_if<ir::Skew>(&directive);
      if (skew == nullptr) continue;
      warnings.push_back(ir::UserError(
          skew->where, "skew is ignored, since the ranks divide z",
          "the results are the same; give --topology a last count of 1 to keep "
          "it"));
    }
  }
}

}  // namespace

absl::StatusOr<Execution> Execution::Start(const Executable& executable,
                                           const Job& job, const Filler& filler,
                                           const Execution* lender) {
  const Stopwatch setup;
  std::optional<NonFiniteScope> scope;
  if (!job.check_finite) scope.emplace();
  LAMINA_RETURN_IF_ERROR(CheckRunnable(executable.program(), job));
  LAMINA_ASSIGN_OR_RETURN(
      Storage allocated,
      Storage::Allocate(executable, job,
                        lender != nullptr ? &lender->storage_ : nullptr));
  Execution execution(std::move(allocated));
  Storage& storage = execution.storage_;
  for (const Variable& variable : DeclaredVariables(storage.placed())) {
    LAMINA_RETURN_IF_ERROR(storage.Fill(variable));
    if (filler) LAMINA_RETURN_IF_ERROR(filler(variable, storage));
    if (variable.kind != Kind::kFrames) continue;
    LAMINA_RETURN_IF_ERROR(storage.KeepInitialFrame(
        execution.frames_.emplace_back(variable, storage.placed())));
  }
  if (lender == nullptr) {
    LAMINA_RETURN_IF_ERROR(CheckHalfConstants(storage));
    LAMINA_ASSIGN_OR_RETURN(execution.warnings_, CheckCoefficients(storage));
  }
  if (storage.part().topology[2] > 1 &&
      executable.compilation()->module.tiles() != nullptr)
    WarnOfUnusedSkew(storage.placed(), execution.warnings_);
  LAMINA_RETURN_IF_ERROR(storage.simulation().Prepare());
  const Stopwatch check;
  LAMINA_RETURN_IF_ERROR(execution.Check(/*with_rows=*/false));
  LAMINA_ASSIGN_OR_RETURN(execution.first_check_seconds_,
                          storage.AllReduceMax(check.Seconds()));
  execution.growth_ =
      GrowthCheck(storage, job.end_step() - job.bindings.first_step,
                  execution.StepsPerPass());
  if (scope) execution.not_finite_ = scope->first();
  execution.timing_.setup_seconds = setup.Seconds();
  return execution;
}

int64_t Execution::Boundary(int64_t done) const {
  return placed().backward ? job().end_step() - done
                           : job().bindings.first_step + done;
}

int64_t Execution::Rows() const {
  return timing_.stopped && !placed().backward ? Boundary(timing_.steps)
                                               : job().bindings.steps;
}

int64_t Execution::StepsPerPass() const {
  const passes::Compilation* compiled = storage_.executable().compilation();
  return compiled != nullptr && compiled->module.tiles()
             ? compiled->module.tiles()->steps
             : 1;
}

absl::Status Execution::Check(bool with_rows) {
  LAMINA_RETURN_IF_ERROR(NonFiniteScope::Report(CheckFinite(
      storage_, {Boundary(0), Boundary(finite_until_), Boundary(timing_.steps)},
      with_rows)));
  finite_until_ = timing_.steps;
  return absl::OkStatus();
}

absl::StatusOr<int64_t> Execution::Advance(int64_t count,
                                           const FrameSink& sink) {
  const bool backward = placed().backward;
  const int64_t from = Boundary(timing_.steps);
  const int64_t next = backward ? from - 1 : from;
  for (const FrameStream& stream : frames_)
    count = std::min(count, stream.StepsToFrame(next, backward));
  if (recorder_ != nullptr) {
    LAMINA_ASSIGN_OR_RETURN(count,
                            recorder_->BeforeSteps(timing_.steps, count));
  }
  const int64_t last = backward ? next - count + 1 : next + count - 1;
  for (FrameStream& stream : frames_) {
    if (last % stream.period == 0 && !stream.overwritten)
      LAMINA_RETURN_IF_ERROR(storage_.LoadFrame(stream, last / stream.period));
  }
  inside_a_step_ = true;
  LAMINA_RETURN_IF_ERROR(
      simulation().Advance(std::min(next, last), std::max(next, last) + 1));
  inside_a_step_ = false;
  const int64_t reached = simulation().stopped_at().value_or(last);
  count = 1 + (backward ? next - reached : reached - next);
  timing_.stopped = simulation().stopped_at().has_value();
  timing_.steps += count;
  if (recorder_ != nullptr)
    LAMINA_RETURN_IF_ERROR(
        recorder_->AfterSteps(timing_.steps - count, timing_.steps));
  for (const FrameStream& stream : frames_) {
    if (reached % stream.period == 0)
      LAMINA_RETURN_IF_ERROR(Emit(stream, reached / stream.period, sink));
  }
  return count;
}

absl::Status Execution::Emit(const FrameStream& stream, int64_t frame,
                             const FrameSink& sink) {
  if (!stream.wanted) return absl::OkStatus();
  if (stream.written) {
    LAMINA_ASSIGN_OR_RETURN(const bool finite,
                            storage_.IsFinite(stream.variable));
    if (!finite) LAMINA_RETURN_IF_ERROR(Check(/*with_rows=*/false));
  }
  if (taker_ && (recorder_ == nullptr || !recorder_->Wants(stream.variable))) {
    LAMINA_ASSIGN_OR_RETURN(const bool taken, taker_(stream.variable, frame));
    if (taken) return absl::OkStatus();
  }
  const auto emit = [this, &stream, frame, &sink] {
    return Visit(stream.variable, [&](const lamina_buffer& values) {
      return sink(stream.variable, frame, values);
    });
  };
  // A GPU goes on with its steps while the frame is copied and written.
  if (recorder_ == nullptr) {
    LAMINA_ASSIGN_OR_RETURN(
        const bool is_later,
        simulation().TakeSnapshot(stream.variable.name, emit));
    if (is_later) return absl::OkStatus();
  }
  return emit();
}

absl::Status Execution::EmitFramesNotRun(const FrameSink& sink) {
  const int64_t first_run = std::min(Boundary(0), Boundary(timing_.steps));
  for (FrameStream& stream : frames_) {
    if (!stream.wanted) continue;
    for (int64_t frame = 0; frame * stream.period < Rows(); ++frame) {
      const int64_t step = frame * stream.period;
      if (step >= first_run && step < job().end_step()) continue;
      LAMINA_RETURN_IF_ERROR(storage_.LoadFrame(stream, frame));
      // No step runs on this frame, so apply its mirrors here.
      if (ir::HasHeldSamples(placed().fields[stream.variable.index],
                             placed().grid))
        LAMINA_RETURN_IF_ERROR(simulation().Prepare());
      LAMINA_RETURN_IF_ERROR(Emit(stream, frame, sink));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Summary> Execution::Finish(
    const Observer& observer, const FrameSink& caller_sink,
    const std::function<bool(const Variable&)>& wanted,
    const FrameTaker& taker) {
  if (inside_a_step_)
    return absl::FailedPreconditionError(
        "the run ended in the middle of a step");
  std::optional<NonFiniteScope> scope;
  if (!job().check_finite) scope.emplace();
  const auto is_wanted = [&](const Variable& variable) {
    return caller_sink && (!wanted || wanted(variable));
  };
  const auto is_recorded = [this](const Variable& variable) {
    return recorder_ != nullptr && recorder_->Wants(variable);
  };
  for (FrameStream& stream : frames_)
    stream.wanted = is_wanted(stream.variable) || is_recorded(stream.variable);
  const FrameSink sink = [&](const Variable& variable, int64_t frame,
                             const lamina_buffer& values) {
    if (is_recorded(variable))
      LAMINA_RETURN_IF_ERROR(
          recorder_->TakeFrame(variable, AsFrame(values, frame)));
    return is_wanted(variable) ? caller_sink(variable, frame, values)
                               : absl::OkStatus();
  };
  const int64_t steps = job().end_step() - job().bindings.first_step;
  const int64_t pass = StepsPerPass();
  const auto waited = [world = storage_.part().world] {
    return world ? world->waited_seconds() : 0;
  };
  const double earlier_seconds = timing_.run_seconds;
  const double earlier_wait = waited() - timing_.wait_seconds;
  double observed_at = earlier_seconds - kObserverSeconds;
  const Stopwatch loop;
  const auto is_done = [&] {
    return timing_.stopped || timing_.steps == steps;
  };
  const auto carries_on = [&] {
    timing_.run_seconds = earlier_seconds + loop.Seconds();
    const bool recent = timing_.run_seconds - observed_at < kObserverSeconds;
    if (!observer || (recent && !is_done())) return true;
    observed_at = timing_.run_seconds;
    return observer(
        {.done = timing_.steps, .steps = steps, .seconds = observed_at});
  };
  if (observer) simulation().SetPoll(carries_on);
  taker_ = taker;
  const absl::Cleanup end = [this] {
    taker_ = nullptr;
    simulation().SetPoll({});
    // One is left only if the run has failed.
    simulation().ReadSnapshot().IgnoreError();
  };

  // Every rank must take the same chunks, so all use the slowest rank's times.
  Pacer pacer(first_check_seconds_);
  while (!is_done()) {
    if (pacer.CheckIsDue()) {
      const Stopwatch check;
      LAMINA_RETURN_IF_ERROR(Check(/*with_rows=*/false));
      LAMINA_ASSIGN_OR_RETURN(const double seconds,
                              storage_.AllReduceMax(check.Seconds()));
      pacer.Checked(seconds);
    }
    if (timing_.steps == growth_.next_due())
      LAMINA_RETURN_IF_ERROR(growth_.Measure(storage_));
    // Only whole passes of a tiled loop run at full speed.
    const int64_t most =
        std::min((pacer.NextChunk() + pass - 1) / pass * pass,
                 std::min(steps, growth_.next_due()) - timing_.steps);
    const Stopwatch chunk;
    LAMINA_ASSIGN_OR_RETURN(const int64_t count, Advance(most, sink));
    LAMINA_ASSIGN_OR_RETURN(const double seconds,
                            storage_.AllReduceMax(chunk.Seconds()));
    pacer.Advanced(count, seconds);
    timing_.wait_seconds = waited() - earlier_wait;
    if (!carries_on()) {
      LAMINA_RETURN_IF_ERROR(simulation().ReadSnapshot());
      return absl::CancelledError(absl::StrCat(
          "cancelled after ", timing_.steps, " of ", steps, " steps"));
    }
  }
  LAMINA_RETURN_IF_ERROR(Check(/*with_rows=*/true));
  if (scope) not_finite_.Update(scope->first());
  // Amplitudes pass over NaN, so a field that is full of it would seem at rest.
  if (not_finite_.ok()) {
    LAMINA_ASSIGN_OR_RETURN(const std::vector<absl::Status> grown,
                            growth_.Finish(storage_, timing_.steps));
    warnings_.insert(warnings_.end(), grown.begin(), grown.end());
  }
  LAMINA_RETURN_IF_ERROR(EmitFramesNotRun(sink));
  LAMINA_RETURN_IF_ERROR(simulation().ReadSnapshot());
  if (recorder_ != nullptr) LAMINA_RETURN_IF_ERROR(recorder_->Ended());
  if (scope) not_finite_.Update(scope->first());
  if (!not_finite_.ok()) warnings_.push_back(std::exchange(not_finite_, {}));
  return Summarize();
}

absl::Status Execution::Replay(int64_t from, int64_t to,
                               const std::function<bool()>& poll) {
  // Outputs keep the shapes that the whole run gave them.
  const absl::Cleanup restore = [this, finished = timing_] {
    timing_ = finished;
  };
  LAMINA_ASSIGN_OR_RETURN(const double seconds,
                          storage_.AllReduceMax(timing_.run_seconds));
  const int64_t pass = StepsPerPass();
  const int64_t chunk =
      pass * static_cast<int64_t>(
                 1 + Pacer::kChunkSeconds * static_cast<double>(timing_.steps) /
                         (seconds + 1e-6) / static_cast<double>(pass));
  for (FrameStream& stream : frames_) {
    stream.wanted = false;
    stream.loaded.reset();
  }
  for (timing_.steps = from; timing_.steps < to;) {
    if (!poll())
      return absl::CancelledError("cancelled while steps were run again");
    LAMINA_RETURN_IF_ERROR(
        Advance(std::min(chunk, to - timing_.steps), {}).status());
  }
  return absl::OkStatus();
}

absl::StatusOr<Summary> Execution::Summarize() {
  timing_.kernels = simulation().KernelTimes();
  Summary summary = api::Summarize(storage_.executable(), job(), timing_);
  if (const auto& world = storage_.part().world) {
    double seconds = timing_.wait_seconds;
    LAMINA_RETURN_IF_ERROR(world->Reduce({&seconds, 1}, LAMINA_SUM));
    summary.ranks = world->size();
    summary.wait_share =
        seconds > 0 ? seconds / summary.ranks / timing_.run_seconds : 0;
  }
  const auto& topology = storage_.part().topology;
  summary.topology.assign(topology.begin(),
                          topology.begin() + placed().grid.axes);
  for (const Variable& variable : DeclaredVariables(placed())) {
    if (variable.kind != Kind::kReduction) continue;
    const std::optional<int64_t> last = LastStepOf(
        variable.name, Boundary(0), Boundary(timing_.steps), placed());
    if (!last) continue;
    LAMINA_RETURN_IF_ERROR(Visit(variable, [&](const lamina_buffer& values) {
      summary.reductions.emplace_back(
          variable.name, ToArray(Part(values, {{*last}, {1}})).values[0]);
      return absl::OkStatus();
    }));
  }
  return summary;
}

std::vector<int64_t> Execution::Shape(const Variable& variable) const {
  Job reached = job();
  reached.bindings.steps = Rows();
  return OutputShape(variable, placed(), reached);
}

absl::Status Execution::Visit(const Variable& variable,
                              const runtime::Simulation::Visitor& take) {
  return storage_.Visit(variable, Rows(), take);
}

absl::StatusOr<io::Array> Execution::Read(std::string_view name) {
  LAMINA_ASSIGN_OR_RETURN(const Variable variable,
                          FindVariable(name, placed()));
  io::Array array;
  LAMINA_RETURN_IF_ERROR(Visit(variable, [&](const lamina_buffer& buffer) {
    array = ToArray(buffer);
    return absl::OkStatus();
  }));
  return array;
}

}  // namespace lamina::api
