// Sets *found if an exponent in the last of every `stride` words is all ones:
// adding one to it then reaches the sign bit.
LAMINA_INLINE void find_not_finite(const unsigned* words, i64 count, int stride, unsigned exponents, int* found) {
  const unsigned ones = exponents & ~(exponents << 1);
  const i64 first = i64{lamina_block_x()} * 4096 + lamina_thread_x();
  unsigned carried = 0;
  LAMINA_UNROLL for (int i = 0; i < 4096; i += 256) {
    if (first + i < count) carried |= (words[(first + i + 1) * stride - 1] & exponents) + ones;
  }
  if (carried & exponents << 1 & ~exponents) *found = 1;
}
