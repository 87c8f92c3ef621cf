#include "api/gradient/history.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/execution.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/binomial.h"
#include "api/gradient/footprint.h"
#include "api/gradient/options.h"
#include "api/gradient/subject.h"
#include "api/gradient/tape.h"
#include "api/gradient/tape_plan.h"
#include "api/job.h"
#include "api/names.h"
#include "api/program.h"
#include "api/report/summary.h"
#include "api/run/buffers.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "runtime/communicator.h"
#include "runtime/host/host_memory.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::api {
namespace {

// Ranks must follow one plan, so each takes the tightest of their budgets.
absl::StatusOr<Budget> SharedBudget(const Program& program,
                                    const GradientOptions& options,
                                    double reusable) {
  runtime::Communicator* world = program.options().world.get();
  double ranks = 1;
  if (world != nullptr)
    LAMINA_RETURN_IF_ERROR(world->SumOnMachine({&ranks, 1}));
  LAMINA_ASSIGN_OR_RETURN(
      Budget budget,
      FindBudget(program, options, static_cast<int>(ranks), reusable));
  if (world == nullptr) return budget;
  std::array<double, 4> least = {budget.memory, -budget.resident,
                                 budget.disk.value_or(0),
                                 budget.device.value_or(0)};
  LAMINA_RETURN_IF_ERROR(world->Reduce(least, LAMINA_MIN));
  return Budget{least[0], -least[1],
                budget.disk ? std::optional(least[2]) : std::nullopt,
                budget.device ? std::optional(least[3]) : std::nullopt};
}

}  // namespace

History::~History() {
  if (tape_ && options_.keep_pages)
    adjoint_.pages->Keep(std::move(*tape_).TakePages());
}

absl::Status History::Plan(const Subject& subject, const Job& job) {
  footprint_ =
      FootprintOf(adjoint_.programs, adjoint_.compilations(), subject, job);
  // Some spare pages may never have been touched, so a bound cannot count on
  // them.
  if (options_.memory) adjoint_.pages->Clear();
  spare_ = adjoint_.pages->Take();
  const Program& program = adjoint_.forward.program();
  LAMINA_ASSIGN_OR_RETURN(
      budget_,
      SharedBudget(program, options_,
                   spare_ ? static_cast<double>(spare_->memory.size()) : 0));
  if (options_.memory) {
    // A generous bound must not lead past what the machine has.
    LAMINA_ASSIGN_OR_RETURN(const Budget free, SharedBudget(program, {}, 0));
    const bool fits = PlanTape(1, footprint_, free, options_).ok();
    if (fits) budget_.memory = std::min(budget_.memory, free.memory);
  }
  const int64_t steps = job.end_step() - job.bindings.first_step;
  absl::StatusOr<TapePlan> plan =
      PlanTape(steps, footprint_, budget_, options_);
  scouting_ = ir::CanStop(adjoint_.programs.forward) &&
              (!plan.ok() || plan->checkpoints > 0 || plan->summary.on_disk);
  if (scouting_) {
    footprint_.passes = 0;
    plan = PlanTape(steps, footprint_, budget_, options_);
    // Whatever comes of it, the start must be kept.
    footprint_.fixed += footprint_.checkpoint;
  }
  LAMINA_ASSIGN_OR_RETURN(plan_, plan);
  return absl::OkStatus();
}

absl::Status History::Allocate() {
  const ir::Bindings& bindings = forward_->storage().job().bindings;
  std::vector<double> layout(bindings.shape.begin(), bindings.shape.end());
  layout.push_back(static_cast<double>(adjoint_.serial));
  const ir::Program& program = adjoint_.programs.forward;
  for (const ir::Region& region : program.regions) {
    for (const auto [begin, end] :
         ir::RegionBox(region.name, program, bindings))
      layout.insert(layout.end(),
                    {static_cast<double>(begin), static_cast<double>(end)});
  }
  for (const auto [begin, end] : ir::RegionBox("", program, bindings))
    layout.push_back(static_cast<double>(end));
  LAMINA_ASSIGN_OR_RETURN(
      tape_, Tape::Allocate(adjoint_.programs.tape, forward_->simulation(),
                            plan_, options_, std::move(layout),
                            std::exchange(spare_, std::nullopt)));
  return absl::OkStatus();
}

absl::Status History::Attach(Execution& forward) {
  forward_ = &forward;
  LAMINA_RETURN_IF_ERROR(passes_.Record(forward.simulation()));
  if (scouting_ || plan_.checkpoints > 0) {
    const ir::Program& program = adjoint_.programs.forward;
    for (const Variable& variable : DeclaredVariables(program)) {
      if (!ir::IsSampled(variable.name, program) ||
          !ir::IsInjected(variable.name, program))
        continue;
      LAMINA_ASSIGN_OR_RETURN(rows_[variable.name],
                              forward.storage().CopyOf(variable));
    }
    LAMINA_RETURN_IF_ERROR(Save(0));
  }
  if (scouting_) return absl::OkStatus();
  LAMINA_RETURN_IF_ERROR(Allocate());
  Aim(0, plan_.leaves() - 1);
  return absl::OkStatus();
}

int64_t History::StartOf(int64_t leaf) const {
  return std::max<int64_t>(
      0, plan_.steps - (plan_.leaves() - leaf) * plan_.leaf_steps);
}

Steps History::Numbers(int64_t from, int64_t to) const {
  const Job& job = forward_->storage().job();
  if (adjoint_.programs.forward.backward)
    return {job.end_step() - to, job.end_step() - from};
  return {job.bindings.first_step + from, job.bindings.first_step + to};
}

