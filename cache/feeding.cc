#include "cache/feeding.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cache/active_block.h"
#include "cache/source.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/location.h"
#include "ir/loop.h"
#include "ir/plan.h"
#include "ir/stage.h"
#include "ir/traverse.h"

namespace lamina::cache {
namespace {

using ir::Expr;
using ir::Index;

absl::Status CannotFeed(ir::Location where) {
  return ir::UserError(
      where, "this cache cannot serve the reads of a temporary",
      "on a GPU, give both caches the same index, location=SHARED and "
      "rolling=True");
}

bool IsWindow(const ir::Cache& cache) {
  return cache.rolling && cache.location == ir::MemorySpace::kShared;
}

std::vector<Expr> ReadsOf(const Source& source, const ir::Sweep& fill) {
  std::vector<Expr> values;
  values.reserve(fill.outputs.size());
  for (const ir::Assignment& output : fill.outputs)
    values.push_back(output.value);
  std::vector<Expr> reads = ir::Collect(values, ir::Op::kRead);
  std::erase_if(reads, [&](Expr read) { return !source.Matches(read); });
  return reads;
}

// The lowest and the highest subscripts of `read`, as the fill goes over what
// one block of the kernel needs.
std::vector<Subscripts> Corners(Expr read, const ir::Cache& computed,
                                const ir::Sweep& sweep) {
  const ActiveBlock tile =
      FindActiveBlock({sweep.point}, {}, sweep.loops, computed.depth,
                      /*span_threads=*/true);
  ir::IndexMap first, last;
  for (const ir::Loop& loop : computed.fill.loops) {
    first.emplace(loop.index, loop.range.begin);
    last.emplace(loop.index, loop.range.end - 1);
  }
  std::vector<Subscripts> corners(2);
  for (int axis = 0; axis < sweep.point.size(); ++axis) {
    const Index& subscript = read.subscripts()[axis];
    const auto& [begin, end] = tile.ranges[axis];
    corners[0].push_back(sweep.point[axis] + Substitute(subscript, first) -
                         begin);
    corners[1].push_back(sweep.point[axis] + Substitute(subscript, last) -
                         (end - 1));
  }
  return corners;
}

}  // namespace

absl::StatusOr<Feeding> FindFeeding(const ir::CacheRequest& request,
                                    const Source& source,
                                    const ir::Kernel& kernel) {
  Feeding feeding;
  if (!request.reads) return feeding;
  int fill = 0;  // The first of a group of temporaries computes them all.
  for (int i = 0; i < kernel.caches.size(); ++i) {
    const ir::Cache& cache = kernel.caches[i];
    if (!cache.fill.outputs.empty()) fill = i;
    if (!cache.computed ||
        std::ranges::count(request.reads->value, cache.source) == 0 ||
        std::ranges::count(feeding.fills, fill) > 0)
      continue;
    if (!IsWindow(cache)) return CannotFeed(request.reads->where);
    const std::vector<Expr> reads = ReadsOf(source, kernel.caches[fill].fill);
    if (reads.empty()) {
      return ir::UserError(request.reads->where,
                           cache.source + " has no read of " +
                               source.Spelling() + " left to cache",
                           "leave it out of reads=");
    }
    feeding.fills.push_back(fill);
    for (const Expr read : reads) {
      for (Subscripts& corner :
           Corners(read, kernel.caches[fill], kernel.sweep))
        feeding.accesses.push_back(std::move(corner));
    }
  }
  for (const Subscripts& access : feeding.accesses) {
    for (int axis = 0; axis < access.size(); ++axis) {
      if (!(access[axis] - kernel.sweep.point[axis]).IsConstant())
        return CannotFeed(request.reads->where);
    }
  }
  return feeding;
}

absl::Status Feed(ir::Cache window, const Feeding& feeding,
                  const std::vector<Subscripts>& own, const Source& source,
                  ir::Kernel& kernel) {
  if (!IsWindow(window) || window.elided) return CannotFeed(window.where);
  const int axis = kernel.sweep.loops[window.depth - 1].dimension;
  // The temporaries start early, so the window does too. It must load no plane
  // before the first that is read, which may be the first of the halo.
  int64_t lowest = std::numeric_limits<int>::max();
  int lead = 0;
  for (const Subscripts& access : own)
    lowest = std::min(lowest, access[axis].constant());
  ir::Rewriter redirect([&](Expr e) {
    return source.Matches(e) ? ir::Read(window.name, 0, e.subscripts()) : e;
  });
  for (const int place : feeding.fills) {
    ir::Cache& computed = kernel.caches[place];
    if (computed.depth != window.depth) return CannotFeed(window.where);
    lead = std::max(lead, computed.warm_up);
    for (const Expr read : ReadsOf(source, computed.fill))
      lowest = std::min(lowest,
                        read.subscripts()[axis].constant() - computed.warm_up);
    for (ir::Assignment& output : computed.fill.outputs)
      output.value = redirect(output.value);
  }
  const int64_t newest =
      window.fill.outputs.front().target.subscripts()[axis].constant();
  window.warm_up = static_cast<int>(newest - lead - lowest);
  kernel.caches.insert(
      std::ranges::find_if(kernel.caches, &ir::Cache::computed),
      std::move(window));
  return absl::OkStatus();
}

}  // namespace lamina::cache
