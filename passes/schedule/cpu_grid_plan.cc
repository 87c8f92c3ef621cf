#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/kernel.h"
#include "ir/plan.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "passes/schedule/distribute.h"
#include "passes/schedule/grid_plans.h"
#include "passes/schedule/plan_writer.h"

namespace lamina::passes {
namespace {

using Kind = ir::Mark::Kind;

// The shape is known only at run time, so tiles are sized for sides this long.
constexpr int kTypicalSide = 256;

// What a kernel keeps in use as it streams along x.
struct WorkingSet {
  std::vector<std::string> temporaries;  // Producers before their readers.
  int planes = 0;
};

WorkingSet FindWorkingSet(const ir::Stage& stage,
                          const std::vector<ir::Stage>& producers,
                          const std::vector<ir::Buffer>& buffers) {
  WorkingSet set;
  std::map<std::pair<std::string, int>, int> planes;
  const auto include = [&](const ir::Stage& reader) {
    for (const Stream& stream : StreamsOf(reader, buffers)) {
      int& span = planes[{stream.name, stream.level}];
      span = std::max(span, stream.Span(0));
    }
  };
  include(stage);
  for (ir::Stage producer : std::views::reverse(producers)) {
    std::erase_if(producer.outputs, [&](const ir::Assignment& output) {
      return !planes.contains({output.target.name(), 0});
    });
    for (const ir::Assignment& output : std::views::reverse(producer.outputs)) {
      set.temporaries.insert(set.temporaries.begin(), output.target.name());
    }
    include(producer);
  }
  for (const auto& [stream, span] : planes) set.planes += span;
  set.planes = std::max(set.planes, 1);
  return set;
}

void CacheTemporaries(const WorkingSet& set, const std::string& index,
                      bool rolling, PlanWriter& plan) {
  for (const std::string& name : set.temporaries) {
    ir::CacheRequest window = PlanWriter::Cache(name, 0, index);
    if (rolling) window.rolling = {{true}};
    plan.Add(std::move(window));
  }
}

}  // namespace

void WriteCpuGridPlan(const ir::Stage& stage,
                      const std::vector<ir::Stage>& producers,
                      const std::vector<ir::Buffer>& buffers,
                      const ir::Target& target, PlanWriter& plan) {
  const WorkingSet set = FindWorkingSet(stage, producers, buffers);
  const int lanes = ir::VectorLanes(target, stage.type);
  // How many points of one plane can stay in half of L2.
  const int64_t tile = target.l2_bytes / 2 / set.planes / Bytes(stage.type);
  const bool fuses = !set.temporaries.empty();

  if (stage.box.size() == 1) {
    const std::string xx = plan.Split("x", 4096);
    const std::string lane = plan.Split(xx, lanes);
    plan.Mark(Kind::kParallelize, {"x"});
    plan.Mark(Kind::kVectorize, {lane});
    CacheTemporaries(set, xx, /*rolling=*/false, plan);
    return;
  }

  if (stage.box.size() == 2) {
    const std::string xx = plan.Split("x", fuses ? 64 : 16);
    const std::string yy = plan.Split(
        "y", std::bit_floor<uint64_t>(std::clamp<int64_t>(tile, 256, 8192)));
    const std::string lane = plan.Split(yy, lanes);
    plan.Reorder({"y", "x", xx, yy, lane});
    plan.Mark(Kind::kParallelize, {"y", "x"});
    plan.Mark(Kind::kVectorize, {lane});
    CacheTemporaries(set, yy, /*rolling=*/true, plan);
    return;
  }

  // A window recomputes its halo rows and planes, so its tiles must be larger.
  const int64_t rows = std::bit_floor<uint64_t>(
      std::clamp<int64_t>(tile / kTypicalSide, fuses ? 32 : 8, 64));
  const int64_t tiles_wanted = int64_t{4} * target.cores;
  const int64_t planes = std::bit_floor<uint64_t>(
      std::clamp<int64_t>(kTypicalSide * kTypicalSide / rows / tiles_wanted,
                          fuses ? 32 : 8, fuses ? 256 : 64));
  const std::string xx = plan.Split("x", planes);
  const std::string yy = plan.Split("y", rows);
  const std::string lane = plan.Split("z", lanes);
  plan.Reorder({"y", "x", xx, yy, "z", lane});
  plan.Mark(Kind::kParallelize, {"y", "x"});
  plan.Mark(Kind::kVectorize, {lane});
  CacheTemporaries(set, yy, /*rolling=*/true, plan);
  plan.Add(ir::Prefetch{{yy}, {2}});
  if (IndependentOutputs(stage).size() > 1) plan.Add(ir::Distribute{{"z"}});
}

}  // namespace lamina::passes
