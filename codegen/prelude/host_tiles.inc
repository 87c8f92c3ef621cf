// Time tiling. The grid is cut into columns along y, and those into tiles
// along x. A thread takes a column through one pass of steps, keeping a little
// behind the thread that has the column before it.
extern "C" int sched_yield() noexcept;
extern "C" void qsort(void*, unsigned long, unsigned long, int (*)(const void*, const void*));

// A point's first tap, on each tiled axis.
struct point_places {
  int order_buffer;
  int index_buffers[2];  // -1 for an axis that the grid lacks.
  int taps;
  bool injects;

  int* order(const state& s) const { return (int*)s.address(order_buffer, 0); }
  i64 count(const state& s) const { return s.buffers[order_buffer].view.extent[0]; }
  i64 along(const state& s, int axis, i64 point) const {
    return index_buffers[axis] < 0 ? 0 : ((const int*)s.address(index_buffers[axis], 0))[point * taps];
  }
};

inline int sort_points(const state& s, const point_places& places) {
  struct entry {
    i64 key[3];
  };
  const i64 count = places.count(s);
  entry* const entries = (entry*)__builtin_malloc(count * sizeof(entry) + 1);
  if (entries == nullptr) return LAMINA_NO_MEMORY;
  for (i64 i = 0; i < count; ++i) entries[i] = {{places.along(s, 0, i), places.along(s, 1, i), i}};
  qsort(entries, count, sizeof(entry), [](const void* first, const void* second) {
    const i64 *a = ((const entry*)first)->key, *b = ((const entry*)second)->key;
    const int k = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return int(a[k] > b[k]) - int(a[k] < b[k]);
  });
  for (i64 i = 0; i < count; ++i) places.order(s)[i] = int(entries[i].key[2]);
  __builtin_free(entries);
  return LAMINA_OK;
}

inline box moved_back(const box& t, i64 x, i64 y) { return {{t.begin[0] - x, t.begin[1] - y, t.begin[2]}, {t.end[0] - x, t.end[1] - y, t.end[2]}}; }

// What a kernel with this lag covers of a tile.
inline box lagging([[maybe_unused]] const state& s, const box& t, i64 x, i64 y) {
  return kDistributed ? meet(moved_back(t, x, y), shrunk(s.inner, x, y)) : moved_back(t, x, y);
}

