#include "passes/plan/balance.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ir/diagnostic.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/loop.h"
#include "ir/plan.h"
#include "ir/stage.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "passes/plan/apply_plan.h"

namespace lamina::passes {
namespace {

using ir::Index;
using ir::Loop;

// Tiles of a row keep their alignment, up to that of the widest vector.
constexpr int64_t kRowGranule = 64;

// Whether the plan binds `tiles` to blocks, and each thread walks the whole of
// a block's chunk. Rows keep their tiles, which start on aligned vectors.
bool IsChunked(const Loop& tiles, const ir::Kernel& kernel) {
  const auto binds = [&](const ir::Directive& directive) {
    const auto* bind = std::get_if<ir::Bind>(&directive);
    return bind != nullptr && bind->index.value == tiles.index;
  };
  const auto is_spread = [&](const Loop& loop) {
    return loop.dimension == tiles.dimension && &loop != &tiles &&
           loop.kind != ir::LoopKind::kSerial;
  };
  return std::ranges::any_of(kernel.plan.directives, binds) &&
         !tiles.is_thread() && tiles.dimension + 1 < kernel.stage.box.size() &&
         std::ranges::none_of(kernel.sweep.loops, is_spread) &&
         std::ranges::none_of(kernel.sweep.loops, &Loop::granule);
}

absl::Status BalanceLoop(const ir::IndexName& index, const ir::Target& target,
                         ir::Kernel& kernel) {
  std::vector<Loop>& loops = kernel.sweep.loops;
  LAMINA_ASSIGN_OR_RETURN(const int place, FindLoop(loops, index));
  Loop& tiles = loops[place];
  const auto is_part = [&](const Loop& l) {
    return l.dimension == tiles.dimension;
  };
  const auto inner =
      std::find_if(loops.begin() + place + 1, loops.end(), is_part);
  const bool is_split_axis =
      kernel.stage.kind == ir::Stage::Kind::kGrid && inner != loops.end() &&
      std::none_of(loops.begin(), loops.begin() + place, is_part);
  if (target.has_thread_blocks()) {
    // A plan that was written for a CPU still runs.
    if (!is_split_axis || !IsChunked(tiles, kernel)) return absl::OkStatus();
  } else if (!is_split_axis || tiles.kind != ir::LoopKind::kParallel) {
    return ir::UserError(
        index.where, "cannot balance " + index.value,
        "balance an axis of a grid kernel, once it is split and parallel");
  }
  const bool is_row = tiles.dimension + 1 == kernel.stage.box.size();
  tiles.granule = std::gcd(tiles.step, is_row ? kRowGranule : inner->step);
  // Tiles that divided a fixed length may no longer do so.
  const Index end =
      Min(tiles.range.end, Index::Variable(tiles.index) +
                               Index::Variable(ir::StepName(tiles.index)));
  for (auto part = inner; part != loops.end(); ++part) {
    if (is_part(*part)) part->range.end = Min(part->range.end, end);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ir::Kernel> Balance(ir::Kernel kernel,
                                   const ir::Target& target) {
  for (const ir::Directive& directive : kernel.plan.directives) {
    const auto* mark = std::get_if<ir::Mark>(&directive);
    if (mark == nullptr || mark->kind != ir::Mark::Kind::kBalance) continue;
    for (const ir::IndexName& index : mark->indices)
      LAMINA_RETURN_IF_ERROR(BalanceLoop(index, target, kernel));
  }
  return kernel;
}

absl::Status CheckBalancedCaches(const ir::Kernel& kernel) {
  const std::vector<Loop>& loops = kernel.sweep.loops;
  for (const ir::Cache& cache : kernel.caches) {
    const auto balanced =
        std::find_if(loops.begin() + cache.depth, loops.end(),
                     [](const Loop& loop) { return loop.granule > 0; });
    if (balanced == loops.end()) continue;
    return ir::UserError(
        cache.where,
        "the cache is filled outside the balanced loop " + balanced->index,
        "place it and its trigger further in, or leave out balance");
  }
  return absl::OkStatus();
}

}  // namespace lamina::passes
