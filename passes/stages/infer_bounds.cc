#include "passes/stages/infer_bounds.h"

#include <map>
#include <string>
#include <vector>

#include "ir/analysis/bounds.h"
#include "ir/expr.h"
#include "ir/stage.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using BufferMap = std::map<std::string, ir::Buffer*>;

// Makes the stage compute all its outputs wherever any of them is read.
void Grow(ir::Stage& stage, const BufferMap& buffers) {
  std::vector<ir::Buffer*> computed;
  ir::Halo growth;
  for (const ir::Assignment& output : stage.outputs) {
    ir::Buffer* buffer = buffers.at(output.target.name());
    if (!IsComputed(*buffer)) return;
    computed.push_back(buffer);
    growth = ir::Union(growth, buffer->reach);
  }
  for (ir::Buffer* buffer : computed) buffer->reach = growth;
  for (auto& [index, range] : stage.box) {
    for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
      if (index != ir::kAxisNames[axis]) continue;
      range = {range.begin - growth.before[axis],
               range.end + growth.after[axis]};
    }
  }
}

void AddReach(const ir::Halo& reach, ir::Buffer& buffer) {
  if (buffer.on_grid()) buffer.reach = ir::Union(buffer.reach, reach);
  for (const int axis : buffer.axes) {
    ir::Halo along_axis;
    along_axis.before[axis] = reach.before[axis];
    along_axis.after[axis] = reach.after[axis];
    buffer.reach = ir::Union(buffer.reach, along_axis);
  }
}

}  // namespace

ir::StagedProgram InferBounds(ir::StagedProgram staged) {
  BufferMap buffers;
  for (ir::Buffer& buffer : staged.buffers) buffers[buffer.name] = &buffer;
  // Readers come after what they read.
  const std::vector<ir::Stage*> stages = AllStages(staged);
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    Grow(**stage, buffers);
    for (const auto& [key, reach] : ReachBeyondDomain(**stage)) {
      AddReach(reach, *buffers.at(key.first));
    }
  }
  for (const ir::Buffer& buffer : staged.buffers) {
    staged.halo = ir::Union(staged.halo, buffer.reach);
  }
  return staged;
}

}  // namespace lamina::passes
