#include "ir/weights.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "absl/numeric/int128.h"

namespace lamina::ir {
namespace {

// A two's complement integer of a fixed number of 64-bit words.
class BigInteger {
 public:
  BigInteger(int words, uint64_t value) : words_(words) { words_[0] = value; }

  bool negative() const { return words_.back() >> 63 != 0; }

  void Negate() {
    bool carry = true;
    for (uint64_t& word : words_) {
      word = ~word + (carry ? 1 : 0);
      carry = carry && word == 0;
    }
  }

  void Multiply(int64_t factor) {
    absl::uint128 carry = 0;
    for (uint64_t& word : words_) {
      carry += absl::uint128(word) * std::abs(factor);
      word = absl::Uint128Low64(carry);
      carry >>= 64;
    }
    if (factor < 0) Negate();
  }

  void Add(const BigInteger& other) {
    absl::uint128 carry = 0;
    for (int i = 0; i < words_.size(); ++i) {
      carry += absl::uint128(words_[i]) + other.words_[i];
      words_[i] = absl::Uint128Low64(carry);
      carry >>= 64;
    }
  }

  // The double nearest to this number, which is not negative, divided by all of
  // `divisors` and multiplied by 2^exponent.
  double Quotient(const std::vector<int>& divisors, int exponent) const {
    // Enough fraction words to leave 64 significant bits after dividing.
    const int fraction = static_cast<int>(divisors.size()) / 8 + 3;
    std::vector<uint64_t> words(fraction);
    words.insert(words.end(), words_.begin(), words_.end());
    bool inexact = false;
    for (const int divisor : divisors) {
      absl::uint128 rest = 0;
      for (auto word = words.rbegin(); word != words.rend(); ++word) {
        rest = rest << 64 | *word;
        *word = absl::Uint128Low64(rest / divisor);
        rest %= divisor;
      }
      inexact |= rest != 0;
    }
    while (!words.empty() && words.back() == 0) words.pop_back();
    if (words.empty()) return 0;

    const int top = static_cast<int>(words.size()) - 1;
    const int zeros = std::countl_zero(words[top]);
    const absl::uint128 head = absl::MakeUint128(words[top], words[top - 1])
                               << zeros;
    inexact |= absl::Uint128Low64(head) != 0 ||
               std::any_of(words.begin(), words.end() - 2,
                           [](uint64_t word) { return word != 0; });
    // The lowest bit stands for all that was dropped, and so breaks false ties.
    const uint64_t bits = absl::Uint128High64(head) | (inexact ? 1 : 0);
    return std::ldexp(static_cast<double>(bits),
                      64 * (top - fraction) - zeros + exponent);
  }

 private:
  std::vector<uint64_t> words_;
};

}  // namespace

Taps DefaultTaps(int order, int accuracy, double at) {
  const int below = static_cast<int>(std::floor(at));
  if (at == below) {
    const int radius = order == 0 ? 0 : accuracy / 2 + (order - 1) / 2;
    return {.first = below - radius, .count = 2 * radius + 1};
  }
  const int radius = accuracy / 2 + order / 2;
  return {.first = below + 1 - radius, .count = 2 * radius};
}

// Weight j is the derivative of the Lagrange polynomial of tap j. Lengths are
// counted in units of 2^-scale from `at`, which makes its roots integers.
std::vector<double> Weights(int order, Taps taps, double at) {
  constexpr int kFinestScale = 56;
  const double nearest = std::round(at);
  int scale = 0;
  double fraction = at - nearest;
  for (; scale < kFinestScale && fraction != std::round(fraction); ++scale) {
    fraction *= 2;
  }
  const int words = taps.count * (scale + 8) / 64 + 3;

  std::vector<double> weights;
  weights.reserve(taps.count);
  for (int j = 0; j < taps.count; ++j) {
    std::vector<BigInteger> polynomial(order + 1, BigInteger(words, 0));
    polynomial[0] = BigInteger(words, 1);
    std::vector<int> divisors;
    for (int k = 0; k < taps.count; ++k) {
      if (k == j) continue;
      const int64_t cells = taps.first + k - std::llround(nearest);
      const int64_t root =
          cells * (int64_t{1} << scale) - std::llround(fraction);
      for (int power = order; power >= 0; --power) {
        polynomial[power].Multiply(-root);
        if (power > 0) polynomial[power].Add(polynomial[power - 1]);
      }
      divisors.push_back(std::abs(j - k));
    }
    BigInteger& numerator = polynomial[order];
    for (int factor = 2; factor <= order; ++factor) numerator.Multiply(factor);
    const bool negative =
        numerator.negative() != ((taps.count - 1 - j) % 2 == 1);
    if (numerator.negative()) numerator.Negate();
    const double size =
        numerator.Quotient(divisors, scale * (order + 1 - taps.count));
    weights.push_back(negative && size != 0 ? -size : size);
  }
  return weights;
}

}  // namespace lamina::ir
