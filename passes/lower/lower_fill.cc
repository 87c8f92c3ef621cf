#include "passes/lower/lower_fill.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/loop.h"
#include "ir/module.h"
#include "ir/plan.h"
#include "ir/statement.h"
#include "ir/traverse.h"
#include "passes/lower/allocate.h"
#include "passes/lower/lower_sweep.h"

namespace lamina::passes {
namespace {

using ir::Block;
using ir::Index;

constexpr int kMaxUnrolledRounds = 16;

bool IsShared(const ir::Cache& cache) {
  return cache.location == ir::MemorySpace::kShared;
}

// The fill as a sequence of items, each a vector, dealt out in rounds.
struct Deal {
  std::vector<int64_t> trips;
  int64_t items = 1;
  int lanes = 1;
  Team team;
  int64_t rounds = 1;
};

Deal DealOut(const ir::Cache& cache, const Team& team) {
  Deal deal = {.team = IsShared(cache) ? team : Team{}};
  for (const ir::Loop& loop : cache.fill.loops) {
    const bool vector = loop.kind == ir::LoopKind::kVector;
    if (vector) deal.lanes = cache.fill.lanes;
    deal.trips.push_back(vector ? (loop.span + deal.lanes - 1) / deal.lanes
                                : loop.trips());
    deal.items *= deal.trips.back();
  }
  deal.rounds = (deal.items + deal.team.size - 1) / deal.team.size;
  return deal;
}

Block FillInRounds(const ir::Cache& cache, FillRoute route, bool async,
                   const Team& team, LoweringContext& context) {
  const Deal deal = DealOut(cache, team);
  const std::string round_name = cache.name + ".round";
  const std::string item_name = cache.name + ".item";
  const Index round = Index::Variable(round_name);
  const bool is_single = deal.items * deal.team.size == 1;
  const Index item = is_single ? 0 : Index::Variable(item_name);

  ir::Sweep sweep = cache.fill;
  if (route != FillRoute::kDirect) {
    const bool in_shared =
        cache.double_buffer_location == ir::MemorySpace::kShared;
    const Index slot = in_shared ? round * team.size + team.member : round;
    const ir::Expr staged =
        ir::Read(StagingName(cache), 0,
                 {slot * deal.lanes + (deal.lanes > 1 ? ir::LaneNumber() : 0)});
    ir::Assignment& copy = sweep.outputs.front();
    (route == FillRoute::kIntoStaging ? copy.target : copy.value) = staged;
    if (route == FillRoute::kFromStaging) sweep.prefetches.clear();
  }

  std::vector<Index> iterations(deal.trips.size());
  int64_t inner = 1;
  for (int i = static_cast<int>(iterations.size()) - 1; i >= 0; --i) {
    const Index quotient = FloorDiv(item, inner);
    iterations[i] = i == 0 ? quotient : Mod(quotient, deal.trips[i]);
    inner *= deal.trips[i];
  }
  SweepLowerer lowerer(sweep, context);
  lowerer.Pin(std::move(iterations));
  lowerer.FillCache(async);

  const bool unrolled =
      deal.rounds <= kMaxUnrolledRounds || route != FillRoute::kDirect;
  ir::For loop = {round_name,
                  {0, deal.rounds},
                  1,
                  unrolled ? ir::LoopKind::kUnrolled : ir::LoopKind::kSerial};
  if (!is_single) {
    loop.body.push_back({ir::LetIndex{
        item_name, cache.strategy == ir::CacheStrategy::kBlocked
                       ? deal.team.member * deal.rounds + round
                       : round * deal.team.size + deal.team.member}});
  }
  const bool even = deal.items % deal.team.size == 0;
  Append(loop.body,
         ir::Guarded(even ? ir::Condition{} : ir::Condition{{item, deal.items}},
                     lowerer.Lower()));
  Block block;
  block.push_back({std::move(loop)});
  return block;
}

ir::TensorCopy CopyAsTensor(const ir::Cache& cache, LoweringContext& context) {
  ir::IndexMap corner;
  for (const ir::Loop& loop : cache.fill.loops)
    corner.emplace(loop.index, loop.range.begin);
  const ir::Expr source =
      ir::Substitute(cache.fill.outputs.front().value, corner);
  const ir::Module& module = context.module;
  ir::TensorMap map = {.name = cache.name + ".map",
                       .allocation = module.AllocationNumber(source.name()),
                       .level = source.level(),
                       .box = cache.tensor_box};

  std::vector<ir::TensorMap>& maps = context.tensor_maps;
  ir::TensorCopy copy = {
      static_cast<int>(std::ranges::find(maps, map.name, &ir::TensorMap::name) -
                       maps.begin()),
      ir::Read(cache.name, 0, {cache.storage.Position(source.subscripts())}),
      source.subscripts()};
  for (int axis = 0; axis < copy.first.size(); ++axis) {
    map.before.push_back(PaddingBefore(module, axis));
    copy.first[axis] = copy.first[axis] + map.before.back();
  }
  if (copy.map == maps.size()) maps.push_back(std::move(map));
  return copy;
}

}  // namespace

Block LowerFill(const ir::Cache& cache, FillRoute route, const Guards& guards,
                const Team& team, LoweringContext& context) {
  if (cache.fill.outputs.empty()) return {};
  if (cache.copy == ir::CopyKind::kTensor)
    return ir::Guarded(guards.uniform, {{CopyAsTensor(cache, context)}});
  const bool async = cache.copy == ir::CopyKind::kAsync &&
                     (route == FillRoute::kIntoStaging ||
                      (route == FillRoute::kDirect && IsShared(cache)));
  Block block;
  if (IsShared(cache) || route != FillRoute::kDirect) {
    block = FillInRounds(cache, route, async, team, context);
  } else {
    SweepLowerer lowerer(cache.fill, context);
    lowerer.FillCache(/*async=*/false);
    block = lowerer.Lower();
  }
  block = IsShared(cache) ? ir::Guarded(guards.uniform, std::move(block))
                          : guards.Around(std::move(block));
  if (async) block.push_back({ir::Sync::kCommitCopies});
  return block;
}

std::string StagingName(const ir::Cache& cache) { return cache.name + ".next"; }

int64_t StagingElements(const ir::Cache& cache, const Team& team) {
  const Deal deal = DealOut(cache, team);
  const bool in_shared =
      cache.double_buffer_location == ir::MemorySpace::kShared;
  return deal.rounds * deal.lanes * (in_shared ? team.size : 1);
}

Block ShiftQueue(const ir::Cache& cache) {
  if (cache.shifted_axis < 0 || cache.shape[cache.shifted_axis] == 1) return {};
  const std::string name = cache.name + ".place";
  const Index place = Index::Variable(name);
  const Index plane = cache.storage.axes[cache.shifted_axis].stride;
  ir::For loop = {
      name, {0, cache.storage.elements - plane}, 1, ir::LoopKind::kUnrolled};
  loop.body.push_back({ir::Store{ir::Read(cache.name, 0, {place}),
                                 ir::Read(cache.name, 0, {place + plane})}});
  Block block;
  block.push_back({std::move(loop)});
  return block;
}

}  // namespace lamina::passes
