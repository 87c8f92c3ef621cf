// A box of one buffer, less a hole, to be searched for values that are not zero.
struct lamina_scan {
  i64 stride[2];
  int begin[3], end[3], hole_begin[3], hole_end[3];
  unsigned long long signs, to_carry;  // A size is not zero if adding `to_carry` to it sets a bit of `signs`.
  int element_bytes;
  int* found;  // 2^30 less their first index on each axis, and then 2^30 plus their end.
};

// Each warp takes up to 1,024 values of one row.
LAMINA_INLINE void find_waves(const char* data, const lamina_scan& s) {
  const int pieces = (s.end[2] - s.begin[2] + 1023) / 1024, rows = s.end[1] - s.begin[1];
  const i64 warp = i64{lamina_block_x()} * 8 + lamina_thread_x() / 32;
  const int x = s.begin[0] + warp / pieces / rows, y = s.begin[1] + warp / pieces % rows;
  if (x >= s.end[0]) return;
  const bool crosses_hole = s.hole_begin[0] <= x && x < s.hole_end[0] && s.hole_begin[1] <= y && y < s.hole_end[1];
  const char* const row = data + (x * s.stride[0] + y * s.stride[1]) * s.element_bytes;
  const int start = s.begin[2] + warp % pieces * 1024, end = imin(start + 1024, s.end[2]);
  int first = end, last = start - 1;
  for (int z = start + lamina_thread_x() % 32; z < end; z += 32) {
    if (crosses_hole && s.hole_begin[2] <= z && z < s.hole_end[2]) continue;
    const unsigned long long bits = s.element_bytes == 4   ? ((const unsigned*)row)[z]
                                    : s.element_bytes == 2 ? ((const unsigned short*)row)[z]
                                                           : ((const unsigned long long*)row)[z];
    if (((bits & ~s.signs) + s.to_carry) & s.signs) first = imin(first, z), last = z;
  }
  if (last < first) return;
  const int bounds[] = {-x, -y, -first, x + 1, y + 1, last + 1};
  LAMINA_UNROLL for (int i = 0; i < 6; ++i) lamina_raise(&s.found[i], (1 << 30) + bounds[i]);
}
