#include "io/picture/ticks.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "io/picture/numbers.h"
#include "io/picture/scale.h"

namespace lamina::io::picture {
namespace {

// Pixels of blank between two texts.
constexpr int kLeastGap = 8;
constexpr int kComfortableGap = 30;

// The ticks at every multiple of `factor` times ten to the `exponent`.
std::vector<Tick> TicksEvery(int factor, int exponent, const Scale& scale,
                             int pixels) {
  const long double unit = std::pow(10.0L, exponent);
  const auto [low, high] = std::minmax(scale.start, scale.end);
  // A scale that ends at 0.3 still gets that tick, even from a float.
  const long double slack = (high - low) * 1e-6L;
  const int64_t first = std::ceil((low - slack) / (factor * unit));
  const int64_t last = std::floor((high + slack) / (factor * unit));
  std::vector<int64_t> multiples;
  for (int64_t i = first; i <= last; ++i) multiples.push_back(i * factor);

  const std::vector<std::string> texts = DecimalTexts(multiples, exponent);
  std::vector<Tick> ticks;
  for (int i = 0; i < multiples.size(); ++i) {
    const long double position = multiples[i] * unit;
    const int pixel =
        pixels * (position - scale.start) / (scale.end - scale.start);
    ticks.push_back(
        {std::clamp(pixel, 0, pixels - 1),
         scale.logarithmic ? PowerOfTen(std::lround(position)) : texts[i]});
  }
  return ticks;
}

}  // namespace

std::vector<Tick> ChooseTicks(const Scale& scale, int pixels, bool whole,
                              absl::FunctionRef<int(std::string_view)> extent) {
  const long double span = std::abs(scale.end - scale.start);
  if (span == 0) {
    const long double resolution =
        scale.start == 0 ? 1 : std::abs(scale.start) / 1000;
    return {{pixels / 2, RoundedTexts({scale.start}, resolution)[0]}};
  }

  // From too many ticks towards too few.
  constexpr int kMostSteps = 12;
  int exponent = std::floor(std::log10(span / kMostSteps));
  if (whole || scale.logarithmic) exponent = std::max(exponent, 0);
  std::vector<Tick> tight;  // The last choice, or what can be drawn of it.
  for (;; ++exponent) {
    for (const int factor : {1, 2, 5}) {
      const long double steps = span / (factor * std::pow(10.0L, exponent));
      if (steps > kMostSteps) continue;
      std::vector<Tick> ticks = TicksEvery(factor, exponent, scale, pixels);
      int widest = 0;
      for (const Tick& tick : ticks) {
        widest = std::max(widest, extent(tick.text));
      }
      const long double gap = pixels / steps - widest;
      if (gap >= kComfortableGap || ticks.size() < 2) {
        // A short axis is better crowded than bare.
        return ticks.size() < 3 && tight.size() > ticks.size() ? tight : ticks;
      }
      tight = std::move(ticks);
      if (gap < kLeastGap) tight = {tight[tight.size() / 2]};
    }
  }
}

}  // namespace lamina::io::picture
