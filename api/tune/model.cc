#include "api/tune/model.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"
#include "api/explain.h"
#include "api/job.h"
#include "api/sizes.h"
#include "api/tune/candidate.h"
#include "ir/kernel.h"
#include "ir/loop.h"
#include "ir/module.h"
#include "ir/stage.h"
#include "ir/status_macros.h"

namespace lamina::api::tune {
namespace {

// About an H100's. Only their ratios bear on a ranking.
constexpr double kBytesPerSecond = 3e12;
constexpr double kFlopsPerSecond = 3e13;
constexpr double kMultiprocessors = 132;
// Elements in flight on one multiprocessor that hide the memory's latency.
constexpr double kSaturatingLanes = 1024;
// The share of a block's halo that its neighbours do not leave in L2.
constexpr double kHaloMisses = 0.25;

// The elements that a block reads for each that it owns.
double HaloRatio(const ir::Kernel& kernel, const ir::Halo& halo,
                 const Sizes& sizes) {
  if (kernel.stage.kind != ir::Stage::Kind::kGrid) return 1;
  double ratio = 1;
  for (int axis = 0; axis < kernel.stage.box.size(); ++axis) {
    double side = std::max(sizes.Of(kernel.stage.box[axis].range.size()), 1.0);
    for (const ir::Loop& loop : kernel.sweep.loops) {
      if (loop.dimension == axis && loop.kind == ir::LoopKind::kBound &&
          !loop.is_thread()) {
        side = std::min<double>(side, loop.step);
      }
    }
    ratio *= 1 + (halo.before[axis] + halo.after[axis]) / side;
  }
  return ratio;
}

double KernelSeconds(const Explanation::Kernel& explained,
                     const ir::Kernel& kernel, double halo_ratio) {
  const Explanation::Launch& launch = *explained.launch;
  if (!(explained.points > 0) || !(launch.blocks > 0)) return 0;
  if (launch.occupancy.blocks == 0) return INFINITY;
  const double lanes = kernel.sweep.lanes;
  // What is spilled is stored, and loaded again.
  const double spilled =
      2.0 *
      std::max(launch.resources.spill_bytes, launch.resources.stack_bytes) /
      lanes;
  const double bytes =
      explained.traffic.bytes * (1 + kHaloMisses * (halo_ratio - 1)) + spilled;
  const double ideal =
      explained.points * std::max(bytes / kBytesPerSecond,
                                  explained.traffic.flops / kFlopsPerSecond);

  // Blocks run in waves, and the last wave may leave the GPU part empty.
  const double waves =
      std::ceil(launch.blocks / kMultiprocessors / launch.occupancy.blocks);
  const double in_flight =
      launch.blocks / waves / kMultiprocessors * launch.threads * lanes;
  const double used_warps =
      launch.threads / (32 * std::ceil(launch.threads / 32.0));
  return ideal / (used_warps * std::min(1.0, in_flight / kSaturatingLanes));
}

}  // namespace

absl::StatusOr<double> PredictSeconds(const Candidate& candidate,
                                      const Job& job) {
  LAMINA_ASSIGN_OR_RETURN(
      const Explanation explanation,
      Explain(candidate.program, candidate.compilation, job));
  const ir::Module& module = candidate.compilation.module;
  const Sizes sizes(module, job.bindings);
  double seconds = 0;
  size_t next = 0;
  for (const ir::Function& function : module.functions) {
    if (function.phase != ir::Function::Phase::kStep) continue;
    seconds += KernelSeconds(explanation.kernels[next++], function.kernel,
                             HaloRatio(function.kernel, module.halo, sizes));
  }
  return seconds;
}

}  // namespace lamina::api::tune
