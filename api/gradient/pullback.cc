#include "api/gradient/pullback.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "api/execution.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/collector.h"
#include "api/gradient/history.h"
#include "api/gradient/objective.h"
#include "api/gradient/options.h"
#include "api/gradient/seeds.h"
#include "api/gradient/subject.h"
#include "api/gradient/tape.h"
#include "api/job.h"
#include "api/names.h"
#include "api/report/summary.h"
#include "api/run/buffers.h"
#include "api/run/stopwatch.h"
#include "api/run/storage.h"
#include "io/array.h"
#include "ir/accesses.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "passes/adjoint/adjoint_programs.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;
using Holds = passes::Rows::Holds;

absl::Status Write(io::Array& values, const Variable& variable,
                   Storage& storage) {
  return storage.Write(variable, [&values](const lamina_buffer& buffer) {
    CopyValues(DenseBuffer(values), buffer);
    return absl::OkStatus();
  });
}

absl::Status Copy(const Variable& source, Storage& from,
                  const Variable& variable, Storage& to) {
  return from.VisitStored(source, [&](const lamina_buffer& values) {
    return to.Write(variable, [&values](const lamina_buffer& buffer) {
      CopyValues(values, buffer);
      return absl::OkStatus();
    });
  });
}

}  // namespace

// Brings the tape to each chunk of the reverse run.
class Pullback::Rewinder final : public Execution::Recorder {
 public:
  Rewinder(History& history, runtime::Simulation& reverse,
           const Execution::Observer& observer)
      : history_(history), reverse_(reverse), observer_(observer) {
    history.StartReverse(reverse);
  }

  absl::StatusOr<int64_t> BeforeSteps(int64_t done, int64_t count) override {
    const int64_t steps = history_.steps();
    return history_.Recall(steps - done, count, reverse_, [&] {
      return !observer_ || observer_({done, steps, stopwatch_.Seconds()});
    });
  }
  absl::Status AfterSteps(int64_t /*before*/, int64_t /*done*/) override {
    return absl::OkStatus();
  }

 private:
  History& history_;
  runtime::Simulation& reverse_;
  const Execution::Observer& observer_;
  const Stopwatch stopwatch_;
};

absl::StatusOr<std::unique_ptr<Pullback>> Pullback::Start(
    std::shared_ptr<const Adjoint> adjoint, Subject subject, Job job,
    GradientOptions options, Objective objective) {
  std::unique_ptr<Pullback> self(
      new Pullback(std::move(adjoint), std::move(subject), std::move(options),
                   std::move(objective)));
  const Adjoint& built = *self->adjoint_;
  LAMINA_RETURN_IF_ERROR(
      SettleTopology(built.forward.program(), built.compilations(), job));
  LAMINA_RETURN_IF_ERROR(self->history_.Plan(self->subject_, job));
  LAMINA_ASSIGN_OR_RETURN(self->forward_, Execution::Start(built.forward, job));
  Execution& forward = *self->forward_;
  const ir::Program& finish = built.programs.finish;
  for (const Variable& variable : WrittenVariables(built.programs.forward)) {
    if (ir::Find(finish.fields, variable.name) == nullptr &&
        ir::Find(finish.arrays, variable.name) == nullptr)
      continue;
    LAMINA_ASSIGN_OR_RETURN(self->kept_[variable.name],
                            forward.storage().CopyOf(variable));
  }
  LAMINA_RETURN_IF_ERROR(self->KeepRows(Holds::kInitialValues));
  LAMINA_RETURN_IF_ERROR(self->history_.Attach(forward));
  forward.set_recorder(self.get());
  return self;
}

absl::Status Pullback::KeepRows(Holds holds) {
  for (const auto& [name, rows] : programs().rows) {
    if (rows.holds != holds) continue;
    LAMINA_ASSIGN_OR_RETURN(const Variable source,
                            FindVariable(rows.source, programs().forward));
    LAMINA_ASSIGN_OR_RETURN(kept_[name], forward_->storage().CopyOf(source));
  }
  return absl::OkStatus();
}

