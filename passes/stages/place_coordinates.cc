#include "passes/stages/place_coordinates.h"

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using ir::Expr;
using ir::Op;

// The share of the padding on `side` that lies within `cells` of the shape.
Expr Depth(Expr cells, int axis, int side) {
  const Expr pad = ir::IndexValue(ir::PadSize(axis, side));
  const Expr inside =
      ir::Make(Op::kMin, {ir::Make(Op::kMax, {cells, {}}), pad});
  return inside / ir::Make(Op::kMax, {pad, ir::Constant(1)});
}

}  // namespace

ir::StagedProgram PlaceCoordinates(ir::StagedProgram staged,
                                   const ir::Program& program,
                                   const ir::Target& target) {
  if (!target.distributed && !program.grid.IsPadded()) return staged;
  ir::Rewriter place([](Expr e) {
    if (e.op() != Op::kCoordinate) return e;
    const int axis = e.axis();
    const ir::Index index = e.subscripts()[0] + ir::FirstCell(axis);
    if (!ir::IsPadDepth(e)) return ir::WithSubscripts(e, {index});
    const Expr half = ir::Constant(e.value());
    return Depth(-(ir::IndexValue(index) + half), axis, 0) +
           Depth(ir::IndexValue(index - ir::InnerSize(axis) + 1) + half, axis,
                 1);
  });
  for (ir::Stage* stage : AllStages(staged)) ChangeValues(*stage, place);
  return staged;
}

}  // namespace lamina::passes
