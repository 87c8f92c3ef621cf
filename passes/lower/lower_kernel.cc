#include "passes/lower/lower_kernel.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/loop.h"
#include "ir/module.h"
#include "ir/plan.h"
#include "ir/stage.h"
#include "ir/statement.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"
#include "passes/lower/full_tiles.h"
#include "passes/lower/lower_fill.h"
#include "passes/lower/lower_sweep.h"
#include "passes/lower/place_caches.h"
#include "passes/lower/size_chunks.h"
#include "passes/simplify/count.h"

namespace lamina::passes {
namespace {

using ir::Block;
using ir::Cache;
using ir::Index;
using ir::Sync;
using Ahead = Cache::Ahead;

bool IsShared(const Cache* cache) {
  return cache->location == ir::MemorySpace::kShared;
}
bool IsAsync(const Cache* cache) {
  return cache->copy != ir::CopyKind::kRegisters;
}
// Whether it carries something from one iteration to the next.
bool OutlivesIteration(const Cache* cache) {
  return cache->rolling || cache->ahead != Ahead::kNo;
}

// Keeps the names that `body` declares from its siblings.
Block Scoped(Block body) {
  if (body.size() < 2) return body;
  Block block;
  block.push_back({ir::If{{}, std::move(body)}});
  return block;
}

class KernelLowerer : public SweepLowerer {
 public:
  KernelLowerer(const ir::Kernel& kernel, const Team& team,
                Declarations declarations, LoweringContext& context)
      : SweepLowerer(kernel.sweep, context),
        kernel_(kernel),
        team_(team),
        declarations_(std::move(declarations)) {
    for (const Cache& cache : kernel.caches) {
      if (cache.elided) continue;
      caches_[cache.depth].push_back(&cache);
      if (IsShared(&cache))
        deepest_shared_ = std::max(deepest_shared_, cache.depth);
    }
    if (kernel.stage.kind == ir::Stage::Kind::kNest)
      full_tiles_depth_ = FullTilesDepth(kernel.sweep.loops);
  }

 protected:
  Block AtDepth(int depth, const Guards& pending) override {
    // Guards apply as soon as no barrier is left to come.
    const bool synchronizes = depth <= deepest_shared_;
    const Guards guards = synchronizes ? pending : Guards{};
    const Guards in_use = InUse(depth, guards);

    Block block = Fill(depth, guards, in_use);
    Block inner = Inner(depth, in_use);
    if (depth == deepest_shared_ && full_tiles_depth_ >= 0 &&
        full_tiles_depth_ <= depth) {
      inner = SpecializeFullTiles(std::move(inner), sweep().loops, depth);
    }
    const bool writes_back = std::ranges::any_of(
        caches_[depth], [](const Cache* c) { return !c->write_back.empty(); });
    Append(block, writes_back ? Scoped(std::move(inner)) : std::move(inner));
    for (const Cache* cache : std::views::reverse(caches_[depth])) {
      if (IsShared(cache) && !cache->write_back.empty())
        Note(depth, {.read = {cache->name}}, block);
      for (const ir::Sweep& write_back : cache->write_back) {
        Append(block, in_use.Around(
                          Scoped(SweepLowerer(write_back, context()).Lower())));
      }
    }
    if (synchronizes) return block;
    // Sums stay in registers only if no partial tile shares their cache.
    if (depth == full_tiles_depth_ ||
        (writes_back && depth < full_tiles_depth_))
      block = SpecializeFullTiles(std::move(block), sweep().loops, depth);
    return pending.Around(std::move(block));
  }

  bool HasBarrierInside(int depth) const override {
    return depth < deepest_shared_;
  }

  Block LoopAt(int depth, const Guards& guards) override {
    if (kernel_.parts.empty() ||
        depth + kernel_.parts.front().loops.size() != sweep().loops.size()) {
      return SweepLowerer::LoopAt(depth, guards);
    }
    Block block;
    for (const ir::Sweep& part : kernel_.parts)
      Append(block, Scoped(SweepLowerer(part, context()).Lower()));
    return block;
  }

