#include "passes/stages/fuse_layers.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_join.h"
#include "ir/accesses.h"
#include "ir/analysis/bounds.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/step.h"
#include "ir/traverse.h"
#include "passes/stages/layers.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using ir::Expr;
using ir::Stage;

// Bounds on the work for each update, and on the depth of the fused values.
constexpr size_t kFarthestReader = 64;
constexpr int kDeepestValue = 1000;

// A buffer and one of its slots, which several time levels may share.
using Slot = std::pair<std::string, int64_t>;

struct Accesses {
  std::set<Slot> writes;
  std::set<Slot> reads;
  std::set<Slot> reads_nearby;  // At other points than its own.
};

bool Meet(const std::set<Slot>& a, const std::set<Slot>& b) {
  return std::ranges::any_of(a, [&b](const Slot& s) { return b.contains(s); });
}

bool HasBox(const Stage& stage, const std::vector<ir::Dimension>& box) {
  return std::ranges::equal(stage.box, box, {}, &ir::Dimension::range,
                            &ir::Dimension::range);
}

class Fuser {
 public:
  Fuser(ir::StagedProgram& staged, const ir::Program& program)
      : staged_(staged), program_(program) {}

  // Goes backward, so that the updates between one and its reader are gone.
  void Fuse(ir::Step<Stage>& block) {
    for (size_t i = block.size(); i-- > 0;) {
      Fuse(block[i].body);
      const Stage* update = block[i].work();
      if (update == nullptr || !CanMove(*update) ||
          (i > 0 && ContinuesCluster(block[i - 1].work(), update)))
        continue;
      if (Stage* reader = FindReader(block, i)) {
        MoveInto(*update, *reader);
        block.erase(block.begin() + i);
      }
    }
  }

 private:
  const ir::Field* FieldOf(const ir::Assignment& output) const {
    return ir::Find(program_.fields, output.target.name());
  }

  Slot SlotOf(const std::string& name, int level) const {
    return {name,
            ir::Mod(level, ir::Find(staged_.buffers, name)->slots).constant()};
  }

  Accesses AccessesOf(const Stage& stage) const {
    Accesses all;
    for (const ir::Assignment& output : stage.outputs)
      all.writes.insert(SlotOf(output.target.name(), output.target.level()));
    for (const auto& [key, reach] : ir::ReadReach(Values(stage))) {
      const Slot slot = SlotOf(key.first, key.second);
      all.reads.insert(slot);
      if (reach != ir::Halo{}) all.reads_nearby.insert(slot);
    }
    return all;
  }

  // The axis, if the field's layers all lie across one and span the others.
  std::optional<int> AxisOf(const ir::Field& field) const {
    const std::vector<Layer> layers = LayersOf(field, program_);
    for (const Layer& layer : layers) {
      const ir::Region& region = *ir::Find(program_.regions, layer.region);
      for (int axis = 0; axis < program_.grid.axes; ++axis) {
        if (axis != layers.front().axis &&
            (region.bounds[axis].begin || region.bounds[axis].end))
          return std::nullopt;
      }
    }
    return layers.empty() ? std::nullopt : std::optional(layers.front().axis);
  }

  // A plan that names the update, or caches its field, expects its kernel.
  bool IsPlanned(const Stage& update, const std::string& field) const {
    const auto caches = [&](const ir::Directive& directive) {
      const auto* request = std::get_if<ir::CacheRequest>(&directive);
      return request != nullptr && request->source.value == field;
    };
    return std::ranges::any_of(program_.plans, [&](const ir::Plan& plan) {
      return plan.subject.value == field ||
             plan.subject.value.starts_with(update.name) ||
             std::ranges::any_of(plan.directives, caches);
    });
  }

