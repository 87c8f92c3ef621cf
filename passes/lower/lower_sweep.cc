#include "passes/lower/lower_sweep.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ir/cut.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/loop.h"
#include "ir/module.h"
#include "ir/stage.h"
#include "ir/statement.h"
#include "ir/traverse.h"
#include "passes/lower/allocate.h"
#include "passes/lower/lower_pieces.h"

namespace lamina::passes {
namespace {

using ir::Block;
using ir::Expr;
using ir::Index;
using ir::Loop;
using ir::LoopKind;

// A vector loop of up to so many vectors is unrolled.
constexpr int kMaxUnrolledVectors = 8;

// That `index` is within the loop, if its fixed number of trips can pass the
// end.
ir::Condition InRange(const Loop& loop, const Index& index) {
  if (loop.range.size().IsConstant() || loop.span == 0) return {};
  return {{index, loop.range.end}};
}

}  // namespace

Block Guards::Around(Block body) const {
  ir::Condition all = uniform;
  all.insert(all.end(), per_thread.begin(), per_thread.end());
  return ir::Guarded(all, std::move(body));
}

Block SweepLowerer::Complete(int /*depth*/, ir::For loop,
                             const Guards& /*inside*/) {
  Block block;
  block.push_back({std::move(loop)});
  return block;
}

Block SweepLowerer::Inner(int depth, const Guards& guards) {
  if (HasBarrierInside(depth)) return LoopAt(depth, guards);
  Block block = ClearSums(depth);
  Append(block, LoopAt(depth, {}));
  return guards.Around(std::move(block));
}

Block SweepLowerer::LoopAt(int depth, const Guards& guards) {
  if (ir::IsCut(sweep_.outputs) && CutsAt(sweep_, depth)) {
    return LowerPieces(sweep_, depth, [&](const ir::Sweep& piece) {
      SweepLowerer lowerer(piece, context_);
      lowerer.masked_ = masked_;
      return lowerer.LoopAt(depth, {});
    });
  }
  if (depth == sweep_.loops.size()) return Assignments();
  const Loop& loop = sweep_.loops[depth];
  if (loop.kind == LoopKind::kVector) return VectorLoop(depth);
  if (!pinned_.empty()) return OneIteration(depth, pinned_[depth], guards);
  if (loop.kind == LoopKind::kBound)
    return OneIteration(depth, ir::GpuIndex(loop.axis), guards);

  ir::For statement = {loop.index, loop.range, loop.step, loop.kind};
  statement.granule = loop.granule;
  Guards inside = guards;
  // Unrolling needs a fixed count, and threads must meet at every barrier.
  if (loop.kind == LoopKind::kUnrolled ||
      (HasBarrierInside(depth) && DependsOnThread(depth))) {
    statement.range.end = loop.range.begin + loop.span;
    for (const ir::Less& less : InRange(loop, Index::Variable(loop.index))) {
      (DependsOnThread(depth) ? inside.per_thread : inside.uniform)
          .push_back(less);
    }
  }
  statement.body = AtDepth(depth + 1, inside);
  return Complete(depth, std::move(statement), inside);
}

Block SweepLowerer::OneIteration(int depth, const Index& iteration,
                                 Guards guards) {
  const Loop& loop = sweep_.loops[depth];
  for (const ir::Less& less : InRange(loop, Index::Variable(loop.index))) {
    (DependsOnThread(depth) ? guards.per_thread : guards.uniform)
        .push_back(less);
  }
  const Index step =
      loop.granule > 0 ? Index::Variable(ir::StepName(loop.index)) : loop.step;
  Block block;
  block.push_back(
      {ir::LetIndex{loop.index, loop.range.begin + iteration * step}});
  Append(block, AtDepth(depth + 1, guards));
  return block;
}

Block SweepLowerer::VectorLoop(int depth) {
  const Loop& loop = sweep_.loops[depth];
  const int lanes = sweep_.lanes;
  if (loop.span > 0 && loop.span <= lanes)
    return OneVector(depth, loop.range.begin);
  if (!pinned_.empty()) {
    const Index first = loop.range.begin + pinned_[depth] * lanes;
    return ir::Guarded(InRange(loop, first), OneVector(depth, first));
  }
  const Index first = Index::Variable(loop.index);
  ir::For statement = {loop.index, loop.range, lanes, LoopKind::kSerial,
                       OneVector(depth, first)};
  if (loop.span > 0 && loop.span <= kMaxUnrolledVectors * lanes &&
      !sweep_.padded) {
    statement.kind = LoopKind::kUnrolled;
    statement.range.end = loop.range.begin + loop.span;
    statement.body =
        ir::Guarded(InRange(loop, first), std::move(statement.body));
  } else if (loop.range.size().IsConstant() &&
             loop.span <= kMaxUnrolledVectors * lanes) {
    statement.kind = LoopKind::kUnrolled;
  }
  Block block;
  block.push_back({std::move(statement)});
  return block;
}

Block SweepLowerer::OneVector(int depth, const Index& first) {
  const Loop& loop = sweep_.loops[depth];
  masked_ = !sweep_.whole_vectors &&
            (sweep_.first_stored || !loop.range.size().IsConstant() ||
             loop.span % sweep_.lanes != 0);
  guard_ = sweep_.guard;
  ir::Range active = {sweep_.first_stored.value_or(first),
                      masked_ ? loop.range.end : first + sweep_.lanes};
  // A guard on the lanes' own index becomes their mask.
  std::erase_if(guard_, [&](const ir::Less& less) {
    const Index margin = less.right - less.left;
    const int64_t slope = margin.Coefficient(loop.index);
    const Index rest = margin - Index::Variable(loop.index) * slope;
    if (slope > 0) active.begin = Max(active.begin, 1 - rest);
    if (slope < 0) active.end = Min(active.end, rest);
    masked_ |= slope != 0;
    return slope != 0;
  });
  Block block;
  block.push_back({ir::Lanes{.index = loop.index,
                             .first = first,
                             .count = sweep_.lanes,
                             .active = active,
                             .masked_loads = masked_ && !sweep_.padded,
                             .body = Inner(depth + 1, {})}});
  return block;
}

Block SweepLowerer::Assignments() {
  Block block;
  // One for all the outputs, which may share most of their nodes.
  ir::Rewriter flatten(
      [this](Expr e) { return e.op() == ir::Op::kRead ? Flatten(e) : e; });
  for (const Expr read : sweep_.prefetches)
    block.push_back({ir::Fetch{Flatten(read)}});
  Block stores;
  for (const ir::Assignment& output : sweep_.outputs) {
    const Expr target = Flatten(output.target);
    Expr value = flatten(output.value);
    if (async_) {
      stores.push_back({ir::AsyncCopy{target, value}});
      continue;
    }
    if (!sweep_.sequential && sweep_.outputs.size() > 1) {
      const std::string name =
          target.name() + ".new." + std::to_string(context_.values_named++);
      block.push_back({ir::LetValue{name, value}});
      value = ir::Symbol(name);
    }
    using Mode = ir::Store::Mode;
    const Mode mode = output.mode == ir::Assignment::Mode::kSet ? Mode::kSet
                      : atomic_ ? Mode::kAtomicAdd
                                : Mode::kAdd;
    stores.push_back({ir::Store{target, value, mode,
                                masked_ && !(fills_cache_ && sweep_.padded)}});
  }
  Append(block, std::move(stores));
  block = ir::Guarded(guard_, std::move(block));

  const bool vectorized = std::ranges::find(sweep_.loops, LoopKind::kVector,
                                            &Loop::kind) != sweep_.loops.end();
  if (!sweep_.first_stored || vectorized) return block;
  return ir::Guarded({{*sweep_.first_stored - 1,
                       sweep_.outputs.front().target.subscripts().back()}},
                     std::move(block));
}

// A sum starts from zero just outside the first loop that its target ignores.
Block SweepLowerer::ClearSums(int depth) {
  Block block;
  for (const ir::Assignment& output : sweep_.outputs) {
    if (output.mode != ir::Assignment::Mode::kSum) continue;
    const auto first_summed = std::ranges::find_if(
        sweep_.loops, [](const Loop& loop) { return loop.dimension > 0; });
    if (first_summed - sweep_.loops.begin() == depth)
      block.push_back({ir::Store{Flatten(output.target), ir::Constant(0)}});
  }
  return block;
}

Expr SweepLowerer::Flatten(Expr e) const {
  return ir::Rewriter([this](Expr node) {
    if (node.op() != ir::Op::kRead) return node;
    if (const auto cache = context_.caches.find(node.name());
        cache != context_.caches.end()) {
      return ir::Read(node.name(), 0,
                      {cache->second.Position(node.subscripts())});
    }
    const ir::Module& module = context_.module;
    const ir::Allocation* allocation =
        &module.allocations[module.AllocationNumber(node.name())];
    return ir::Read(PointerName(allocation->buffer, node.level()), 0,
                    {allocation->storage.Position(node.subscripts())});
  })(e);
}

bool SweepLowerer::DependsOnThread(int depth) const {
  return std::any_of(sweep_.loops.begin(), sweep_.loops.begin() + depth + 1,
                     [&](const Loop& loop) {
                       return loop.is_thread() &&
                              loop.dimension == sweep_.loops[depth].dimension;
                     });
}

}  // namespace lamina::passes