  // Declares and primes the caches that last from one iteration to the next.
  Block Complete(int depth, ir::For loop, const Guards& guards) override {
    Block block;
    for (const Cache* cache : caches_[depth + 1]) {
      if (!OutlivesIteration(cache)) continue;
      Append(block, declarations_.at(cache->name));
      const bool warms_up =
          cache->rolling && !cache->computed && cache->warm_up > 0;
      if (warms_up || cache->ahead == Ahead::kInPlace)
        Note(depth + 1, UseOfFill(*cache), block);
      const Index begin = loop.range.begin - Lead(*cache);
      if (warms_up) {
        ir::For warm_up = {loop.index,
                           {begin - cache->warm_up, begin},
                           1,
                           cache->shifted_axis < 0 ? ir::LoopKind::kSerial
                                                   : ir::LoopKind::kUnrolled,
                           ShiftQueue(*cache)};
        Append(warm_up.body, FillOf(*cache, FillRoute::kDirect, guards));
        block.push_back({std::move(warm_up)});
      }
      if (cache->ahead != Ahead::kNo)
        Append(block,
               Substitute(FillAhead(*cache, guards), {{loop.index, begin}}));
    }
    loop.range.begin = loop.range.begin - EarlyStart(depth + 1);
    block.push_back({std::move(loop)});
    return block;
  }

 private:
  // The shared caches that `sweep` reads.
  std::set<std::string> SharedReads(const ir::Sweep& sweep) const {
    std::set<std::string> names;
    for (const Cache& cache : kernel_.caches) {
      if (!cache.elided && IsShared(&cache) && ReadsAny(sweep, {cache.name}))
        names.insert(cache.name);
    }
    return names;
  }

  // What a fill does with shared caches. Temporaries share one fill.
  ir::SharedUse UseOfFill(const Cache& cache) const {
    ir::SharedUse use = {.read = SharedReads(cache.fill)};
    for (const Cache& other : kernel_.caches) {
      const auto is_other = [&](const ir::Assignment& output) {
        return output.target.name() == other.name;
      };
      if (IsShared(&other) && std::ranges::any_of(cache.fill.outputs, is_other))
        use.overwritten.insert(other.name);
    }
    return use;
  }

  // What is left to do with them once the caches at `depth` are filled.
  ir::SharedUse UseAfterFills(int depth) const {
    std::set<std::string> read = SharedReads(kernel_.sweep);
    for (const Cache& cache : kernel_.caches) {
      if (cache.elided) continue;
      if (cache.depth > depth ||
          (cache.depth == depth && cache.ahead != Ahead::kNo))
        read.merge(SharedReads(cache.fill));
      if (IsShared(&cache) && !cache.write_back.empty())
        read.insert(cache.name);
    }
    std::erase_if(read, [&](const std::string& name) {
      return ir::Find(kernel_.caches, name)->depth > depth;
    });
    return {.read = std::move(read)};
  }

  // Deeper than the shared caches, threads may have gone their own ways.
  void Note(int depth, ir::SharedUse use, Block& block) const {
    if (depth <= deepest_shared_) block.push_back({std::move(use)});
  }

  // Rolling temporaries are primed by starting their loop early, which keeps
  // one copy of the code that computes them.
  int EarlyStart(int depth) {
    int early = 0;
    for (const Cache* cache : caches_[depth]) {
      if (cache->computed) early = std::max(early, cache->warm_up);
    }
    return early;
  }

  // How many iterations before its loop's start a cache is first filled. One
  // that temporaries are computed from starts with them.
  int Lead(const Cache& cache) const {
    if (cache.computed) return cache.warm_up;
    int lead = 0;
    for (const Cache& reader : kernel_.caches) {
      if (reader.computed && ReadsAny(reader.fill, {cache.name}))
        lead = std::max(lead, reader.warm_up);
    }
    return lead;
  }

  // A load under a guard ends in a move, which waits for it. So a thread beyond
  // the grid fills its registers too, as the last one inside does. These are
  // the indices that it takes, if it can.
  std::optional<std::vector<ir::LetIndex>> StandIns(
      const Cache& cache, const Guards& guards) const {
    if (IsShared(&cache) || cache.computed || !cache.write_back.empty() ||
        !sweep().padded)
      return std::nullopt;
    std::vector<ir::LetIndex> indices;
    const std::vector<ir::Loop>& loops = sweep().loops;
    for (const auto& [index, end] : guards.per_thread) {
      const auto loop =
          std::ranges::find(loops, ToString(index), &ir::Loop::index);
      const auto shares_threads = [&](const ir::Loop& outer) {
        return outer.is_thread() && outer.dimension == loop->dimension;
      };
      if (loop == loops.end() || !loop->is_thread() ||
          std::any_of(loops.begin(), loop, shares_threads))
        return std::nullopt;
      const Index& first = loop->range.begin;
      indices.push_back(
          {loop->index,
           Min(index, first + RoundDown(end - 1 - first, loop->step))});
    }
    return indices;
  }

