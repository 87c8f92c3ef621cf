#include "passes/stages/reductions.h"

#include <string>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/spellings.h"
#include "ir/stage.h"
#include "passes/stages/describe.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using ir::Expr;
using ir::Index;
using ir::Op;
using ir::Stage;

// All the reductions share these two buffers.
constexpr const char* kPartial = "reduction.partial";
constexpr const char* kTotals = "reduction.totals";

// On two axes, this many rows add up to one of partial results.
constexpr int kRowsInABand = 32;

Index Within(const ir::Dimension& dimension) {
  return Index::Variable(dimension.index) - dimension.range.begin;
}

// How many rows of partial results a box with this first side has.
Index Rows(const Index& side, int axes) {
  return axes == 1 ? 1 : axes == 2 ? CeilDiv(side, kRowsInABand) : side;
}

std::vector<Stage> Lower(Stage sweep) {
  if (!sweep.reduces) return {std::move(sweep)};
  const ir::ReduceOp op =
      std::exchange(sweep.reduces, {}).value_or(ir::ReduceOp{});
  const std::vector<ir::Dimension> box = sweep.box;
  const int axes = static_cast<int>(box.size());
  const Index last = Index::Variable(box.back().index);
  Index row;
  Index place;
  if (axes == 2) {
    row = FloorDiv(Within(box[0]), kRowsInABand);
    place = Mod(Within(box[0]), kRowsInABand);
  } else if (axes == 3) {
    row = Within(box[0]);
    place = Within(box[1]);
  }
  sweep.kind = Stage::Kind::kReduce;
  sweep.outputs = {Accumulate(op, ir::Read(kPartial, 0, {row, last}),
                              sweep.outputs[0].value, place)};
  row = Index::Variable("row");
  Stage fold = {
      .name = sweep.name + "_totals",
      .kind = Stage::Kind::kReduce,
      .type = ir::ScalarType::kFloat64,
      .box = {{"row", {0, Rows(box[0].range.size(), axes)}}, box.back()},
      .outputs = {Accumulate(op, ir::Read(kTotals, 0, {last}),
                             ir::Read(kPartial, 0, {row, last}), row)},
      .description = {"the partial results of " + sweep.name},
      .where = sweep.where};
  return {std::move(sweep), std::move(fold)};
}

}  // namespace

Expr Combine(ir::ReduceOp op, Expr a, Expr b) {
  if (op == ir::ReduceOp::kSum) return a + b;
  // These keep a NaN in their first operand, and drop one in their second.
  const Expr both =
      ir::Make(op == ir::ReduceOp::kMin ? Op::kMin : Op::kMax, {a, b});
  return ir::Make(Op::kSelect, {ir::Make(Op::kNotEqual, {b, b}), b, both});
}

ir::Assignment Accumulate(ir::ReduceOp op, Expr target, Expr value,
                          const Index& place) {
  if (place == 0) return {target, value};
  return {target, ir::Make(Op::kSelect, {ir::IndexValue(place),
                                         Combine(op, target, value), value})};
}

void AddReduceStages(const ir::Reduce& reduce, const ir::Program& program,
                     ir::StagedProgram& staged) {
  const int axes = program.grid.axes;
  if (ir::Find(staged.buffers, kPartial) == nullptr) {
    const Index length = ir::GridSize(axes - 1);
    staged.buffers.push_back({.name = kPartial,
                              .role = ir::Buffer::Role::kPartial,
                              .type = program.type,
                              .shape = {Rows(ir::GridSize(0), axes), length}});
    staged.buffers.push_back({.name = kTotals,
                              .role = ir::Buffer::Role::kPartial,
                              .type = ir::ScalarType::kFloat64,
                              .shape = {length}});
  }
  const Stage sweep = {
      .name = "reduce_" + reduce.name,
      .type = program.type,
      .box = GridBox(program, reduce.region),
      .outputs = {{.target = ir::Read(kPartial, 0, {}),
                   .value = reduce.value,
                   .where = reduce.where}},
      .description = {"reduce " + reduce.name + " = " +
                      std::string(
                          ir::kReduceNames[static_cast<int>(reduce.op)]) +
                      "(" + Describe(reduce.value, program) + ")" +
                      (reduce.region.empty() ? "" : " on " + reduce.region)},
      .where = reduce.where,

      .reduces = reduce.op};
  ir::host::Reduce finish = {reduce.name, reduce.op, kTotals};
  for (const ir::Dimension& dimension : sweep.box)
    finish.box.push_back(dimension.range);
  staged.step.push_back({sweep});
  staged.step.push_back({std::move(finish)});
}

ir::StagedProgram LowerReductions(ir::StagedProgram staged) {
  staged.step = ir::ReplaceWork<Stage>(staged.step, Lower);
  return staged;
}

}  // namespace lamina::passes
