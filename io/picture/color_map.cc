#include "io/picture/color_map.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "absl/types/span.h"
#include "io/picture/palette.h"
#include "io/picture/parts.h"
#include "io/png.h"

namespace lamina::io::picture {
namespace {

struct Tap {
  int64_t sample;
  double weight;
};

// For each pixel along an axis, the samples that it averages. A tent filter
// interpolates when enlarging and keeps fine detail from aliasing when
// shrinking. A handful of samples stay distinct blocks.
std::vector<std::vector<Tap>> Filter(int64_t samples, int pixels) {
  constexpr int kMaxDistinctSamples = 32;
  const double step = 1.0 * samples / pixels;
  const double radius = std::max(step, 1.0);
  std::vector<std::vector<Tap>> filter(pixels);
  for (int pixel = 0; pixel < pixels; ++pixel) {
    double centre = (pixel + 0.5) * step - 0.5;
    if (samples <= kMaxDistinctSamples) centre = std::round(centre);
    double total = 0;
    for (int64_t i = std::max(0.0, centre - radius); i < samples; ++i) {
      const double weight = radius - std::abs(i - centre);
      if (weight > 0) {
        filter[pixel].push_back({i, weight});
        total += weight;
      } else if (i > centre) {
        break;
      }
    }
    for (Tap& tap : filter[pixel]) tap.weight /= total;
  }
  return filter;
}

}  // namespace

void PaintColorMap(Image& image, Rect panel, absl::Span<const double> values,
                   MatrixAxis down, MatrixAxis across, const Palette& palette) {
  // Clipped before they are averaged, so that a spike does not spread.
  std::vector<float> fractions(values.size());
  std::ranges::transform(values, fractions.begin(), [&](double value) -> float {
    if (!std::isfinite(value)) return std::numeric_limits<float>::quiet_NaN();
    return std::clamp(palette.scale.Fraction(value), 0.0L, 1.0L);
  });

  const auto row_filter = Filter(down.length, panel.height);
  const auto column_filter = Filter(across.length, panel.width);
  for (int row = 0; row < panel.height; ++row) {
    for (int column = 0; column < panel.width; ++column) {
      double sum = 0;  // One NaN marks the pixel, however small its weight.
      for (const Tap& i : row_filter[row]) {
        for (const Tap& j : column_filter[column]) {
          sum += i.weight * j.weight *
                 fractions[i.sample * down.stride + j.sample * across.stride];
        }
      }
      image.at(panel.top + row, panel.left + column) = palette.At(sum);
    }
  }
}

}  // namespace lamina::io::picture
