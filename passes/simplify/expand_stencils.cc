#include "passes/simplify/expand_stencils.h"

#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/stencil.h"
#include "ir/traverse.h"

namespace lamina::passes {
namespace {

using ir::Expr;
using ir::Offset;
using ir::Op;

Offset AtTap(Offset offset, const ir::Stencil& stencil, int tap) {
  offset[stencil.axis] += stencil.first + tap;
  return offset;
}

class Expander {
 public:
  Expr Expand(Expr e, const Offset& offset) {
    ir::ExprMap<Expr>& done = done_[offset];
    if (const auto found = done.find(e); found != done.end()) {
      return found->second;
    }
    const Expr result = Build(e, offset);
    done.emplace(e, result);
    return result;
  }

 private:
  Expr Build(Expr e, const Offset& offset) {
    if (e.op() == Op::kStencil) return SumOfTaps(e, offset);
    if (!e.subscripts().empty()) return ir::Shift(e, offset);
    std::vector<Expr> operands = e.operands();
    for (Expr& operand : operands) operand = Expand(operand, offset);
    return ir::WithOperands(e, std::move(operands));
  }

  Expr SumOfTaps(Expr e, const Offset& offset) {
    const ir::Stencil& stencil = e.stencil();
    Expr sum;
    for (int tap = 0; tap < stencil.weights.size(); ++tap) {
      const double weight = stencil.weights[tap];
      if (weight == 0) continue;
      sum = sum + ir::Constant(weight) *
                      Expand(e.operand(0), AtTap(offset, stencil, tap));
    }
    return sum /
           ir::Make(Op::kPower, {ir::Spacing(stencil.axis),
                                 ir::Constant(stencil.order.value_or(0))});
  }

  std::map<Offset, ir::ExprMap<Expr>> done_;
};

}  // namespace

std::vector<Expr> ExpandStencils(const std::vector<Expr>& roots) {
  Expander expander;
  std::vector<Expr> expanded = roots;
  for (Expr& root : expanded) root = expander.Expand(root, {});
  return expanded;
}

std::optional<ir::ExprMap<int>> CountCopies(const std::vector<Expr>& roots,
                                            int64_t limit) {
  ir::ExprMap<std::set<Offset>> needed;
  for (const Expr root : roots) needed[root].insert(Offset{});
  ir::ExprMap<int> copies;
  int64_t nodes = 0;
  const std::vector<Expr> order = ir::PostOrder(roots);
  for (auto e = order.rbegin(); e != order.rend(); ++e) {
    const std::set<Offset> offsets = std::move(needed[*e]);
    copies[*e] = static_cast<int>(offsets.size());
    const bool is_stencil = e->op() == Op::kStencil;
    const ir::Stencil& stencil = e->stencil();
    nodes +=
        std::ssize(offsets) * (is_stencil ? std::ssize(stencil.weights) : 1);
    if (nodes > limit) return std::nullopt;
    for (const Expr operand : e->operands()) {
      std::set<Offset>& inner = needed[operand];
      if (!is_stencil) inner.insert(offsets.begin(), offsets.end());
      for (int tap = 0; tap < stencil.weights.size(); ++tap) {
        if (stencil.weights[tap] == 0) continue;
        for (const Offset& offset : offsets) {
          inner.insert(AtTap(offset, stencil, tap));
        }
      }
    }
  }
  return copies;
}

}  // namespace lamina::passes
