#include "passes/stages/form_stages.h"

#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/overload.h"
#include "ir/cluster.h"
#include "ir/expr.h"
#include "ir/name_supply.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/step.h"
#include "ir/traverse.h"
#include "passes/simplify/variation.h"
#include "passes/stages/cluster_stages.h"
#include "passes/stages/default_values.h"
#include "passes/stages/describe.h"
#include "passes/stages/point_stages.h"
#include "passes/stages/reductions.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using Role = ir::Buffer::Role;

std::vector<ir::Buffer> DeclaredBuffers(const ir::Program& program) {
  std::vector<ir::Buffer> buffers;
  buffers.reserve(program.fields.size() + program.points.size() +
                  program.arrays.size());
  for (const ir::Field& field : program.fields) {
    buffers.push_back({.name = field.name,
                       .type = field.storage.value_or(program.type),
                       .slots = field.time_order + 1,
                       .axes = field.axes,
                       .regions = field.regions});
  }
  const auto add_rows = [&](const auto& declarations) {
    for (const auto& declaration : declarations) {
      buffers.push_back({.name = declaration.name,
                         .role = Role::kReduction,
                         .type = program.type,
                         .shape = {ir::StepCount()}});
    }
  };
  add_rows(program.reductions);
  add_rows(program.series);
  for (const ir::Attribute& attribute : program.attributes) {
    buffers.push_back({.name = attribute.name,
                       .role = Role::kAttribute,
                       .type = program.type,
                       .shape = {ir::PointCount(attribute.points)},
                       .read_only = true});
  }
  for (const ir::PointSet& points : program.points) {
    buffers.push_back(
        {.name = points.name,
         .role = Role::kPointValues,
         .type = program.type,
         .shape = {ir::StepCount(), ir::PointCount(points.name)}});
  }
  for (const ir::Array& array : program.arrays) {
    buffers.push_back({.name = array.name,
                       .role = Role::kArray,
                       .type = array.type,
                       .shape = array.shape,
                       .layout = array.layout,
                       .read_only = array.role == ir::Array::Role::kInput ||
                                    array.role == ir::Array::Role::kConst});
  }
  return buffers;
}

ir::Stage NestStage(const ir::Nest& nest, const ir::Program& program) {
  ir::Stage stage = {
      .name = nest.name, .kind = ir::Stage::Kind::kNest, .where = nest.where};
  for (const ir::Nest::Loop& loop : nest.loops) {
    stage.box.push_back({loop.index, {0, loop.extent}});
  }
  std::vector<ir::Expr> accesses;
  for (const ir::Nest::Update& update : nest.body) {
    stage.outputs.push_back({.target = update.target,
                             .value = update.value,
                             .mode = update.accumulate
                                         ? ir::Assignment::Mode::kAdd
                                         : ir::Assignment::Mode::kSet,
                             .where = update.where});
    stage.description.push_back(Describe(update.target, program) +
                                (update.accumulate ? " += " : " = ") +
                                Describe(update.value, program));
    accesses.insert(accesses.end(), {update.target, update.value});
  }
  for (const ir::Expr read : ir::Collect(accesses, ir::Op::kRead)) {
    const ir::Array* array = ir::Find(program.arrays, read.name());
    if (array != nullptr && array->type == ir::ScalarType::kFloat64) {
      stage.type = ir::ScalarType::kFloat64;
    }
  }
  return stage;
}

// Leaves `value` to the host.
std::string AddScalar(const std::string& name, ir::Expr value,
                      ir::StagedProgram& staged) {
  staged.scalars.push_back(
      {.name = name, .value = value, .per_step = Variations().Of(value).time});
  return name;
}

}  // namespace

ir::StagedProgram FormStages(
    const ir::Program& program,
    const std::vector<ir::ClusteredStatement>& statements,
    ir::NameSupply& names) {
  const auto& [before, after] = program.options.least_halo;
  ir::StagedProgram staged = {.halo = {before, after},
                              .buffers = DeclaredBuffers(program)};
  staged.defaults = DefaultValues(program, staged.buffers);
  Variations variations(FixedNames(program, staged));
  int clusters = 0;
  // Stages go to `staged.step`, so the blocks around the open one wait here.
  std::vector<ir::Step<ir::Stage>> outer;
  const auto open = [&](ir::host::Statement block) {
    staged.step.push_back({std::move(block)});
    outer.push_back(std::exchange(staged.step, {}));
  };
  const auto close = [&] {
    std::swap(staged.step, outer.back().back().body);
    staged.step = std::move(outer.back());
    outer.pop_back();
  };
  const auto add = absl::Overload(
      [&](const ir::Cluster& s) {
        AddClusterStages(s, clusters++, program, variations, staged);
      },
      [&](const ir::Inject& s) { AddInjectStage(s, program, names, staged); },
      [&](const ir::Sample& s) { AddSampleStage(s, program, names, staged); },
      [&](const ir::Reduce& s) { AddReduceStages(s, program, staged); },
      [&](const ir::Nest& s) {
        staged.step.push_back({NestStage(s, program)});
      },
      [&](const ir::Stop& s) {
        staged.step.push_back({ir::host::Stop{
            AddScalar(names.Next("stop"), s.condition, staged)}});
      },
      [&](const ir::Repeat& s) {
        open(
            ir::host::Repeat{AddScalar(names.Next("passes"), s.count, staged)});
      },
      [&](ir::EndRepeat /*end*/) { close(); });
  const auto period_of = absl::Overload(
      [](const ir::Cluster& s) {
        return s.equations.empty() ? 1 : s.equations.front().every;
      },
      [](const auto& s) -> int64_t {
        if constexpr (requires { s.every; }) return s.every;
        return 1;
      });
  for (const ir::ClusteredStatement& statement : statements) {
    const int64_t period = std::visit(period_of, statement);
    if (period > 1) open(ir::host::Every{period});
    std::visit(add, statement);
    if (period > 1) close();
  }
  return staged;
}

}  // namespace lamina::passes
