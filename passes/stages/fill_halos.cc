#include "passes/stages/fill_halos.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "ir/analysis/bounds.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "passes/simplify/variation.h"
#include "passes/stages/describe.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using ir::Index;
using ir::Stage;
using Box = std::vector<ir::Dimension>;
using Reaches = std::map<ir::ReadKey, ir::Halo>;

// What `stage` reads beyond the domain that is not simply zero.
Reaches HaloReads(const Stage& stage, const ir::Program& program) {
  Reaches reaches = ReachBeyondDomain(stage);
  std::erase_if(reaches, [&program](const auto& entry) {
    const ir::Field* field = ir::Find(program.fields, entry.first.first);
    return field == nullptr || field->outside == ir::Outside::kZero ||
           entry.second == ir::Halo{};
  });
  return reaches;
}

void Include(const Reaches& more, Reaches& reaches) {
  for (const auto& [key, halo] : more)
    reaches[key] = ir::Union(reaches[key], halo);
}

// The side of `halo` before or after the grid on `axis`. It takes in the
// corners with the later axes.
Box Face(Box grid, const ir::Halo& halo, int axis, bool after) {
  ir::Range& across = grid[axis].range;
  across = after ? ir::Range{across.end, across.end + halo.after[axis]}
                 : ir::Range{-halo.before[axis], 0};
  for (int later = axis + 1; later < grid.size(); ++later) {
    grid[later].range = {-halo.before[later],
                         grid[later].range.end + halo.after[later]};
  }
  return grid;
}

// The subscript of the sample inside the domain that stands for each in
// `range`.
Index Inside(int axis, const ir::Range& range, ir::Outside outside) {
  const Index size = ir::GridSize(axis);
  Index index = Index::Variable(ir::kAxisNames[axis]);
  if (range == ir::Range{0, size}) return index;
  if (outside == ir::Outside::kPeriodic) return ir::Mod(index, size);
  if (range.end == 0) return 0;
  if (range.begin == size) return size - 1;
  if (range.begin != 0) index = ir::Max(index, 0);
  return range.end == size ? index : ir::Min(index, size - 1);
}

bool SameBox(const Box& a, const Box& b) {
  return std::ranges::equal(a, b, {}, &ir::Dimension::range,
                            &ir::Dimension::range);
}

// Stages that fill these halos, one for each different box.
std::vector<Stage> Fills(const Reaches& reaches, const ir::Program& program) {
  const int axes = program.grid.axes;
  std::vector<Stage> fills;
  for (const auto& [key, halo] : reaches) {
    const auto& [name, level] = key;
    const ir::Field& field = *ir::Find(program.fields, name);
    const ir::Expr target = ir::GridRead(name, level, axes);
    for (int face = 0; face < 2 * axes; ++face) {
      const int axis = face / 2;
      const bool after = face % 2 == 1;
      const Box box = Face(GridBox(program), halo, axis, after);
      if (box[axis].range.size() == 0) continue;
      auto fill = std::ranges::find_if(fills, [&box](const Stage& stage) {
        return SameBox(stage.box, box);
      });
      if (fill == fills.end()) {
        fill =
            fills.insert(fill, {.name = "halo_" + name + "_" + box[axis].index +
                                        (after ? "_after" : "_before"),
                                .kind = Stage::Kind::kGeneral,
                                .type = program.type,
                                .box = box,
                                .where = field.where});
      }
      std::vector<Index> source;
      source.reserve(axes);
      for (int i = 0; i < axes; ++i) {
        source.push_back(Inside(i, box[i].range, field.outside));
      }
      fill->outputs.push_back(
          {.target = target,
           .value = ir::Read(name, level, std::move(source)),
           .where = field.where});
      fill->description.push_back(Describe(target, program) +
                                  (field.outside == ir::Outside::kEdge
                                       ? ", outside=edge"
                                       : ", outside=periodic"));
    }
  }
  return fills;
}

// Puts in front of `stages` the fills for all that they and `reaches` need.
void FillFirst(std::vector<Stage>& stages, Reaches reaches,
               const ir::Program& program) {
  for (const Stage& stage : stages) Include(HaloReads(stage, program), reaches);
  const std::vector<Stage> fills = Fills(reaches, program);
  stages.insert(stages.begin(), fills.begin(), fills.end());
}

}  // namespace

ir::StagedProgram FillHalos(ir::StagedProgram staged,
                            const ir::Program& program) {
  std::vector<Reaches> reads;
  Reaches widest;
  for (const Stage& stage : staged.step) {
    reads.push_back(HaloReads(stage, program));
    Include(reads.back(), widest);
  }
  const NameSet fixed = FixedNames(program, staged);
  Reaches filled_once = widest;
  std::erase_if(filled_once, [&fixed](const auto& entry) {
    return !fixed.contains(entry.first.first);
  });

  // No other halo is trusted from the step before.
  std::set<ir::ReadKey> fresh;
  std::vector<Stage> step;
  for (size_t begin = 0, end = 0; begin < staged.step.size(); begin = end) {
    Reaches stale;
    do {
      for (const auto& [key, halo] : reads[end]) {
        if (!filled_once.contains(key) && fresh.insert(key).second) {
          stale[key] = widest[key];
        }
      }
    } while (ContinuesCluster(staged.step, ++end));
    std::ranges::move(Fills(stale, program), std::back_inserter(step));
    for (size_t i = begin; i < end; ++i) {
      step.push_back(staged.step[i]);
      for (const ir::Assignment& output : step.back().outputs) {
        fresh.erase({output.target.name(), output.target.level()});
      }
    }
  }
  staged.step = std::move(step);
  FillFirst(staged.prepare, filled_once, program);
  for (ir::DefaultValue& value : staged.defaults) {
    FillFirst(value.stages, {}, program);
  }
  return staged;
}

}  // namespace lamina::passes
