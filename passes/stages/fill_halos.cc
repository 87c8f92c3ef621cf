#include "passes/stages/fill_halos.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "ir/accesses.h"
#include "ir/analysis/bounds.h"
#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "passes/simplify/variation.h"
#include "passes/stages/boundary_stages.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using ir::Stage;
using Levels = std::set<ir::ReadKey>;

// What is read of one level of a field, beyond the box that a process holds.
struct Need {
  ir::Halo filled = {};
  ir::Halo received = {};
  bool corners = false;
};
using Needs = std::map<ir::ReadKey, Need>;

void Include(const Need& more, Need& need) {
  need = {ir::Union(need.filled, more.filled),
          ir::Union(need.received, more.received),
          need.corners || more.corners};
}

void Include(const Needs& more, Needs& needs) {
  for (const auto& [key, need] : more) Include(need, needs[key]);
}

Need NeedOf(ir::Expr read, const ir::Field& field, const Stage& stage,
            const ir::Grid& grid) {
  const ir::Halo overhang = Overhang(stage);
  const ir::Offset offset = read.offset();
  Need need;
  int axes_left = 0;
  for (const int axis : ir::AxesOf(field, grid)) {
    const int before = std::max(-offset[axis], 0);
    const int after = std::max(offset[axis], 0);
    // A process samples its own taps, and those past an end that it holds.
    const bool own_taps = stage.kind == Stage::Kind::kSample &&
                          field.outside[axis][0] != ir::Outside::kPeriodic;
    need.filled.before[axis] = before + overhang.before[axis];
    need.filled.after[axis] = after + overhang.after[axis];
    need.received.before[axis] = own_taps ? before : need.filled.before[axis];
    need.received.after[axis] = own_taps ? after : need.filled.after[axis];
    const ir::Halo& used =
        field.outside[axis] == ir::Sides{} ? need.received : need.filled;
    if (used.before[axis] + used.after[axis] > 0) ++axes_left;
  }
  need.corners = axes_left > 1 && need.received != ir::Halo{};
  return need;
}

class HaloFiller {
 public:
  HaloFiller(const ir::Program& program, const ir::Target& target)
      : program_(program), target_(target) {}

  Needs NeedsOf(const Stage& stage) const {
    Needs needs;
    if (stage.kind == Stage::Kind::kNest) return needs;
    for (const ir::Expr read : ir::Collect(Values(stage), ir::Op::kRead)) {
      const ir::Field* field = ir::Find(program_.fields, read.name());
      if (field == nullptr) continue;
      Include(NeedOf(read, *field, stage, program_.grid),
              needs[{read.name(), read.level()}]);
    }
    return needs;
  }

  // Puts in front of `stages` all that they and `needs` want, after holding
  // `levels` and whatever is read.
  void FillFirst(std::vector<Stage>& stages, Needs needs, Levels levels) const {
    for (const Stage& stage : stages) Include(NeedsOf(stage), needs);
    for (const auto& [key, need] : needs) levels.insert(key);
    std::vector<Stage> first = HoldStages(levels, program_, target_);
    Refresh(needs, 1, first);
    stages.insert(stages.begin(), first.begin(), first.end());
  }

  // No halo is trusted from the step or the pass before. Those of the `fixed`
  // fields are left out, and go in `once`.
  std::vector<Stage> FillStep(const std::vector<Stage>& stages,
                              const NameSet& fixed, Needs& once) {
    std::vector<Needs> reads;
    Needs widest;
    for (const Stage& stage : stages) {
      Include(reads.emplace_back(NeedsOf(stage)), widest);
    }
    for (const auto& [key, need] : widest) {
      if (fixed.contains(key.first)) once[key] = need;
    }
    // The caller replaces a frame between steps.
    for (const ir::Field& field : program_.fields) {
      if (field.save > 0) unheld_.emplace(field.name, 0);
    }
    for (size_t begin = 0, end = 0; begin < stages.size(); begin = end) {
      Needs read;
      do {
        Include(reads[end], read);
      } while (ContinuesCluster(stages, ++end));
      const int64_t every = stages[begin].every;
      Levels levels;
      Needs stale;
      for (const auto& [key, need] : read) {
        if (unheld_.erase(key) > 0) levels.insert(key);
        if (once.contains(key) || !Wants(need) ||
            (fresh_.contains(key) && every % fresh_[key] == 0))
          continue;
        fresh_[key] = every;
        stale[key] = widest[key];
      }
      Hold(levels);
      Refresh(stale, every, step_);
      for (size_t i = begin; i < end; ++i) Append(stages[i]);
    }
    Hold(unheld_);
    return std::move(step_);
  }

