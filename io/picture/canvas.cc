#include "io/picture/canvas.h"

#include <cmath>
#include <cstdint>

#include "io/picture/parts.h"
#include "io/png.h"

namespace lamina::io::picture {

Color Mix(Color from, Color to, double fraction) {
  const auto mix = [&](uint8_t start, uint8_t end) -> uint8_t {
    return std::lround(start + (end - start) * fraction);
  };
  return {mix(from.red, to.red), mix(from.green, to.green),
          mix(from.blue, to.blue)};
}

void Blend(Image& image, int row, int column, Color color, double opacity) {
  if (opacity <= 0 || row < 0 || row >= image.height || column < 0 ||
      column >= image.width) {
    return;
  }
  image.at(row, column) = Mix(image.at(row, column), color, opacity);
}

void Fill(Image& image, Rect area, Color color) {
  for (int row = area.top; row < area.bottom(); ++row) {
    for (int column = area.left; column < area.right(); ++column) {
      Blend(image, row, column, color, 1);
    }
  }
}

void Outline(Image& image, Rect area) {
  Fill(image, {area.left - 1, area.top - 1, area.width + 2, 1}, kInk);
  Fill(image, {area.left - 1, area.bottom(), area.width + 2, 1}, kInk);
  Fill(image, {area.left - 1, area.top, 1, area.height}, kInk);
  Fill(image, {area.right(), area.top, 1, area.height}, kInk);
}

}  // namespace lamina::io::picture
