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

bool Is(const Stage& stage, ir::Action::Kind kind) {
  return stage.kind == Stage::Kind::kHost && stage.action.kind == kind;
}

// Stages over which a field's levels stay where they are. Positions are indices
// into the step.
struct Stretch {
  size_t begin = 0;
  size_t end = 0;
  // Before this position, level 1 is not stored: level 0 stands in for it.
  size_t stand_in_until = 0;
  size_t copy_at = 0;
  std::vector<Box> copies = {};
  bool advances = true;  // At its end.
  bool overwrites_oldest = false;
};

class LevelPlanner {
 public:
  LevelPlanner(const std::vector<Stage>& step, const ir::Program& program)
      : step_(step), program_(program), partners_(step.size()) {
    std::vector<size_t> open;
    for (size_t i = 0; i < step.size(); ++i) {
      accesses_.push_back(AccessesOf(step[i]));
      if (Is(step[i], ir::Action::Kind::kRepeat)) open.push_back(i);
      if (!Is(step[i], ir::Action::Kind::kEndRepeat)) continue;
      partners_[open.back()] = i;
      open.pop_back();
    }
  }

  // The whole step, cut at each end of every repeat that writes level 1.
  std::vector<Stretch> Plan(const ir::Field& field) const {
    const ir::ReadKey next = {field.name, 1};
    std::set<size_t> cuts = {step_.size()};
    for (size_t i = 0; i < step_.size(); ++i) {
      if (FirstWrite(next, i, partners_[i]) < partners_[i])
        cuts.insert({i, partners_[i]});
    }
    std::vector<Stretch> stretches;
    size_t begin = 0;
    for (const size_t end : cuts) {
      stretches.push_back({.begin = std::exchange(begin, end + 1), .end = end});
      Stretch& plan = stretches.back();
      plan.advances =
          cuts.size() == 1 || FirstWrite(next, plan.begin, end) < end;
      Decide(field, plan);
    }
    return stretches;
  }

 private:
  void Decide(const ir::Field& field, Stretch& plan) const {
    const ir::ReadKey next = {field.name, 1};
    const Box grid = StoredBox(field, program_);
    const size_t end = plan.end;
    const size_t first_write = FirstWrite(next, plan.begin, end);
    const size_t first_change = FirstWrite({field.name, 0}, plan.begin, end);
    const bool sweeps = first_write < end &&
                        step_[first_write].kind == Stage::Kind::kGrid &&
                        step_[first_write].every == 1;
    // Where level 1 is first stored, and whether by a copy ahead of that stage.
    size_t stored_at = sweeps ? first_write : UnitStart(first_write, plan);
    bool copy_first = !sweeps;
    if (first_change < end && first_change <= first_write) {
      plan.stand_in_until = UnitStart(first_change, plan);
      copy_first = !sweeps ||
                   !Complement(step_[first_write].box, grid).empty() ||
                   IsRead(next, plan.stand_in_until, first_write + 1);
      if (copy_first) stored_at = plan.stand_in_until;
    } else {
      plan.stand_in_until = std::min(first_write + 1, end);
    }
    if (!plan.advances) {
      plan.overwrites_oldest = !IsRead(next, plan.stand_in_until, end);
      if (plan.overwrites_oldest) return;
    }
    plan.copy_at = copy_first ? stored_at : first_write + 1;
    plan.copies = copy_first ? std::vector<Box>{grid}
                             : Complement(step_[first_write].box, grid);
    plan.overwrites_oldest =
        plan.advances && IsOldestFree(field, plan, stored_at, !copy_first);
  }

  // `end` if there is none.
  size_t FirstWrite(const ir::ReadKey& key, size_t begin, size_t end) const {
    while (begin < end && !accesses_[begin].writes.contains(key)) ++begin;
    return begin;
  }

  // The start of the cluster, or of the repeat within the stretch, that holds
  // `position`.
  size_t UnitStart(size_t position, const Stretch& stretch) const {
    for (size_t i = stretch.begin; i < position; ++i) {
      if (partners_[i] > position) return i;
    }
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
  bool IsOldestFree(const ir::Field& field, const Stretch& plan,
                    size_t stored_at, bool pointwise) const {
    const ir::ReadKey oldest = {field.name, 1 - field.time_order};
    for (size_t i = UnitStart(stored_at, plan); i < plan.end; ++i) {
      if (accesses_[i].writes.contains(oldest)) return false;
      std::vector<ir::ReadKey> keys = {oldest};
      if (oldest.second == 0 && i < plan.stand_in_until)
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
  const ir::Program& program_;
  std::vector<Accesses> accesses_;
  std::vector<size_t> partners_;  // For a repeat, its end; otherwise 0.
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
          .description = {field.name +
                          (program.backward ? ".backward = " : ".forward = ") +
                          field.name},
          .where = field.where,
          .regions = field.regions};
}

}  // namespace

ir::StagedProgram AssignTimeLevels(ir::StagedProgram staged,
                                   const ir::Program& program) {
  std::vector<Stage>& step = staged.step;
  std::vector<std::vector<Stage>> copies(step.size() + 1);
  std::vector<std::set<std::string>> standing_in(step.size());
  const LevelPlanner planner(step, program);
  for (ir::Buffer& buffer : staged.buffers) {
    const ir::Field* field = ir::Find(program.fields, buffer.name);
    if (field == nullptr || field->time_order == 0) continue;
    const std::vector<Stretch> stretches = planner.Plan(*field);
    const bool in_place =
        std::ranges::all_of(stretches, &Stretch::overwrites_oldest);
    buffer.slots = field->time_order + (in_place ? 0 : 1);
    for (const Stretch& plan : stretches) {
      for (size_t i = plan.begin; i < plan.stand_in_until; ++i)
        standing_in[i].insert(field->name);
      if (buffer.slots == 1) continue;
      for (const Box& box : plan.copies)
        copies[plan.copy_at].push_back(CopyStage(*field, box, program));
      if (plan.advances && stretches.size() > 1) {
        copies[plan.end].push_back(
            HostStage({ir::Action::Kind::kAdvance, field->name}));
      }
    }
  }
  std::vector<Stage> result = std::move(copies[0]);
  for (size_t i = 0; i < step.size(); ++i) {
    ChangeValues(step[i], ir::Rewriter([&](Expr e) {
                   const bool stands_in = e.op() == ir::Op::kRead &&
                                          e.level() == 1 &&
                                          standing_in[i].contains(e.name());
                   return stands_in ? ir::Read(e.name(), 0, e.subscripts()) : e;
                 }));
    result.push_back(std::move(step[i]));
    std::ranges::move(copies[i + 1], std::back_inserter(result));
  }
  step = std::move(result);
  return staged;
}

}  // namespace lamina::passes
