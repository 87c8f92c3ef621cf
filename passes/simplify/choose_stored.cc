#include "passes/simplify/choose_stored.h"

#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <vector>

#include "ir/expr.h"
#include "ir/traverse.h"
#include "passes/simplify/closure.h"
#include "passes/simplify/count.h"
#include "passes/simplify/expand_stencils.h"
#include "passes/simplify/outermost.h"
#include "passes/simplify/variation.h"

namespace lamina::passes {
namespace {

using ir::Expr;
using ir::Offset;
using ir::Op;

// Costs are counted in half operations, to break ties.
constexpr int64_t kOperation = 2;
// A new array takes memory, so it must save more than two operations.
constexpr int64_t kNewArray = 5;
constexpr int64_t kTranscendental = 1000 * kOperation;

// Moves expressions so that their first read of the whole grid has no offset.
class Centering {
 public:
  explicit Centering(int axes) : axes_(axes) {}

  Offset Anchor(Expr e) { return FirstOffset(e).value_or(Offset{}); }

  Expr Center(Expr e) {
    const Offset anchor = e.op() == Op::kRead ? e.offset() : Anchor(e);
    if (anchor == Offset{}) return e;
    auto found = shifters_.find(anchor);
    if (found == shifters_.end()) {
      const Offset back = {-anchor[0], -anchor[1], -anchor[2]};
      const auto shift_leaf = [back](Expr node) {
        return node.operands().empty() ? ir::Shift(node, back) : node;
      };
      found = shifters_.emplace(anchor, ir::Rewriter(shift_leaf)).first;
    }
    return found->second(e);
  }

 private:
  std::optional<Offset> FirstOffset(Expr e) {
    if (e.op() == Op::kRead && e.subscripts().size() == axes_)
      return e.offset();
    if (const auto found = offsets_.find(e); found != offsets_.end()) {
      return found->second;
    }
    std::optional<Offset> offset;
    for (const Expr operand : e.operands()) {
      if (!offset) offset = FirstOffset(operand);
    }
    return offsets_[e] = offset;
  }

  int axes_;
  ir::ExprMap<std::optional<Offset>> offsets_;
  std::map<Offset, ir::Rewriter> shifters_;
};

int64_t OperationCost(Expr e, const StorageCosts& costs) {
  const Op op = e.op();
  if (IsTranscendental(op)) return kTranscendental;
  if (!costs.repeated || op == Op::kNegate) return 0;
  if (op == Op::kDivide || op == Op::kSqrt) return costs.division * kOperation;
  if (op == Op::kStencil) return std::ssize(e.stencil().weights) * kOperation;
  return kOperation;
}

// Each fixed node is two items of a closure problem: that its value is needed,
// and that it is computed. A node that is needed but not computed is streamed.
class StorageProblem {
 public:
  StorageProblem(const std::vector<Expr>& roots, const StorageCosts& costs,
                 Variations& variations, Centering& centering,
                 const std::function<bool(Expr)>& is_profile)
      : centering_(centering) {
    const ir::ExprMap<int> copies = *CountCopies(roots);
    std::vector<Expr> always_needed = roots;
    for (const Expr e : ir::PostOrder(roots)) {
      if (!variations.Of(e).coefficient()) {
        always_needed.insert(always_needed.end(), e.operands().begin(),
                             e.operands().end());
        continue;
      }
      const auto [entry, added] =
          needed_.emplace(centering.Center(e), static_cast<int>(costs_.size()));
      const int needed = entry->second;
      const int computed = needed + 1;
      const int64_t operation = OperationCost(e, costs);
      if (added && e.operands().empty()) {
        const bool streamed = costs.repeated && !is_profile(e);
        costs_.insert(costs_.end(),
                      {streamed ? costs.stream * kOperation : 0, 0});
      } else if (added) {
        const int64_t stored = costs.stream * kOperation + kNewArray +
                               (costs.repeated ? 0 : operation);
        costs_.insert(costs_.end(), {stored, -stored});
        requirements_.emplace_back(computed, needed);
        for (const Expr operand : e.operands()) {
          if (!variations.Of(operand).coefficient()) continue;
          requirements_.emplace_back(computed, Needed(operand));
        }
      }
      if (!e.operands().empty()) costs_[computed] += operation * copies.at(e);
    }
    // What is needed whatever the choice costs nothing more for being needed.
    for (const Expr e : always_needed) {
      if (variations.Of(e).coefficient()) costs_[Needed(e)] = 0;
    }
    chosen_ = CheapestClosure(costs_, requirements_);
  }

  bool IsComputed(Expr e) { return chosen_[Needed(e) + 1]; }

 private:
  int Needed(Expr e) { return needed_.at(centering_.Center(e)); }

  Centering& centering_;
  ir::ExprMap<int> needed_;
  std::vector<int64_t> costs_;
  std::vector<Requirement> requirements_;
  std::vector<bool> chosen_;
};

}  // namespace

std::vector<Expr> StoreInvariants(std::vector<Expr> roots, int axes,
                                  const StorageCosts& costs,
                                  Variations& variations,
                                  const StoreFunction& store) {
  Centering centering(axes);
  // A profile is too small to count as a stream.
  StorageProblem problem(
      roots, costs, variations, centering,
      [axes](Expr read) { return read.subscripts().size() < axes; });
  OutermostRewriter replace([&](Expr e) -> std::optional<Expr> {
    if (e.operands().empty() || !variations.Of(e).coefficient() ||
        problem.IsComputed(e)) {
      return std::nullopt;
    }
    return ir::GridRead(store(centering.Center(e)), 0, axes,
                        centering.Anchor(e));
  });
  for (Expr& root : roots) root = replace(root);
  return roots;
}

}  // namespace lamina::passes
