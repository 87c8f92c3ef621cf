#include "passes/plan/prefetch.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/loop.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "passes/plan/apply_plan.h"

namespace lamina::passes {
namespace {

constexpr int64_t kMaxDistance = 4096;

struct Edge {
  ir::Sweep* sweep;
  ir::Expr read;
};

// Greater for a read further ahead on the slow axes, and then for one nearer
// the middle of the row.
std::vector<int64_t> Lead(ir::Expr read) {
  std::vector<int64_t> lead;
  for (const ir::Index& subscript : read.subscripts())
    lead.push_back(subscript.constant());
  if (!lead.empty()) lead.back() = -std::abs(lead.back());
  return lead;
}

// By stored level: one that is overwritten in place is a single stream. A GPU
// need not fetch what it only stores, or what a cache asks for early anyway.
std::map<std::pair<std::string, int>, Edge> LeadingEdges(
    ir::Kernel& kernel, const std::vector<ir::Buffer>& buffers, bool on_gpu) {
  std::vector<ir::Sweep*> sweeps;
  sweeps.reserve(kernel.caches.size() + 1);
  for (ir::Cache& cache : kernel.caches) {
    if (!on_gpu || cache.ahead == ir::Cache::Ahead::kNo)
      sweeps.push_back(&cache.fill);
  }
  sweeps.push_back(&kernel.sweep);
  std::map<std::pair<std::string, int>, Edge> edges;
  for (ir::Sweep* sweep : sweeps) {
    std::vector<ir::Expr> roots;
    for (const ir::Assignment& output : sweep->outputs) {
      roots.push_back(output.value);
      if (!on_gpu) roots.push_back(output.target);
    }
    for (const ir::Expr read : ir::Collect(roots, ir::Op::kRead)) {
      const ir::Buffer* buffer = ir::Find(buffers, read.name());
      if (buffer == nullptr ||
          (!buffer->on_grid() && buffer->role != ir::Buffer::Role::kArray))
        continue;
      const int slot =
          static_cast<int>(ir::Mod(read.level(), buffer->slots).constant());
      Edge& edge = edges.try_emplace({read.name(), slot}, Edge{sweep, read})
                       .first->second;
      if (Lead(read) > Lead(edge.read)) edge = {sweep, read};
    }
  }
  return edges;
}

// The edge, `ahead` places further along loops[place]. Past that loop's end it
// goes on in the next iteration of the one outside, as the sweep will.
ir::Expr AheadOnGrid(const Edge& edge, const std::vector<ir::Loop>& loops,
                     int place, int64_t ahead, bool on_gpu) {
  const int dimension = loops[place].dimension;
  std::vector<ir::Index> subscripts = edge.read.subscripts();
  subscripts[dimension] = subscripts[dimension] + ahead;
  const auto own = std::ranges::find_if(
      edge.sweep->loops.rbegin(), edge.sweep->loops.rend(),
      [&](const ir::Loop& loop) { return loop.dimension == dimension; });
  const bool along_rows = dimension + 1 == subscripts.size();
  if (place > 0 && !along_rows && own != edge.sweep->loops.rend() &&
      loops[place].step == 1 && loops[place - 1].dimension != dimension &&
      loops[place - 1].kind == ir::LoopKind::kSerial) {
    const ir::Loop& outer = loops[place - 1];
    const ir::Index wraps = Min(
        Max(ir::Index::Variable(own->index) + ahead + 1 - own->range.end, 0),
        1);
    subscripts[dimension] = subscripts[dimension] - wraps * own->range.size();
    subscripts[outer.dimension] =
        subscripts[outer.dimension] + wraps * outer.step;
  }
  // CUDA does not promise to ignore an address beyond the array.
  if (on_gpu)
    subscripts[dimension] =
        Min(subscripts[dimension], ir::GridSize(dimension) - 1);
  return ir::WithSubscripts(edge.read, std::move(subscripts));
}

}  // namespace

absl::StatusOr<ir::Kernel> AddPrefetches(ir::Kernel kernel,
                                         const std::vector<ir::Buffer>& buffers,
                                         const ir::Target& target) {
  const bool on_gpu = target.has_thread_blocks();
  for (const ir::Directive& directive : kernel.plan.directives) {
    const auto* prefetch = std::get_if<ir::Prefetch>(&directive);
    if (prefetch == nullptr) continue;
    const std::vector<ir::Loop>& loops = kernel.sweep.loops;
    LAMINA_ASSIGN_OR_RETURN(const int place, FindLoop(loops, prefetch->index));
    if (prefetch->distance.value < 1 ||
        prefetch->distance.value > kMaxDistance) {
      return ir::UserError(prefetch->distance.where,
                           "the distance is out of range",
                           "give a number of iterations from 1 to " +
                               std::to_string(kMaxDistance));
    }
    const int dimension = loops[place].dimension;
    const int64_t ahead = prefetch->distance.value * loops[place].step;
    ir::IndexMap later;
    for (const ir::Loop& loop : loops) {
      if (loop.dimension == dimension)
        later.emplace(loop.index, ir::Index::Variable(loop.index) + ahead);
    }
    for (const auto& [stream, edge] : LeadingEdges(kernel, buffers, on_gpu)) {
      ir::Expr fetched = ir::Substitute(edge.read, later);
      // A cache's fill has indices of its own, but on the grid the same axes.
      if (kernel.stage.kind == ir::Stage::Kind::kGrid)
        fetched = AheadOnGrid(edge, loops, place, ahead, on_gpu);
      if (fetched != edge.read) edge.sweep->prefetches.push_back(fetched);
    }
  }
  return kernel;
}

}  // namespace lamina::passes
