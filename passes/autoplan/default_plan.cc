#include "passes/autoplan/default_plan.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "passes/autoplan/grid_plans.h"
#include "passes/autoplan/plan_writer.h"
#include "passes/plan/apply_plan.h"

namespace lamina::passes {
namespace {

using ir::GpuAxis;
using Kind = ir::Mark::Kind;

// A GPU's grid has at most 65535 blocks along y and z.
constexpr int kMaxBlocks = 32768;
constexpr int kThreads = 128;

// Spreads `parallel`, whose last index is the contiguous one, over the GPU, and
// runs `serial` inside each thread.
void SpreadOverGpu(std::vector<std::string> parallel,
                   const std::vector<std::string>& serial, PlanWriter& plan) {
  if (parallel.empty()) return;
  const std::string row = parallel.back();
  parallel.pop_back();
  std::vector<std::string> order = parallel;
  const std::string thread = plan.Split(row, kThreads);
  for (const GpuAxis axis : {GpuAxis::kBlockY, GpuAxis::kBlockZ}) {
    if (parallel.empty()) break;
    order.push_back(plan.Split(parallel.back(), kMaxBlocks));
    plan.Bind(order.back(), axis);
    parallel.pop_back();
  }
  order.insert(order.end(), {row, thread});
  order.insert(order.end(), serial.begin(), serial.end());
  plan.Reorder(order);
  plan.Bind(row, GpuAxis::kBlockX);
  plan.Bind(thread, GpuAxis::kThreadX);
}

// The same for a box with short rows, such as a face across the last axis. One
// block takes many rows.
void SpreadShortRows(std::vector<std::string> indices, int64_t length,
                     PlanWriter& plan) {
  const std::string row = indices.back();
  const std::string rows = indices[indices.size() - 2];
  const std::string thread = plan.Split(rows, kThreads / length);
  indices.insert(indices.end() - 1, thread);
  if (indices.front() != rows) {
    indices.insert(indices.begin() + 1,
                   plan.Split(indices.front(), kMaxBlocks));
    plan.Bind(indices[1], GpuAxis::kBlockY);
  }
  plan.Bind(rows, GpuAxis::kBlockX);
  plan.Bind(thread, GpuAxis::kThreadY);
  plan.Bind(row, GpuAxis::kThreadX);
}

// Each thread adds one tap, or on three axes those along x.
void SpreadTaps(const ir::Stage& stage, PlanWriter& plan) {
  std::vector<std::string> order;
  int64_t points = kThreads;
  for (size_t i = stage.box.size() - 1; i > 0; --i) {
    const ir::Dimension& tap = stage.box[i];
    order.push_back(tap.index);
    if (order.size() > 2) continue;
    points /= tap.range.size().constant();
    plan.Bind(tap.index,
              order.size() == 1 ? GpuAxis::kThreadX : GpuAxis::kThreadY);
  }
  const std::string& point = stage.box.front().index;
  const std::string thread = plan.Split(point, points);
  order.insert(order.begin(), {point, thread});
  plan.Reorder(order);
  plan.Bind(point, GpuAxis::kBlockX);
  plan.Bind(thread, GpuAxis::kThreadZ);
}

// The index that moves along the fastest axis of what the nest writes first.
std::string ContiguousIndex(const ir::Stage& nest,
                            const std::vector<ir::Buffer>& buffers) {
  const ir::Expr target = nest.outputs.front().target;
  if (target.subscripts().empty()) return nest.box.back().index;
  const bool last_major = ir::Find(buffers, target.name())->layout.kind ==
                          ir::Layout::Kind::kLastMajor;
  const ir::Index& fastest =
      last_major ? target.subscripts().front() : target.subscripts().back();
  std::string index = nest.box.back().index;
  for (const ir::Dimension& dimension : nest.box) {
    if (std::abs(fastest.Coefficient(dimension.index)) == 1)
      index = dimension.index;
  }
  return index;
}

// Tries each improvement, and keeps those that the dependences allow.
void WriteNestPlan(const ir::Stage& nest,
                   const std::vector<ir::Buffer>& buffers,
                   const ir::Target& target, PlanWriter& plan) {
  const auto attempt = [&](const auto& write) {
    PlanWriter trial = plan;
    write(trial);
    const bool legal = ApplyPlan(nest, trial.plan(), target).ok();
    if (legal) plan = trial;
    return legal;
  };
  const std::string contiguous = ContiguousIndex(nest, buffers);
  std::vector<std::string> order;
  order.reserve(nest.box.size());
  for (const ir::Dimension& dimension : nest.box)
    order.push_back(dimension.index);
  std::vector<std::string> contiguous_last = order;
  std::ranges::stable_partition(contiguous_last, [&](const std::string& index) {
    return index != contiguous;
  });

  if (target.is_gpu()) {
    std::vector<std::string> parallel;
    for (const std::string& index : contiguous_last) {
      PlanWriter trial = plan;
      trial.Bind(index, GpuAxis::kBlockX);
      if (!ApplyPlan(nest, trial.plan(), target).ok()) continue;
      parallel.push_back(index);
      std::erase(order, index);
    }
    attempt([&](PlanWriter& p) { SpreadOverGpu(parallel, order, p); });
    return;
  }
  if (order != contiguous_last &&
      attempt([&](PlanWriter& p) { p.Reorder(contiguous_last); }))
    order = contiguous_last;
  std::string outer = order.front();
  attempt([&](PlanWriter& p) {
    p.Mark(Kind::kVectorize,
           {order.size() == 1 ? p.Split(outer, 4096) : order.back()});
  });
  attempt([&](PlanWriter& p) { p.Mark(Kind::kParallelize, {outer}); });
}

// A few rows or columns take less time than it does to ask for threads.
bool IsThin(const ir::Stage& stage) {
  return stage.box.size() <= 2 &&
         std::ranges::any_of(stage.box, [](const ir::Dimension& dimension) {
           const ir::Index size = dimension.range.size();
           return size.IsConstant() && size.constant() <= 16;
         });
}

// Shares out the dimensions that the target keeps. One that it divides goes in
// bands, each to one thread.
void WriteReducePlan(const ir::Stage& stage, const ir::Target& target,
                     PlanWriter& plan) {
  std::vector<std::string> parallel;
  std::vector<std::string> serial;
  const std::vector<ir::Index>& kept =
      stage.outputs.front().target.subscripts();
  for (const ir::Dimension& dimension : stage.box) {
    const std::string& index = dimension.index;
    const auto subscript = std::ranges::find_if(
        kept, [&](const ir::Index& i) { return i.Uses(index); });
    (subscript == kept.end() ? serial : parallel).push_back(index);
    if (subscript == kept.end() || subscript->IsAffine()) continue;
    const ir::Atom& band = *subscript->terms().front().atom;
    serial.push_back(plan.Split(index, band.operands.back().constant()));
  }
  if (target.is_gpu()) {
    SpreadOverGpu(parallel, serial, plan);
    return;
  }
  if (parallel.size() > 1) plan.Mark(Kind::kParallelize, {parallel.front()});
  plan.Mark(Kind::kVectorize, {parallel.back()});
}

// The taps along a row make a vector, unless each is looked up. A receiver's
// other taps go inside it, so that its lanes are summed once.
void WriteCpuPointPlan(const ir::Stage& stage, std::vector<std::string> indices,
                       PlanWriter& plan) {
  const bool samples = stage.kind == ir::Stage::Kind::kSample;
  if (samples) plan.Mark(Kind::kParallelize, {indices.front()});
  const std::string row = indices.back();
  bool consecutive = stage.box.back().range.end.constant() > 2;
  const ir::Assignment& output = stage.outputs.front();
  for (const ir::Expr e : ir::PostOrder({output.target, output.value})) {
    for (const ir::Index& subscript : e.subscripts())
      consecutive &= !subscript.Uses(row) || subscript.Coefficient(row) == 1;
  }
  if (!consecutive) return;
  if (samples) {
    std::rotate(indices.begin() + 1, indices.end() - 1, indices.end());
    plan.Reorder(indices);
  }
  plan.Mark(Kind::kVectorize, {row});
}

}  // namespace

ir::Plan DefaultPlan(const ir::Stage& stage,
                     const std::vector<ir::Stage>& producers,
                     const ir::Program& program,
                     const std::vector<ir::Buffer>& buffers,
                     const ir::Target& target) {
  PlanWriter plan(stage, program, target);
  std::vector<std::string> indices;
  indices.reserve(stage.box.size());
  for (const ir::Dimension& dimension : stage.box)
    indices.push_back(dimension.index);
  if (indices.empty()) return plan.plan();
  switch (stage.kind) {
    case ir::Stage::Kind::kGrid:
      if (target.is_gpu()) {
        WriteGpuGridPlan(stage, producers, program, buffers, target, plan);
      } else {
        WriteCpuGridPlan(stage, producers, buffers, target, plan);
      }
      break;
    case ir::Stage::Kind::kNest:
      WriteNestPlan(stage, buffers, target, plan);
      break;
    case ir::Stage::Kind::kReduce:
      WriteReducePlan(stage, target, plan);
      break;
    case ir::Stage::Kind::kFillHalo:
    case ir::Stage::Kind::kMirrorSamples:
    case ir::Stage::Kind::kGeneral:
      if (target.is_gpu()) {
        const ir::Index length = stage.box.back().range.size();
        if (indices.size() > 1 && indices.size() <= ir::kMaxAxes &&
            length.IsConstant() && length.constant() > 0 &&
            length.constant() <= kThreads / 2) {
          SpreadShortRows(indices, length.constant(), plan);
        } else {
          SpreadOverGpu(indices, {}, plan);
        }
      } else if (!IsThin(stage)) {
        indices.resize(
            std::max<size_t>(1, std::min<size_t>(2, indices.size() - 1)));
        plan.Mark(Kind::kParallelize, indices);
      }
      break;
    case ir::Stage::Kind::kInject:
    case ir::Stage::Kind::kSample:
      // Points may share a sample. A GPU adds atomically, and a CPU in order.
      if (target.is_gpu() && stage.kind == ir::Stage::Kind::kInject) {
        SpreadTaps(stage, plan);
      } else if (target.is_gpu()) {
        SpreadOverGpu({indices.front()}, {indices.begin() + 1, indices.end()},
                      plan);
      } else {
        WriteCpuPointPlan(stage, indices, plan);
      }
      break;
  }
  return plan.plan();
}

}  // namespace lamina::passes