 private:
  bool Wants(const Need& need) const { return need.filled != ir::Halo{}; }

  void Hold(const Levels& levels) {
    for (Stage& hold : HoldStages(levels, program_, target_))
      step_.push_back(std::move(hold));
  }

  void Append(const Stage& stage) {
    using Kind = ir::Action::Kind;
    const Kind action = stage.action.kind;
    if (stage.kind == Stage::Kind::kHost &&
        (action == Kind::kRepeat || action == Kind::kEndRepeat ||
         action == Kind::kAdvance)) {
      Hold(std::exchange(unheld_, {}));
      fresh_.clear();
    }
    for (const ir::Assignment& output : stage.outputs) {
      const ir::ReadKey key = {output.target.name(), output.target.level()};
      fresh_.erase(key);
      if (ir::Find(program_.fields, key.first) != nullptr) unheld_.insert(key);
    }
    step_.push_back(stage);
  }

  // Corners travel one axis at a time, from the last axis to the first. If no
  // field needs any, the exchanges of all the axes are one.
  void Refresh(const Needs& needs, int64_t every,
               std::vector<Stage>& stages) const {
    Reaches reaches;
    bool corners = false;
    for (const auto& [key, need] : needs) {
      reaches[key] = need.filled;
      corners |= need.corners;
    }
    for (int axis = program_.grid.axes - 1; axis >= 0; --axis) {
      for (Stage& fill : FillStages(reaches, axis, program_, target_)) {
        fill.every = every;
        stages.push_back(std::move(fill));
      }
      if (!target_.distributed || (!corners && axis > 0)) continue;
      ir::Action exchange = {.kind = ir::Action::Kind::kExchange,
                             .every = every};
      for (const auto& [key, need] : needs) {
        const ir::Transfer transfer = TransferOf(key, need, axis, corners);
        if (transfer.halo != ir::Halo{}) exchange.transfers.push_back(transfer);
      }
      if (!exchange.transfers.empty())
        stages.push_back(HostStage(std::move(exchange)));
    }
  }

  static ir::Transfer TransferOf(const ir::ReadKey& key, const Need& need,
                                 int axis, bool one_axis) {
    ir::Transfer transfer = {key.first, key.second, need.received};
    for (int i = 0; one_axis && i < ir::kMaxAxes; ++i) {
      if (i != axis) transfer.halo.before[i] = transfer.halo.after[i] = 0;
      if (i <= axis || !need.corners) continue;
      transfer.corners.before[i] = need.filled.before[i];
      transfer.corners.after[i] = need.filled.after[i];
    }
    return transfer;
  }

  const ir::Program& program_;
  const ir::Target& target_;
  std::vector<Stage> step_;
  std::map<ir::ReadKey, int64_t> fresh_;  // With the `every` of their fills.
  Levels unheld_;                         // Written since they were last held.
};

}  // namespace

ir::StagedProgram FillHalos(ir::StagedProgram staged,
                            const ir::Program& program,
                            const ir::Target& target) {
  HaloFiller filler(program, target);
  Needs once;
  staged.step = filler.FillStep(staged.step, FixedNames(program, staged), once);
  Levels inputs;
  for (const ir::Field& field : program.fields) {
    for (int level = 0; level == 0 || level > -field.time_order; --level)
      inputs.emplace(field.name, level);
  }
  filler.FillFirst(staged.prepare, once, inputs);
  for (ir::DefaultValue& value : staged.defaults)
    filler.FillFirst(value.stages, {}, {});
  return staged;
}

}  // namespace lamina::passes