absl::Status Pullback::Ended() {
  for (const Variable& output : subject_.outputs) {
    if (output.kind == Kind::kFrames || !objective_.Has(output)) continue;
    LAMINA_RETURN_IF_ERROR(
        forward_->Visit(output, [&](const lamina_buffer& part) {
          return objective_.See(output, part);
        }));
  }
  LAMINA_ASSIGN_OR_RETURN(
      value_, objective_.Value(forward_->storage().part().world.get()));
  LAMINA_RETURN_IF_ERROR(KeepRows(Holds::kFinalValues));
  return history_.Close();
}

absl::Status Pullback::FillRows(const Variable& variable, Storage& storage,
                                const io::Array& values) const {
  const int64_t ahead = programs().rows.at(variable.name).delay *
                        (programs().forward.backward ? -1 : 1);
  Steps source = ahead == 0 ? Steps{0, values.shape[0]}
                            : history_.Numbers(0, history_.steps());
  // The step that the first row stands for.
  const bool finishes =
      &storage.executable().program() == &adjoint_->finish.program();
  const int64_t first = finishes ? history_.Numbers(-1, 0).begin : 0;
  return storage.Write(variable, [&](const lamina_buffer& rows) {
    FillWithZeros(rows);
    source = {std::max(source.begin, first + ahead),
              std::min(source.end, first + ahead + rows.extent[0])};
    if (source.begin >= source.end || !storage.StartsWithValues(variable))
      return absl::OkStatus();
    const std::vector<int64_t> shape = {source.end - source.begin,
                                        rows.extent[1]};
    AddValues(values.values.data() + source.begin * shape[1],
              Part(rows, {{source.begin - first - ahead, 0}, shape}));
    return absl::OkStatus();
  });
}

absl::Status Pullback::Fill(const Variable& variable, Storage& storage,
                            const Seeds& seeds,
                            std::map<std::string, io::Array>& seed_rows) {
  const ir::Program& program = programs().forward;
  if (const auto found = kept_.find(variable.name); found != kept_.end())
    return variable.has_rows() ? FillRows(variable, storage, found->second)
                               : Write(found->second, variable, storage);
  if (variable.kind == Kind::kPointValues) {
    if (programs().rows.at(variable.name).holds == Holds::kRelayed)
      return absl::OkStatus();
    LAMINA_ASSIGN_OR_RETURN(
        const Variable output,
        FindVariable(programs().rows.at(variable.name).source, program));
    if (output.kind == Kind::kAttribute) return absl::OkStatus();
    if (!seed_rows.contains(output.name)) {
      LAMINA_ASSIGN_OR_RETURN(seed_rows[output.name], seeds.Rows(output));
    }
    return FillRows(variable, storage, seed_rows.at(output.name));
  }
  if (ir::Find(program.fields, variable.name) == nullptr &&
      ir::Find(program.arrays, variable.name) == nullptr &&
      !variable.is_table())
    return absl::OkStatus();
  LAMINA_ASSIGN_OR_RETURN(const Variable source,
                          FindVariable(variable.name, program));
  return Copy(source, forward_->storage(), variable, storage);
}

absl::Status Pullback::Pull(const Objective& more, const GradientSink& sink,
                            const Execution::Observer& observer) {
  const absl::Status status = RunAdjoint(more, sink, observer);
  if (!absl::StrContains(status.message(), "stopped being finite"))
    return status;
  return ir::UserError(
      ir::LocationOf(status),
      absl::StrCat("the gradient is not finite: in the adjoint, ",
                   status.message().substr(0, status.message().find('\n'))),
      absl::StrCat("look for an infinite slope, as of sqrt at 0, and add a "
                   "small number under the root",
                   options_.tape_bits > 0
                       ? "; --tape-bits rounds a block's smallest values to 0"
                       : ""));
}

