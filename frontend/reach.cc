#include "frontend/reach.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "frontend/limits.h"
#include "frontend/scope.h"
#include "frontend/suggest.h"
#include "frontend/values.h"
#include "ir/accesses.h"
#include "ir/boundary.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/print.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"

namespace lamina::frontend {
namespace {

using ir::Expr;
using ir::Op;

// The offsets from `low` to `high`, both included.
struct Box {
  ir::Offset low = {};
  ir::Offset high = {};
  bool operator==(const Box&) const = default;

  void Include(const Box& other) {
    for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }

  // What `e` reads of its operands or its field, when it is needed on this box.
  Box Through(Expr e) const {
    Box box = *this;
    if (e.op() == Op::kStencil) {
      box.low[e.axis()] += e.stencil().first;
      box.high[e.axis()] += e.stencil().last();
    }
    const ir::Offset offset = e.offset();
    for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
      box.low[axis] += offset[axis];
      box.high[axis] += offset[axis];
    }
    return box;
  }

  double Volume() const {
    double volume = 1;
    for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
      volume *= high[axis] - low[axis] + 1;
    }
    return volume;
  }
};

void Include(Expr e, const Box& box, ir::ExprMap<Box>& boxes) {
  boxes.emplace(e, box).first->second.Include(box);
}

absl::Status CheckFootprint(const Evaluation& evaluation,
                            const std::vector<Expr>& nodes,
                            const ir::Program& program) {
  ir::ExprMap<Box> needed = {{evaluation.value, {}}};
  // An upper bound on the distinct offsets that a node is needed at.
  ir::ExprMap<double> copies = {{evaluation.value, 1}};
  double operations = 0;
  for (const Expr e : std::views::reverse(nodes)) {
    const Box box = needed[e].Through(e);
    if (std::ranges::min(box.low) < -kMaxReach ||
        std::ranges::max(box.high) > kMaxReach) {
      return ir::UserError(evaluation.where,
                           absl::StrCat("the expression reads more than ",
                                        kMaxReach, " cells from its point"),
                           "lower the orders, or store a part in a field");
    }
    if (const auto& target = evaluation.overwritten;
        target && e.op() == Op::kRead && e.name() == target->name() &&
        e.level() == target->level() && box != Box{}) {
      return ir::UserError(
          evaluation.where,
          absl::StrCat("the equation reads ",
                       Quote(ir::ToSource(*target, program)),
                       " at other points while it writes it, so the result "
                       "would depend on the order of the points"),
          absl::StrCat("write to the next time level (",
                       program.backward ? ".backward" : ".forward",
                       ") or to another field"));
    }
    const double count = std::min(copies[e], needed[e].Volume());
    operations += count;
    for (const Expr operand : e.operands()) {
      Include(operand, box, needed);
      copies[operand] +=
          count * (e.op() == Op::kStencil ? e.stencil().weights.size() : 1);
    }
  }
  if (operations <= kMaxExpandedOperations) return absl::OkStatus();
  return ir::UserError(
      evaluation.where,
      absl::StrCat("the nested stencils expand to more than ",
                   kMaxExpandedOperations, " operations a point"),
      "store an inner derivative in a field");
}

// The offsets that stay inside the domain from every point of `region`, with
// the default shape and parameters.
Box Margins(const ir::Region* region, const ir::Program& program) {
  Box margins;
  for (int axis = 0; region != nullptr && axis < program.grid.axes; ++axis) {
    double size = program.grid.shape[axis];
    for (const Expr cells : program.grid.pad[axis])
      size += DefaultValue(cells, program).value_or(0);
    const auto position = [&](const std::optional<Expr>& bound, double absent) {
      const double value =
          bound ? DefaultValue(*bound, program).value_or(absent) : absent;
      return std::clamp(value < 0 ? value + size : value, 0.0, size);
    };
    const auto& [begin, end] = region->bounds[axis];
    margins.low[axis] = -static_cast<int>(position(begin, 0));
    margins.high[axis] = static_cast<int>(size - position(end, size));
  }
  return margins;
}

// Finds divisors, bases and logarithms that are zero beyond the domain.
class OutsideChecker {
 public:
  OutsideChecker(const Evaluation& evaluation, const std::vector<Expr>& nodes,
                 Scope& scope)
      : evaluation_(evaluation),
        nodes_(nodes),
        scope_(scope),
        margins_(Margins(evaluation.region, scope.program())) {}

  absl::Status Run() {
    for (const Expr e : nodes_) NoteReads(e);
    ir::ExprMap<Box> needed = {{evaluation_.value, {}}};
    for (const Expr e : std::views::reverse(nodes_)) {
      if (!needed.contains(e)) continue;
      const Box box = needed[e];
      if (const std::optional<Expr> operand = MustNotBeZero(e);
          operand && outside_(*operand).Is(0) && Leaves(box, *operand)) {
        return Refuse(e, *operand);
      }
      for (int i = 0; i < e.operands().size(); ++i) {
        if (!DiscardedOutside(e, i))
          Include(e.operand(i), box.Through(e), needed);
      }
    }
    return absl::OkStatus();
  }

