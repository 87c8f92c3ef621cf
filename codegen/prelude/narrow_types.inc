// A 16-bit float. It rounds to the nearest, and to even on a tie.
template <int kExponentBits>
struct half_float {
  static constexpr int kFractionBits = 15 - kExponentBits;
  static constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
  static constexpr unsigned kInfinity = ((1u << kExponentBits) - 1) << kFractionBits;
  union double_bits {
    double value;
    unsigned long long bits;
  };
  unsigned short bits;

  half_float() = default;
  LAMINA_INLINE explicit half_float(double value) {
    const unsigned long long wide = double_bits{value}.bits;
    const int exponent = int(wide >> 52 & 0x7ff) - 1023 + kBias;
    const unsigned long long fraction = (wide & ((1ull << 52) - 1)) | 1ull << 52;
    const int dropped = imin(52 - kFractionBits + imax(1 - exponent, 0), 63);
    const unsigned long long rounded = (fraction + (1ull << (dropped - 1)) - 1 + (fraction >> dropped & 1)) >> dropped;
    const i64 magnitude = imin((i64{imax(exponent - 1, 0)} << kFractionBits) + i64(rounded), i64{kInfinity});
    bits = (wide >> 63 << 15) | (value != value ? 0x7fff : magnitude);
  }
  LAMINA_INLINE operator double() const {
    const int exponent = (bits & 0x7fff) >> kFractionBits;
    const unsigned fraction = bits & ((1u << kFractionBits) - 1);
    double_bits unit = {};
    unit.bits = (unsigned long long)(imax(exponent, 1) - kBias - kFractionBits + 1023) << 52;
    if ((bits & kInfinity) == kInfinity) unit.bits = 0x7ffull << 52 | (fraction != 0 ? 1ull << 51 : 0);
    const double magnitude = unit.value * (fraction + (exponent > 0 ? 1u << kFractionBits : 0));
    return bits >> 15 ? -magnitude : magnitude;
  }
};

// An integer that truncates and saturates, with 0 for a NaN.
template <typename T>
struct saturated {
  static constexpr bool kSigned = T(-1) < 0;
  static constexpr T kMost = T(~0ull >> (64 - 8 * sizeof(T) + kSigned));
  static constexpr T kLeast = kSigned ? T(-kMost - 1) : 0;
  T whole;

  saturated() = default;
  LAMINA_INLINE explicit saturated(double value)
      : whole(value >= double(kMost) ? T(kMost) : value <= double(kLeast) ? T(kLeast) : value == value ? T(value) : T(0)) {}
  LAMINA_INLINE operator double() const { return double(whole); }
};
