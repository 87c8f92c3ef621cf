#include "api/survey/shot_runner.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/executable.h"
#include "api/execution.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/footprint.h"
#include "api/gradient/options.h"
#include "api/gradient/pullback.h"
#include "api/gradient/subject.h"
#include "api/gradient/tape_plan.h"
#include "api/job.h"
#include "api/names.h"
#include "api/options.h"
#include "api/program.h"
#include "api/report/sizes.h"
#include "api/report/summary.h"
#include "api/run/buffers.h"
#include "api/run/stopwatch.h"
#include "api/survey/aperture.h"
#include "api/survey/parcel.h"
#include "api/survey/shot_warnings.h"
#include "api/survey/survey.h"
#include "io/array.h"
#include "ir/analysis/evaluate.h"
#include "ir/module.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "passes/pipeline.h"
#include "runtime/cuda/gpu.h"
#include "runtime/host/machine.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

// The rest is for outputs on their way, and for other programs.
constexpr double kShareOfFree = 0.7;

// A step of fewer points takes little longer than its launches do.
constexpr double kPointsThatFillAGpu = 1 << 21;
// Each has a thread of the host.
constexpr int kMostShotsOnAGpu = 16;

double StateBytes(const Executable& executable, const Job& job) {
  if (executable.compilation() == nullptr)
    return runtime::InterpreterBytes(executable.program().placed(),
                                     job.bindings);
  const ir::Module& module = executable.compilation()->module;
  const Sizes sizes(module, job.bindings);
  double bytes = 0;
  for (const ir::Allocation& one : module.allocations)
    bytes += sizes.Of(one.storage.elements) * one.buffer.slots *
             ir::Bytes(one.buffer.type);
  return bytes;
}

// The most shots, up to `most`, that leave no thread idle.
int EvenShare(int most, int threads) {
  while (threads % most != 0 && threads / most < 4) --most;
  return most;
}

}  // namespace

// Puts a shot's values where they lie in the whole model.
class ShotRunner::Emitter {
 public:
  Emitter(const Survey& survey, const Shot& shot, ShotSink& sink)
      : survey_(survey), number_(shot.number), shot_(shot), sink_(sink) {
    const auto& world = survey.program().options().world;
    leads_ = world == nullptr || world->rank() == 0;
  }

  int Find(const Variable& variable, bool is_gradient) const {
    const std::vector<Product>& products = survey_.products();
    for (int i = 0; i < products.size(); ++i) {
      if (products[i].variable == variable &&
          products[i].is_gradient == is_gradient)
        return i;
    }
    return -1;
  }

  absl::Status Put(int product, lamina_buffer part) const {
    if (product < 0) return absl::OkStatus();
    const Product& wanted = survey_.products()[product];
    // Ranks divide fields, and each has all of anything else.
    if (!leads_ && !wanted.variable.is_field()) return absl::OkStatus();
    const std::vector<int64_t> place = Place(wanted);
    for (int i = 0; i < part.rank; ++i) part.offset[i] += place[i];
    if (io::ElementCount(Extents(part)) == 0) return absl::OkStatus();
    return sink_.Put(number_, product, part);
  }

