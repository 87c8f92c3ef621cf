#ifndef LAMINA_IO_PICTURE_COLOR_BAR_H_
#define LAMINA_IO_PICTURE_COLOR_BAR_H_

#include "io/picture/palette.h"
#include "io/picture/parts.h"
#include "io/png.h"

namespace lamina::io::picture {

// The part of `area` that the scale runs up. An end beyond which values are
// clipped is drawn pointed, and the point takes the rest.
Rect ColorBarBody(Rect area, const Palette& palette);

void PaintColorBar(Image& image, Rect area, const Palette& palette);

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_COLOR_BAR_H_
