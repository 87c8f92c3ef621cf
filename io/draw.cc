#include "io/draw.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "io/png.h"

namespace lamina::io {
namespace {

constexpr int kLongSide = 1000;  // Pixels.

constexpr Color kWhite = {255, 255, 255};
constexpr Color kGrey = {200, 200, 200};
constexpr Color kInk = {20, 70, 150};
constexpr Color kNonFinite = {255, 0, 255};  // In neither colour map.

// Evenly spaced stops. Lightness is monotonic on each side of zero.
constexpr Color kDiverging[] = {{10, 40, 110}, {50, 110, 190},  {160, 200, 230},
                                kWhite,        {245, 180, 150}, {205, 70, 55},
                                {110, 5, 25}};
constexpr Color kSequential[] = {{40, 30, 100},
                                 {50, 90, 150},
                                 {35, 145, 145},
                                 {100, 195, 100},
                                 {250, 230, 50}};

struct Scale {
  double low = 0;
  double high = 0;

  // From 0 at `low` to 1 at `high`, or NaN for a value that is not finite.
  double Fraction(double value) const {
    if (!std::isfinite(value)) return std::numeric_limits<double>::quiet_NaN();
    // In long double, the range of a run that is blowing up cannot overflow.
    const long double range = static_cast<long double>(high) - low;
    if (range == 0) return 0.5;
    return (static_cast<long double>(std::clamp(value, low, high)) - low) /
           range;
  }
};

std::vector<double> FiniteValues(absl::Span<const double> values) {
  std::vector<double> finite;
  finite.reserve(values.size());
  std::ranges::copy_if(values, std::back_inserter(finite),
                       [](double value) { return std::isfinite(value); });
  return finite;
}

Scale FullScale(const std::vector<double>& finite) {
  if (finite.empty()) return {};
  const auto [low, high] = std::ranges::minmax(finite);
  return {low, high};
}

// Reorders `values`, which must not be empty.
double Percentile(std::vector<double>& values, double percent) {
  const auto nth =
      values.begin() + std::llround(percent / 100 * (values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

struct Palette {
  Scale scale;
  absl::Span<const Color> stops;

  Color At(double fraction) const {
    if (std::isnan(fraction)) return kNonFinite;
    const double position = std::clamp(fraction, 0.0, 1.0) * (stops.size() - 1);
    const int stop = std::min<int>(position, stops.size() - 2);
    const auto mix = [&](uint8_t Color::* channel) -> uint8_t {
      return std::lround(std::lerp(stops[stop].*channel,
                                   stops[stop + 1].*channel, position - stop));
    };
    return {mix(&Color::red), mix(&Color::green), mix(&Color::blue)};
  }
};

Palette ChoosePalette(absl::Span<const double> values, double percentile) {
  std::vector<double> finite = FiniteValues(values);
  const Scale full = FullScale(finite);
  const double peak = std::max(-full.low, full.high);
  if (peak == 0) return {{}, kDiverging};

  // An excursion across zero that would not be visible is rounding noise.
  constexpr double kVisible = 1e-3;
  if (std::min(-full.low, full.high) > kVisible * peak) {
    // Most of an early wavefield is silent, and must not set the gain.
    constexpr double kAudible = 1e-6;
    for (double& value : finite) value = std::abs(value);
    std::erase_if(finite, [&](double size) { return size / peak < kAudible; });
    const double limit = Percentile(finite, percentile);
    return {{-limit, limit}, kDiverging};
  }

  const Scale clipped = {Percentile(finite, 100 - percentile),
                         Percentile(finite, percentile)};
  // Clipping would erase a small feature on an even background.
  const bool is_flat =
      full.Fraction(clipped.high) - full.Fraction(clipped.low) < kVisible;
  return {is_flat ? full : clipped, kSequential};
}

// Cells are square unless that gives a sliver. A tall array is usually a
// gather, whose axes have different units, so it is widened sooner.
Image BlankImageFor(int64_t rows, int64_t columns) {
  const double aspect = std::clamp(1.0 * columns / rows, 0.7, 5.0);
  const int width = std::lround(kLongSide * std::min(aspect, 1.0));
  const int height = std::lround(kLongSide / std::max(aspect, 1.0));
  return {width, height, std::vector<Color>(width * height)};
}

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

void FillColumn(Image& image, int column, int top, int bottom, Color color) {
  for (int row = top; row <= bottom; ++row) image.at(row, column) = color;
}

}  // namespace

Drawing DrawLine(absl::Span<const double> values) {
  constexpr int kHeight = 400, kMargin = 20;
  const Scale scale = FullScale(FiniteValues(values));
  const auto row_of = [&](double fraction) -> int {
    return std::lround(std::lerp(kHeight - kMargin, kMargin, fraction));
  };
  // The line's height at a position that may lie between two samples.
  const auto fraction_at = [&](double position) {
    const double before = std::floor(position);
    return std::lerp(scale.Fraction(values[before]),
                     scale.Fraction(values[std::ceil(position)]),
                     position - before);
  };

  Image image{kLongSide, kHeight,
              std::vector<Color>(kLongSide * kHeight, kWhite)};
  const double last = values.size() - 1;
  for (int column = 0; column < image.width; ++column) {
    if (scale.low <= 0 && scale.high >= 0) {
      image.at(row_of(scale.Fraction(0)), column) = kGrey;
    }
    // Cover all that the line does within this column, so no spike is lost.
    const double start = last * column / image.width;
    const double end = last * (column + 1) / image.width;
    std::vector<double> heights = {fraction_at(start), fraction_at(end)};
    for (int64_t i = std::ceil(start); i < end; ++i) {
      heights.push_back(scale.Fraction(values[i]));
    }
    if (std::ranges::any_of(heights, [](double h) { return std::isnan(h); })) {
      FillColumn(image, column, 0, kHeight - 1, kNonFinite);
    } else {
      const auto [lowest, highest] = std::ranges::minmax(heights);
      FillColumn(image, column, row_of(highest) - 1, row_of(lowest) + 1, kInk);
    }
  }
  return {std::move(image), scale.low, scale.high};
}

Drawing DrawColorMap(absl::Span<const double> values, MatrixAxis down,
                     MatrixAxis across, double clip_percentile) {
  const Palette palette = ChoosePalette(values, clip_percentile);
  std::vector<float> fractions(values.size());
  std::ranges::transform(values, fractions.begin(), [&](double value) {
    return palette.scale.Fraction(value);
  });

  Image image = BlankImageFor(down.length, across.length);
  const auto row_filter = Filter(down.length, image.height);
  const auto column_filter = Filter(across.length, image.width);
  for (int row = 0; row < image.height; ++row) {
    for (int column = 0; column < image.width; ++column) {
      double sum = 0;  // One NaN marks the pixel, however small its weight.
      for (const Tap& i : row_filter[row]) {
        for (const Tap& j : column_filter[column]) {
          sum += i.weight * j.weight *
                 fractions[i.sample * down.stride + j.sample * across.stride];
        }
      }
      image.at(row, column) = palette.At(sum);
    }
  }
  return {std::move(image), palette.scale.low, palette.scale.high};
}

}  // namespace lamina::io
