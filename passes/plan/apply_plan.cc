#include "passes/plan/apply_plan.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/analysis/dependence.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/loop.h"
#include "ir/plan.h"
#include "ir/stage.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lamina::passes {
namespace {

using absl::StrCat;
using ir::Index;
using ir::Loop;
using ir::LoopKind;
using ir::UserError;

constexpr int kMaxLoops = 32;
constexpr int64_t kMaxStep = int64_t{1} << 30;
constexpr int64_t kMaxUnrolled = 1024;
constexpr int64_t kMaxThreads = 1024;
constexpr int64_t kMaxThreadsZ = 64;

// Gives the loops of one dimension their ranges, from the outermost in.
void SetRanges(std::vector<Loop>& loops, int dimension,
               const ir::Range& whole) {
  // An end that inner loops must not pass, and its distance from the start of
  // the current loop if that is a constant.
  struct Limit {
    Index end;
    int64_t size;
  };
  const int64_t size = whole.size().IsConstant() ? whole.size().constant() : 0;
  std::vector<Limit> limits = {{whole.end, size}};
  Index begin = whole.begin;
  int64_t span = size;
  for (Loop& loop : loops) {
    if (loop.dimension != dimension) continue;
    Index end = limits.front().end;
    for (const Limit& limit : limits) end = Min(end, limit.end);
    loop.range = {begin, end};
    loop.span = span;

    begin = Index::Variable(loop.index);
    span = span > 0 ? std::min(span, loop.step) : loop.step;
    std::erase_if(limits, [&](const Limit& limit) {
      return limit.size > 0 &&
             (limit.size % loop.step == 0 || limit.size == span);
    });
    for (Limit& limit : limits) limit.size = 0;
    limits.push_back({begin + span, span});
  }
}

class PlanApplier {
 public:
  PlanApplier(const ir::Stage& stage, const ir::Target& target)
      : target_(target), kernel_{stage} {
    for (int i = 0; i < stage.box.size(); ++i) {
      loops_.push_back({.index = stage.box[i].index, .dimension = i});
    }
  }

  absl::Status operator()(const ir::Split& split) {
    LAMINA_ASSIGN_OR_RETURN(const int place, FindLoop(loops_, split.index));
    if (FindLoop(loops_, split.inner).ok() || UsedAsSize(split.inner.value)) {
      return UserError(
          split.inner.where,
          StrCat("the name '", split.inner.value, "' is already in use"),
          "give the new index another name");
    }
    Loop& outer = loops_[place];
    const int64_t size =
        split.size.value *
        (split.in_vectors ? ir::VectorLanes(target_, kernel_.stage.type) : 1);
    if (size < 1 || size > kMaxStep / outer.step) {
      return UserError(
          split.size.where, StrCat("cannot split ", outer.index, " by ", size),
          StrCat("the size must be from 1 to ", kMaxStep / outer.step));
    }
    if (loops_.size() == kMaxLoops) {
      return UserError(split.inner.where,
                       StrCat("a plan has at most ", kMaxLoops, " loops"),
                       "split less");
    }
    const Loop inner = {.index = split.inner.value,
                        .dimension = outer.dimension,
                        .step = outer.step,
                        .where = split.inner.where};
    outer.step *= size;
    loops_.insert(loops_.begin() + place + 1, inner);
    return absl::OkStatus();
  }

  absl::Status operator()(const ir::Reorder& reorder) {
    std::vector<Loop> ordered;
    std::vector<bool> placed(loops_.size());
    for (const ir::IndexName& index : reorder.order) {
      LAMINA_ASSIGN_OR_RETURN(const int place, FindLoop(loops_, index));
      if (placed[place]) {
        return UserError(index.where, StrCat(index.value, " is listed twice"),
                         "list each loop once");
      }
      for (int outer = 0; outer < place; ++outer) {
        if (placed[outer] || loops_[outer].dimension != loops_[place].dimension)
          continue;
        return UserError(index.where,
                         StrCat(index.value, " was split from ",
                                loops_[outer].index, " and must come after it"),
                         StrCat("list ", loops_[outer].index, " first"));
      }
      placed[place] = true;
      ordered.push_back(loops_[place]);
      if (ordered.back().kind == LoopKind::kSerial)
        ordered.back().where = index.where;
    }
    if (const auto missing = std::ranges::find(placed, false);
        missing != placed.end()) {
      return UserError(
          reorder.where,
          StrCat("reorder leaves out ", loops_[missing - placed.begin()].index),
          "list every loop, from the outermost to the innermost");
    }
    loops_ = std::move(ordered);
    return absl::OkStatus();
  }

  absl::Status operator()(const ir::Mark& mark) {
    if (mark.kind == ir::Mark::Kind::kBalance) return absl::OkStatus();
    const LoopKind kind =
        mark.kind == ir::Mark::Kind::kVectorize ? LoopKind::kVector
        : mark.kind == ir::Mark::Kind::kUnroll  ? LoopKind::kUnrolled
                                                : LoopKind::kParallel;
    for (const ir::IndexName& index : mark.indices)
      LAMINA_RETURN_IF_ERROR(SetKind(index, kind).status());
    return absl::OkStatus();
  }

