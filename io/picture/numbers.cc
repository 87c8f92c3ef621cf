#include "io/picture/numbers.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/types/span.h"

namespace lamina::io::picture {
namespace {

std::string PlainText(int64_t multiple, int exponent) {
  std::string digits = absl::StrCat(std::abs(multiple));
  if (exponent < 0) {
    digits.insert(0, std::max<int>(0, 1 - exponent - digits.size()), '0');
    digits.insert(digits.size() + exponent, ".");
  } else if (multiple != 0) {
    digits.append(exponent, '0');
  }
  return absl::StrCat(multiple < 0 ? kMinus : "", digits);
}

}  // namespace

std::string PowerOfTen(int exponent) {
  constexpr std::string_view kRaised[] = {"⁰", "¹", "²", "³", "⁴",
                                          "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = exponent < 0 ? "10⁻" : "10";
  for (const char digit : absl::StrCat(std::abs(exponent))) {
    text += kRaised[digit - '0'];
  }
  return text;
}

std::vector<std::string> DecimalTexts(absl::Span<const int64_t> multiples,
                                      int exponent) {
  int64_t largest = 0;
  for (const int64_t multiple : multiples) {
    largest = std::max(largest, std::abs(multiple));
  }
  const int magnitude = exponent + absl::StrCat(largest).size() - 1;
  // A power of ten is worth its room only if it saves several zeros. Map
  // coordinates such as 6502000 stay plain.
  const bool plain = magnitude >= -3 && (exponent <= 4 || magnitude <= 5);
  std::vector<std::string> texts;
  for (const int64_t multiple : multiples) {
    if (plain) {
      texts.push_back(PlainText(multiple, exponent));
    } else if (multiple == 0) {
      texts.push_back("0");
    } else {
      texts.push_back(absl::StrCat(PlainText(multiple, exponent - magnitude),
                                   "×", PowerOfTen(magnitude)));
    }
  }
  return texts;
}

std::vector<std::string> RoundedTexts(absl::Span<const long double> values,
                                      long double resolution) {
  // Digits beyond those of a double are noise, and would overflow.
  for (const long double value : values) {
    resolution = std::max(resolution, std::abs(value) * 1e-13L);
  }
  int exponent = std::floor(std::log10(resolution)) - 2;
  std::vector<int64_t> multiples;
  for (const long double value : values) {
    multiples.push_back(std::llround(value / std::pow(10.0L, exponent)));
  }
  const auto all_divide = [&](int64_t divisor) {
    return std::ranges::all_of(multiples,
                               [&](int64_t n) { return n % divisor == 0; });
  };
  if (std::ranges::count(multiples, 0) == multiples.size()) {
    return DecimalTexts(multiples, 0);
  }
  for (; all_divide(10); ++exponent) {
    for (int64_t& multiple : multiples) multiple /= 10;
  }
  return DecimalTexts(multiples, exponent);
}

}  // namespace lamina::io::picture
