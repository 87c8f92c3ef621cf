// The two 16-bit floats, which are stored but never computed in.
#ifndef LAMINA_IR_HALF_FLOAT_H_
#define LAMINA_IR_HALF_FLOAT_H_

#include "ir/scalar_type.h"

namespace lamina::ir {

constexpr bool IsHalfFloat(ScalarType type) {
  return type == ScalarType::kFloat16 || type == ScalarType::kBfloat16;
}

// These three describe any of the four floats.
constexpr int ExponentBits(ScalarType type) {
  if (type == ScalarType::kFloat16) return 5;
  return type == ScalarType::kFloat64 ? 11 : 8;
}

constexpr int FractionBits(ScalarType type) {
  return 8 * Bytes(type) - 1 - ExponentBits(type);
}

// Also the greatest exponent. The least of a normal number is one minus this.
constexpr int ExponentBias(ScalarType type) {
  return (1 << (ExponentBits(type) - 1)) - 1;
}

}  // namespace lamina::ir

#endif  // LAMINA_IR_HALF_FLOAT_H_
