#include "api/survey/run_shots.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <iterator>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/execution.h"
#include "api/job.h"
#include "api/report/summary.h"
#include "api/run/stopwatch.h"
#include "api/survey/parcel.h"
#include "api/survey/rank_mail.h"
#include "api/survey/shot_runner.h"
#include "api/survey/survey.h"
#include "api/survey/tally.h"
#include "ir/status_macros.h"
#include "runtime/cuda/gpu.h"
#include "runtime/host/host_memory.h"
#include "runtime/host/machine.h"
#include "runtime/host/system.h"
#include "runtime/mpi/world.h"
#include "runtime/shared_launches.h"

namespace lamina::api {
namespace {

using std::chrono::microseconds;

constexpr microseconds kBetweenObservers(100'000);
// Rank 0 looks for letters more often when one has just come.
constexpr microseconds kShortestNap(50), kLongestNap(1000);

// This process's threads, each of which runs one shot after another.
class Crew {
 public:
  // `shots` is how many it will get, or 0 if other processes take some.
  Crew(ShotRunner& runner, Dispatcher& dispatcher, int64_t shots)
      : runner_(runner),
        dispatcher_(dispatcher),
        shots_(shots),
        shares_done_(runner.at_once()),
        working_(runner.at_once()) {
    for (int gpu = 0, gpus = runner.gpus(); gpu < gpus; ++gpu) {
      const int threads = (runner.at_once() - gpu + gpus - 1) / gpus;
      if (threads > 1) shared_launches_.emplace_back(threads);
    }
    for (int i = 0; i < runner.at_once(); ++i)
      threads_.emplace_back([this, i] { Work(i); });
  }
  ~Crew() { Cancel(); }

  void Cancel() { cancelled_ = true; }

  // Gives whether all threads have ended.
  bool WaitFor(microseconds time) {
    std::unique_lock lock(mutex_);
    return ended_.wait_for(lock, time, [this] { return working_ == 0; });
  }

  absl::Status status() {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  // How many shots the unfinished ones come to.
  double InFlight() const {
    double shots = 0;
    for (const std::atomic<double>& share : shares_done_) shots += share;
    return shots;
  }

  // Once all have ended: one shot's summary, with the kernels' times and the
  // rates of them all.
  Summary Summarize(double seconds) const {
    if (!total_) return runner_.EmptySummary();
    Summary summary = *total_;
    const auto to_mean = [](Rates& rates, double time) {
      if (time > 0) rates = {rates.gb_per_s / time, rates.gflop_per_s / time};
    };
    if (summary.rates) to_mean(*summary.rates, seconds);
    for (KernelSummary& kernel : summary.kernels) {
      to_mean(kernel.rates, kernel.seconds / runner_.at_once());
      kernel.seconds /= runner_.at_once();
    }
    summary.computed_share /= static_cast<double>(finished_);
    summary.reductions.clear();
    return summary;
  }

 private:
  void Work(int worker) {
    runtime::UseEveryUsableCore();
    const runtime::Gpu::Turn turn(worker);
    std::optional<runtime::SharedLaunches::Member> member;
    if (const int gpu = worker % std::max(runner_.gpus(), 1);
        gpu < shared_launches_.size())
      member.emplace(shared_launches_[gpu]);
    const runtime::ProcessWatch watch([this] { return !cancelled_; });
    const auto& gradient = runner_.survey().plan().gradient;
    std::optional<runtime::MemoryRecycler> recycler;
    if (!gradient || !gradient->memory) recycler.emplace();
    absl::Status status;
    try {
      status = RunEach(worker);
    } catch (const std::bad_alloc&) {
      status = absl::ResourceExhaustedError("a shot ran out of memory");
    }
    member.reset();
    const std::scoped_lock lock(mutex_);
    status_.Update(status);
    // Shots in flight are worth finishing only if they will be kept.
    failed_ = !status_.ok();
    if (failed_ && runner_.survey().plan().options.resume.empty()) Cancel();
    --working_;
    ended_.notify_all();
  }

  absl::Status RunEach(int worker) {
    const auto observer = [this, worker](const Progress& now) {
      shares_done_[worker] =
          static_cast<double>(now.done) /
          static_cast<double>(std::max<int64_t>(now.steps, 1));
      return !cancelled_;
    };
    while (!cancelled_ && !failed_) {
      LAMINA_ASSIGN_OR_RETURN(const auto shot, dispatcher_.Next());
      if (!shot) break;
      ShotReport report;
      LAMINA_ASSIGN_OR_RETURN(
          Summary summary,
          runner_.Run(*shot, Threads(worker), dispatcher_, observer, report));
      shares_done_[worker] = 0;
      LAMINA_RETURN_IF_ERROR(dispatcher_.Finish(*shot, std::move(report)));
      Count(std::move(summary));
    }
    return absl::OkStatus();
  }

  // The last few shots also get the cores that have no shot left.
  int Threads(int worker) {
    const int threads = runner_.survey().first().job.threads;
    const int at_once = runner_.at_once();
    const auto last_round = static_cast<int>(shots_ % at_once);
    if (shots_ - started_++ <= last_round && last_round > 0)
      return std::max(threads / last_round, 1);
    return std::max((threads + at_once - 1 - worker) / at_once, 1);
  }

  // Until Summarize, the rates in `total_` are amounts.
  void Count(Summary shot) {
    const auto to_amounts = [](Rates& rates, double time) {
      rates = {rates.gb_per_s * time, rates.gflop_per_s * time};
    };
    const auto add = [](Rates& sum, const Rates& term) {
      sum = {sum.gb_per_s + term.gb_per_s, sum.gflop_per_s + term.gflop_per_s};
    };
    if (shot.rates) to_amounts(*shot.rates, shot.run_seconds);
    for (KernelSummary& kernel : shot.kernels)
      to_amounts(kernel.rates, kernel.seconds);
    const std::scoped_lock lock(mutex_);
    if (finished_++ == 0) {
      total_ = std::move(shot);
      return;
    }
    if (shot.rates && total_->rates) add(*total_->rates, *shot.rates);
    total_->computed_share += shot.computed_share;
    total_->run_seconds += shot.run_seconds;
    total_->setup_seconds += shot.setup_seconds;
    for (const KernelSummary& kernel : shot.kernels) {
      const auto same =
          std::ranges::find(total_->kernels, kernel.name, &KernelSummary::name);
      if (same == total_->kernels.end()) {
        total_->kernels.push_back(kernel);
        continue;
      }
      same->seconds += kernel.seconds;
      add(same->rates, kernel.rates);
    }
  }

  ShotRunner& runner_;
  Dispatcher& dispatcher_;
  const int64_t shots_;
  std::atomic<int64_t> started_ = 0;
  std::atomic<bool> cancelled_ = false, failed_ = false;
  std::vector<std::atomic<double>> shares_done_;
  std::mutex mutex_;
  std::condition_variable ended_;
  int working_;
  absl::Status status_;
  int64_t finished_ = 0;
  std::optional<Summary> total_;
  // For each GPU that has several threads.
  std::deque<runtime::SharedLaunches> shared_launches_;
  std::vector<std::jthread> threads_;  // Last, so that they are joined first.
};

Progress ProgressOf(const Survey& survey, const Tally& tally, const Crew& crew,
                    double seconds) {
  const Job& job = survey.first().job;
  const int64_t steps =
      std::max<int64_t>(job.end_step() - job.bindings.first_step, 1);
  const int64_t finished = tally.finished();
  return {.done = finished * steps +
                  static_cast<int64_t>(crew.InFlight() *
                                       static_cast<double>(steps)),
          .steps = std::ssize(survey.selected()) * steps,
          .seconds = seconds};
}

// Keeps the caller informed, and serves the other ranks, until all have ended.
absl::Status Oversee(const Survey& survey, Crew& crew, Tally& tally,
                     const Execution::Observer& observer,
                     runtime::MpiWorld* world) {
  const Stopwatch stopwatch;
  auto observed_at = std::chrono::steady_clock::now() - kBetweenObservers;
  microseconds nap = world ? kShortestNap : kBetweenObservers;
  for (int signed_off = 0;;) {
    bool served = false;
    if (world != nullptr) {
      LAMINA_ASSIGN_OR_RETURN(served, Serve(*world, tally, signed_off));
      nap = served ? kShortestNap : std::min(2 * nap, kLongestNap);
    }
    const bool idle = crew.WaitFor(served ? microseconds(0) : nap);
    if (idle) LAMINA_RETURN_IF_ERROR(crew.status());
    const bool ended = idle && (!world || signed_off == world->size() - 1);
    const auto now = std::chrono::steady_clock::now();
    if (observer && (ended || now - observed_at >= kBetweenObservers)) {
      observed_at = now;
      if (!observer(ProgressOf(survey, tally, crew, stopwatch.Seconds())))
        return absl::CancelledError(
            absl::StrCat("cancelled after ", tally.finished(), " of ",
                         survey.selected().size(), " shots"));
    }
    if (ended) return absl::OkStatus();
    if (idle && !served) std::this_thread::sleep_for(nap);
  }
}

}  // namespace

absl::StatusOr<Summary> RunShots(ShotRunner& runner, Tally* tally,
                                 const Execution::Observer& observer,
                                 std::vector<absl::Status>& warnings,
                                 runtime::MpiWorld* world) {
  const Survey& survey = runner.survey();
  const auto remote = tally == nullptr ? RemoteTally(*world) : nullptr;
  Dispatcher& own = tally == nullptr ? *remote : *tally;
  const auto& group = survey.program().options().world;
  const auto grouped = group ? InGroup(own, *group) : nullptr;
  const Stopwatch stopwatch;
  Crew crew(runner, grouped ? *grouped : own,
            world == nullptr ? std::ssize(tally->Remaining()) : 0);
  if (tally == nullptr) {
    while (!crew.WaitFor(kBetweenObservers)) continue;
    LAMINA_RETURN_IF_ERROR(crew.status());
    LAMINA_RETURN_IF_ERROR(SignOff(*world));
    return runner.EmptySummary();
  }
  const absl::Status status = Oversee(survey, crew, *tally, observer, world);
  // Its threads may be waiting for ranks that nobody serves any more.
  if (!status.ok() && world != nullptr) world->Abandon();
  LAMINA_RETURN_IF_ERROR(status);

  Summary summary = crew.Summarize(stopwatch.Seconds());
  runner.AddCompiling(summary);
  summary.threads = survey.first().job.threads;
  summary.setup_seconds /= runner.at_once();
  summary.ranks = world == nullptr ? 1 : world->size();
  summary.shots = {
      .at_once = runner.at_once() * summary.ranks / (group ? group->size() : 1),
      .loop_seconds = summary.run_seconds};
  LAMINA_ASSIGN_OR_RETURN(const auto more, tally->Close(summary));
  std::ranges::copy(more, std::back_inserter(warnings));
  return summary;
}

}  // namespace lamina::api