  Block FillOf(const Cache& cache, FillRoute route, const Guards& guards) {
    const auto stand_ins = StandIns(cache, guards);
    if (!stand_ins) return LowerFill(cache, route, guards, team_, context());
    Block fill = LowerFill(cache, route, {guards.uniform}, team_, context());
    // What is staged has no place on the grid.
    if (route == FillRoute::kFromStaging || stand_ins->empty()) return fill;
    Block block;
    ir::IndexMap inside;
    for (const auto& [index, value] : *stand_ins) {
      block.push_back({ir::LetIndex{index + ".inside", value}});
      inside.emplace(index, Index::Variable(index + ".inside"));
    }
    Append(block, Substitute(std::move(fill), inside));
    return Scoped(std::move(block));
  }

  // `guards`, and that the loop outside `depth` is within `early` of its start.
  Guards InUse(int depth, Guards guards, int early = 0) {
    if (early == EarlyStart(depth)) return guards;
    const ir::Loop& loop = sweep().loops[depth - 1];
    guards.uniform.push_back(
        {loop.range.begin - early - 1, Index::Variable(loop.index)});
    return guards;
  }

  Block FillAhead(const Cache& cache, const Guards& guards) {
    return FillOf(cache,
                  cache.ahead == Ahead::kStaged ? FillRoute::kIntoStaging
                                                : FillRoute::kDirect,
                  guards);
  }

  Block Fill(int depth, const Guards& guards, const Guards& in_use) {
    const std::vector<const Cache*>& caches = caches_[depth];
    Block block;
    std::set<std::string> in_flight;
    const auto wait = [&] {
      if (in_flight.empty()) return;
      block.push_back({Sync::kWaitForCopies});
      Note(depth, {.arrived = std::exchange(in_flight, {})}, block);
    };
    for (const Cache* cache : caches) {
      if (!OutlivesIteration(cache))
        Append(block, declarations_.at(cache->name));
    }
    if (std::ranges::any_of(caches, [](const Cache* c) {
          return IsAsync(c) && c->ahead != Ahead::kNo;
        })) {
      block.push_back({Sync::kWaitForCopies});
    }
    for (const Cache* cache : caches) {
      if (IsShared(cache) && cache->ahead == Ahead::kInPlace)
        Note(depth, {.arrived = {cache->name}}, block);
    }
    for (int i = 0; i < caches.size(); ++i) {
      const Cache& cache = *caches[i];
      if (ReadsAny(cache.fill, in_flight)) wait();
      if (cache.ahead == Ahead::kInPlace) continue;
      ir::SharedUse use = UseOfFill(cache);
      if (IsAsync(&cache) && cache.ahead == Ahead::kNo) {
        in_flight.insert(cache.name);
      } else {
        use.arrived = use.overwritten;
      }
      Note(depth, std::move(use), block);
      // Temporaries that are computed together all shift before their one fill.
      for (int j = i; cache.computed && !cache.fill.outputs.empty() &&
                      j < i + cache.fill.outputs.size();
           ++j) {
        Append(block, ShiftQueue(*caches[j]));
      }
      if (!cache.computed) {
        const Guards moves =
            StandIns(cache, in_use) ? Guards{in_use.uniform} : in_use;
        Append(block, moves.Around(ShiftQueue(cache)));
      }
      Append(block,
             FillOf(cache,
                    cache.ahead == Ahead::kStaged ? FillRoute::kFromStaging
                                                  : FillRoute::kDirect,
                    InUse(depth, guards, Lead(cache))));
    }
    wait();
    // This use gets a barrier. That also ends the reads of the half that a fill
    // in place overwrites next, so such a fill needs no note.
    Note(depth, UseAfterFills(depth), block);
    for (const Cache* cache : caches) {
      if (cache->ahead == Ahead::kNo) continue;
      const ir::Loop& loop = sweep().loops[depth - 1];
      const Index next = Index::Variable(loop.index) + loop.step;
      ir::Condition has_next = InUse(depth, {}, Lead(*cache)).uniform;
      has_next.push_back({next, VariesByThread(depth - 1)
                                    ? loop.range.begin + loop.span
                                    : loop.range.end});
      Append(block, ir::Guarded(has_next, Substitute(FillAhead(*cache, guards),
                                                     {{loop.index, next}})));
    }
    return block;
  }

