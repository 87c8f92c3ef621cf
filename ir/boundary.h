// What reads beyond the domain give.
#ifndef LAMINA_IR_BOUNDARY_H_
#define LAMINA_IR_BOUNDARY_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "ir/expr.h"

namespace lamina::ir {

enum class Outside { kZero, kEdge, kPeriodic, kOdd, kEven };

// What a mirror multiplies its image by; 0 for any other rule.
constexpr int MirrorSign(Outside rule) {
  return rule == Outside::kOdd ? -1 : rule == Outside::kEven ? 1 : 0;
}

// Before index 0, and after the last. Both are periodic, or neither.
using Sides = std::array<Outside, 2>;

struct OutsideRules {
  // NOLINTNEXTLINE(google-explicit-constructor): one rule stands for all sides.
  OutsideRules(Outside everywhere = Outside::kZero) {
    axes.fill({everywhere, everywhere});
  }

  const Sides& operator[](int axis) const { return axes[axis]; }
  bool Has(Outside rule) const {
    return std::ranges::any_of(axes, [rule](const Sides& sides) {
      return sides[0] == rule || sides[1] == rule;
    });
  }
  bool operator==(const OutsideRules&) const = default;

  std::array<Sides, kMaxAxes> axes;
};

// Whether a mirror decides the end sample on this side: it lies on an odd
// mirror, or half a cell beyond either kind.
constexpr bool HoldsEndSample(Outside rule, int side, bool half) {
  return half ? side == 1 && MirrorSign(rule) != 0 : rule == Outside::kOdd;
}

// `sign` times the sample at `index`.
struct Image {
  int64_t index = 0;
  int sign = 1;
};

// What a read at `index` of an axis gives. Mirrors stand on the end nodes, and
// samples lie half a cell past their index if `half`.
inline Image ImageOf(int64_t index, int64_t size, bool half, Sides sides) {
  if (index >= 0 && index < size) return {index};
  const Outside rule = sides[index < 0 ? 0 : 1];
  if (rule == Outside::kPeriodic) return {(index % size + size) % size};
  if (MirrorSign(rule) != 0)
    index = (index < 0 ? 0 : 2 * (size - 1)) - index - (half ? 1 : 0);
  return {std::clamp<int64_t>(index, 0, size - 1),
          rule == Outside::kEdge ? 1 : MirrorSign(rule)};
}

}  // namespace lamina::ir

#endif  // LAMINA_IR_BOUNDARY_H_
