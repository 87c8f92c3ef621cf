#include "passes/model/gpu_model.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/loop.h"
#include "ir/module.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "passes/model/occupancy.h"
#include "passes/model/traffic.h"
#include "passes/simplify/count.h"

namespace lamina::passes {
namespace {

// About an H100's. Only their ratios bear on a ranking.
constexpr double kBytesPerSecond = 3e12;
constexpr double kOnChipBytesPerSecond = 2.5e13;  // L1 and shared memory.
constexpr double kFlopsPerSecond = 3e13;
constexpr double kMultiprocessors = 132;
// Elements in flight on one multiprocessor that hide the memory's latency.
constexpr double kSaturatingLanes = 1024;
// The share of a block's halo that its neighbours do not leave in L2.
constexpr double kHaloMisses = 0.25;

// The sides of what one block covers.
std::vector<double> BlockSides(const ir::Kernel& kernel,
                               std::vector<double> sides) {
  for (const ir::Loop& loop : kernel.sweep.loops) {
    if (loop.kind == ir::LoopKind::kBound && !loop.is_thread()) {
      sides[loop.dimension] =
          std::min(sides[loop.dimension], static_cast<double>(loop.step));
    }
  }
  return sides;
}

// For each point of a sweep: its accesses to anything but registers. Those in
// one aligned vector of a row count once.
double OnChipBytes(const ir::Sweep& sweep, const ir::Kernel& kernel) {
  std::vector<ir::Expr> roots;
  for (const ir::Assignment& output : sweep.outputs)
    roots.insert(roots.end(), {output.target, output.value});
  std::set<std::string> vectors;
  for (const ir::Expr access : ir::Collect(roots, ir::Op::kRead)) {
    const ir::Cache* cache = ir::Find(kernel.caches, access.name());
    if (access.subscripts().empty() ||
        (cache != nullptr && cache->location == ir::MemorySpace::kPrivate))
      continue;
    std::string key = access.name() + std::to_string(access.level());
    std::vector<ir::Index> place = access.subscripts();
    place.back() = place.back() - ir::Mod(place.back().constant(), sweep.lanes);
    for (const ir::Index& index : place) key += "," + ToString(index);
    vectors.insert(key);
  }
  return static_cast<double>(vectors.size()) * Bytes(sweep.type);
}

// How many elements a cache's fills make, for each point of the block.
double FilledShare(const ir::Cache& cache, const ir::Kernel& kernel,
                   const std::vector<double>& block) {
  double share = 1;
  for (int axis = 0; axis < block.size(); ++axis) {
    // The outermost loop along this axis that one fill serves.
    const std::vector<ir::Loop>& loops = kernel.sweep.loops;
    const auto served = std::find_if(
        loops.begin() + cache.depth, loops.end(),
        [&](const ir::Loop& loop) { return loop.dimension == axis; });
    const auto thread = std::ranges::find_if(loops, [&](const ir::Loop& loop) {
      return loop.dimension == axis && loop.is_thread() &&
             cache.location == ir::MemorySpace::kShared;
    });
    const auto first = std::min(served, thread);
    const double points = first == loops.end()
                              ? 1
                              : std::max(1.0, static_cast<double>(first->span));
    if (cache.rolling && loops[cache.depth - 1].dimension == axis) {
      share *= 1 + cache.warm_up / block[axis];
    } else if (cache.shape[axis].IsConstant()) {
      share *= static_cast<double>(cache.shape[axis].constant()) / points;
    }
  }
  return share;
}

// For each stream in main memory, the elements that a block reads for each
// that it owns. `outputs` are computed at `share` times its points.
void NoteReadShares(const std::vector<ir::Assignment>& outputs, double share,
                    const std::vector<double>& block, const ir::Module& module,
                    std::map<std::string, double>& shares) {
  std::vector<ir::Expr> values;
  values.reserve(outputs.size());
  for (const ir::Assignment& output : outputs) values.push_back(output.value);
  std::map<std::string, std::vector<ir::Expr>> streams;
  for (const ir::Expr read : ir::Collect(values, ir::Op::kRead)) {
    const bool in_memory =
        std::ranges::any_of(module.allocations, [&](const ir::Allocation& a) {
          return a.buffer.name == read.name() && a.buffer.on_grid();
        });
    if (in_memory)
      streams[read.name() + std::to_string(read.level())].push_back(read);
  }
  for (const auto& [stream, reads] : streams) {
    double read_share = share;
    for (int axis = 0; axis < block.size(); ++axis) {
      const auto along = [axis](ir::Expr read) {
        return read.subscripts()[axis].constant();
      };
      const auto [low, high] = std::ranges::minmax(reads, {}, along);
      read_share *=
          1 + static_cast<double>(along(high) - along(low)) / block[axis];
    }
    shares[stream] = std::max(shares[stream], read_share);
  }
}

struct Work {  // Of one point.
  double bytes = 0;
  double on_chip_bytes = 0;
  double flops = 0;
};

Work WorkOf(const ir::Function& function, const ir::Module& module,
            const std::vector<double>& block) {
  const ir::Kernel& kernel = function.kernel;
  const Traffic traffic = PredictTraffic(function, module);
  Work work = {.bytes = traffic.bytes, .flops = traffic.flops};
  if (kernel.stage.kind != ir::Stage::Kind::kGrid) return work;

  std::map<std::string, double> shares;
  NoteReadShares(kernel.stage.outputs, 1, block, module, shares);
  work.on_chip_bytes = OnChipBytes(kernel.sweep, kernel);
  for (const ir::Cache& cache : kernel.caches) {
    const double share = FilledShare(cache, kernel, block);
    if (cache.computed)
      NoteReadShares(cache.fill.outputs, share, block, module, shares);
    work.on_chip_bytes += share * OnChipBytes(cache.fill, kernel);
    work.flops +=
        (share - 1) *
        static_cast<double>(
            CountOperations(ir::Stage{.outputs = cache.fill.outputs}).flops);
  }
  for (const auto& [stream, share] : shares)
    work.bytes += kHaloMisses * (share - 1) * Bytes(kernel.stage.type);
  return work;
}

}  // namespace

double PredictGpuSeconds(const ir::Function& function, const ir::Module& module,
                         const ir::KernelResources& resources,
                         const std::vector<double>& sides) {
  const std::vector<double> block = BlockSides(function.kernel, sides);
  double points = 1;
  double blocks = 1;
  for (int axis = 0; axis < sides.size(); ++axis) {
    if (!(sides[axis] > 0)) return 0;
    points *= sides[axis];
    blocks *= std::ceil(sides[axis] / block[axis]);
  }
  const int threads =
      function.threads[0] * function.threads[1] * function.threads[2];
  const int resident =
      PredictOccupancy(module.target, threads, resources.registers,
                       resources.shared_bytes + function.shared_bytes)
          .blocks;
  if (resident == 0) return INFINITY;

  const double lanes = function.kernel.sweep.lanes;
  const Work work = WorkOf(function, module, block);
  // What is spilled is stored, and loaded again.
  const double spilled =
      2.0 * std::max(resources.spill_bytes, resources.stack_bytes) / lanes;
  const double ideal =
      points * std::max({(work.bytes + spilled) / kBytesPerSecond,
                         work.on_chip_bytes / kOnChipBytesPerSecond,
                         work.flops / kFlopsPerSecond});

  // Blocks run in waves, and the last wave may leave the GPU part empty.
  const double waves = std::ceil(blocks / kMultiprocessors / resident);
  // A thread that copies a plane ahead has two planes in flight.
  const bool runs_ahead =
      std::ranges::any_of(function.kernel.caches, [](const ir::Cache& cache) {
        return cache.ahead == ir::Cache::Ahead::kInPlace;
      });
  const double in_flight = blocks / waves / kMultiprocessors * threads * lanes *
                           (runs_ahead ? 2 : 1);
  const double used_warps = threads / (32 * std::ceil(threads / 32.0));
  return ideal / (used_warps * std::min(1.0, in_flight / kSaturatingLanes));
}

}  // namespace lamina::passes
