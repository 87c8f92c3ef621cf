#include "io/picture/palette.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

#include "absl/types/span.h"
#include "io/picture/canvas.h"
#include "io/picture/options.h"
#include "io/picture/scale.h"
#include "io/png.h"

namespace lamina::io::picture {
namespace {

using Colors = PlotOptions::Colors;

// Lightness falls alike on each side of zero.
constexpr Color kDiverging[] = {{10, 40, 110}, {50, 110, 190},  {160, 200, 230},
                                kPaper,        {245, 180, 150}, {205, 70, 55},
                                {110, 5, 25}};
// Samples of viridis, by Nathaniel Smith and Stéfan van der Walt (CC0).
// Lightness rises evenly, so the map invents no layers.
constexpr Color kSequential[] = {
    {68, 1, 84},    {71, 45, 123},  {59, 82, 139},
    {44, 114, 142}, {33, 145, 140}, {40, 174, 128},
    {94, 201, 98},  {173, 220, 48}, {253, 231, 37}};
// Peaks are black, as on a printed section.
constexpr Color kGray[] = {kPaper, {0, 0, 0}};

// A smaller part of the range than this would not be seen.
constexpr double kVisible = 1e-3;

// Reorders `values`, which must not be empty.
double Percentile(std::vector<double>& values, double percent) {
  const auto nth =
      values.begin() + std::llround(percent / 100 * (values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

// Destroys `finite`, whose largest magnitude is `peak`.
Scale SymmetricScale(std::vector<double>& finite, double peak, double percent) {
  // Most of an early wavefield is silent, and must not set the gain.
  constexpr double kAudible = 1e-6;
  for (double& value : finite) value = std::abs(value);
  std::erase_if(finite, [&](double size) { return size / peak < kAudible; });
  const double limit = Percentile(finite, percent);
  return {-limit, limit};
}

Scale ClippedScale(std::vector<double>& finite, const Scale& full,
                   double percent) {
  const Scale clipped = {Percentile(finite, 100 - percent),
                         Percentile(finite, percent)};
  // Clipping would erase a small feature on an even background.
  const bool is_flat =
      full.Fraction(clipped.end) - full.Fraction(clipped.start) < kVisible;
  return is_flat ? full : clipped;
}

}  // namespace

Color Palette::At(double fraction) const {
  if (std::isnan(fraction)) return kNonFinite;
  const double position =
      (first + (last - first) * std::clamp(fraction, 0.0, 1.0)) *
      (stops.size() - 1);
  const int stop = std::min<int>(position, stops.size() - 2);
  return Mix(stops[stop], stops[stop + 1], position - stop);
}

Palette ChoosePalette(absl::Span<const double> values,
                      const PlotOptions& options) {
  std::vector<double> finite;
  finite.reserve(values.size());
  std::ranges::copy_if(values, std::back_inserter(finite),
                       [](double value) { return std::isfinite(value); });
  if (finite.empty()) finite = {0};
  const auto [least, most] = std::ranges::minmax(finite);
  const double peak = std::max(-least, most);

  // An excursion across zero that would not be visible is rounding noise.
  const bool is_signed =
      options.range ? options.range->first < 0 && options.range->second > 0
                    : peak == 0 || std::min(-least, most) > kVisible * peak;
  Colors colors = options.colors;
  if (colors == Colors::kAutomatic) {
    colors = is_signed ? Colors::kDiverging : Colors::kSequential;
  }
  const bool about_zero = is_signed && colors != Colors::kSequential;

  Palette palette = {.stops = kSequential};
  if (colors == Colors::kDiverging) palette.stops = kDiverging;
  if (colors == Colors::kGray) palette.stops = kGray;
  if (options.range) {
    const auto [low, high] = *options.range;
    palette.scale = {low, high};
    if (about_zero) {
      const double limit = std::max(-low, high);
      palette.first = (1 + low / limit) / 2;
      palette.last = (1 + high / limit) / 2;
    }
  } else if (peak > 0) {
    palette.scale =
        about_zero || colors == Colors::kDiverging
            ? SymmetricScale(finite, peak, options.clip_percentile)
            : ClippedScale(finite, {least, most}, options.clip_percentile);
  }
  palette.clips_low = least < palette.scale.start;
  palette.clips_high = most > palette.scale.end;
  return palette;
}

}  // namespace lamina::io::picture
