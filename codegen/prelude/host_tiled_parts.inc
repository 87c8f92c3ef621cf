// Time tiling on one process of several. Tiles cover the inner points, a few
// fewer at each step of a pass. The rims then catch up a step at a time, with
// the exchanges that they need.
inline int run_rest(state& s, const box& done, const point_places& places, int (*kernel)(state&)) {
  return each_piece(kWholeGrid, &done, 1, [&](const box& piece) { return run_points(s, piece, places, kernel); });
}

inline int run_tiled_part(state& s, double bytes, i64 first, i64 last) {
  box inner = kWholeGrid;
  for (int axis = 0; axis < 2; ++axis) {
    if (!s.axes[axis].holds(0)) inner.begin[axis] = kWidestHalo[axis];
    if (!s.axes[axis].holds(1)) inner.end[axis] = s.axes[axis].size - kWidestHalo[axis];
  }
  for (i64 begin = first; begin < last; begin += kTileSteps) {
    const i64 steps = imin(kTileSteps, last - begin);
    s.inner = inner;
    LAMINA_TRY(run_tiles(s, bytes, begin, begin + steps));
    s.steps_run -= steps;
    for (i64 k = 0; k < steps; ++k, ++s.steps_run) {
      s.inner = shrunk(inner, k * kTileSlope[0], k * kTileSlope[1]);
      LAMINA_TRY(run_step(s, kDirection * (begin + k)));
    }
  }
  return LAMINA_OK;
}
