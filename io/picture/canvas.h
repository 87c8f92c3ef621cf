// Marks on an image. Whatever falls outside it is dropped.

#ifndef LAMINA_IO_PICTURE_CANVAS_H_
#define LAMINA_IO_PICTURE_CANVAS_H_

#include "io/picture/parts.h"
#include "io/png.h"

namespace lamina::io::picture {

inline constexpr Color kPaper = {255, 255, 255};
inline constexpr Color kInk = {40, 40, 40};
inline constexpr Color kNonFinite = {255, 0, 255};  // In no colour map.

// `from` at 0, `to` at 1.
Color Mix(Color from, Color to, double fraction);

void Blend(Image& image, int row, int column, Color color, double opacity);

void Fill(Image& image, Rect area, Color color);

// A rule of ink just outside `area`.
void Outline(Image& image, Rect area);

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_CANVAS_H_
