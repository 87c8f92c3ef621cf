#include "passes/stages/default_values.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/traverse.h"
#include "passes/stages/describe.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using ir::Expr;
using ir::Index;

Expr AtTime(Expr e, Expr time) {
  return ir::Rewriter(
      [time](Expr node) { return node == ir::Time() ? time : node; })(e);
}

// Writes `declaration.initial`, at `time`, over `box` in each level from
// `oldest` to 0.
template <typename Declaration>
ir::DefaultValue Fill(const Declaration& declaration,
                      const std::vector<ir::Dimension>& box, int oldest,
                      Expr time, const ir::Program& program) {
  const std::string& name = declaration.name;
  const Expr value = AtTime(declaration.initial, time);
  if (value.Is(0)) return {.name = name};
  ir::Stage stage = {
      .name = "default_" + name,
      .kind = ir::Stage::Kind::kGeneral,
      .type = ir::ScalarType::kFloat64,
      .box = box,
      .description = {name + " = " + Describe(declaration.initial, program)},
      .where = declaration.where};
  std::vector<Index> subscripts;
  subscripts.reserve(box.size());
  for (const ir::Dimension& dimension : box) {
    subscripts.push_back(Index::Variable(dimension.index));
  }
  for (int level = 0; level >= oldest; --level) {
    stage.outputs.push_back({.target = ir::Read(name, level, subscripts),
                             .value = value,
                             .where = declaration.where});
  }
  return {.name = name, .stages = {{std::move(stage)}}};
}

// Makes a default read where its point is at `row`, which lies below `rows`.
// The first to ask decides how many rows there are.
void ReadPositions(ir::DefaultValue& value, const std::string& points,
                   const Index& row, const Index& rows,
                   std::vector<ir::Buffer>& buffers) {
  ir::Rewriter read([&](Expr e) {
    for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
      if (e != ir::PointPosition(axis)) continue;
      const std::string name = ir::PositionBuffer(points, axis);
      if (ir::Find(buffers, name) == nullptr) {
        buffers.push_back({.name = name,
                           .role = ir::Buffer::Role::kPointTable,
                           .type = ir::ScalarType::kFloat64,
                           .shape = {rows, ir::PointCount(points)}});
      }
      return ir::Read(name, 0, {row, Index::Variable("point")});
    }
    return e;
  });
  for (ir::Stage* stage : ir::WorkIn(value.stages)) ChangeValues(*stage, read);
}

}  // namespace

std::vector<ir::DefaultValue> DefaultValues(const ir::Program& program,
                                            std::vector<ir::Buffer>& buffers) {
  std::vector<ir::DefaultValue> defaults;
  defaults.reserve(program.fields.size() + program.points.size() +
                   program.arrays.size());
  for (const ir::Field& field : program.fields) {
    defaults.push_back(Fill(field, StoredBox(field, program),
                            std::min(0, 1 - field.time_order), Expr(),
                            program));
    for (ir::Stage* stage : ir::WorkIn(defaults.back().stages))
      stage->regions = field.regions;
  }
  const Expr time = ir::IndexValue(Index::Variable("row")) * ir::TimeStep();
  for (const ir::PointSet& points : program.points) {
    const std::vector<ir::Dimension> box = {
        {"row", {0, ir::StepCount()}},
        {"point", {0, ir::PointCount(points.name)}}};
    defaults.push_back(Fill(points, box, 0, time, program));
    ReadPositions(defaults.back(), points.name, Index::Variable("row"),
                  Max(ir::StepCount(), 1), buffers);
  }
  for (const ir::Attribute& attribute : program.attributes) {
    const ir::Dimension point = {"point",
                                 {0, ir::PointCount(attribute.points)}};
    defaults.push_back(Fill(attribute, {point}, 0, Expr(), program));
    ReadPositions(defaults.back(), attribute.points, 0, 1, buffers);
  }
  for (const ir::Series& series : program.series)
    defaults.push_back(
        Fill(series, {{"row", {0, ir::StepCount()}}}, 0, time, program));
  for (const ir::Array& array : program.arrays) {
    std::vector<ir::Dimension> box;
    box.reserve(array.shape.size());
    for (const Index& extent : array.shape) {
      box.push_back({"dim." + std::to_string(box.size()), {0, extent}});
    }
    defaults.push_back(Fill(array, box, 0, Expr(), program));
  }
  return defaults;
}

}  // namespace lamina::passes
