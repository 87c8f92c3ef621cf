#include "passes/partition/clip.h"

#include <algorithm>
#include <vector>

#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "ir/time_tiles.h"
#include "ir/traverse.h"

namespace lamina::passes {

using ir::Index;
using ir::Stage;

Stage ClipToTile(Stage stage, ClippedAxes axes, const ir::Target& target) {
  if (stage.has_points()) {
    ir::Dimension& point = stage.box.front();
    const ir::IndexMap listed = {
        {point.index, Index::Lookup(OrderOfPoints(stage).name,
                                    Index::Variable(point.index))}};
    point.range = ir::TilePoints();
    for (ir::Assignment& output : stage.outputs) {
      output.target = ir::Substitute(output.target, listed);
      output.value = ir::Substitute(output.value, listed);
    }
    const std::vector<Index>& sample =
        stage.outputs.front().target.subscripts();
    for (int axis = 0; stage.kind == Stage::Kind::kInject &&
                       axis < std::min<int>(ir::kTiledAxes, sample.size());
         ++axis) {
      if (!axes[axis]) continue;
      const ir::Range tile = ir::TileRange(axis);
      stage.guard.push_back({tile.begin - 1, sample[axis]});
      stage.guard.push_back({sample[axis], tile.end});
    }
    return stage;
  }
  // A GPU moves memory in sectors of two vectors.
  const int lanes = ir::VectorLanes(target, stage.type) *
                    (target.needs_aligned_vectors() ? 2 : 1);
  for (int axis = 0; axis < stage.box.size(); ++axis) {
    auto& [begin, end] = stage.box[axis].range;
    // Only waves end along z, and to compute more than they need does no harm.
    const bool clipped = axis < ir::kTiledAxes
                             ? axes[axis] || stage.wave_reach
                             : stage.wave_reach &&
                                   (*stage.wave_reach)[axis] < ir::kWholeAxis &&
                                   !(end - begin).IsConstant();
    if (!clipped) continue;
    const ir::Range tile = ir::TileRange(axis);
    // A start that is plainly aligned needs no mask.
    const bool aligned = axis + 1 == stage.box.size() && begin == 0 &&
                         stage.kind == Stage::Kind::kGrid &&
                         (axis == 2 || target.aligns_tiles());
    begin = aligned ? Max(FloorDiv(tile.begin, lanes), 0) * lanes
                    : Max(begin, tile.begin);
    end = Min(end, tile.end);
  }
  return stage;
}

ir::Buffer OrderOfPoints(const Stage& stage) {
  return {.name = stage.name + ".order",
          .role = ir::Buffer::Role::kPointTable,
          .type = ir::ScalarType::kInt32,
          .shape = {stage.box.front().range.end}};
}

}  // namespace lamina::passes
