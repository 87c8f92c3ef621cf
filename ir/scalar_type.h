#ifndef LAMINA_IR_SCALAR_TYPE_H_
#define LAMINA_IR_SCALAR_TYPE_H_

#include <array>
#include <string_view>

namespace lamina::ir {

// Fields, arrays and arithmetic are float32 or float64. A cache may be any.
enum class ScalarType {
  kFloat16,
  kBfloat16,
  kFloat32,
  kFloat64,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
};

// The source's spellings, in the enumerators' order.
inline constexpr std::array<std::string_view, 12> kScalarTypeNames = {
    "float16", "bfloat16", "float32", "float64", "int8",   "int16",
    "int32",   "int64",    "uint8",   "uint16",  "uint32", "uint64"};

constexpr std::string_view Name(ScalarType type) {
  return kScalarTypeNames[static_cast<int>(type)];
}

constexpr int Bytes(ScalarType type) {
  constexpr std::array kBytes = {2, 2, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8};
  return kBytes[static_cast<int>(type)];
}

}  // namespace lamina::ir

#endif  // LAMINA_IR_SCALAR_TYPE_H_
