// Finite-difference weights, exact until one final rounding.
#ifndef LAMINA_IR_WEIGHTS_H_
#define LAMINA_IR_WEIGHTS_H_

#include <vector>

namespace lamina::ir {

inline constexpr int kMaxAccuracy = 64;
inline constexpr int kMaxDerivativeOrder = 16;

// The offsets first, first + 1, ..., first + count - 1.
struct Taps {
  int first = 0;
  int count = 0;
  bool operator==(const Taps&) const = default;
};

// The taps around the point `at` for a derivative of this order, where order 0
// interpolates. At a sample or a midpoint they are the fewest symmetric ones
// that reach `accuracy`, which is even. Elsewhere they are the midpoint's.
Taps DefaultTaps(int order, int accuracy, double at);

// The weights that take samples one unit apart to their derivative at `at`.
// `order` is less than the number of taps, and `at` is within 64 of each.
std::vector<double> Weights(int order, Taps taps, double at);

}  // namespace lamina::ir

#endif  // LAMINA_IR_WEIGHTS_H_