  // Gives zeros to what an aperture or a `stop` left out.
  absl::Status FillAround(int product, std::vector<int64_t> filled) const {
    const Product& wanted = survey_.products()[product];
    if (wanted.summed || !leads_) return absl::OkStatus();
    const std::vector<int64_t> place = Place(wanted);
    double zero = 0;
    lamina_buffer rest =
        DenseBuffer(&zero, sizeof zero, survey_.ShapeOf(wanted, number_));
    std::ranges::fill(rest.stride, 0);
    for (int i = 0; i < rest.rank; ++i) {
      lamina_buffer before = rest, after = rest;
      before.extent[i] = place[i];
      after.offset[i] = place[i] + filled[i];
      after.extent[i] -= after.offset[i];
      for (const lamina_buffer& side : {before, after}) {
        if (io::ElementCount(Extents(side)) > 0)
          LAMINA_RETURN_IF_ERROR(sink_.Put(number_, product, side));
      }
      rest.offset[i] = place[i];
      rest.extent[i] = filled[i];
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Summary> RunForward(Execution& execution,
                                     const Execution::Observer& observer,
                                     ShotReport& report) const {
    const auto put_frame = [this](const Variable& variable, int64_t frame,
                                  const lamina_buffer& values) {
      return Put(Find(variable, false), AsFrame(values, frame));
    };
    const auto is_wanted = [this](const Variable& variable) {
      return Find(variable, false) >= 0;
    };
    LAMINA_ASSIGN_OR_RETURN(Summary summary,
                            execution.Finish(observer, put_frame, is_wanted));
    for (int i = 0; i < survey_.products().size(); ++i) {
      const Product& product = survey_.products()[i];
      if (product.is_gradient) continue;
      if (product.variable.kind != Kind::kFrames) {
        LAMINA_RETURN_IF_ERROR(execution.Visit(
            product.variable, [&](const auto& part) { return Put(i, part); }));
      }
      LAMINA_RETURN_IF_ERROR(FillAround(i, execution.Shape(product.variable)));
    }
    report = {.updates = summary.points * static_cast<double>(summary.steps),
              .stopped = summary.stopped,
              .warnings = execution.warnings()};
    return summary;
  }

 private:
  std::vector<int64_t> Place(const Product& product) const {
    return PlaceOf(shot_.corner, product.variable,
                   static_cast<int>(survey_.ShapeOf(product, number_).size()),
                   survey_.program().placed());
  }

  const Survey& survey_;
  int64_t number_;
  const Shot& shot_;
  ShotSink& sink_;
  bool leads_;
};

absl::StatusOr<std::vector<absl::Status>> ShotRunner::Prepare(
    int64_t shots, int ranks_on_machine) {
  const Options& options = survey_.program().options();
  const Job& job = survey_.largest().job;
  // Shots on separate cores never wait for each other, as threads do.
  if (options.backend != Backend::kCuda && options.world == nullptr)
    at_once_ = static_cast<int>(std::clamp<int64_t>(shots, 1, job.threads));
  if (options.backend == Backend::kCuda && options.world == nullptr) {
    LAMINA_ASSIGN_OR_RETURN(const int each, ShotsOnOneGpu());
    at_once_ = static_cast<int>(std::clamp<int64_t>(shots, 1, gpus() * each));
  }
  if (survey_.plan().gradient) return PrepareGradient(ranks_on_machine);

  LAMINA_RETURN_IF_ERROR(CompileToShareLaunches(*executable_));
  if (at_once_ > 1 && options.backend != Backend::kCuda) {
    const double fitting =
        kShareOfFree * static_cast<double>(runtime::AvailableMemoryBytes()) /
        ranks_on_machine / StateBytes(*executable_, job);
    if (fitting < at_once_)
      at_once_ = EvenShare(std::max(static_cast<int>(fitting), 1), job.threads);
  }
  if (shots < 2 || !survey_.SharesModel() || options.backend != Backend::kCpu ||
      options.world != nullptr)
    return std::vector<absl::Status>();
  absl::StatusOr<Execution> model =
      Execution::Start(*executable_, survey_.first().job);
  LAMINA_RETURN_IF_ERROR(
      AboutShot(survey_.NameOf(survey_.selected().front()), model.status()));
  model_ = *std::move(model);
  model_->simulation().KeepOnlyConstants();
  return model_->warnings();
}

int ShotRunner::gpus() const {
  const Options& options = survey_.program().options();
  return options.backend == Backend::kCuda
             ? std::max(static_cast<int>(options.devices.size()), 1)
             : 0;
}

absl::Status ShotRunner::CompileToShareLaunches(const Executable& executable) {
  if (gpus() == 0 || at_once_ <= gpus()) return absl::OkStatus();
  const Stopwatch stopwatch;
  LAMINA_ASSIGN_OR_RETURN(const bool from_cache,
                          executable.CompileToShareLaunches());
  from_cache_ &= from_cache;
  compile_seconds_ += stopwatch.Seconds();
  return absl::OkStatus();
}

void ShotRunner::AddCompiling(Summary& summary) const {
  summary.compile_seconds += compile_seconds_;
  if (!from_cache_) summary.cache_warm = false;
}

// A gradient's memory is shared out later.
absl::StatusOr<int> ShotRunner::ShotsOnOneGpu() const {
  const Program& program = survey_.program();
  const Job& job = survey_.largest().job;
  double points = 1;
  for (int axis = 0; axis < program.placed().grid.axes; ++axis)
    points *= static_cast<double>(
        ir::PaddedSize(axis, program.placed(), job.bindings));
  double shots = kPointsThatFillAGpu / points;
  if (!survey_.plan().gradient && shots >= 2) {
    LAMINA_ASSIGN_OR_RETURN(const int64_t free,
                            program.runs_on_gpu()
                                ? (*program.gpu())->FreeBytes()
                                : runtime::AvailableMemoryBytes());
    shots = std::min(shots, kShareOfFree * static_cast<double>(free) / gpus() /
                                StateBytes(*executable_, job));
  }
  return static_cast<int>(std::clamp<double>(shots, 1, kMostShotsOnAGpu));
}

absl::StatusOr<std::vector<absl::Status>> ShotRunner::PrepareGradient(
    int ranks_on_machine) {
  const Program& program = survey_.program();
  Job job = survey_.largest().job;
  gradient_ = *survey_.plan().gradient;
  gradient_.keep_pages = true;
  LAMINA_ASSIGN_OR_RETURN(const Subject subject,
                          FindSubject(program, job, gradient_));
  LAMINA_ASSIGN_OR_RETURN(first_adjoint_, AdjointFor(subject));
  const Adjoint& adjoint = *first_adjoint_;
  const auto warnings =
      WarnOfZeroGradients(adjoint.programs, program, subject, job);
  LAMINA_RETURN_IF_ERROR(SettleTopology(program, adjoint.compilations(), job));

  if (gradient_.memory) adjoint.pages->Clear();
  LAMINA_ASSIGN_OR_RETURN(const Budget whole,
                          FindBudget(program, gradient_, ranks_on_machine));
  LAMINA_ASSIGN_OR_RETURN(const Budget free,
                          FindBudget(program, {}, ranks_on_machine));
  const double room = std::min(whole.memory, free.memory) - whole.resident;
  const auto share = [&](int shots) {
    const auto part = [shots](std::optional<double> bytes) {
      return bytes ? std::optional(*bytes / shots) : bytes;
    };
    return Budget{room / shots, 0, part(whole.disk), part(whole.device)};
  };
  // Running steps again would cost more than shots side by side can gain.
  const Footprint footprint =
      FootprintOf(adjoint.programs, adjoint.compilations(), subject, job);
  const auto is_stored = [&](int shots) {
    const absl::StatusOr<TapePlan> plan =
        PlanTape(job.end_step() - job.bindings.first_step, footprint,
                 share(shots), gradient_);
    return plan.ok() && plan->checkpoints == 0 && !plan->summary.on_disk;
  };
  while (at_once_ > 1 && !is_stored(at_once_))
    at_once_ = gpus() > 0 ? at_once_ - 1 : EvenShare(at_once_ - 1, job.threads);
  if (at_once_ > 1 || !gradient_.memory) {
    gradient_.memory.reset();
    gradient_.budget = share(at_once_);
  }
  for (const Executable* part :
       {&adjoint.forward, &adjoint.reverse, &adjoint.finish})
    LAMINA_RETURN_IF_ERROR(CompileToShareLaunches(*part));
  return warnings;
}

Summary ShotRunner::EmptySummary() const {
  return Summarize(first_adjoint_ ? first_adjoint_->forward : *executable_,
                   survey_.first().job, {});
}

// Points near the grid's ends need an adjoint of their own.
absl::StatusOr<std::shared_ptr<const Adjoint>> ShotRunner::AdjointFor(
    const Subject& subject) {
  const std::scoped_lock lock(compiling_);
  return derivatives_->AdjointFor(survey_.program(), subject.question);
}

absl::StatusOr<Summary> ShotRunner::Run(int64_t shot, int threads,
                                        ShotSink& sink,
                                        const Execution::Observer& observer,
                                        ShotReport& report) {
  LAMINA_ASSIGN_OR_RETURN(Shot bound, survey_.Bind(shot));
  bound.job.threads = threads;
  Emitter emitter(survey_, bound, sink);
  const absl::StatusOr<Summary> summary = [&]() -> absl::StatusOr<Summary> {
    if (survey_.plan().gradient)
      return RunGradient(bound, emitter, observer, report);
    LAMINA_ASSIGN_OR_RETURN(Execution execution,
                            Execution::Start(*executable_, bound.job, {},
                                             model_ ? &*model_ : nullptr));
    return emitter.RunForward(execution, observer, report);
  }();
  LAMINA_RETURN_IF_ERROR(AboutShot(survey_.NameOf(shot), summary.status()));
  return summary;
}

absl::StatusOr<Summary> ShotRunner::RunGradient(
    Shot& shot, Emitter& emitter, const Execution::Observer& observer,
    ShotReport& report) {
  const Program& program = survey_.program();
  LAMINA_ASSIGN_OR_RETURN(Subject subject,
                          FindSubject(program, shot.job, gradient_));
  LAMINA_ASSIGN_OR_RETURN(auto adjoint, AdjointFor(subject));
  LAMINA_ASSIGN_OR_RETURN(
      const auto pullback,
      Pullback::Start(std::move(adjoint), std::move(subject), shot.job,
                      gradient_, std::move(shot.objective)));
  const auto half = [&observer](int64_t before) {
    return [&observer, before](const Progress& now) {
      return observer({before * now.steps + now.done, 2 * now.steps});
    };
  };
  LAMINA_ASSIGN_OR_RETURN(
      Summary summary,
      emitter.RunForward(pullback->forward(), half(0), report));
  const auto put = [&emitter](const Variable& input, const auto& part) {
    return emitter.Put(emitter.Find(input, true), part);
  };
  LAMINA_RETURN_IF_ERROR(pullback->Pull({}, put, half(1)));
  for (int i = 0; i < survey_.products().size(); ++i) {
    const Product& product = survey_.products()[i];
    if (!product.is_gradient) continue;
    LAMINA_RETURN_IF_ERROR(emitter.FillAround(
        i, GradientShape(product.variable, program.placed(), shot.job)));
  }
  summary = pullback->Summarize(std::move(summary));
  report.objective = summary.objective.value_or(0);
  return summary;
}

}  // namespace lamina::api
