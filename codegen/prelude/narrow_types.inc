// Conversions of 16-bit floats, which round to the nearest and to even on a tie.
// Each takes a scalar or a CPU's vector: `Words` is unsigned or a vector of it,
// with one 16-bit value in each.
template <typename To, typename From>
LAMINA_INLINE To same_bits(From from) {
  const union { From from; To to; } both = {from};
  return both.to;
}

// No step passes through a denormal float, which a kernel would flush.
template <int kExponentBits, typename Floats, typename Words>
LAMINA_INLINE Floats widen_bits(Words half) {
  if constexpr (kExponentBits == 8) {
    return same_bits<Floats>(half << 16);
  } else {
    const Words exponent = half & 0x7c00u;
    const Words normal = ((half & 0x7fffu) << 13) + (112u << 23);
    const Words tiny = same_bits<Words>(same_bits<Floats>(normal + (1u << 23)) - 0x1p-14f);
    const Words magnitude = exponent == 0u ? tiny : exponent == 0x7c00u ? normal + (112u << 23) : normal;
    return same_bits<Floats>(magnitude | (half & 0x8000u) << 16);
  }
}

template <int kExponentBits, typename Words, typename Floats>
LAMINA_INLINE Words narrow_bits(Floats value) {
  const Words bits = same_bits<Words>(value);
  const Words nan = Words{} + 0x7fffu;
  if constexpr (kExponentBits == 8) {
    return value != value ? nan : (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16;
  } else {
    const Words magnitude = bits & 0x7fffffffu;
    const Words normal = (magnitude - (112u << 23) + 0xfffu + (bits >> 13 & 1u)) >> 13;
    // Floats near one half are as far apart as the denormal float16s.
    const Words tiny = same_bits<Words>(same_bits<Floats>(magnitude) + 0.5f) - (126u << 23);
    const Words rounded = magnitude < 113u << 23 ? tiny : magnitude < 143u << 23 ? normal : Words{} + 0x7c00u;
    return value != value ? nan : rounded | (bits >> 16 & 0x8000u);
  }
}

// Cuts doubles to the precision of a float, with the last bit set if anything
// was lost. Rounding that to 16 bits is the same as rounding the doubles.
template <typename Longs, typename Doubles>
LAMINA_INLINE Doubles round_to_odd(Doubles value) {
  const unsigned long long lost = (1ull << 29) - 1;
  const Longs bits = same_bits<Longs>(value);
  return same_bits<Doubles>((bits | ((bits & lost) + lost)) & ~lost);
}

// A float16, with 5 bits of exponent, or a bfloat16, with 8.
template <int kExponentBits>
struct half_float {
  unsigned short bits;

  half_float() = default;
  LAMINA_INLINE explicit half_float(double value) : half_float(float(round_to_odd<unsigned long long>(value))) {}
  LAMINA_INLINE explicit half_float(float value) {
    bits = narrow_bits<kExponentBits, unsigned>(value);
#ifdef __CUDA_ARCH__  // An instruction takes the place of that.
    if constexpr (kExponentBits == 5) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    else if constexpr (__CUDA_ARCH__ >= 800) asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#endif
  }
  LAMINA_INLINE operator float() const {
    float value = widen_bits<kExponentBits, float>(unsigned{bits});
#ifdef __CUDA_ARCH__
    if constexpr (kExponentBits == 5) asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
#endif
    return value;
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
