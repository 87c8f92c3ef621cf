#include "io/picture/color_bar.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/picture/canvas.h"
#include "io/picture/palette.h"
#include "io/picture/parts.h"
#include "io/png.h"

namespace lamina::io::picture {
namespace {

// A right-angled triangle on row `base`, which points up if `direction` is -1.
void PaintPoint(Image& image, Rect body, int base, int direction, Color color) {
  const double half = body.width / 2.0;
  for (int i = 0; i <= half + 1; ++i) {
    for (int j = -1; j <= body.width; ++j) {
      const double inside =
          (half - std::abs(j + 0.5 - half) - i) / std::numbers::sqrt2;
      const int row = base + direction * i;
      Blend(image, row, body.left + j, kInk, std::min(inside + 1.3, 1.0));
      Blend(image, row, body.left + j, color, std::min(inside + 0.3, 1.0));
    }
  }
}

}  // namespace

Rect ColorBarBody(Rect area, const Palette& palette) {
  const int point = area.width / 2 + 1;
  if (palette.clips_high) {
    area.top += point;
    area.height -= point;
  }
  if (palette.clips_low) area.height -= point;
  return area;
}

void PaintColorBar(Image& image, Rect area, const Palette& palette) {
  const Rect body = ColorBarBody(area, palette);
  const bool is_constant = palette.scale.start == palette.scale.end;
  for (int row = 0; row < body.height; ++row) {
    Fill(image, {body.left, body.top + row, body.width, 1},
         palette.At(is_constant ? 0.5 : 1 - row / (body.height - 1.0)));
  }
  Outline(image, body);
  if (palette.clips_high) {
    PaintPoint(image, body, body.top - 1, -1, palette.At(1));
  }
  if (palette.clips_low) {
    PaintPoint(image, body, body.bottom(), 1, palette.At(0));
  }
}

}  // namespace lamina::io::picture
