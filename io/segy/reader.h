#ifndef LAMINA_IO_SEGY_READER_H_
#define LAMINA_IO_SEGY_READER_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "io/array.h"
#include "io/segy/trace_file.h"

namespace lamina::io {

// Whether the name ends in .sgy or .segy, in any letter case.
bool IsSegyPath(std::string_view path);

// Streams SEG-Y samples into the caller's storage. Every fault of the file is
// an InvalidArgument that names it. Const methods may run on several threads.
class SegyReader {
 public:
  enum class End { kReceiver, kSource };

  // Checks the file's headers and size. The shape is then (traces, samples), in
  // file order.
  static absl::StatusOr<SegyReader> Open(std::string_view path);

  // Makes the shape (inlines, crosslines, samples), with the lines ascending by
  // number. The traces may be in any order, but must fill an evenly stepped
  // rectangle once.
  absl::Status ArrangeAsCube();

  const std::string& path() const { return file_.path(); }
  const std::vector<int64_t>& shape() const { return shape_; }
  // 0 if the file gives none.
  double interval_seconds() const { return file_.microseconds() / 1e6; }

  // Stores the box's element (i, j, ...) at `destination[i*strides[0] +
  // j*strides[1] + ...]`. Values too large for float become infinite.
  absl::Status ReadInto(const Box& box, float* destination,
                        Indices strides) const;
  absl::Status ReadInto(const Box& box, double* destination,
                        Indices strides) const;

  // The x, y and depth of one end of each trace, in file order and with the
  // scalars applied. Depth is positive below the datum. Refuses angles, and
  // several receivers that are all at zero.
  absl::StatusOr<std::vector<std::array<double, 3>>> Positions(End end) const;

 private:
  explicit SegyReader(segy::TraceFile file);

  template <typename T>
  absl::Status Read(const Box& box, T* destination, Indices strides) const;

  segy::TraceFile file_;
  std::vector<int64_t> shape_;
  // The trace at each place of a cube, in C order. Empty in file order.
  std::vector<int64_t> cube_traces_;
};

}  // namespace lamina::io

#endif  // LAMINA_IO_SEGY_READER_H_
