// Turns numbers into pixels. plot.h chooses which numbers.

#ifndef LAMINA_IO_DRAW_H_
#define LAMINA_IO_DRAW_H_

#include <cstdint>

#include "absl/types/span.h"
#include "io/png.h"

namespace lamina::io {

struct Drawing {
  Image image;
  // The values at the two ends of the scale.
  double low = 0;
  double high = 0;
};

struct MatrixAxis {
  int64_t length;
  int64_t stride;
};

// `values` against their index, with a rule at zero.
Drawing DrawLine(absl::Span<const double> values);

// A matrix as colours, resampled to a size that is comfortable to look at.
Drawing DrawColorMap(absl::Span<const double> values, MatrixAxis down,
                     MatrixAxis across, double clip_percentile);

}  // namespace lamina::io

#endif  // LAMINA_IO_DRAW_H_
