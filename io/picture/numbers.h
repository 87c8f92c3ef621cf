// Numbers as a reader wants to see them: "−0.25", "4500", "1.5×10⁻⁷".

#ifndef LAMINA_IO_PICTURE_NUMBERS_H_
#define LAMINA_IO_PICTURE_NUMBERS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"

namespace lamina::io::picture {

inline constexpr std::string_view kMinus = "−";

// "10⁻⁷".
std::string PowerOfTen(int exponent);

// Each of `multiples` times ten to the `exponent`, exactly. All have the same
// decimals and power of ten, so that they compare at a glance.
std::vector<std::string> DecimalTexts(absl::Span<const int64_t> multiples,
                                      int exponent);

// The same for `values` rounded to about a hundredth of `resolution`, which
// must be positive, with no more decimals than they need.
std::vector<std::string> RoundedTexts(absl::Span<const long double> values,
                                      long double resolution);

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_NUMBERS_H_
