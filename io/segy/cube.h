#ifndef LAMINA_IO_SEGY_CUBE_H_
#define LAMINA_IO_SEGY_CUBE_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "io/segy/trace_file.h"

namespace lamina::io::segy {

struct Cube {
  int64_t inlines = 0;
  int64_t crosslines = 0;
  // The trace at each place, in C order and by ascending line numbers.
  std::vector<int64_t> traces;
};

// Places the traces by their line numbers, which must fill an evenly stepped
// rectangle once.
absl::StatusOr<Cube> FindCube(const TraceFile& file);

}  // namespace lamina::io::segy

#endif  // LAMINA_IO_SEGY_CUBE_H_
