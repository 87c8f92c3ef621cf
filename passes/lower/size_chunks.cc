#include "passes/lower/size_chunks.h"

#include <algorithm>

#include "ir/index.h"
#include "ir/loop.h"
#include "ir/module.h"
#include "ir/target.h"
#include "passes/model/occupancy.h"

namespace lamina::passes {
namespace {

using ir::Index;

// The assembler has not run yet. A stencil's kernel seldom gets more.
constexpr int kAssumedRegisters = 128;

Index DivideUp(const Index& a, const Index& b) {
  return FloorDiv(a + b - 1, b);
}

}  // namespace

void SizeChunks(const ir::Target& target, ir::Function& function) {
  const auto& loops = function.kernel.sweep.loops;
  const auto loop = std::ranges::find_if(loops, [](const ir::Loop& l) {
    return l.kind == ir::LoopKind::kBound && l.granule > 0;
  });
  if (loop == loops.end()) return;
  const auto [x, y, z] = function.threads;
  const int resident = PredictOccupancy(target, x * y * z, kAssumedRegisters,
                                        function.shared_bytes)
                           .blocks;
  const int at_once = target.cores * std::max(resident, 1);

  const int axis = static_cast<int>(loop->axis);
  const Index tiles =
      Max(function.blocks[(axis + 1) % 3] * function.blocks[(axis + 2) % 3], 1);
  const Index size = Max(loop->range.size(), 1);
  // The longest chunks need so many waves of blocks. Shorter ones fill the
  // last.
  const Index waves = CeilDiv(tiles * CeilDiv(size, loop->step), at_once);
  const Index chunks = Max(FloorDiv(waves * at_once, tiles), 1);
  const Index step = RoundUp(DivideUp(size, chunks), loop->granule);
  function.launch_integers.emplace(ir::StepName(loop->index), step);
  function.blocks[axis] = DivideUp(loop->range.size(), step);
}

}  // namespace lamina::passes
