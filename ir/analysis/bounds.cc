#include "ir/analysis/bounds.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <vector>

#include "ir/expr.h"
#include "ir/stage.h"
#include "ir/stencil.h"
#include "ir/traverse.h"

namespace lamina::ir {
namespace {

// What `stencil` needs of its operand over `box`; absent if it has no taps.
std::optional<OffsetBox> UnderStencil(OffsetBox box, const Stencil& stencil) {
  int first = stencil.first;
  int last = stencil.last();
  const auto is_zero = [&](int tap) {
    return stencil.weights[tap - stencil.first] == 0;
  };
  while (first <= last && is_zero(first)) ++first;
  while (first <= last && is_zero(last)) --last;
  if (first > last) return std::nullopt;
  box.lowest[stencil.axis] += first;
  box.highest[stencil.axis] += last;
  return box;
}

void Include(const OffsetBox& box, OffsetBox& total) {
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    total.lowest[axis] = std::min(total.lowest[axis], box.lowest[axis]);
    total.highest[axis] = std::max(total.highest[axis], box.highest[axis]);
  }
}

}  // namespace

ExprMap<OffsetBox> NeededOffsets(const std::vector<Expr>& roots) {
  ExprMap<OffsetBox> needed;
  for (const Expr root : roots) needed.try_emplace(root);
  const std::vector<Expr> nodes = PostOrder(roots);
  for (const Expr node : std::views::reverse(nodes)) {
    const auto found = needed.find(node);
    if (found == needed.end()) continue;
    const std::optional<OffsetBox> box =
        node.op() == Op::kStencil ? UnderStencil(found->second, node.stencil())
                                  : found->second;
    if (!box) continue;
    for (const Expr operand : node.operands()) {
      Include(*box, needed.try_emplace(operand, *box).first->second);
    }
  }
  return needed;
}

std::map<ReadKey, Halo> ReadReach(const std::vector<Expr>& roots) {
  std::map<ReadKey, Halo> reach;
  for (const auto& [node, box] : NeededOffsets(roots)) {
    if (node.op() != Op::kRead) continue;
    const Offset offset = node.offset();
    Halo halo;
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      halo.before[axis] = -(box.lowest[axis] + offset[axis]);
      halo.after[axis] = box.highest[axis] + offset[axis];
    }
    Halo& total = reach[{node.name(), node.level()}];
    total = Union(total, halo);
  }
  return reach;
}

Halo Union(const Halo& a, const Halo& b) {
  Halo both;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    both.before[axis] = std::max(a.before[axis], b.before[axis]);
    both.after[axis] = std::max(a.after[axis], b.after[axis]);
  }
  return both;
}

}  // namespace lamina::ir
