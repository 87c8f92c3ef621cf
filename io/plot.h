// Pictures of arrays: a line for one axis, a colour map for two, and a slice
// for three. Axes of length 1 do not count.
//
// The first axis runs down, so time does in a gather of steps x points. Signed
// data are blue, white and red, symmetric about zero; other data go from dark
// blue to yellow. NaN and infinite values are magenta.

#ifndef LAMINA_IO_PLOT_H_
#define LAMINA_IO_PLOT_H_

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "io/array.h"
#include "io/npy.h"
#include "io/png.h"

namespace lamina::io {

struct PlotOptions {
  // The slice of a 3D array: the axis held fixed (default 1, which leaves a
  // vertical section of an x, y, z grid), and where (default the middle).
  std::optional<int> axis;
  std::optional<int64_t> index;
  // Makes the last axis run down, as depth should in an x, z grid.
  bool transpose = false;
  // The colours saturate beyond this percentile, in (50, 100]. A line is never
  // clipped.
  double clip_percentile = 98;
};

struct Plot {
  Image image;
  Box shown;  // The part of the array in the picture.
  // The values at the two ends of the colour map, or of a line's scale.
  double low = 0;
  double high = 0;
  int64_t non_finite_count = 0;
};

// InvalidArgument if the options do not suit the array.
absl::StatusOr<Plot> RenderPlot(const Array& array,
                                const PlotOptions& options = {});

// The same, holding only the values shown in memory.
absl::StatusOr<Plot> RenderPlot(const NpyReader& file,
                                const PlotOptions& options = {});

}  // namespace lamina::io

#endif  // LAMINA_IO_PLOT_H_
