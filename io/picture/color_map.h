// Paints a matrix as colours.

#ifndef LAMINA_IO_PICTURE_COLOR_MAP_H_
#define LAMINA_IO_PICTURE_COLOR_MAP_H_

#include <cstdint>

#include "absl/types/span.h"
#include "io/picture/palette.h"
#include "io/picture/parts.h"
#include "io/png.h"

namespace lamina::io::picture {

struct MatrixAxis {
  int64_t length;
  int64_t stride;
};

// Resamples `values` to fill `panel`.
void PaintColorMap(Image& image, Rect panel, absl::Span<const double> values,
                   MatrixAxis down, MatrixAxis across, const Palette& palette);

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_COLOR_MAP_H_