  absl::Status operator()(const ir::Bind& bind) {
    if (!target_.has_thread_blocks()) {
      return UserError(
          bind.axis.where,
          "bind places a loop on a GPU, and the target is a CPU",
          "limit the plan with (target=cuda), or run with --target cuda");
    }
    for (const Loop& loop : loops_) {
      if (loop.kind != LoopKind::kBound || loop.axis != bind.axis.value)
        continue;
      return UserError(bind.axis.where,
                       StrCat(loop.index, " is already bound to ",
                              ir::kGpuAxisNames[static_cast<int>(loop.axis)]),
                       "bind each axis once");
    }
    LAMINA_ASSIGN_OR_RETURN(Loop * loop, SetKind(bind.index, LoopKind::kBound));
    loop->axis = bind.axis.value;
    return absl::OkStatus();
  }

  absl::Status operator()(const ir::Occupancy& occupancy) {
    if (occupancy.blocks.value < 1 || occupancy.blocks.value > 32) {
      return UserError(occupancy.blocks.where,
                       "a multiprocessor holds from 1 to 32 blocks",
                       "give a number in that range");
    }
    kernel_.min_blocks = static_cast<int>(occupancy.blocks.value);
    return absl::OkStatus();
  }

  absl::Status operator()(const auto& /*left_to_later_passes*/) {
    return absl::OkStatus();
  }

  absl::StatusOr<ir::Kernel> Finish() && {
    if (target_.has_thread_blocks()) BindParallelLoops();
    ir::Sweep& sweep = kernel_.sweep;
    const ir::Stage& stage = kernel_.stage;
    const int last = static_cast<int>(stage.box.size()) - 1;
    const auto vector =
        std::ranges::find(loops_, LoopKind::kVector, &Loop::kind);
    const int lanes = ir::VectorLanes(target_, stage.type);
    // A GPU moves memory in sectors of two vectors.
    const int alignment = target_.needs_aligned_vectors() ? 2 * lanes : lanes;
    sweep.type = stage.type;
    sweep.sequential = stage.kind == ir::Stage::Kind::kNest;
    sweep.padded = stage.kind == ir::Stage::Kind::kGrid &&
                   (vector == loops_.end() || vector->dimension == last);

    for (int i = 0; i <= last; ++i) {
      ir::Range range = stage.box[i].range;
      if (i == last && sweep.padded && vector != loops_.end() &&
          RoundDown(range.begin, alignment) != range.begin) {
        sweep.first_stored = range.begin;
        range.begin = RoundDown(range.begin, alignment);
      }
      SetRanges(loops_, i, range);
    }
    if (vector != loops_.end()) {
      sweep.lanes = vector->span > 0 && vector->span < lanes
                        ? std::bit_ceil<uint64_t>(vector->span)
                        : lanes;
    }
    // A GPU's thread may take a narrower vector than the widest.
    const int unit = target_.has_thread_blocks() ? sweep.lanes : lanes;
    sweep.owns_vectors = sweep.padded && vector != loops_.end() &&
                         target_.aligns_tiles() &&
                         std::ranges::all_of(loops_, [&](const Loop& loop) {
                           return loop.dimension != last || &loop == &*vector ||
                                  loop.step % unit == 0;
                         });
    LAMINA_RETURN_IF_ERROR(CheckVectorLoop());
    LAMINA_RETURN_IF_ERROR(CheckSizes());
    LAMINA_RETURN_IF_ERROR(ir::CheckDependences(stage, loops_));

    ir::IndexMap innermost;
    for (const Loop& loop : loops_) {
      innermost.insert_or_assign(stage.box[loop.dimension].index,
                                 Index::Variable(loop.index));
    }
    ir::Rewriter rename = ir::SubscriptRewriter(
        [&](const Index& index) { return Substitute(index, innermost); });
    for (const ir::Dimension& dimension : stage.box)
      sweep.point.push_back(innermost.at(dimension.index));
    sweep.outputs = stage.outputs;
    for (ir::Assignment& output : sweep.outputs) {
      output.target = rename(output.target);
      output.value = rename(output.value);
    }
    for (const auto& [left, right] : stage.guard) {
      sweep.guard.push_back(
          {Substitute(left, innermost), Substitute(right, innermost)});
    }
    sweep.loops = std::move(loops_);
    return std::move(kernel_);
  }

 private:
  // Whether a parameter of this name is a bound or a subscript of the stage.
  bool UsedAsSize(const std::string& name) const {
    const auto uses = [&](const Index& index) { return index.Uses(name); };
    std::vector<ir::Expr> roots;
    for (const ir::Assignment& output : kernel_.stage.outputs)
      roots.insert(roots.end(), {output.target, output.value});
    return std::ranges::any_of(
               kernel_.stage.box,
               [&](const ir::Dimension& d) { return uses(d.range.end); }) ||
           std::ranges::any_of(ir::PostOrder(roots), [&](ir::Expr e) {
             return std::ranges::any_of(e.subscripts(), uses);
           });
  }

