// What each arithmetic operation means, in float64.
#ifndef LAMINA_IR_ANALYSIS_ARITHMETIC_H_
#define LAMINA_IR_ANALYSIS_ARITHMETIC_H_

#include <cmath>

#include "absl/log/log.h"
#include "ir/expr.h"

namespace lamina::ir {

// Returns `use(f)`, where `f(a, b, c)` computes `op`, which is from kAdd to
// kSelect, and ignores the operands that `op` lacks. A loop inside `use` thus
// chooses its operation once.
template <typename Use>
auto WithArithmetic(Op op, const Use& use) {
  using R = double;
  switch (op) {
    case Op::kAdd:
      return use([](R a, R b, R) { return a + b; });
    case Op::kSubtract:
      return use([](R a, R b, R) { return a - b; });
    case Op::kMultiply:
      return use([](R a, R b, R) { return a * b; });
    case Op::kDivide:
      return use([](R a, R b, R) { return a / b; });
    case Op::kPower:
      return use([](R a, R b, R) { return std::pow(a, b); });
    case Op::kNegate:
      return use([](R a, R, R) { return -a; });
    case Op::kSin:
      return use([](R a, R, R) { return std::sin(a); });
    case Op::kCos:
      return use([](R a, R, R) { return std::cos(a); });
    case Op::kTan:
      return use([](R a, R, R) { return std::tan(a); });
    case Op::kExp:
      return use([](R a, R, R) { return std::exp(a); });
    case Op::kLog:
      return use([](R a, R, R) { return std::log(a); });
    case Op::kSqrt:
      return use([](R a, R, R) { return std::sqrt(a); });
    case Op::kTanh:
      return use([](R a, R, R) { return std::tanh(a); });
    case Op::kAbs:
      return use([](R a, R, R) { return std::abs(a); });
    case Op::kMin:
      return use([](R a, R b, R) { return b < a ? b : a; });
    case Op::kMax:
      return use([](R a, R b, R) { return a < b ? b : a; });
    case Op::kLess:
      return use([](R a, R b, R) { return a < b ? 1.0 : 0.0; });
    case Op::kLessEqual:
      return use([](R a, R b, R) { return a <= b ? 1.0 : 0.0; });
    case Op::kEqual:
      return use([](R a, R b, R) { return a == b ? 1.0 : 0.0; });
    case Op::kNotEqual:
      return use([](R a, R b, R) { return a != b ? 1.0 : 0.0; });
    case Op::kSelect:
      return use([](R a, R b, R c) { return a != 0 ? b : c; });
    default:
      LOG(FATAL) << "operation " << static_cast<int>(op)
                 << " is not arithmetic";
  }
}

inline double Arithmetic(Op op, double a, double b, double c) {
  return WithArithmetic(op, [=](auto f) { return f(a, b, c); });
}

}  // namespace lamina::ir

#endif  // LAMINA_IR_ANALYSIS_ARITHMETIC_H_