  // Whether threads that meet at a barrier see different ends of this loop.
  bool VariesByThread(int depth) const {
    return HasBarrierInside(depth) && DependsOnThread(depth);
  }

  static bool ReadsAny(const ir::Sweep& sweep,
                       const std::set<std::string>& names) {
    return std::ranges::any_of(
        sweep.outputs, [&](const ir::Assignment& output) {
          return std::ranges::any_of(
              ir::Collect({output.value}, ir::Op::kRead),
              [&](ir::Expr read) { return names.contains(read.name()); });
        });
  }

  const ir::Kernel& kernel_;
  const Team team_;
  const Declarations declarations_;
  std::map<int, std::vector<const Cache*>> caches_;  // By depth.
  int deepest_shared_ = -1;
  int full_tiles_depth_ = -1;
};

// Sets the launch's shape from the bound loops, and numbers the threads.
Team ShapeLaunch(ir::Function& function) {
  const ir::Kernel& kernel = function.kernel;
  for (const ir::Loop& loop : kernel.sweep.loops) {
    if (loop.kind != ir::LoopKind::kBound) continue;
    const int axis = static_cast<int>(loop.axis) % 3;
    if (loop.is_thread()) {
      function.threads[axis] = static_cast<int>(loop.trips());
      continue;
    }
    const ir::Loop& outermost = *std::ranges::find(
        kernel.sweep.loops, loop.dimension, &ir::Loop::dimension);
    const Index needed = CeilDiv(outermost.range.size(), loop.step);
    function.blocks[axis] = loop.span > 0 ? Min(needed, loop.trips()) : needed;
  }
  Team team;
  for (const ir::GpuAxis axis :
       {ir::GpuAxis::kThreadX, ir::GpuAxis::kThreadY, ir::GpuAxis::kThreadZ}) {
    const int threads = function.threads[static_cast<int>(axis) % 3];
    if (threads > 1) team.member = team.member + ir::GpuIndex(axis) * team.size;
    team.size *= threads;
  }
  return team;
}

}  // namespace

absl::StatusOr<ir::Function> LowerKernel(const ir::Kernel& kernel,
                                         const ir::Module& module) {
  ir::Function function = {kernel};
  const Team team = ShapeLaunch(function);
  LAMINA_ASSIGN_OR_RETURN(Declarations declarations,
                          PlaceCaches(team, module.target, function));
  SizeChunks(module.target, function);
  LoweringContext context = {module};
  for (const Cache& cache : kernel.caches) {
    context.caches.emplace(cache.name, cache.storage);
    context.caches.emplace(
        StagingName(cache),
        ir::Storage{.axes = std::vector<ir::Storage::Axis>(1)});
  }
  KernelLowerer lowerer(kernel, team, std::move(declarations), context);
  if (module.target.has_thread_blocks() &&
      kernel.stage.kind == ir::Stage::Kind::kInject)
    lowerer.UseAtomics();
  function.body = lowerer.Lower();
  function.tensor_maps = std::move(context.tensor_maps);
  const OperationCount count = CountOperations(kernel.stage);
  function.work =
      (count.instructions + count.loads + 1) * (kernel.sweep.lanes > 1 ? 1 : 8);
  // The outermost loop of each dimension, which a tile may have clipped.
  for (int i = 0; i < kernel.stage.box.size(); ++i) {
    ir::Range range =
        std::ranges::find(kernel.sweep.loops, i, &ir::Loop::dimension)->range;
    if (i + 1 == kernel.stage.box.size())
      range.begin = kernel.sweep.first_stored.value_or(range.begin);
    function.runs_if.push_back({range.begin, range.end});
  }
  return function;
}

}  // namespace lamina::passes
