#include "api/gradient/tape_plan.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <system_error>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/gradient/options.h"
#include "api/gradient/pack.h"
#include "api/options.h"
#include "api/program.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"
#include "runtime/device.h"
#include "runtime/host/machine.h"
#include "runtime/host/system.h"
#include "runtime/step/binomial.h"

namespace lamina::api {
namespace {

constexpr double kMiB = 1 << 20;
constexpr double kShareOfFree = 0.8;
// A window this large stays in the last cache, between a sweep and its packing.
constexpr double kWindowBytes = 8 * kMiB;
constexpr int64_t kMostCheckpoints = 1000;

class Planner {
 public:
  Planner(int64_t steps, const Footprint& footprint, const Budget& budget,
          int bits, bool on_disk)
      : steps_(steps),
        footprint_(footprint),
        budget_(budget),
        bits_(bits),
        on_disk_(on_disk) {
    double frames = 0;
    for (const Footprint::Track& track : footprint.tracks)
      frames += track.frame;
    if (frames > 0 && (bits > 0 || on_disk))
      window_ =
          static_cast<int64_t>(std::clamp(kWindowBytes / frames, 1.0, 64.0));
    // One more frame holds what is packed, on its way to the disk.
    fixed_ = budget.resident + footprint.fixed +
             (window_ > 0 ? static_cast<double>(window_ + 1) * frames : 0);
  }

  double Memory(int64_t leaf, int64_t checkpoints) const {
    const double tape = static_cast<double>(leaf) * footprint_.passes +
                        (on_disk_ ? 0 : Frames(leaf) - FramesOnDevice(leaf));
    if (checkpoints == 0) return fixed_ + tape + footprint_.finish;
    // All that can be recomputed is freed when the reverse run ends.
    return fixed_ + footprint_.checkpoint +
           std::max(tape + static_cast<double>(checkpoints - 1) *
                               footprint_.checkpoint,
                    footprint_.finish);
  }

  double DeviceMemory(int64_t leaf) const {
    return footprint_.programs + FramesOnDevice(leaf);
  }

  std::optional<TapePlan> Best() const {
    if (Fits(steps_, 0)) return Plan(steps_, 0);
    std::optional<TapePlan> best;
    for (int64_t checkpoints = 1;
         checkpoints <= kMostCheckpoints && Fits(1, checkpoints);
         ++checkpoints) {
      int64_t leaf = 1;
      for (int64_t stride = int64_t{1} << 31; stride > 0; stride /= 2) {
        if (leaf + stride < steps_ && Fits(leaf + stride, checkpoints))
          leaf += stride;
      }
      const TapePlan plan = Plan(leaf, checkpoints);
      if (!best ||
          plan.summary.recomputed_steps < best->summary.recomputed_steps)
        best = plan;
    }
    return best;
  }

 private:
  // The host packs frames and writes them out. Otherwise a GPU keeps them,
  // since running a step again takes less time than copying its frame.
  bool keeps_on_device() const { return budget_.device && window_ == 0; }

  double FramesOnDevice(int64_t leaf) const {
    return keeps_on_device() ? Frames(leaf, /*only_fields=*/true) : 0;
  }

  double Frames(int64_t leaf, bool only_fields = false) const {
    double bytes = 0;
    for (const auto& [frame, element, period, is_field] : footprint_.tracks) {
      if (only_fields && !is_field) continue;
      bytes +=
          std::ceil(static_cast<double>(leaf) / static_cast<double>(period)) *
          PackedBytes(frame, element, bits_);
    }
    return bytes;
  }

  bool Fits(int64_t leaf, int64_t checkpoints) const {
    return Memory(leaf, checkpoints) <= budget_.memory &&
           (!budget_.device || DeviceMemory(leaf) <= *budget_.device) &&
           (!on_disk_ || Frames(leaf) <= budget_.disk.value_or(0));
  }