  // A field that rounds, or that a mirror holds, does not give back just what
  // was written.
  bool CanMove(const Stage& update) const {
    return update.kind == Stage::Kind::kGrid && !update.regions.empty() &&
           std::ranges::all_of(update.outputs, [&](const ir::Assignment& out) {
             const ir::Field* field = FieldOf(out);
             return field != nullptr && AxisOf(*field) && !field->storage &&
                    !ir::HasHeldSamples(*field, program_.grid) &&
                    HasBox(update, StoredBox(*field, program_)) &&
                    out.value.depth() < kDeepestValue &&
                    !IsPlanned(update, field->name);
           });
  }

  // The first later stage that the update cannot pass, if it can join that one.
  Stage* FindReader(ir::Step<Stage>& block, size_t place) const {
    const Accesses own = AccessesOf(*block[place].work());
    for (size_t i = place + 1;
         i < std::min(block.size(), place + kFarthestReader); ++i) {
      Stage* stage = block[i].work();
      if (stage == nullptr) return nullptr;
      const Accesses other = AccessesOf(*stage);
      if (Meet(own.writes, other.writes)) return nullptr;
      if (!Meet(own.writes, other.reads)) {
        if (Meet(own.reads, other.writes)) return nullptr;
        continue;
      }
      const bool sweeps_fields =
          stage->kind == Stage::Kind::kGrid && stage->regions.empty() &&
          HasBox(*stage, GridBox(program_)) &&
          std::ranges::all_of(stage->outputs, [&](const ir::Assignment& out) {
            return FieldOf(out) != nullptr && out.value.depth() < kDeepestValue;
          });
      return sweeps_fields && !Meet(own.writes, other.reads_nearby) &&
                     !Meet(own.reads_nearby, other.writes)
                 ? stage
                 : nullptr;
    }
    return nullptr;
  }

  Expr Mask(const ir::Field& field) {
    const int axis = AxisOf(field).value_or(0);
    const ir::Index index = ir::Index::Variable(ir::kAxisNames[axis]);
    const Expr mask = ir::Read(MaskName(field), 0, {index});
    if (ir::Find(staged_.buffers, mask.name()) != nullptr) return mask;
    ir::Index within = 0;
    for (const std::string& region : field.regions) {
      const auto [begin, end] = ir::RegionRange(region, axis);
      within = Max(within, Min(Min(index + 1 - begin, end - index), 1));
    }
    staged_.buffers.push_back({.name = mask.name(),
                               .role = ir::Buffer::Role::kProfile,
                               .type = program_.type,
                               .axes = {axis}});
    staged_.prepare.push_back(
        {Stage{.name = "mask_" + field.regions.front(),
               .kind = Stage::Kind::kGeneral,
               .type = program_.type,
               .box = {GridBox(program_)[axis]},
               .outputs = {{.target = mask, .value = ir::IndexValue(within)}},
               .description = {mask.name() + " = 1 on " +
                               absl::StrJoin(field.regions, ", ")}}});
    return mask;
  }

  void MoveInto(Stage update, Stage& reader) {
    std::map<Slot, Expr> updated;
    for (ir::Assignment& output : update.outputs) {
      output.value = ir::Make(ir::Op::kSelect,
                              {Mask(*FieldOf(output)), output.value, Expr()});
      updated[SlotOf(output.target.name(), output.target.level())] =
          output.value;
    }
    // A stencil can undo a subscript's offset, hence the shift.
    ChangeValues(reader, ir::Rewriter([&](Expr e) {
                   if (e.op() != ir::Op::kRead) return e;
                   const auto found = updated.find(SlotOf(e.name(), e.level()));
                   return found == updated.end()
                              ? e
                              : ir::Shift(found->second, e.offset());
                 }));
    reader.outputs.insert(reader.outputs.end(), update.outputs.begin(),
                          update.outputs.end());
    reader.description.insert(reader.description.begin(),
                              update.description.begin(),
                              update.description.end());
  }

  ir::StagedProgram& staged_;
  const ir::Program& program_;
};

}  // namespace

ir::StagedProgram FuseLayers(ir::StagedProgram staged,
                             const ir::Program& program) {
  Fuser(staged, program).Fuse(staged.step);
  return staged;
}

}  // namespace lamina::passes