 private:
  bool IsZeroBeyond(Expr e, int axis, int side) const {
    if (e.op() != Op::kRead) return false;
    const ir::Program& program = scope_.program();
    const ir::Field* field = ir::Find(program.fields, e.name());
    return field != nullptr &&
           std::ranges::count(ir::AxesOf(*field, program.grid), axis) > 0 &&
           field->outside[axis][side] == ir::Outside::kZero;
  }

  bool IsZeroOutside(Expr e) const {
    for (int face = 0; face < 2 * scope_.axes(); ++face) {
      if (IsZeroBeyond(e, face / 2, face % 2)) return true;
    }
    return false;
  }

  Expr FoldOutside(Expr e) const {
    if (IsZeroOutside(e)) return {};
    if (e.op() != Op::kStencil || !e.operand(0).IsConstant()) return e;
    // A user's weights may add up to anything, whatever the order.
    double sum = 0;
    double rounding = 0;
    for (const double weight : e.stencil().weights) {
      sum += weight;
      rounding += 1e-12 * std::abs(weight);
    }
    if (e.operand(0).Is(0) || std::abs(sum) <= rounding) return {};
    if (e.stencil().order.value_or(0) > 0) return e;
    return std::abs(sum - 1) <= rounding ? e.operand(0)
                                         : ir::Constant(sum) * e.operand(0);
  }

  void NoteReads(Expr e) {
    if (IsZeroOutside(e)) Include(e, Box{}.Through(e), reads_);
    for (const Expr operand : e.operands()) {
      if (reads_.contains(operand)) {
        Include(e, reads_[operand].Through(e), reads_);
      }
    }
  }

  std::optional<Expr> MustNotBeZero(Expr e) const {
    if (e.op() == Op::kDivide) return e.operand(1);
    if (e.op() == Op::kLog ||
        (e.op() == Op::kPower &&
         DefaultValue(e.operand(1), scope_.program()).value_or(0) < 0)) {
      return e.operand(0);
    }
    return std::nullopt;
  }

  // Whether `where` chooses its other branch beyond the domain.
  bool DiscardedOutside(Expr e, int operand) {
    if (e.op() != Op::kSelect) return false;
    const Expr condition = outside_(e.operand(0));
    return condition.IsConstant() && operand == (condition.Is(0) ? 1 : 2);
  }

  // Whether `e`, needed on `box`, lies beyond the domain for some point. An
  // offset that all its reads share moves it.
  bool Leaves(const Box& box, Expr e) {
    const Box& reads = reads_[e];
    for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
      const int shared = std::clamp(0, reads.low[axis], reads.high[axis]);
      const auto is_zero = [&](int side) {
        return std::ranges::any_of(ir::Collect({e}, Op::kRead), [&](Expr read) {
          return IsZeroBeyond(read, axis, side);
        });
      };
      if ((box.low[axis] + shared < margins_.low[axis] && is_zero(0)) ||
          (box.high[axis] + shared > margins_.high[axis] && is_zero(1))) {
        return true;
      }
    }
    return false;
  }

  absl::Status Refuse(Expr e, Expr operand) const {
    const std::string_view role = e.op() == Op::kDivide ? "divisor"
                                  : e.op() == Op::kLog
                                      ? "argument of log"
                                      : "base of a negative power";
    Words fields;
    for (const Expr read : ir::Collect({operand}, Op::kRead)) {
      if (IsZeroOutside(read) && std::ranges::count(fields, read.name()) == 0) {
        fields.push_back(read.name());
      }
    }
    return ir::UserError(
        scope_.placer().OriginOf(e, evaluation_.where),
        absl::StrCat("this ", role,
                     " is zero outside the domain, where a stencil needs it"),
        absl::StrCat("declare ",
                     fields.empty() ? "its fields" : Enumerate(fields),
                     " with outside=edge"));
  }

  const Evaluation& evaluation_;
  const std::vector<Expr>& nodes_;
  Scope& scope_;
  const Box margins_;
  // For each node, where it reads the fields that are zero outside.
  ir::ExprMap<Box> reads_;
  ir::Rewriter outside_{[this](Expr e) { return FoldOutside(e); }};
};

}  // namespace

absl::Status CheckReach(const Evaluation& evaluation, Scope& scope) {
  const std::vector<Expr> nodes = ir::PostOrder({evaluation.value});
  LAMINA_RETURN_IF_ERROR(scope.placer().Charge(nodes.size(), evaluation.where));
  LAMINA_RETURN_IF_ERROR(CheckFootprint(evaluation, nodes, scope.program()));
  return OutsideChecker(evaluation, nodes, scope).Run();
}

}  // namespace lamina::frontend