  absl::StatusOr<Loop*> SetKind(const ir::IndexName& index, LoopKind kind) {
    LAMINA_ASSIGN_OR_RETURN(const int place, FindLoop(loops_, index));
    Loop& loop = loops_[place];
    if (loop.kind != LoopKind::kSerial) {
      return UserError(
          index.where,
          StrCat(index.value,
                 " is already vectorized, unrolled, parallel or bound"),
          "split it, and mark each part once");
    }
    loop.kind = kind;
    loop.where = index.where;
    return &loop;
  }

  // On a GPU, parallel loops take the block axes that are free.
  void BindParallelLoops() {
    for (const ir::GpuAxis axis :
         {ir::GpuAxis::kBlockX, ir::GpuAxis::kBlockY, ir::GpuAxis::kBlockZ}) {
      const auto parallel =
          std::ranges::find(loops_, LoopKind::kParallel, &Loop::kind);
      const bool taken = std::ranges::any_of(loops_, [&](const Loop& loop) {
        return loop.kind == LoopKind::kBound && loop.axis == axis;
      });
      if (taken || parallel == loops_.end()) continue;
      parallel->kind = LoopKind::kBound;
      parallel->axis = axis;
    }
    for (Loop& loop : loops_) {
      if (loop.kind == LoopKind::kParallel) loop.kind = LoopKind::kSerial;
    }
  }

  absl::Status CheckVectorLoop() const {
    const auto vector =
        std::ranges::find(loops_, LoopKind::kVector, &Loop::kind);
    if (vector == loops_.end()) return absl::OkStatus();
    for (auto inner = vector + 1; inner != loops_.end(); ++inner) {
      if (inner->dimension == vector->dimension) {
        return UserError(
            vector->where,
            StrCat(vector->index, " is split, so it cannot be vectorized"),
            StrCat("vectorize its innermost part, such as ", inner->index));
      }
      if (inner->kind == LoopKind::kVector ||
          inner->kind == LoopKind::kParallel) {
        return UserError(
            inner->where,
            StrCat(inner->index, " is inside the vectorized loop ",
                   vector->index),
            "loops inside a vectorized one can only be serial or unrolled");
      }
    }
    return absl::OkStatus();
  }

  absl::Status CheckSizes() const {
    int64_t unrolled = 1;
    int64_t threads = 1;
    for (const Loop& loop : loops_) {
      const bool unrolls = loop.kind == LoopKind::kUnrolled;
      if (!unrolls && !loop.is_thread()) continue;
      if (loop.span == 0) {
        return UserError(
            loop.where,
            StrCat("the length of ", loop.index, " is known only at run time"),
            StrCat("split it, and ", unrolls ? "unroll" : "bind",
                   " the inner part"));
      }
      int64_t& total = unrolls ? unrolled : threads;
      total *= loop.trips();
      if (unrolled > kMaxUnrolled) {
        return UserError(
            loop.where,
            StrCat("unrolling makes ", unrolled,
                   " copies of the body; the limit is ", kMaxUnrolled),
            "split the loop, and unroll the inner part");
      }
      if (threads > kMaxThreads ||
          (!unrolls && loop.axis == ir::GpuAxis::kThreadZ &&
           loop.trips() > kMaxThreadsZ)) {
        return UserError(
            loop.where,
            StrCat("a block would have ", threads, " threads; the limit is ",
                   kMaxThreads, ", with ", kMaxThreadsZ, " along THREAD_Z"),
            "split by a smaller size");
      }
    }
    return absl::OkStatus();
  }

  const ir::Target& target_;
  ir::Kernel kernel_;
  std::vector<Loop> loops_;
};

}  // namespace

absl::StatusOr<ir::Kernel> ApplyPlan(const ir::Stage& stage,
                                     const ir::Plan& plan,
                                     const ir::Target& target) {
  PlanApplier applier(stage, target);
  for (const ir::Directive& directive : plan.directives)
    LAMINA_RETURN_IF_ERROR(std::visit(applier, directive));
  LAMINA_ASSIGN_OR_RETURN(ir::Kernel kernel, std::move(applier).Finish());
  kernel.plan = plan;
  return kernel;
}

absl::StatusOr<int> FindLoop(const std::vector<Loop>& loops,
                             const ir::IndexName& index) {
  const auto loop = std::ranges::find(loops, index.value, &Loop::index);
  if (loop != loops.end()) return static_cast<int>(loop - loops.begin());
  return UserError(
      index.where, StrCat("unknown index '", index.value, "'"),
      StrCat("the loops are ",
             absl::StrJoin(loops, ", ", [](std::string* out, const Loop& l) {
               *out += l.index;
             })));
}

}  // namespace lamina::passes
