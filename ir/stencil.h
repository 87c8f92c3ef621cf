// One-dimensional finite-difference operators.
#ifndef LAMINA_IR_STENCIL_H_
#define LAMINA_IR_STENCIL_H_

#include <optional>
#include <vector>

namespace lamina::ir {

// Where a stencil is evaluated, relative to its operand's lattice.
enum class Staggering { kCentered, kStaggered, kUnknown };

// At index i along `axis`, applied to f:
//
//   sum over k of weights[k] * f[i + first + k] / spacing ** order.value_or(0)
struct Stencil {
  // How the source spelled it, so that it prints as source again. Only the
  // printer reads this.
  struct Spelling {
    enum class Side { kCenter, kLeft, kRight };
    int accuracy = 0;  // What `order=` was or defaulted to; 0 for `stencil`.
    std::optional<double> shift;
    Side side = Side::kCenter;
    bool user_weights = false;
    bool operator==(const Spelling&) const = default;
  };

  int axis = 0;
  // The differential order: 0 for an interpolation, absent if unknown.
  std::optional<int> order;
  Staggering staggering = Staggering::kUnknown;
  int first = 0;
  std::vector<double> weights;
  Spelling spelling;

  int last() const { return first + static_cast<int>(weights.size()) - 1; }
  bool operator==(const Stencil&) const = default;
};

}  // namespace lamina::ir

#endif  // LAMINA_IR_STENCIL_H_
