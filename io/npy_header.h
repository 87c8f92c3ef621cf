#ifndef LAMINA_IO_NPY_HEADER_H_
#define LAMINA_IO_NPY_HEADER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "io/array.h"

namespace lamina::io {

// No header that ParseNpyHeader accepts is longer.
inline constexpr int64_t kMaxNpyHeaderBytes = 1 << 17;

// What comes before the values in a .npy file.
struct NpyHeader {
  char kind = 'f';  // NumPy's letter: b(ool), i(nt), u(nsigned) or f(loat).
  int item_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<int64_t> shape;  // Its size in bytes fits in an int64_t.
  int64_t data_offset = 0;
};

// Parses the start of a file. An error gives the cause and the remedy, and
// leaves naming the file to the caller.
absl::StatusOr<NpyHeader> ParseNpyHeader(std::string_view bytes);

// The header of a little-endian floating-point array in C order. It is padded
// to `least_bytes`, so that it can replace a longer one.
std::string FormatNpyHeader(int item_bytes, Indices shape,
                            int64_t least_bytes = 0);

}  // namespace lamina::io

#endif  // LAMINA_IO_NPY_HEADER_H_
