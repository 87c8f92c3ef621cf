// Runs a kernel on the part of its box that lies in `b`, along x and y.
inline int run_box(state& s, const box& b, int (*kernel)(state&)) {
  const auto narrow = [](i64 index) { return imin(imax(index, -(1 << 30)), 0x7fffffff); };  // A GPU's indices are ints.
  s.v.tile_begin_x = narrow(b.begin[0]), s.v.tile_end_x = narrow(b.end[0]);
  s.v.tile_begin_y = narrow(b.begin[1]), s.v.tile_end_y = narrow(b.end[1]);
  return kernel(s);
}
