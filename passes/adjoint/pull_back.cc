#include "passes/adjoint/pull_back.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/stencil.h"
#include "ir/traverse.h"
#include "passes/adjoint/activity.h"
#include "passes/adjoint/differentiate.h"

namespace lamina::passes::adjoint {
namespace {

using ir::Expr;
using ir::Make;
using ir::Op;

// From left to right.
std::vector<Expr> FindLeaves(Expr value, Leaves kind, Activity& activity,
                             const ir::ExprSet& joints) {
  std::vector<Expr> leaves;
  ir::ExprSet seen;
  for (std::vector<Expr> open = {value}; !open.empty();) {
    const Expr e = open.back();
    open.pop_back();
    const Activity::Facts facts = activity.Of(e);
    if (!facts.active || !seen.insert(e).second) continue;
    if (e.operands().empty() || e.op() == Op::kStencil || joints.contains(e) ||
        (kind == Leaves::kWithCoefficients && facts.is_constant())) {
      leaves.push_back(e);
      continue;
    }
    const std::vector<Expr> operands = SmoothOperands(e);
    open.insert(open.end(), operands.rbegin(), operands.rend());
  }
  return leaves;
}

// A constant factor with 0 wherever it is not finite. The forward run would
// have failed if it had used it there. Unlike a guard, this costs nothing in a
// step.
Expr MadeFinite(Expr factor, bool scalars_too, Activity& activity) {
  return ir::Rewriter([&](Expr e) {
    if (e.op() == Op::kDivide) {
      const Expr divisor = e.operand(1);
      if (divisor.IsConstant() ||
          (!activity.Of(divisor).on_grid && !scalars_too))
        return e;
      return e.operand(0) *
             Make(Op::kSelect, {Make(Op::kNotEqual, {divisor, Expr()}),
                                ir::Constant(1) / divisor, Expr()});
    }
    if (e.op() != Op::kPower && e.op() != Op::kSqrt && e.op() != Op::kLog)
      return e;
    const Activity::Facts facts = activity.Of(e);
    if ((!facts.singular && !facts.divides) || (!facts.on_grid && !scalars_too))
      return e;
    // Both a NaN and an infinity fail this.
    const Expr finite = Make(Op::kEqual, {e - e, Expr()});
    return Make(Op::kSelect, {finite, e, Expr()});
  })(factor);
}

// Moves minus signs outward, so that opposite values share their operand.
Expr SignOutside(Expr value) {
  return ir::Rewriter([](Expr e) {
    const auto is_negative = [](Expr part) {
      return part.op() == Op::kNegate ||
             (part.IsConstant() && part.value() < 0);
    };
    const auto size = [&](Expr part) {
      return !is_negative(part)  ? part
             : part.IsConstant() ? -part
                                 : part.operand(0);
    };
    if (e.op() == Op::kNegate)
      return is_negative(e.operand(0)) ? size(e.operand(0)) : e;
    if (e.op() < Op::kAdd || e.op() > Op::kDivide) return e;
    const bool first = is_negative(e.operand(0));
    const bool differ = first != is_negative(e.operand(1));
    const bool adds = e.op() == Op::kAdd || e.op() == Op::kSubtract;
    const Op op = !adds || !differ     ? e.op()
                  : e.op() == Op::kAdd ? Op::kSubtract
                                       : Op::kAdd;
    const Expr rest = Make(op, {size(e.operand(0)), size(e.operand(1))});
    return (adds ? first : differ) ? -rest : rest;
  })(value);
}

// The values under stencils that have several users and stencils of their own.
// Their adjoints are added up before they go on, as the values were.
ir::ExprSet Joints(const std::vector<Expr>& roots) {
  std::vector<Expr> operands;
  ir::ExprMap<int> users;
  for (const Expr stencil : ir::Collect(roots, Op::kStencil))
    operands.push_back(stencil.operand(0));
  ir::ExprSet nested, joints;
  for (const Expr e : ir::PostOrder(roots)) {
    if (e.op() == Op::kStencil) nested.insert(e);
    for (const Expr operand : e.operands()) {
      ++users[operand];
      if (nested.contains(operand)) nested.insert(e);
    }
  }
  for (const Expr e : ir::PostOrder(operands)) {
    if (e.op() != Op::kStencil && nested.contains(e) && users[e] > 1)
      joints.insert(e);
  }
  return joints;
}

Expr ApplyTransposed(ir::Stencil stencil, Expr operand) {
  const std::vector<double> own = stencil.weights;
  stencil.first = -stencil.last();
  using Side = ir::Stencil::Spelling::Side;
  ir::Stencil::Spelling& spelling = stencil.spelling;
  if (spelling.shift) spelling.shift = -*spelling.shift;
  if (spelling.side != Side::kCenter)
    spelling.side = spelling.side == Side::kLeft ? Side::kRight : Side::kLeft;
  // The mirror image of an odd derivative is minus a derivative.
  const bool odd = stencil.order.value_or(0) % 2 == 1;
  std::ranges::transform(
      std::views::reverse(own), stencil.weights.begin(),
      [odd](double weight) { return odd ? 0 - weight : weight; });
  const bool negated = operand.op() == Op::kNegate;
  const Expr applied =
      ir::Apply(std::move(stencil), negated ? operand.operand(0) : operand);
  return odd != negated ? -applied : applied;
}

}  // namespace

ir::Offset Opposite(ir::Offset offset) {
  for (int& cells : offset) cells = -cells;
  return offset;
}

std::vector<Partial> Partials(Expr value, Leaves leaves, Activity& activity,
                              const ir::ExprSet& joints) {
  std::vector<Expr> found = FindLeaves(value, leaves, activity, joints);
  // Each coefficient needs a field to add up its gradient, and one material may
  // be in several.
  if (leaves == Leaves::kWithCoefficients) {
    std::vector<Expr> plain =
        FindLeaves(value, Leaves::kPlain, activity, joints);
    if (plain.size() < found.size()) found = std::move(plain);
  }
  const ir::ExprSet all(found.begin(), found.end());
  std::vector<Partial> partials;
  for (const Expr leaf : found) {
    const Expr slope = Differentiate(value, [&](Expr e) -> std::optional<Expr> {
      if (!all.contains(e) && activity.Of(e).active) return std::nullopt;
      return ir::Constant(e == leaf ? 1 : 0);
    });
    if (!slope.Is(0)) partials.push_back({leaf, slope});
  }
  return partials;
}

Expr Scaled(Expr adjoint, const Partial& partial, const Site& site,
            bool exposed, Activity& activity) {
  const Activity::Facts facts = activity.Of(partial.slope);
  if (facts.is_constant() && activity.Of(partial.leaf).evolves && site.recall)
    return adjoint * MadeFinite(partial.slope, site.beyond, activity);
  const Expr slope = facts.evolves && site.recall
                         ? site.recall(partial.slope, site.beyond)
                         : partial.slope;
  return facts.singular || (exposed && facts.divides)
             ? GuardedProduct(adjoint, slope)
             : adjoint * slope;
}

void Puller::Descend(Expr root, Expr adjoint, const Site& site,
                     const ir::ExprSet& joints, std::vector<Flow>& flows) {
  for (Partial partial : Partials(root, site.leaves, activity_, joints)) {
    const bool cancels = partial.slope.op() == Op::kDivide &&
                         partial.slope.operand(1) == site.divisor;
    partial.slope =
        cancels ? partial.slope.operand(0) : partial.slope * site.divisor;
    const Expr leaf = partial.leaf;
    const bool coefficient = site.leaves == Leaves::kWithCoefficients &&
                             activity_.Of(leaf).is_constant();
    const bool goes_on = !coefficient && !leaf.operands().empty();
    const ir::Offset back = !coefficient && leaf.op() == Op::kRead
                                ? Opposite(leaf.offset())
                                : ir::Offset{};
    const bool exposed =
        site.partial || site.beyond || goes_on || back != ir::Offset{};
    const Expr product = Scaled(adjoint, partial, site, exposed, activity_);
    if (goes_on) {
      adjoints_[leaf] = SignOutside(adjoints_[leaf] + product);
    } else {
      flows.push_back({ir::Shift(leaf, back),
                       ir::Shift(SignOutside(product), back), coefficient});
    }
  }
}

std::vector<Flow> Puller::Start(Expr value, Expr adjoint, const Site& site) {
  values_.push_back(value);
  std::vector<Flow> flows;
  Descend(value, adjoint, site, {}, flows);
  return flows;
}

void Puller::Store(const std::function<Expr(Expr)>& store,
                   std::vector<Flow>& flows) {
  ir::ExprMap<Expr> stored;
  const auto replace = [&](Expr& product, bool stores) {
    const bool negated = product.op() == Op::kNegate;
    const Expr size = negated ? product.operand(0) : product;
    if (stores && !stored.contains(size)) stored[size] = store(size);
    if (stored.contains(size))
      product = negated ? -stored.at(size) : stored.at(size);
  };
  for (const Expr e : ir::PostOrder(values_)) {
    if (adjoints_.contains(e)) replace(adjoints_.at(e), /*stores=*/true);
  }
  for (Flow& flow : flows) replace(flow.adjoint, /*stores=*/false);
}

void Puller::Finish(const Site& site, std::vector<Flow>& flows) {
  const Site under = {.recall = site.recall, .beyond = true};
  const std::vector<Expr> order = ir::PostOrder(values_);
  ir::ExprSet joints = Joints(values_);
  for (const Expr e : std::views::reverse(order)) {
    joints.erase(e);
    const auto found = adjoints_.extract(e);
    if (!found) continue;
    if (e.op() == Op::kStencil) {
      Descend(e.operand(0), ApplyTransposed(e.stencil(), found.mapped()), under,
              joints, flows);
    } else {
      Descend(e, found.mapped(), under, joints, flows);
    }
  }
}

std::vector<Flow> PullBack(Expr value, Expr adjoint, const Site& site,
                           Activity& activity) {
  Puller puller(activity);
  std::vector<Flow> flows = puller.Start(value, adjoint, site);
  puller.Finish(site, flows);
  return flows;
}

}  // namespace lamina::passes::adjoint