  TapePlan Plan(int64_t leaf, int64_t checkpoints) const {
    TapePlan plan = {steps_, leaf, checkpoints, window_,
                     Memory(leaf, checkpoints)};
    if (budget_.device) {
      plan.memory_bytes = DeviceMemory(leaf);
      plan.place =
          keeps_on_device() ? TapePlan::Place::kDevice : TapePlan::Place::kHost;
    }
    const double bytes =
        Frames(leaf) + static_cast<double>(leaf) * footprint_.passes +
        static_cast<double>(checkpoints) * footprint_.checkpoint;
    plan.summary = {.strategy = checkpoints > 0 ? "checkpointed"
                                : bytes > 0     ? "stored"
                                                : "none",
                    .bytes = bytes,
                    .checkpoints = checkpoints,
                    .on_disk = on_disk_};
    if (checkpoints > 0) {
      // The first leaf is the short one, and is run at least once with no tape.
      plan.summary.recomputed_steps =
          step::UntapedLeaves(plan.leaves(), checkpoints) *
              static_cast<double>(leaf) -
          static_cast<double>(plan.leaves() * leaf - steps_);
    }
    return plan;
  }

  const int64_t steps_;
  const Footprint& footprint_;
  const Budget& budget_;
  const int bits_;
  const bool on_disk_;
  int64_t window_ = 0;
  double fixed_ = 0;
};

}  // namespace

absl::StatusOr<TapePlan> PlanTape(int64_t steps, const Footprint& footprint,
                                  const Budget& budget,
                                  const GradientOptions& options) {
  const Planner in_memory(steps, footprint, budget, options.tape_bits,
                          /*on_disk=*/false);
  std::optional<TapePlan> plan = in_memory.Best();
  if (budget.disk && (!plan || plan->checkpoints > 0)) {
    const auto spilled =
        Planner(steps, footprint, budget, options.tape_bits, /*on_disk=*/true)
            .Best();
    if (spilled && (!plan || spilled->summary.recomputed_steps <
                                 plan->summary.recomputed_steps))
      plan = spilled;
  }
  if (plan) {
    plan->summary.exact = options.every == 1 &&
                          (options.tape_bits == 0 || footprint.tracks.empty());
    return *plan;
  }
  const bool lacks_device =
      budget.device && in_memory.DeviceMemory(1) > *budget.device;
  // What is resident differs a little from one process to the next.
  const double least = lacks_device ? in_memory.DeviceMemory(1)
                                    : std::min(in_memory.Memory(steps, 0),
                                               in_memory.Memory(1, 1)) +
                                          2 * kMiB;
  const bool is_bounded = lacks_device || !budget.device;
  return ir::UserError(
      {},
      absl::StrCat(
          "the gradient needs at least ", runtime::FormatBytes(least),
          lacks_device ? " of GPU memory, but " : " of memory, but ",
          options.memory && is_bounded ? "--memory is " : "it can have only ",
          runtime::FormatBytes(lacks_device ? *budget.device : budget.memory)),
      is_bounded
          ? absl::StrCat("the least possible is --memory ",
                         static_cast<int64_t>(std::ceil(least / kMiB)),
                         "M, and more recomputes less; or use a smaller shape")
          : "the host holds a GPU's checkpoints; use a smaller shape");
}

absl::StatusOr<Budget> FindBudget(const Program& program,
                                  const GradientOptions& options,
                                  int ranks_on_machine, double reusable) {
  if (options.budget) return *options.budget;
  const double resident =
      1024 *
      static_cast<double>(
          runtime::ReadNumber("/proc/self/status", "VmRSS:").value_or(0));
  Budget budget = {.resident = std::max(resident - reusable, 0.0)};
  const double free =
      static_cast<double>(runtime::AvailableMemoryBytes()) / ranks_on_machine;
  budget.memory = budget.resident + kShareOfFree * free;
  if (program.options().backend != Backend::kCuda) {
    budget.memory = options.memory.value_or(budget.memory);
  } else if (program.runs_on_gpu() && program.gpu().ok()) {
    LAMINA_ASSIGN_OR_RETURN(const int64_t bytes, (*program.gpu())->FreeBytes());
    budget.device = std::min(options.memory.value_or(HUGE_VAL),
                             kShareOfFree * static_cast<double>(bytes));
  } else {
    budget.device = options.memory.value_or(kShareOfFree * free);
  }
  if (options.scratch.empty()) return budget;
  std::error_code error;
  const std::filesystem::space_info space =
      std::filesystem::space(options.scratch + "/.", error);
  if (!error && access(options.scratch.c_str(), W_OK) != 0)
    error = {errno, std::generic_category()};
  if (error) {
    return ir::UserError(
        {},
        absl::StrCat("cannot keep a tape in '", options.scratch,
                     "': ", error.message()),
        "give --scratch a folder that exists and can be written");
  }
  budget.disk =
      kShareOfFree * static_cast<double>(space.available) / ranks_on_machine;
  return budget;
}

}  // namespace lamina::api
