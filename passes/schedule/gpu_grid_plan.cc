#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "ir/kernel.h"
#include "ir/plan.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "passes/schedule/grid_plans.h"
#include "passes/schedule/plan_writer.h"

namespace lamina::passes {
namespace {

using ir::GpuAxis;

bool WantsQueue(const Stream& stream, const ir::Stage& stage) {
  return stream.SpanOnAxis(0) > 2 && stream.SpanOnAxis(0) <= 17 &&
         std::ranges::none_of(stage.outputs, [&](const ir::Assignment& output) {
           return output.target.name() == stream.name &&
                  output.target.level() == stream.level;
         });
}

}  // namespace

void WriteGpuGridPlan(const ir::Stage& stage,
                      const std::vector<ir::Buffer>& buffers,
                      const ir::Target& target, PlanWriter& plan) {
  const int axes = static_cast<int>(stage.box.size());
  const std::vector<Stream> streams = StreamsOf(stage, buffers);
  int queued = 0;
  for (const Stream& stream : streams) {
    if (axes > 1 && WantsQueue(stream, stage)) queued += stream.SpanOnAxis(0);
  }
  int lanes = ir::VectorLanes(target, stage.type);
  const int words = Bytes(stage.type) / 4;
  while (lanes > 1 && queued * lanes * words > 64) lanes /= 2;

  const std::string& row = stage.box.back().index;
  const std::string thread = plan.Split(row, (axes == 3 ? 32 : 128) * lanes);
  const std::string lane = plan.Split(thread, lanes);
  if (axes > 1) {
    const std::string xx = plan.Split("x", 32);
    if (axes == 3) {
      const std::string yy = plan.Split("y", 8);
      plan.Reorder({"x", "y", row, yy, thread, xx, lane});
      plan.Bind("y", GpuAxis::kBlockY);
      plan.Bind(yy, GpuAxis::kThreadY);
    } else {
      plan.Reorder({"x", row, thread, xx, lane});
    }
    plan.Bind("x", GpuAxis::kBlockZ);
  }
  plan.Bind(row, GpuAxis::kBlockX);
  plan.Bind(thread, GpuAxis::kThreadX);
  plan.Mark(ir::Mark::Kind::kVectorize, {lane});
  for (const Stream& stream : streams) {
    if (axes == 1 || queued * words > 96 || !WantsQueue(stream, stage))
      continue;
    ir::CacheRequest queue = PlanWriter::Cache(stream.name, stream.level, lane);
    queue.location = {{ir::MemorySpace::kPrivate}};
    queue.reads = {{{"x"}}};
    queue.rolling = {{true}};
    plan.Add(std::move(queue));
  }
}

}  // namespace lamina::passes
