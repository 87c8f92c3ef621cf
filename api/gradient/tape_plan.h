// Fits a gradient into its memory, with the least recomputation.
#ifndef LAMINA_API_GRADIENT_TAPE_PLAN_H_
#define LAMINA_API_GRADIENT_TAPE_PLAN_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "api/gradient/options.h"
#include "api/program.h"
#include "api/report/summary.h"

namespace lamina::api {

// In bytes, for one process.
struct Footprint {
  struct Track {
    double frame = 0;  // As the programs hold it.
    int element = 4;
    int64_t period = 1;
    bool is_field = true;
  };
  double fixed = 0;     // The programs, and what passes between them.
  double finish = 0;    // What is needed only after the reverse run.
  double programs = 0;  // Of those two, what lies on a GPU.
  double checkpoint = 0;
  std::vector<Track> tracks = {};
  double passes = 0;  // The frames of the repeats in one step, at most.
};

// Beside its frames.
inline constexpr int kBytesOfAPass = 96;

struct TapePlan {
  int64_t steps = 0;
  int64_t leaf_steps = 0;  // All but the first leaf are this long.
  int64_t checkpoints = 0;
  // If frames are packed or on disk: how many of each track the programs work
  // on at a time. Otherwise 0.
  int64_t window = 0;
  double memory_bytes = 0;  // Of the whole process, or on its GPU.
  TapeSummary summary = {};
  // Where a GPU keeps the frames of fields. The rest are always on the host.
  enum class Place { kNoGpu, kDevice, kHost } place = Place::kNoGpu;

  int64_t leaves() const {
    return steps == 0 ? 1 : (steps + leaf_steps - 1) / leaf_steps;
  }
};

// Refuses a budget below the least possible.
absl::StatusOr<TapePlan> PlanTape(int64_t steps, const Footprint& footprint,
                                  const Budget& budget,
                                  const GradientOptions& options);

// `reusable` is memory that the process holds and can give to the tape.
absl::StatusOr<Budget> FindBudget(const Program& program,
                                  const GradientOptions& options,
                                  int ranks_on_machine, double reusable = 0);

}  // namespace lamina::api

#endif  // LAMINA_API_GRADIENT_TAPE_PLAN_H_