absl::Status Pullback::RunAdjoint(const Objective& more,
                                  const GradientSink& sink,
                                  const Execution::Observer& observer) {
  if (!value_)
    return absl::FailedPreconditionError("the forward run has not finished");
  const Stopwatch stopwatch;
  const Job& job = forward_->storage().job();
  LAMINA_ASSIGN_OR_RETURN(const Seeds seeds,
                          Seeds::Of(*forward_, {&objective_, &more}));
  // The collector has no further use for what it lends.
  const GradientSink unscaled = [&](const Variable& input,
                                    const lamina_buffer& part) {
    ForEachRowOf(part, [&seeds](auto* row, int64_t length, int64_t stride) {
      for (int64_t i = 0; i < length; ++i) row[i * stride] /= seeds.scale();
    });
    return sink(input, part);
  };
  std::map<std::string, io::Array> seed_rows;
  Collector collector(programs(), subject_, forward_->storage(), unscaled);

  Job reverse_job = DerivedJob(programs().reverse, programs(), job);
  const Steps run = history_.Numbers(0, history_.steps());
  reverse_job.bindings.first_step = run.begin;
  reverse_job.later_rows = job.bindings.steps - run.end;
  std::map<std::string, Variable> seeded;
  for (const Variable& output : subject_.outputs) {
    const auto found = programs().seeds.find({output.name, output.level});
    if (found == programs().seeds.end()) continue;
    LAMINA_ASSIGN_OR_RETURN(const Variable adjoint,
                            FindVariable(found->second, programs().reverse));
    if (output.kind == Kind::kFrames) {
      reverse_job.inputs.push_back(
          {adjoint, seeds.Frames(output, adjoint.name)});
    } else {
      seeded[adjoint.name] = output;
    }
  }
  const auto fill_reverse = [&](const Variable& variable, Storage& storage) {
    if (!seeded.contains(variable.name))
      return Fill(variable, storage, seeds, seed_rows);
    return storage.Write(variable, [&](const lamina_buffer& part) {
      return seeds.Fill(seeded.at(variable.name), part);
    });
  };
  LAMINA_ASSIGN_OR_RETURN(
      Execution reverse,
      Execution::Start(adjoint_->reverse, reverse_job, fill_reverse));
  Rewinder rewinder(history_, reverse.simulation(), observer);
  reverse.set_recorder(&rewinder);
  const auto take_frame = [&collector](const Variable& variable, int64_t frame,
                                       const lamina_buffer& part) {
    return collector.TakeFrame(variable.name, frame, part);
  };
  LAMINA_ASSIGN_OR_RETURN(Summary summary,
                          reverse.Finish(observer, take_frame));
  LAMINA_RETURN_IF_ERROR(history_.EndReverse());
  LAMINA_RETURN_IF_ERROR(collector.TakeRows(reverse.storage()));

  const auto fill_finish = [&](const Variable& variable,
                               Storage& storage) -> absl::Status {
    if (io::Array* sum = collector.FrameSum(variable.name))
      return Write(*sum, variable, storage);
    const auto found = programs().handed.find(variable.name);
    if (found == programs().handed.end())
      return Fill(variable, storage, seeds, seed_rows);
    LAMINA_ASSIGN_OR_RETURN(
        Variable source, FindVariable(found->second.first, programs().reverse));
    source.level = found->second.second;
    return Copy(source, reverse.storage(), variable, storage);
  };
  LAMINA_ASSIGN_OR_RETURN(
      Execution finish,
      Execution::Start(adjoint_->finish,
                       DerivedJob(programs().finish, programs(), job),
                       fill_finish));
  LAMINA_RETURN_IF_ERROR(finish.Finish().status());
  LAMINA_RETURN_IF_ERROR(collector.TakeRest(finish.storage()));
  summary.setup_seconds = stopwatch.Seconds() - summary.run_seconds;
  reverse_summary_ = std::move(summary);
  return absl::OkStatus();
}

Summary Pullback::Summarize(Summary summary) const {
  summary.objective = value_;
  summary.tape = history_.summary();
  summary.compile_seconds +=
      adjoint_->reverse.compile_seconds() + adjoint_->finish.compile_seconds();
  return reverse_summary_ ? WithAdjoint(std::move(summary), *reverse_summary_)
                          : summary;
}

}  // namespace lamina::api
