#include "passes/stages/time_levels.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/analysis/bounds.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/traverse.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using ir::Expr;
using ir::Stage;
using Box = std::vector<ir::Dimension>;

// How far each stage reads each level, and what it writes.
struct Accesses {
  std::map<ir::ReadKey, ir::Halo> reads;
  std::set<ir::ReadKey> writes;
};

Accesses AccessesOf(const Stage& stage) {
  Accesses accesses = {.reads = ir::ReadReach(Values(stage))};
  for (const ir::Assignment& output : stage.outputs) {
    accesses.writes.emplace(output.target.name(), output.target.level());
  }
  return accesses;
}

// The boxes that cover what `box` leaves of `grid`, each point once.
std::vector<Box> Complement(const Box& box, Box grid) {
  std::vector<Box> slabs;
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    const ir::Range whole = grid[axis].range;
    const ir::Range inside = box[axis].range;
    for (const ir::Range& side : {ir::Range{whole.begin, inside.begin},
                                  ir::Range{inside.end, whole.end}}) {
      if (side.begin == side.end) continue;
      slabs.push_back(grid);
      slabs.back()[axis].range = side;
    }
    grid[axis].range = inside;
  }
  return slabs;
}

// What becomes of one field. Positions are indices into the step.
struct LevelPlan {
  // Before this position, level 1 is not stored: level 0 stands in for it.
  size_t stand_in_until = 0;
  size_t copy_at = 0;
  std::vector<Box> copies = {};
  bool overwrites_oldest = false;
};

class LevelPlanner {
 public:
  LevelPlanner(const std::vector<Stage>& step, const ir::Program& program)
      : step_(step), grid_(GridBox(program)) {
    for (const Stage& stage : step) accesses_.push_back(AccessesOf(stage));
  }

  LevelPlan Plan(const ir::Field& field) const {
    const ir::ReadKey next = {field.name, 1};
    const size_t end = step_.size();
    const size_t first_write = FirstWrite(next);
    const size_t first_change = FirstWrite({field.name, 0});
    const bool on_grid =
        first_write < end && step_[first_write].kind == Stage::Kind::kGrid;
    LevelPlan plan;
    // Where level 1 is first stored, and whether by a copy ahead of that stage.
    size_t stored_at = first_write;
    bool copy_first = !on_grid;
    if (first_change < end && first_change <= first_write) {
      plan.stand_in_until = ClusterStart(first_change);
      copy_first = !on_grid ||
                   !Complement(step_[first_write].box, grid_).empty() ||
                   IsRead(next, plan.stand_in_until, first_write + 1);
      if (copy_first) stored_at = plan.stand_in_until;
    } else {
      plan.stand_in_until = std::min(first_write + 1, end);
    }
    if (copy_first) {
      plan.copy_at = stored_at;
      plan.copies = {grid_};
    } else {
      plan.copy_at = first_write + 1;
      plan.copies = Complement(step_[first_write].box, grid_);
    }
    plan.overwrites_oldest =
        IsOldestFree(field, plan.stand_in_until, stored_at, !copy_first);
    if (plan.overwrites_oldest && field.time_order == 1) plan.copies.clear();
    return plan;
  }

 private:
  size_t FirstWrite(const ir::ReadKey& key) const {
    return std::ranges::find_if(accesses_,
                                [&](const Accesses& accesses) {
                                  return accesses.writes.contains(key);
                                }) -
           accesses_.begin();
  }

  size_t ClusterStart(size_t position) const {
    while (ContinuesCluster(step_, position)) --position;
    return position;
  }

  bool IsRead(const ir::ReadKey& key, size_t begin, size_t end) const {
    for (size_t i = begin; i < end; ++i) {
      if (accesses_[i].reads.contains(key)) return true;
    }
    return false;
  }

  // Whether the oldest level is done with once level 1 is stored. If
  // `pointwise`, the stage that stores it may still read it at its own point.
  // Producers may not: they can be moved into that stage.
  bool IsOldestFree(const ir::Field& field, size_t stand_in_until,
                    size_t stored_at, bool pointwise) const {
    const ir::ReadKey oldest = {field.name, 1 - field.time_order};
    for (size_t i = ClusterStart(stored_at); i < step_.size(); ++i) {
      if (accesses_[i].writes.contains(oldest)) return false;
      std::vector<ir::ReadKey> keys = {oldest};
      if (oldest.second == 0 && i < stand_in_until)
        keys.emplace_back(field.name, 1);
      for (const ir::ReadKey& key : keys) {
        const auto read = accesses_[i].reads.find(key);
        if (read == accesses_[i].reads.end()) continue;
        if (!pointwise || i != stored_at || read->second != ir::Halo{}) {
          return false;
        }
      }
    }
    return true;
  }

  const std::vector<Stage>& step_;
  const Box grid_;
  std::vector<Accesses> accesses_;
};

Stage CopyStage(const ir::Field& field, const Box& box,
                const ir::Program& program) {
  const int axes = program.grid.axes;
  return {.name = "copy_" + field.name,
          .type = program.type,
          .box = box,
          .outputs = {{.target = ir::GridRead(field.name, 1, axes),
                       .value = ir::GridRead(field.name, 0, axes),
                       .where = field.where}},
          .description = {field.name + ".forward = " + field.name},
          .where = field.where};
}

}  // namespace

ir::StagedProgram AssignTimeLevels(ir::StagedProgram staged,
                                   const ir::Program& program) {
  std::vector<Stage>& step = staged.step;
  std::vector<std::vector<Stage>> copies(step.size() + 1);
  std::map<std::string, size_t> stand_in_until;
  const LevelPlanner planner(step, program);
  for (ir::Buffer& buffer : staged.buffers) {
    const ir::Field* field = ir::Find(program.fields, buffer.name);
    if (field == nullptr || field->time_order == 0) continue;
    const LevelPlan plan = planner.Plan(*field);
    buffer.slots = field->time_order + (plan.overwrites_oldest ? 0 : 1);
    stand_in_until[field->name] = plan.stand_in_until;
    for (const Box& box : plan.copies) {
      copies[plan.copy_at].push_back(CopyStage(*field, box, program));
    }
  }
  std::vector<Stage> result = std::move(copies[0]);
  for (size_t i = 0; i < step.size(); ++i) {
    ChangeValues(step[i], ir::Rewriter([&](Expr e) {
                   const bool stands_in = e.op() == ir::Op::kRead &&
                                          e.level() == 1 &&
                                          i < stand_in_until[e.name()];
                   return stands_in ? ir::Read(e.name(), 0, e.subscripts()) : e;
                 }));
    result.push_back(std::move(step[i]));
    std::ranges::move(copies[i + 1], std::back_inserter(result));
  }
  step = std::move(result);
  return staged;
}

}  // namespace lamina::passes