void History::Aim(int64_t from_leaf, int64_t target_leaf) {
  to_save_ =
      CheckpointLeaves(from_leaf, target_leaf, plan_.checkpoints - saved_);
  std::ranges::reverse(to_save_);
  target_ = target_leaf;
  taped_.reset();
  tape_->StartLeaf(Numbers(StartOf(target_leaf), StartOf(target_leaf + 1)));
  passes_.Clear();
}

absl::Status History::Save(int64_t leaf) {
  runtime::Simulation& simulation = forward_->simulation();
  if (saved_ == checkpoints_.size()) {
    LAMINA_ASSIGN_OR_RETURN(
        runtime::HostMemory state,
        runtime::HostMemory::Allocate(simulation.CheckpointBytes()));
    checkpoints_.push_back({leaf, std::move(state)});
  }
  Checkpoint& checkpoint = checkpoints_[saved_++];
  checkpoint.leaf = leaf;
  return simulation.Save(checkpoint.state.data());
}

absl::StatusOr<int64_t> History::BeforeSteps(int64_t done, int64_t count) {
  passes_.set_step(Numbers(done, done + 1).begin);
  if (passes_.needs_steps()) count = 1;
  if (!target_) return adjoint_.programs.repeats.empty() ? count : 1;
  if (!to_save_.empty() && StartOf(to_save_.back()) == done) {
    LAMINA_RETURN_IF_ERROR(Save(to_save_.back()));
    to_save_.pop_back();
  }
  const int64_t next_stop =
      StartOf(to_save_.empty() ? *target_ : to_save_.back());
  passes_.set_keeps(done >= next_stop);
  if (done < next_stop) return std::min(count, next_stop - done);
  count = std::min(count, tape_->MostSteps(Numbers(done, done + 1).begin,
                                           adjoint_.programs.forward.backward));
  LAMINA_RETURN_IF_ERROR(tape_->BeforeWriting(Numbers(done, done + count),
                                              forward_->simulation()));
  return count;
}

absl::Status History::AfterSteps(int64_t before, int64_t done) {
  if (!target_) {
    footprint_.passes = std::max(footprint_.passes, passes_.TakeBytes());
    return absl::OkStatus();
  }
  if (before < StartOf(*target_)) return absl::OkStatus();
  return tape_->AfterWriting(Numbers(before, done), forward_->simulation());
}

absl::Status History::Close() {
  const int64_t steps = forward_->steps_done();
  if (!scouting_) {
    // Only a run that is taped whole can have stopped.
    if (steps < plan_.steps) plan_.steps = plan_.leaf_steps = steps;
    taped_ = target_;
    return absl::OkStatus();
  }
  LAMINA_ASSIGN_OR_RETURN(plan_,
                          PlanTape(steps, footprint_, budget_, options_));
  plan_.checkpoints = std::max<int64_t>(plan_.checkpoints, 1);
  plan_.summary.strategy = "checkpointed";
  return absl::OkStatus();
}

absl::Status History::Recompute(int64_t leaf,
                                const std::function<bool()>& poll) {
  while (checkpoints_[saved_ - 1].leaf > leaf) --saved_;
  const Checkpoint& checkpoint = checkpoints_[saved_ - 1];
  const int64_t from = StartOf(checkpoint.leaf), to = StartOf(leaf + 1);
  runtime::Simulation& simulation = forward_->simulation();
  LAMINA_RETURN_IF_ERROR(simulation.Restore(checkpoint.state.data()));
  for (auto& [name, rows] : rows_) {
    LAMINA_RETURN_IF_ERROR(
        simulation.Write(name, 0, [&rows](const lamina_buffer& buffer) {
          CopyValues(DenseBuffer(rows), buffer);
          return absl::OkStatus();
        }));
  }
  if (!tape_) LAMINA_RETURN_IF_ERROR(Allocate());
  Aim(checkpoint.leaf, leaf);
  LAMINA_RETURN_IF_ERROR(forward_->Replay(from, to, poll));
  recomputed_ += to - from;
  taped_ = leaf;
  return absl::OkStatus();
}

void History::StartReverse(runtime::Simulation& reverse) {
  recomputed_ = 0;
  playing_.reset();
  passes_.Play(reverse);
}

absl::StatusOr<int64_t> History::Recall(int64_t done, int64_t count,
                                        runtime::Simulation& reverse,
                                        const std::function<bool()>& poll) {
  const int64_t leaf =
      plan_.leaves() - 1 - (plan_.steps - done) / plan_.leaf_steps;
  if (taped_ != leaf) LAMINA_RETURN_IF_ERROR(Recompute(leaf, poll));
  if (std::exchange(playing_, leaf) != leaf) passes_.Rewind();
  passes_.set_step(Numbers(done - 1, done).begin);
  if (passes_.needs_steps()) count = 1;
  count = std::min({count, done - StartOf(leaf),
                    tape_->MostSteps(Numbers(done - 1, done).begin,
                                     adjoint_.programs.reverse.backward)});
  LAMINA_RETURN_IF_ERROR(
      tape_->BeforeReading(Numbers(done - count, done), reverse));
  return count;
}

absl::Status History::EndReverse() {
  if (plan_.checkpoints == 0) return absl::OkStatus();
  tape_.reset();
  taped_.reset();
  passes_.Clear();
  checkpoints_.erase(checkpoints_.begin() + 1, checkpoints_.end());
  saved_ = 1;
  return forward_->simulation().ReserveFrames(0).status();
}

TapeSummary History::summary() const {
  TapeSummary summary = plan_.summary;
  summary.recomputed_steps = static_cast<double>(recomputed_);
  return summary;
}

}  // namespace lamina::api