// Runs the kernel on each stretch of the sorted points that lies in the tile,
// or for an injection, that has a tap in it.
inline int run_points(state& s, const box& tile, const point_places& places, int (*kernel)(state&)) {
  box t = tile;
  if (places.injects) t.begin[0] -= places.taps - 1, t.begin[1] -= places.taps - 1;
  const int* const order = places.order(s);
  const i64 count = places.count(s);
  const auto first_from = [&](i64 low, i64 x, i64 y) {
    for (i64 high = count; low < high;) {
      const i64 middle = (low + high) / 2, at = places.along(s, 0, order[middle]);
      if (at < x || (at == x && places.along(s, 1, order[middle]) < y)) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  i64 &begin = s.v.tile_begin_point, &end = s.v.tile_end_point;
  begin = end = 0;
  for (i64 next = first_from(0, t.begin[0], t.begin[1]); next < count;) {
    const i64 x = places.along(s, 0, order[next]);
    if (x >= t.end[0]) break;
    const i64 first = first_from(next, x, t.begin[1]), last = first_from(first, x, t.end[1]);
    if (first > end) {
      LAMINA_TRY(run_box(s, tile, kernel));
      begin = first;
    }
    end = last;
    next = first_from(last, x + 1, t.begin[1]);
  }
  return run_box(s, tile, kernel);
}

int run_tile(state& s, i64 n, const box& t);

// The tiles of one axis. The first and the last reach to infinity.
struct tile_axis {
  i64 count = 1;
  i64 size = 1;
  i64 ahead = 0;  // How many tiles the pass before must be ahead.

  tile_axis(int axis, i64 extent, i64 wanted, i64 steps, i64 threads) {
    if (wanted == 0) return;
    extent += (steps - 1) * kTileSlope[axis];
    count = (extent + wanted - 1) / wanted;
    if (count > threads) count = (count + threads - 1) / threads * threads;
    size = (extent + count - 1) / count;
    ahead = (steps * kTileSlope[axis] + size - 1) / size;
  }
  i64 edge(i64 i) const { return i == 0 ? -kUnbounded : i == count ? kUnbounded : i * size; }
};

// What the threads' tiles hold together, of storage that has `bytes`.
inline double bytes_in_tiles(const state& s, double bytes, i64 size_y) {
  bytes *= s.threads;
  for (int axis = 0; axis < 2; ++axis) {
    const i64 size = axis == 0 ? kTileSize[0] : size_y, side = size + 2 * kTileSlope[axis];
    if (size > 0 && side < s.axes[axis].size) bytes *= double(side) / s.axes[axis].size;
  }
  return bytes;
}

// Long rows get narrower tiles, so that half the cache is left for the next.
inline i64 tile_size_y(const state& s, double bytes) {
  i64 size = kTileSize[1];
  while (kTileCacheBytes > 0 && size > imax(6 * kTileSlope[1], 1) && bytes_in_tiles(s, bytes, size) > kTileCacheBytes / 2) size /= 2;
  return size;
}

inline bool tiles_pay(const state& s, double bytes, i64 steps) {
  if (kTileCacheBytes == 0) return true;
  const i64 size_y = tile_size_y(s, bytes);
  return bytes > kTileCacheBytes && bytes_in_tiles(s, bytes, size_y) <= kTileCacheBytes && steps >= imin(2, kTileSteps) &&
         tile_axis(1, s.axes[1].size, size_y, imin(steps, kTileSteps), 1).count >= s.threads;
}

// The steps are kDirection times those from `first` up to `last`.
int run_tiles(state& shared, double bytes, i64 first, i64 last) {
  const i64 passes = (last - first + kTileSteps - 1) / kTileSteps;
  const i64 most_steps = (last - first + passes - 1) / passes;
  const tile_axis rows(0, shared.axes[0].size, kTileSize[0], most_steps, 1);
  const tile_axis columns(1, shared.axes[1].size, tile_size_y(shared, bytes), most_steps, shared.threads);
  // For each thread, on a cache line of its own: columns, then tiles, done.
  constexpr int kLine = 16;
  i64* const progress = (i64*)__builtin_calloc(shared.threads, kLine * sizeof(i64));
  if (progress == nullptr) return LAMINA_NO_MEMORY;
  const state start = shared;
#pragma omp parallel num_threads(start.threads)
  {
    const int threads = omp_get_num_threads(), thread = omp_get_thread_num();
    state s = start;
    s.threads = 1;
    s.scratch += thread * s.scratch_bytes;
    for (double& seconds : s.seconds) seconds = 0;
    const auto wait_for = [&](i64 column, i64 tiles) {
      const i64 goal = column * rows.count + imin(tiles, rows.count);
      while (__atomic_load_n(&progress[column % threads * kLine], __ATOMIC_ACQUIRE) < goal) sched_yield();
    };
    for (i64 column = thread; column < passes * columns.count; column += threads) {
      const i64 pass = column / columns.count, j = column % columns.count;
      const i64 begin = first + pass * most_steps, end = imin(begin + most_steps, last);
      for (i64 i = 0; i < rows.count; ++i) {
        if (j > 0) wait_for(column - 1, i + 1);
        if (pass > 0) wait_for(column - columns.count + imin(columns.ahead, columns.count - 1 - j), i + 1 + rows.ahead);
        const box t = {{rows.edge(i), columns.edge(j), -kUnbounded}, {rows.edge(i + 1), columns.edge(j + 1), kUnbounded}};
        for (i64 n = begin; n < end; ++n) {
          s.steps_run = start.steps_run + n - first;
          const i64 x = (n - begin) * kTileSlope[0], y = (n - begin) * kTileSlope[1];
          s.inner = shrunk(start.inner, x, y);
          run_tile(s, kDirection * n, moved_back(t, x, y));
        }
        __atomic_store_n(&progress[thread * kLine], column * rows.count + i + 1, __ATOMIC_RELEASE);
      }
    }
#pragma omp critical
    for (int k = 0; k < kKernelCount; ++k) shared.seconds[k] += s.seconds[k] / threads;
  }
  __builtin_free(progress);
  shared.steps_run += last - first;
  return LAMINA_OK;
}
