// Begins the map of the waves, and adds to it what callers and kernels store.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/state.h"
#include "runtime/step/step.h"
#include "runtime/step/table.h"
#include "runtime/step/wave_map.h"

namespace lamina::step {
namespace {

// With more of the grid reached than this, the map costs more than it saves.
constexpr double kMostReached = 0.97;
// The first step is whole, so a shorter run gains nothing.
constexpr int64_t kLeastSteps = 3;

void ScanBuffer(const State& s, int buffer) {
  const Box all = WithHalos(s, buffer);
  const int64_t rows = all.end[0] - all.begin[0];
  s.team.Run(s.storage[buffer].bytes < 1 << 20 ? 1 : s.main().threads,
             [&](int thread, int threads) {
               Box part = all;
               part.begin[0] += rows * thread / threads;
               part.end[0] = all.begin[0] + rows * (thread + 1) / threads;
               for (int i = 0; i < s.table->buffers[buffer].levels; ++i)
                 NoteValues(s, buffer, i, part);
             });
}

void StartMap(State& s) {
  Waves& w = s.waves;
  const Box grid = Map(s).FromGrid(GridOf(s));
  // A bundle has 4 by 4 rows, or on a plane, 8.
  w.side_bits = s.header.grid_axes == 3 ? 2 : 3;
  for (int i = 0; i < 2; ++i)
    w.bundles[i] = Max<int64_t>(((grid.end[i] - 1) >> w.side_bits) + 1, 1);
  const int64_t count = w.bundles[0] * w.bundles[1];
  if (w.stretches == nullptr)
    w.stretches = static_cast<Stretch*>(malloc(count * sizeof(Stretch)));
  w.skipping = w.stretches != nullptr;
  if (!w.skipping) return;
  for (int64_t i = 0; i < count; ++i)
    w.stretches[i] = {kUnbounded, -kUnbounded};
  w.since = s.main().steps_run;
  int last_points = -1;
  for (int i = 0; i < s.header.point_table_count; ++i)
    last_points = Max(last_points, s.table->point_tables[i].points);
  for (int points = 0; points <= last_points; ++points) NoteSources(s, points);
  for (int i = 0; i < s.header.buffer_count; ++i) s.storage[i].scanned = false;
}

double ReachedShare(const State& s) {
  if (!s.waves.skipping) return 1;
  const Map map(s);
  const Box grid = map.FromGrid(GridOf(s));
  double reached = 0;
  map.ForEachBundle(grid, [&](const Stretch& stretch, Box rows) {
    Map::Load(stretch, rows);
    reached += Intersect(rows, grid).volume();
  });
  return reached / Max(grid.volume(), 1.0);
}

}  // namespace

bool IsWorthSkipping(const State& s) {
  return s.header.skips && s[s.header.steps] >= kLeastSteps &&
         GridOf(s).volume() >= s.header.least_points_to_skip;
}

// The threshold is rounded down to a power of two.
void PrepareToScan(const State& s, int number) {
  const Buffer& buffer = s.table->buffers[number];
  const double threshold = s.main().values[s.header.zero_threshold].real;
  Storage& storage = s.storage[number];
  storage.scanned = true;
  int bits = 8 * buffer.element_bytes;
  const int bias = (1 << (buffer.exponent_bits - 1)) - 1;
  const uint64_t exponent =
      threshold > 0 ? Min(Max(ilogb(threshold) + bias, 0), 2 * bias) : 0;
  storage.signs = uint64_t{1} << (bits - 1);
  storage.to_carry =
      storage.signs - 1 - (exponent << (bits - 1 - buffer.exponent_bits));
  for (; bits < 64; bits *= 2) {
    storage.signs |= storage.signs << bits;
    storage.to_carry |= storage.to_carry << bits;
  }
  for (const auto& sizes : storage.view.gap_size) {
    for (const int64_t size : sizes) storage.has_gaps |= size > 0;
  }
}

// A source counts from the start, even if it is silent until later.
void NoteSources(const State& s, int points) {
  const Map map(s);
  for (int64_t point = 0;; ++point) {
    Box taps = {{0, 0, 0}, {1, 1, 1}};
    bool injected = false;
    for (int axis = 0; axis < s.header.grid_axes; ++axis) {
      taps.begin[axis] = kUnbounded;
      taps.end[axis] = -kUnbounded;
    }
    for (int i = 0; i < s.header.point_table_count; ++i) {
      const PointTable& t = s.table->point_tables[i];
      const lamina_buffer& weights = s.storage[t.weights].view;
      if (t.points != points || t.beyond == PointTable::kKeep ||
          point >= weights.extent[0])
        continue;
      injected = true;
      for (int64_t k = point * t.taps; k < (point + 1) * t.taps; ++k) {
        if (RealAt(s.Address(t.weights), weights.element_bytes, k) == 0)
          continue;
        const int64_t at = reinterpret_cast<int*>(s.Address(t.indices))[k];
        taps.begin[t.axis] = Min(taps.begin[t.axis], at);
        taps.end[t.axis] = Max(taps.end[t.axis], at + 1);
      }
    }
    if (!injected) return;
    if (taps.empty()) continue;
    taps = map.FromGrid(taps);
    map.ForEachBundle(taps, [&](Stretch& stretch, const Box& /*rows*/) {
      Map::Widen(stretch, taps.begin[2], taps.end[2]);
    });
  }
}

Box WithHalos(const State& s, int buffer) {
  const lamina_buffer& view = s.storage[buffer].view;
  Box box = GridOf(s);
  for (int d = 0; d < view.rank; ++d) {
    box.begin[d] -= view.halo_before[d];
    box.end[d] += view.halo_after[d];
  }
  return box;
}

void ForgetWaves(lamina_state* state, bool skip) {
  Waves& w = StateOf(state).waves;
  w.mapped = !skip;
  w.skipping = false;
}

double UpdateWaves(State& s) {
  Waves& w = s.waves;
  if (!w.mapped && IsWorthSkipping(s)) StartMap(s);
  w.mapped = true;
  for (int i = 0; w.skipping && i < s.header.buffer_count; ++i) {
    const Buffer& buffer = s.table->buffers[i];
    if (!buffer.tracked || s.storage[i].scanned) continue;
    PrepareToScan(s, i);
    // A step writes each frame of a tape anew, and none reads it.
    if (buffer.period == 0) ScanBuffer(s, i);
  }
  const double share = ReachedShare(s);
  w.skipping = share < kMostReached;
  return share;
}

Box WithinReach(const State& s, const Kernel& k, const Box& box) {
  const Map map(s);
  Box rows = map.Reached(map.FromGrid(box), map.FromGrid(ReachOf(k)));
  if (rows.empty()) return {};
  rows.begin[2] = RoundDown(rows.begin[2], s.header.lanes);
  rows.end[2] = RoundUp(rows.end[2], s.header.lanes);
  return Intersect(map.ToGrid(rows), box);
}

void NoteValues(const State& s, int buffer, int level, const Box& box) {
  if (box.empty()) return;
  const Map map(s);
  const Level values(s, buffer, s.Address(buffer, level));
  const Box turned = map.FromGrid(box);
  map.ForEachBundle(turned, [&](Stretch& stretch, const Box& rows) {
    Map::Scan(values, Intersect(rows, turned), stretch);
  });
}

void NoteStores(const State& s, const Cursor& cursor, const Kernel& k,
                const Box& box, bool only_within_reach) {
  const Map map(s);
  const Box turned = map.FromGrid(box), reach = map.FromGrid(ReachOf(k));
  map.ForEachBundle(turned, [&](Stretch& stretch, Box rows) {
    Box known = {};
    Map::Load(stretch, known);
    if (known.begin[2] <= turned.begin[2] && known.end[2] >= turned.end[2])
      return;
    rows = Intersect(rows, turned);
    if (only_within_reach) rows = map.Reached(rows, reach);
    for (int i = k.stores.begin; i < k.stores.end && !rows.empty(); ++i) {
      const Argument& a = s.table->arguments[i];
      // No step reads the tape, and what is within reach stays so.
      if (only_within_reach && s.table->buffers[a.source].period > 0) continue;
      Map::Scan(Level(s, a.source, s.Address(a.source, a.level, cursor)), rows,
                stretch);
    }
  });
}

}  // namespace lamina::step
