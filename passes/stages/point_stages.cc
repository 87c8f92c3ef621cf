#include "passes/stages/point_stages.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/accesses.h"
#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/name_supply.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "passes/stages/describe.h"

namespace lamina::passes {
namespace {

using ir::Expr;
using ir::Index;
using Beyond = ir::PointTable::Beyond;

constexpr int kLinearTaps = 2;
constexpr int kSincTaps = 8;

Index Point() { return Index::Variable("point"); }

std::string TapName(int axis) {
  return "tap_" + std::string(ir::kAxisNames[axis]);
}

Expr PointValue(const std::string& points) {
  return ir::Read(points, 0, {ir::CurrentStep(), Point()});
}

Expr AtThePoint(Expr value, const ir::Program& program) {
  return ir::Rewriter([&program](Expr e) {
    if (!ir::IsPointRead(e)) return e;
    return ir::Find(program.attributes, e.name()) != nullptr
               ? ir::Read(e.name(), 0, {Point()})
               : PointValue(e.name());
  })(value);
}

// `wanted` with the names of its buffers, which are declared on first use.
ir::PointTable DeclareTable(ir::PointTable wanted, ir::ScalarType type,
                            ir::NameSupply& names, ir::StagedProgram& staged) {
  for (const ir::PointTable& table : staged.tables) {
    if (table.points == wanted.points && table.axis == wanted.axis &&
        table.staggered == wanted.staggered && table.beyond == wanted.beyond &&
        table.mirrors == wanted.mirrors && table.as_read == wanted.as_read) {
      return table;
    }
  }
  const std::string axis(ir::kAxisNames[wanted.axis]);
  wanted.indices = names.Next(wanted.points + "_index_" + axis);
  wanted.weights = names.Next(wanted.points + "_weight_" + axis);
  const std::vector<Index> shape = {ir::PointCount(wanted.points), wanted.taps};
  staged.buffers.push_back({.name = wanted.indices,
                            .role = ir::Buffer::Role::kPointTable,
                            .type = ir::ScalarType::kInt32,
                            .shape = shape});
  staged.buffers.push_back({.name = wanted.weights,
                            .role = ir::Buffer::Role::kPointTable,
                            .type = type,
                            .shape = shape});
  staged.tables.push_back(wanted);
  return wanted;
}

// Gives `stage` its box, and weights its one value. With no `landing`, taps
// stay where they are.
void SpreadOverTaps(ir::Stage& stage, const std::string& points,
                    const ir::Lattice& lattice,
                    const std::optional<ir::PointTaps>& landing,
                    const ir::Program& program, ir::NameSupply& names,
                    ir::StagedProgram& staged) {
  const bool linear = ir::Find(program.points, points)->interpolation ==
                      ir::Interpolation::kLinear;
  const int taps = linear ? kLinearTaps : kSincTaps;
  stage.box = {{"point", {0, ir::PointCount(points)}}};
  Expr weight = ir::Constant(1);
  for (int axis = 0; axis < program.grid.axes; ++axis) {
    ir::PointTable table = {.points = points,
                            .axis = axis,
                            .staggered = lattice[axis],
                            .taps = taps};
    if (landing) {
      const auto [before, after] = landing->outside[axis];
      table.beyond =
          before == ir::Outside::kPeriodic ? Beyond::kWrap : Beyond::kSkip;
      table.mirrors = {ir::MirrorSign(before), ir::MirrorSign(after)};
      if (landing->as_read) {
        // A sample has no target on the grid.
        const ir::Field* target =
            ir::Find(program.fields, stage.outputs[0].target.name());
        table.as_read = {
            landing->offset[axis],
            (target != nullptr ? target->staggered : lattice)[axis],
            {before == ir::Outside::kEdge, after == ir::Outside::kEdge}};
      }
    }
    table = DeclareTable(std::move(table), program.type, names, staged);
    stage.box.push_back({TapName(axis), {0, taps}});
    weight = weight * ir::Read(table.weights, 0,
                               {Point(), Index::Variable(TapName(axis))});
  }
  // A tap with no weight adds nothing, even where the value is not finite.
  Expr& value = stage.outputs[0].value;
  value = ir::Make(
      ir::Op::kSelect,
      {ir::Make(ir::Op::kNotEqual, {weight, Expr()}), weight * value, Expr()});
}

}  // namespace

void AddInjectStage(const ir::Inject& inject, const ir::Program& program,
                    ir::NameSupply& names, ir::StagedProgram& staged) {
  ir::Stage stage = {
      .name = "inject_" + inject.points,
      .kind = ir::Stage::Kind::kInject,
      .type = program.type,
      .outputs = {{inject.target, AtThePoint(inject.value, program),
                   ir::Assignment::Mode::kAdd, inject.where}},
      .description = {"inject " + Describe(inject.target, program) +
                      " += " + Describe(inject.value, program)},
      .where = inject.where};
  const ir::PointTaps taps = ir::TapsOf(inject, program);
  SpreadOverTaps(stage, inject.points, taps.lattice, taps, program, names,
                 staged);
  staged.step.push_back({std::move(stage)});
}

void AddSampleStage(const ir::Sample& sample, const ir::Program& program,
                    ir::NameSupply& names, ir::StagedProgram& staged) {
  ir::Stage stage = {
      .name = "sample_" + sample.points,
      .kind = ir::Stage::Kind::kSample,
      .type = program.type,
      .outputs = {{PointValue(sample.points), AtThePoint(sample.value, program),
                   sample.accumulate ? ir::Assignment::Mode::kAdd
                                     : ir::Assignment::Mode::kSum,
                   sample.where}},
      .description = {"sample " + sample.points +
                      (sample.accumulate ? " += " : " = ") +
                      Describe(sample.value, program)},
      .where = sample.where};
  SpreadOverTaps(stage, sample.points, sample.lattice, sample.taps, program,
                 names, staged);
  staged.step.push_back({std::move(stage)});
}

ir::StagedProgram LookUpTaps(ir::StagedProgram staged,
                             const ir::Target& target) {
  // An injection of zero has lost its weights, and does nothing.
  staged.step =
      ir::ReplaceWork<ir::Stage>(staged.step, [](const ir::Stage& stage) {
        const bool idle = stage.kind == ir::Stage::Kind::kInject &&
                          stage.outputs[0].value.Is(0);
        return std::vector(idle ? 0 : 1, stage);
      });
  std::map<std::string, const ir::PointTable*> table_of_weights;
  int last_axis = 0;
  for (const ir::PointTable& table : staged.tables)
    last_axis = std::max(last_axis, table.axis);
  for (ir::PointTable& table : staged.tables) {
    table_of_weights[table.weights] = &table;
    // A sinc's taps along a row make a vector.
    table.consecutive = !target.has_thread_blocks() &&
                        table.taps == kSincTaps && table.axis == last_axis &&
                        table.beyond != Beyond::kWrap;
  }
  for (ir::Stage* stage : ir::WorkIn(staged.step)) {
    if (!stage->has_points()) continue;
    ir::Assignment& output = stage->outputs[0];
    ir::IndexMap samples;
    for (const Expr read : ir::Collect({output.value}, ir::Op::kRead)) {
      const auto found = table_of_weights.find(read.name());
      if (found == table_of_weights.end()) continue;
      const ir::PointTable& table = *found->second;
      const Index first = Point() * table.taps;
      const Index& tap = read.subscripts()[1];
      // On a shorter axis, the last taps would lie in the next row.
      if (table.consecutive && stage->kind == ir::Stage::Kind::kInject)
        stage->guard = {{tap, ir::GridSize(table.axis)}};
      samples.emplace(ir::kAxisNames[table.axis],
                      table.consecutive
                          ? Index::Lookup(table.indices, first) + tap
                          : Index::Lookup(table.indices, first + tap));
    }
    output.target = ir::Substitute(output.target, samples);
    output.value = ir::Substitute(output.value, samples);
  }
  return staged;
}

}  // namespace lamina::passes
