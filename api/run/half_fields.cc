#include "api/run/half_fields.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "api/names.h"
#include "api/run/buffers.h"
#include "io/array.h"
#include "ir/diagnostic.h"
#include "ir/half_float.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/host/host_memory.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::api {
namespace {

using runtime::HostMemory;

constexpr int kSign = 0x8000;

int Infinity(ir::ScalarType type) { return kSign - (1 << FractionBits(type)); }

// Rounds to the nearest, and to even on a tie. A carry out of the fraction
// lands in the exponent, where it belongs.
uint16_t Encode(double value, ir::ScalarType type) {
  if (std::isnan(value)) return kSign - 1;
  const auto wide = std::bit_cast<uint64_t>(value);
  constexpr uint64_t kOne = uint64_t{1} << 52;
  const int exponent =
      static_cast<int>(wide >> 52 & 0x7ff) - 1023 + ExponentBias(type);
  const uint64_t digits = (wide & (kOne - 1)) | kOne;
  const int dropped =
      std::min(52 - FractionBits(type) + std::max(1 - exponent, 0), 63);
  const uint64_t nearly_half = (uint64_t{1} << (dropped - 1)) - 1;
  const auto rounded = static_cast<int>(
      (digits + nearly_half + (digits >> dropped & 1)) >> dropped);
  const int magnitude =
      (std::max(exponent - 1, 0) << FractionBits(type)) + rounded;
  return (std::signbit(value) ? kSign : 0) |
         std::min(magnitude, Infinity(type));
}

// The value of every bit pattern.
std::vector<double> DecodingTable(ir::ScalarType type) {
  std::vector<double> table(2 * kSign,
                            std::numeric_limits<double>::quiet_NaN());
  const int one = 1 << FractionBits(type);
  for (int bits = 0; bits < Infinity(type); ++bits) {
    const int exponent = bits / one;
    table[bits] = std::ldexp(
        bits % one + (exponent > 0 ? one : 0),
        std::max(exponent, 1) - ExponentBias(type) - FractionBits(type));
  }
  table[Infinity(type)] = std::numeric_limits<double>::infinity();
  for (int bits = 0; bits < kSign; ++bits) table[kSign + bits] = -table[bits];
  return table;
}

// Calls `visit` with each element of a field, in C order, until it returns
// false. A field's rows are contiguous.
template <typename T, typename Visit>
void ForEachElement(T* data, const lamina_buffer& field, const Visit& visit) {
  io::ForEachRow(Extents(field), [&](io::Indices position) {
    T* const row = data + io::Offset(position, Strides(field));
    for (int64_t i = 0; i < field.extent[field.rank - 1]; ++i) {
      if (!visit(row[i * field.stride[field.rank - 1]])) return false;
    }
    return true;
  });
}

}  // namespace

ir::ScalarType StoredType(const Variable& variable,
                          const ir::Program& program) {
  if (!variable.is_field()) return variable.type;
  return program.fields[variable.index].storage.value_or(variable.type);
}

absl::Status FillHalves(const lamina_buffer& halves, ir::ScalarType stored,
                        const runtime::Simulation::Visitor& fill) {
  LAMINA_ASSIGN_OR_RETURN(
      const HostMemory memory,
      HostMemory::Allocate(io::ElementCount(Extents(halves)) * sizeof(double)));
  lamina_buffer copy =
      DenseBuffer(memory.data(), sizeof(double), Extents(halves));
  std::ranges::copy(halves.offset, copy.offset);
  LAMINA_RETURN_IF_ERROR(fill(copy));
  const auto* next = static_cast<const double*>(copy.data);
  ForEachElement(static_cast<uint16_t*>(halves.data), halves,
                 [&](uint16_t& bits) {
                   bits = Encode(*next++, stored);
                   return true;
                 });
  return absl::OkStatus();
}

absl::Status TakeHalves(const lamina_buffer& halves, ir::ScalarType stored,
                        ir::ScalarType wide,
                        const runtime::Simulation::Visitor& take) {
  LAMINA_ASSIGN_OR_RETURN(
      const HostMemory memory,
      HostMemory::Allocate(io::ElementCount(Extents(halves)) * Bytes(wide)));
  lamina_buffer copy = DenseBuffer(memory.data(), Bytes(wide), Extents(halves));
  std::ranges::copy(halves.offset, copy.offset);
  const std::vector<double> table = DecodingTable(stored);
  WithData(copy, [&]<typename T>(T* next) {
    ForEachElement(static_cast<uint16_t*>(halves.data), halves,
                   [&](uint16_t bits) {
                     *next++ = static_cast<T>(table[bits]);
                     return true;
                   });
  });
  return take(copy);
}

double LargestMagnitude(const lamina_buffer& values) {
  double largest = 0;
  WithData(values, [&](const auto* data) {
    ForEachElement(data, values, [&](double value) {
      largest = std::max(largest, std::abs(value));
      return true;
    });
  });
  return largest;
}

absl::Status CheckUnderflow(const ir::Field& field, double largest) {
  // Denormal float16s are 2^-24 apart, so from here up they have 8 bits.
  constexpr double kEnough = 0x1p-17;
  if (largest == 0 || largest >= kEnough) return absl::OkStatus();
  return ir::UserError(
      field.where,
      absl::StrFormat("field '%s' is too small for storage=float16: its "
                      "largest value is about %.2g, and a float16 rounds that "
                      "to a multiple of 6e-08",
                      field.name, largest),
      "use storage=bfloat16, or units that bring the values nearer to 1");
}

}  // namespace lamina::api
