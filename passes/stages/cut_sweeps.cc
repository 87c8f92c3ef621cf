#include "passes/stages/cut_sweeps.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ir/analysis/bounds.h"
#include "ir/cut.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/traverse.h"
#include "passes/stages/layers.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using ir::Edges;
using ir::Expr;

class Cutter {
 public:
  explicit Cutter(const ir::Program& program) : program_(program) {
    for (const ir::Field& field : program.fields) {
      const std::vector<Layer> layers = LayersOf(field, program);
      if (!layers.empty())
        layers_[field.name] = layers_[MaskName(field)] = layers;
    }
  }

  void Cut(ir::Stage& stage) {
    const std::vector<Expr> values = Values(stage);
    Edges padded = 0;
    for (const auto& [e, offsets] : ir::NeededOffsets(values)) {
      if (ir::IsPadDepth(e)) padded |= 1 << e.axis();
      if (ir::IsPadDepth(e) || e.op() == ir::Op::kRead) KeepAway(e, offsets);
    }
    // Damping on one axis costs as much as on all, so those edges share a form.
    std::array<std::vector<Expr>, ir::kAllEdges + 1> pieces;
    for (Edges edges = 0; edges <= ir::kAllEdges; ++edges) {
      const auto vanishes = [&](Expr e) {
        return ir::IsPadDepth(e) ? (edges & padded) == 0
                                 : e.op() == ir::Op::kRead && IsZero(e, edges);
      };
      ir::Rewriter simplify([&](Expr e) { return vanishes(e) ? Expr() : e; });
      for (const ir::Assignment& output : stage.outputs) {
        pieces[edges].push_back(
            vanishes(output.target) ? output.target : simplify(output.value));
      }
    }
    for (size_t i = 0; i < values.size(); ++i) {
      stage.outputs[i].value =
          ir::JoinPieces([&](Edges edges) { return pieces[edges][i]; });
    }
  }

  // In the indices of the whole padded grid.
  ir::Range Core(int axis) const {
    const ir::Index start = ir::PadSize(axis, 0);
    const ir::Index finish = start + ir::InnerSize(axis);
    ir::Range core = {0, finish + ir::PadSize(axis, 1)};
    for (const auto& [key, margin] : margins_[axis]) {
      const auto& [region, side] = key;
      const ir::Range layer = region.empty()
                                  ? ir::Range{finish, start}
                                  : ir::WholeRegionRange(region, axis);
      if (side == 0) core.begin = Max(core.begin, layer.end + margin);
      if (side == 1) core.end = Min(core.end, layer.begin - margin);
    }
    return core;
  }

 private:
  bool IsZero(Expr read, Edges edges) const {
    const auto found = layers_.find(read.name());
    return found != layers_.end() &&
           std::ranges::none_of(found->second, [edges](const Layer& layer) {
             return (edges >> layer.axis & 1) != 0;
           });
  }

  // Narrows the core until `e` is zero at all the `offsets` from its points.
  void KeepAway(Expr e, const ir::OffsetBox& offsets) {
    const auto widen = [&](const std::string& region, int axis, int side,
                           int more) {
      const int own = e.offset()[axis];
      int& margin = margins_[axis][{region, side}];
      margin =
          std::max(margin, more + (side == 0 ? -own - offsets.lowest[axis]
                                             : own + offsets.highest[axis]));
    };
    if (ir::IsPadDepth(e)) {
      for (int side = 0; side < 2; ++side) {
        if (!program_.grid.pad[e.axis()][side].Is(0))
          widen("", e.axis(), side, side == 1 && e.value() > 0 ? 1 : 0);
      }
    } else if (layers_.contains(e.name())) {
      for (const Layer& layer : layers_.at(e.name()))
        widen(layer.region, layer.axis, layer.side, 0);
    }
  }

  const ir::Program& program_;
  std::map<std::string, std::vector<Layer>> layers_;  // Of fields and masks.
  // By region and side. The padding is the region with no name.
  std::array<std::map<std::pair<std::string, int>, int>, ir::kMaxAxes> margins_;
};

}  // namespace

ir::StagedProgram CutSweeps(ir::StagedProgram staged,
                            const ir::Program& program) {
  Cutter cutter(program);
  bool any = false;
  for (ir::Stage* stage : ir::WorkIn(staged.step)) {
    // A temporary may be computed beyond the grid, and inside another kernel.
    if (stage->kind != ir::Stage::Kind::kGrid || !stage->regions.empty() ||
        ir::Find(program.fields, stage->outputs[0].target.name()) == nullptr)
      continue;
    // Its rows would not end in an edge.
    if (stage->box.back().range != GridBox(program).back().range) continue;
    cutter.Cut(*stage);
    any |= ir::IsCut(stage->outputs);
  }
  for (int axis = 0; any && axis < program.grid.axes; ++axis)
    staged.cores.push_back(cutter.Core(axis));
  return staged;
}

}  // namespace lamina::passes
