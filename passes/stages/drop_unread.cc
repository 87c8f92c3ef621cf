#include "passes/stages/drop_unread.h"

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "ir/expr.h"
#include "ir/stage.h"
#include "ir/traverse.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

// Going backward, takes what is read out of `unread`.
void DropFrom(std::vector<ir::Stage>& stages, std::set<std::string>& unread) {
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    for (size_t i = stage->outputs.size(); i-- > 0;) {
      if (!unread.contains(stage->outputs[i].target.name())) continue;
      // A stage of computed values has one line for each output.
      stage->outputs.erase(stage->outputs.begin() + i);
      stage->description.erase(stage->description.begin() + i);
    }
    for (const ir::Expr read : ir::Collect(Values(*stage), ir::Op::kRead)) {
      unread.erase(read.name());
    }
  }
  std::erase_if(stages, [](const ir::Stage& stage) {
    return stage.outputs.empty() && stage.kind != ir::Stage::Kind::kHost;
  });
}

}  // namespace

ir::StagedProgram DropUnread(ir::StagedProgram staged) {
  std::set<std::string> unread;
  for (const ir::Buffer& buffer : staged.buffers) {
    if (IsComputed(buffer)) unread.insert(buffer.name);
  }
  DropFrom(staged.step, unread);
  DropFrom(staged.prepare, unread);
  for (ir::DefaultValue& value : staged.defaults) {
    DropFrom(value.stages, unread);
  }
  std::erase_if(staged.buffers, [&unread](const ir::Buffer& buffer) {
    return unread.contains(buffer.name);
  });
  return staged;
}

}  // namespace lamina::passes
