#include "tests/support/verify_pass.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "ir/cluster.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/module.h"
#include "ir/stage.h"
#include "ir/statement.h"
#include "ir/step.h"
#include "ir/time_tiles.h"
#include "ir/traverse.h"
#include "ir/verify.h"
#include "passes/lower/allocate.h"
#include "passes/pipeline.h"

namespace lamina::testing {
namespace {

using Names = std::set<std::string>;

class Verifier {
 public:
  Verifier(std::string_view pass, const passes::Unit& unit)
      : pass_(pass), unit_(unit) {}

  absl::Status Run() {
    using enum passes::Unit::Level;
    if (unit_.level == kClusters) CheckClusters();
    if (unit_.level == kStages) CheckStages();
    if (unit_.level == kKernels) CheckKernels();
    if (unit_.level == kModule) CheckModule();
    return status_;
  }

 private:
  void Require(bool holds, std::string_view invariant,
               std::string_view subject) {
    if (!holds)
      status_.Update(absl::InternalError(
          absl::StrCat("after ", pass_, ", ", subject,
                       " breaks an invariant: ", invariant)));
  }

  bool HasRun(std::string_view pass) const {
    const std::vector<std::string_view> names = passes::PassNames();
    return std::ranges::find(names, pass) <= std::ranges::find(names, pass_);
  }

  void CheckClusters() {
    Names known = unit_.names.declared();
    const auto check = [&](ir::Expr value) {
      for (const ir::Expr read : ir::Collect({value}, ir::Op::kRead))
        Require(known.contains(read.name()), "it is defined before its use",
                read.name());
    };
    for (const ir::ClusteredStatement& statement : unit_.extracted.statements) {
      const auto* cluster = std::get_if<ir::Cluster>(&statement);
      if (cluster == nullptr) continue;
      for (const std::vector<ir::Temporary>& pass : cluster->producers) {
        for (const auto& [name, value] : pass) {
          check(value);
          Require(known.insert(name).second, "names are unique", name);
        }
      }
      for (const ir::Equation& equation : cluster->equations)
        check(equation.value);
    }
  }

  template <typename Work>
  void CheckTree(const ir::Step<Work>& step,
                 const std::vector<ir::Scalar>& scalars) {
    ir::ForEachNode(step, [&](const ir::StepNode<Work>& node, int64_t period) {
      const auto* repeat = node.template As<ir::host::Repeat>();
      const auto* stop = node.template As<ir::host::Stop>();
      const bool every = node.template As<ir::host::Every>() != nullptr;
      const bool tile = node.template As<ir::host::Tile>() != nullptr;
      Require(node.body.empty() || repeat || every || tile,
              "only blocks have a body", "the step");
      Require(period == 1 || !(repeat || every), "every holds no block",
              "the step");
      Require(!tile || (step.size() == 1 && &node == step.data()),
              "a tile holds the whole step", "the step");
      if (repeat || stop) {
        const std::string& name = repeat ? repeat->count : stop->condition;
        Require(ir::Find(scalars, name) != nullptr, "scalars are defined",
                name);
      }
      Require(unit_.target.distributed ||
                  node.template As<ir::host::Exchange>() == nullptr,
              "only ranks exchange", "the step");
    });
  }

  void CheckStages() {
    const ir::StagedProgram& staged = unit_.staged;
    std::vector<const ir::Step<ir::Stage>*> steps;
    steps.reserve(staged.defaults.size() + 2);
    for (const ir::DefaultValue& value : staged.defaults)
      steps.push_back(&value.stages);
    steps.insert(steps.end(), {&staged.prepare, &staged.step});
    Names written, names;
    for (const ir::Step<ir::Stage>* step : steps) {
      CheckTree(*step, staged.scalars);
      for (const ir::Stage* stage : ir::WorkIn(*step)) {
        Require(!stage->outputs.empty(), "a stage has an output", stage->name);
        Require(names.insert(stage->name).second || !HasRun("stages"),
                "names are unique", stage->name);
        for (const ir::Assignment& output : stage->outputs) {
          for (const ir::Expr e : ir::PostOrder({output.value})) {
            Require(e.op() != ir::Op::kStencil || !HasRun("simplify"),
                    "stencils are expanded", stage->name);
            if (e.op() == ir::Op::kRead) CheckRead(e, written);
          }
          written.insert(output.target.name());
          CheckRead(output.target, written);
        }
      }
    }
  }

