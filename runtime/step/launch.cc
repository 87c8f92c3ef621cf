// Cuts a kernel's work into launches.
#include <stdint.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/state.h"
#include "runtime/step/step.h"
#include "runtime/step/table.h"

namespace lamina::step {
namespace {

// A lone thread follows the front of a wave in bands, each large enough to
// repay its launch.
constexpr int64_t kLeastBandRows = 16;
constexpr double kBandPoints = 12000;

Box BoxOf(const Region& r, const Value* v) {
  Box box = {};
  for (int i = 0; i < 3; ++i) {
    box.begin[i] = v[r.begin[i]].integer;
    box.end[i] = v[r.end[i]].integer;
  }
  return box;
}

// Covers the points of `box` that a wave may have reached. A kernel's first run
// covers all, to show what it makes of zeros.
int LaunchOnWaves(State& s, Cursor& cursor, int kernel, const Box& box) {
  const Kernel& k = s.table->kernels[kernel];
  const bool skips = cursor.steps_run - s.waves.since >= s[k.period];
  cursor.skipped[kernel] += box.volume();
  const auto run = [&](const Box& part) -> int {
    if (part.empty()) return LAMINA_OK;
    cursor.skipped[kernel] -= part.volume();
    LAMINA_TRY(LaunchOnce(s, cursor, kernel, part));
    NoteStores(s, cursor, k, part, skips);
    return LAMINA_OK;
  };
  if (!skips) return run(box);
  const auto within_reach = [&](const Box& part) {
    const Box reached = WithinReach(s, k, part);
    // Only a GPU can fail at this.
    ClearSkipped(s, cursor, k, part, reached);
    return reached;
  };
  // Each launch would have to start its threads, or to fill its windows.
  if (cursor.threads > 1 || k.scratch_bytes != kZero || s.header.grid_axes == 1)
    return run(within_reach(box));
  const double row_points = box.volume() / (box.end[0] - box.begin[0]);
  const int64_t rows =
      Max(kLeastBandRows, static_cast<int64_t>(kBandPoints / row_points));
  Box pending = {};
  for (Box band = box; band.begin[0] < box.end[0];
       band.begin[0] = band.end[0]) {
    band.end[0] = Min(band.begin[0] + rows, box.end[0]);
    const Box next = within_reach(band);
    if (Continues(pending, next)) {
      pending.end[0] = next.end[0];
      continue;
    }
    LAMINA_TRY(run(pending));
    pending = next;
  }
  return run(pending);
}

int LaunchOnPiece(State& s, Cursor& cursor, int kernel, const Box& tile) {
  const Kernel& k = s.table->kernels[kernel];
  const bool skips = s.waves.skipping && k.stores.begin < k.stores.end;
  if (!skips && cursor.tile == nullptr)
    return LaunchOnce(s, cursor, kernel, tile);
  Evaluate(*s.table, k.box_formulas, nullptr, cursor.values);
  const Box box = Intersect(tile, BoxOf(k.box, cursor.values));
  if (box.empty()) return LAMINA_OK;
  if (s.header.on_gpu) return LaunchInWaveBox(s, kernel, box);
  const auto run = [&](const Box& part) {
    return skips ? LaunchOnWaves(s, cursor, kernel, part)
                 : LaunchOnce(s, cursor, kernel, part);
  };
  if (cursor.strip == nullptr) return run(box);
  // A neighbour that is behind can catch up meanwhile.
  const Box ready = Intersect(box, ReadyRows(s, cursor, kernel));
  if (!ready.empty()) LAMINA_TRY(run(ready));
  return ForEachPiece(
      box, [&ready](int /*hole*/) { return ready; }, 1,
      [&](const Box& rim) {
        AwaitNeighbours(s, cursor, kernel, rim.begin[0], rim.end[0]);
        return run(rim);
      });
}

// Covers what `tile` holds of the kernel's regions, each point once.
int LaunchOnRegions(State& s, Cursor& cursor, int kernel, const Box& tile) {
  Value* const v = cursor.values;
  const Span regions = s.table->kernels[kernel].regions;
  if (regions.begin == regions.end)
    return LaunchOnPiece(s, cursor, kernel, tile);
  const auto region_at = [&](int i) {
    return BoxOf(s.table->regions[regions.begin + i], v);
  };
  const auto run = [&](const Box& piece) {
    for (int axis = 0; axis < 3; ++axis) {
      v[kPieceBegin + axis].integer = piece.begin[axis];
      v[kPieceEnd + axis].integer = piece.end[axis];
    }
    return LaunchOnPiece(s, cursor, kernel, tile);
  };
  for (int i = 0; i < regions.end - regions.begin; ++i)
    LAMINA_TRY(ForEachPiece(region_at(i), region_at, i, run));
  return LAMINA_OK;
}

// Runs the kernel on each stretch of the sorted points that lies in the tile,
// or for an injection, that has a tap in it.
int LaunchOnPoints(State& s, Cursor& cursor, int kernel, const Box& tile) {
  const Places& places = s.table->kernels[kernel].places;
  const int64_t back = places.injects ? places.taps - 1 : 0;
  const int64_t first_y = tile.begin[1] - back;
  const int* const order =
      reinterpret_cast<const int*>(s.Address(places.order));
  const int64_t count = s.storage[places.order].view.extent[0];
  const auto first_from = [&](int64_t low, int64_t x, int64_t y) {
    for (int64_t high = count; low < high;) {
      const int64_t middle = (low + high) / 2;
      const int64_t at = FirstTap(s, places, 0, order[middle]);
      if (at < x || (at == x && FirstTap(s, places, 1, order[middle]) < y)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  };
  Box listed = tile;
  int64_t& begin = listed.begin[2] = 0;
  int64_t& end = listed.end[2] = 0;
  const auto run = [&] {
    return begin < end ? LaunchOnce(s, cursor, kernel, listed) : LAMINA_OK;
  };
  // A tile that spans y has a single stretch.
  if (tile.begin[1] < -kUnbounded / 2 && tile.end[1] > kUnbounded / 2) {
    begin = first_from(0, tile.begin[0] - back, first_y);
    end = first_from(begin, tile.end[0], first_y);
    if (cursor.strip != nullptr && begin < end) {
      AwaitNeighbours(s, cursor, kernel, FirstTap(s, places, 0, order[begin]),
                      FirstTap(s, places, 0, order[end - 1]) + back + 1);
    }
    return run();
  }
  for (int64_t next = first_from(0, tile.begin[0] - back, first_y);
       next < count;) {
    const int64_t x = FirstTap(s, places, 0, order[next]);
    if (x >= tile.end[0]) break;
    const int64_t first = first_from(next, x, first_y);
    if (first > end) {
      LAMINA_TRY(run());
      begin = first;
    }
    end = first_from(first, x, tile.end[1]);
    next = first_from(end, x + 1, first_y);
  }
  return run();
}

}  // namespace

int Launch(State& s, Cursor& cursor, int kernel) {
  const Kernel& k = s.table->kernels[kernel];
  if (s.shares && k.writes_only_constants) return LAMINA_OK;
  const auto run = [&](const Box& box) {
    return k.places.order < 0 ? LaunchOnRegions(s, cursor, kernel, box)
                              : LaunchOnPoints(s, cursor, kernel, box);
  };
  if (cursor.strip != nullptr) {
    PassKernels(s, cursor, kernel);
    return run(*cursor.tile);
  }
  const Box tiled = cursor.inner.Shrunk(k.lag[0], k.lag[1]);
  if (cursor.tile != nullptr) {
    const Box box = cursor.tile->MovedBack(k.lag[0], k.lag[1]);
    return run(s.header.distributed ? Intersect(box, tiled) : box);
  }
  if (!s.header.distributed || !k.clipped) return run(kWholeGrid);
  // What tiles have left. The points that need no message come first.
  const Box holes[] = {tiled, AwayFromExchange(s)};
  const auto hole_at = [&holes](int i) { return holes[i]; };
  LAMINA_TRY(ForEachPiece(holes[1], hole_at, 1, run));
  LAMINA_TRY(EndExchange(s));
  return ForEachPiece(kWholeGrid, hole_at, 2, run);
}

}  // namespace lamina::step
