#include "passes/adjoint/reverse_nests.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/analysis/evaluate.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/traverse.h"
#include "passes/adjoint/differentiate.h"
#include "passes/adjoint/pull_back.h"
#include "passes/adjoint/transposer.h"

namespace lamina::passes::adjoint {
namespace {

using ir::Expr;
using ir::Op;
using Update = ir::Nest::Update;

class NestReverser {
 public:
  NestReverser(const ir::Nest& nest, std::optional<int> repeat, Transposer& t)
      : nest_(nest), repeat_(repeat), t_(t) {
    for (const Update& update : nest.body)
      written_.insert(update.target.name());
  }

  ReversedNest Run() && {
    std::vector<Update> reverse;
    bool ordered = false;
    for (const Update& update : nest_.body) {
      if (t_.activity.IsActive(update.target.name())) {
        const std::vector<Update> own = Reverse(update);
        reverse.insert(reverse.begin(), own.begin(), own.end());
        ordered |= !update.accumulate || Changes(update.value);
      }
      forward_.push_back(update);
    }
    ir::IndexMap descending;
    for (const ir::Nest::Loop& loop : nest_.loops) {
      if (ordered)
        descending[loop.index] =
            loop.extent - 1 - ir::Index::Variable(loop.index);
    }
    for (Update& update : reverse) {
      update.target = ir::Substitute(update.target, descending);
      update.value = ir::Substitute(update.value, descending);
    }
    result_.forward.emplace_back(
        ir::Nest{nest_.name, nest_.loops, std::move(forward_), nest_.where});
    if (!reverse.empty())
      result_.reverse = {t_.scope.Name(nest_.name + "_reverse"), nest_.loops,
                         std::move(reverse), nest_.where};
    return std::move(result_);
  }

 private:
  // Whether it reads what this nest writes.
  bool Changes(Expr value) const {
    return std::ranges::any_of(
        ir::Collect({value}, Op::kRead),
        [this](Expr read) { return written_.contains(read.name()); });
  }

  Expr AdjointOf(Expr leaf) {
    return ir::Read(
        t_.ArrayOf(leaf.name()), 0,
        leaf.op() == Op::kRead ? leaf.subscripts() : std::vector<ir::Index>{0});
  }

  std::vector<Update> Reverse(const Update& update) {
    const ir::Array& target = *ir::Find(t_.primal.arrays, update.target.name());
    const Expr own = AdjointOf(update.target);
    const Update clear = {own, Expr(), false, update.where};
    const bool reads_target =
        std::ranges::count(ir::Collect({update.value}, Op::kRead), target.name,
                           &Expr::name) > 0;
    std::vector<Update> updates;
    Expr adjoint = own;
    if (reads_target) {
      adjoint =
          ir::Read(t_.scope.Add(ir::Array{.name = target.name + "_element",
                                          .shape = {1},
                                          .type = target.type}),
                   0, {0});
      updates.push_back({adjoint, own, false, update.where});
      if (!update.accumulate) updates.push_back(clear);
    }
    for (const auto& [leaf, slope] :
         Partials(update.value, Leaves::kPlain, t_.activity)) {
      const Expr factor = repeat_ ? Recall(slope, target, update) : slope;
      updates.push_back({AdjointOf(leaf),
                         t_.activity.Of(slope).singular
                             ? GuardedProduct(adjoint, factor)
                             : adjoint * factor,
                         true, update.where});
    }
    if (!reads_target && !update.accumulate) updates.push_back(clear);
    return updates;
  }

  std::string Tape(std::vector<ir::Index> shape, const ir::Array& like) {
    const std::string name = t_.scope.Add(ir::Array{.name = "tape",
                                                    .shape = std::move(shape),
                                                    .type = like.type,
                                                    .where = nest_.where,
                                                    .taped = true});
    t_.result.tape.push_back({name, 1, repeat_.value_or(-1)});
    return name;
  }

  // Arrays that other nests write are copied whole. A slope that changes within
  // this one is kept for each iteration.
  Expr Recall(Expr slope, const ir::Array& target, const Update& update) {
    if (!Changes(slope) &&
        std::ranges::none_of(ir::PostOrder({slope}), ir::IsReduced)) {
      return ir::Rewriter([this](Expr e) {
        const bool evolves =
            e.op() == Op::kRead && t_.activity.Evolves(e.name());
        return evolves ? ir::Read(CopyOf(e.name()), 0, e.subscripts()) : e;
      })(slope);
    }
    std::vector<ir::Index> shape, iteration;
    for (const ir::Nest::Loop& loop : nest_.loops) {
      // The innermost loops of a deep nest share the last dimension.
      if (shape.size() < ir::kMaxRank) {
        shape.emplace_back(1);
        iteration.emplace_back(0);
      }
      shape.back() = shape.back() * loop.extent;
      iteration.back() =
          iteration.back() * loop.extent + ir::Index::Variable(loop.index);
    }
    const Expr kept =
        ir::Read(Tape(std::move(shape), target), 0, std::move(iteration));
    forward_.push_back({kept, slope, false, update.where});
    return kept;
  }

  const std::string& CopyOf(const std::string& name) {
    std::string& copy = copies_[name];
    if (!copy.empty()) return copy;
    const ir::Array& array = *ir::Find(t_.primal.arrays, name);
    copy = Tape(array.shape, array);
    ir::Nest nest = ir::DefaultNest(array);
    nest.name = t_.scope.Name("keep_" + name);
    Update& update = nest.body.front();
    update.value = std::exchange(update.target,
                                 ir::Read(copy, 0, update.target.subscripts()));
    result_.forward.emplace_back(std::move(nest));
    return copy;
  }

  const ir::Nest& nest_;
  const std::optional<int> repeat_;
  Transposer& t_;
  std::set<std::string> written_;
  std::map<std::string, std::string> copies_;
  std::vector<Update> forward_;
  ReversedNest result_;
};

}  // namespace

ReversedNest ReverseNest(const ir::Nest& nest, std::optional<int> repeat,
                         Transposer& t) {
  return NestReverser(nest, repeat, t).Run();
}

}  // namespace lamina::passes::adjoint