  void CheckRead(ir::Expr read, const Names& written) {
    using Role = ir::Buffer::Role;
    const ir::Buffer* buffer = ir::Find(unit_.staged.buffers, read.name());
    Require(buffer != nullptr, "what is accessed has a buffer", read.name());
    if (buffer == nullptr) return;
    Require(read.level() <= 1 && read.level() > -buffer->slots,
            "its level is stored", read.name());
    const bool computed = buffer->role == Role::kTemporary ||
                          buffer->role == Role::kHoisted ||
                          buffer->role == Role::kProfile;
    Require(!computed || written.contains(read.name()),
            "it is computed before its use", read.name());
  }

  void CheckKernels() {
    for (const auto* step : {&unit_.planned.prepare, &unit_.planned.step}) {
      CheckTree(*step, unit_.planned.storage.scalars);
      for (const ir::Kernel* kernel : ir::WorkIn(*step)) {
        for (int i = 0; i < kernel->stage.box.size(); ++i) {
          int64_t last_step = 0;
          for (const ir::Loop& loop : kernel->sweep.loops) {
            if (loop.dimension == i) last_step = loop.step;
          }
          Require(last_step == 1, "each dimension ends in a loop of step 1",
                  kernel->stage.name);
        }
      }
    }
  }

  void CheckIndex(const ir::Index& index, const Names& scope) {
    ForEachAtom(index, [&](const ir::Atom& atom) {
      // The hardware's and the lanes' numbers start with a dot.
      if (atom.kind == ir::Atom::Kind::kVariable && !atom.name.starts_with('.'))
        Require(scope.contains(atom.name), "an integer is in scope", atom.name);
    });
  }

  void CheckBlock(ir::Block& block, Names scope) {
    for (ir::Stmt& statement : block) {
      Names inner;
      if (const auto* s = statement.As<ir::For>())
        inner = {s->index, ir::StepName(s->index)};
      if (const auto* s = statement.As<ir::Lanes>()) inner = {s->index};
      const ir::Parts parts = PartsOf(statement);
      for (const ir::Index* index : parts.indices) CheckIndex(*index, scope);
      for (const ir::Expr* value : parts.values) {
        for (const ir::Expr read : ir::Collect({*value}, ir::Op::kRead)) {
          Require(scope.contains(read.name()) && read.subscripts().size() == 1,
                  "a read is a position in memory that is in scope",
                  read.name());
          CheckIndex(read.subscripts().front(), scope);
        }
      }
      if (!parts.blocks.empty()) inner.insert(scope.begin(), scope.end());
      for (ir::Block* body : parts.blocks) CheckBlock(*body, inner);
      if (const auto* s = statement.As<ir::LetIndex>()) scope.insert(s->name);
      if (const auto* s = statement.As<ir::Allocate>()) scope.insert(s->name);
    }
  }

  void CheckModule() {
    const ir::Module& module = unit_.module;
    Names scope = {ToString(ir::StepCount()), ToString(ir::CurrentStep()),
                   ToString(ir::TilePoints().begin),
                   ToString(ir::TilePoints().end)};
    for (int axis = 0; axis < module.program.grid.axes; ++axis) {
      for (const ir::Index& given :
           {ir::InnerSize(axis), ir::PartOffset(axis), ir::PartExtent(axis),
            ir::TileRange(axis).begin, ir::TileRange(axis).end,
            ir::PieceRange(axis).begin, ir::PieceRange(axis).end})
        scope.insert(ToString(given));
    }
    for (const ir::PointSet& points : module.program.points)
      scope.insert(ToString(ir::PointCount(points.name)));
    for (const ir::Binding& binding : module.bindings) {
      if (const auto* index = std::get_if<ir::Index>(&binding.value))
        CheckIndex(*index, scope);
      Require(scope.insert(binding.name).second, "an integer is bound once",
              binding.name);
    }
    for (const ir::Allocation& allocation : module.allocations) {
      for (int slot = 0; slot < allocation.buffer.slots; ++slot)
        scope.insert(passes::PointerName(allocation.buffer, slot));
    }
    CheckTree(module.step, module.scalars);
    for (ir::Function function : module.functions) {
      Names given = scope;
      for (const auto& [name, value] : function.launch_integers) {
        CheckIndex(value, scope);
        given.insert(name);
      }
      Names own = given;
      if (HasRun("lower")) {
        own = {function.integers.begin(), function.integers.end()};
        for (const ir::Pointer& pointer : function.pointers)
          own.insert(pointer.name);
        Require(std::ranges::includes(given, own),
                "the host has every argument", function.name());
      }
      CheckBlock(function.body, own);
    }
  }

  const std::string_view pass_;
  const passes::Unit& unit_;
  absl::Status status_;
};

}  // namespace

absl::Status VerifyPass(std::string_view pass, const passes::Unit& unit) {
  if (unit.level == passes::Unit::Level::kProgram)
    return ir::Verify(unit.program);
  return Verifier(pass, unit).Run();
}

}  // namespace lamina::testing
