// Skips zeros on a GPU, where the host cannot see what a kernel has stored.
//
// The host keeps one box around all the values that it knows to have been other
// than zero, and takes each launch to spread them by the kernel's reach. Every
// few steps it has the GPU scan what was computed outside that box.
#include <stdint.h>
#include <string.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/state.h"
#include "runtime/step/table.h"
#include "runtime/step/wave_map.h"

namespace lamina::step {
namespace {

// The host waits at each look, and between looks it computes a wider margin.
constexpr int64_t kStepsBetweenScans = 8;
// With more of the grid inside the box, looks cost more than they save.
constexpr double kMostInBox = 0.9;
// Rows are cut at multiples of this, so that warps read whole cache lines.
constexpr int64_t kRowUnit = 32;

// As in codegen/prelude/gpu_waves.inc.
constexpr int kFar = 1 << 30;
constexpr int64_t kScannedByWarp = 1024;
constexpr int64_t kWarpsInBlock = 8;
struct Scan {
  int64_t stride[2];
  int begin[3], end[3], hole_begin[3], hole_end[3];
  uint64_t signs, to_carry;
  int element_bytes;
  char* found;
};

char* FoundOnGpu(const State& s, int buffer) {
  return s.main().scratch + kFoundOffset + buffer * sizeof(Found);
}

Box InStorage(const lamina_buffer& view, Box box) {
  for (int d = 0; d < view.rank; ++d) {
    box.begin[d] = StoredIndex(view, d, box.begin[d]);
    box.end[d] = StoredIndex(view, d, box.end[d]);
  }
  return Turned(box, 3 - view.rank);
}

Box OnGrid(const lamina_buffer& view, const Found& found) {
  if (found.end[0] == 0) return {};
  Box box = {{0, 0, 0}, {1, 1, 1}};
  for (int d = 0, i = 3 - view.rank; i < 3; ++d, ++i) {
    // The indices in a gap have the same place as the first index after it.
    const auto index_at = [&](int64_t place) {
      int64_t index = place;
      while (StoredIndex(view, d, index + 1) <= place) ++index;
      return index;
    };
    box.begin[d] = index_at(kFar - found.begin[i]);
    box.end[d] = index_at(found.end[i] - kFar - 1) + 1;
  }
  return box;
}

int StartScan(State& s, int buffer, int level, const Box& box) {
  const Storage& storage = s.storage[buffer];
  const lamina_buffer& view = storage.view;
  const Box stored = InStorage(view, Intersect(box, WithHalos(s, buffer)));
  const Box hole = InStorage(view, s.waves.known);
  if (Intersect(stored, hole).volume() == stored.volume()) return LAMINA_OK;
  Scan scan = {};
  for (int d = 0; d + 1 < view.rank; ++d)
    scan.stride[3 - view.rank + d] = view.stride[d];
  for (int i = 0; i < 3; ++i) {
    scan.begin[i] = static_cast<int>(stored.begin[i]);
    scan.end[i] = static_cast<int>(stored.end[i]);
    scan.hole_begin[i] = static_cast<int>(hole.begin[i]);
    scan.hole_end[i] = static_cast<int>(hole.end[i]);
  }
  scan.signs = storage.signs;
  scan.to_carry = storage.to_carry;
  scan.element_bytes = view.element_bytes;
  scan.found = FoundOnGpu(s, buffer);
  const int64_t warps =
      (stored.end[0] - stored.begin[0]) * (stored.end[1] - stored.begin[1]) *
      ((stored.end[2] - stored.begin[2] - 1) / kScannedByWarp + 1);
  const char* data = s.Address(buffer, level);
  void* arguments[] = {static_cast<void*>(&data), &scan};
  LAMINA_TRY(StartMerged(s));
  return LaunchHelper(s, kFindWaves, (warps - 1) / kWarpsInBlock + 1,
                      arguments);
}

// No step comes back to a frame that was lent.
int ScanWhatChanged(State& s) {
  for (int i = 0; i < s.header.buffer_count; ++i) {
    const Storage& storage = s.storage[i];
    if (storage.frames != nullptr || storage.changed.empty()) continue;
    for (int level = 0; level < s.table->buffers[i].levels; ++level)
      LAMINA_TRY(StartScan(s, i, level, storage.changed));
  }
  return LAMINA_OK;
}

int Look(State& s) {
  LAMINA_TRY(ScanWhatChanged(s));
  const int64_t bytes = s.header.buffer_count * sizeof(Found);
  const auto* const found = reinterpret_cast<Found*>(Work(s, bytes));
  if (found == nullptr) return LAMINA_NO_MEMORY;
  LAMINA_TRY(StartMerged(s));
  LAMINA_TRY(Download(s, s.work.data, FoundOnGpu(s, 0), bytes));
  Waves& w = s.waves;
  for (int i = 0; i < s.header.buffer_count; ++i) {
    w.known = Hull(w.known, OnGrid(s.storage[i].view, found[i]));
    s.storage[i].changed = {};
  }
  const Box grid = GridOf(s);
  w.skipping = Intersect(w.known, grid).volume() < kMostInBox * grid.volume();
  return LAMINA_OK;
}

int StartBox(State& s) {
  s.waves.skipping = true;
  s.waves.since = s.main().steps_run;
  s.waves.known = {};
  for (int i = 0; i < s.header.buffer_count; ++i) s.storage[i].scanned = false;
  const int64_t bytes = s.header.buffer_count * sizeof(Found);
  char* const zeros = Work(s, bytes);
  if (zeros == nullptr) return LAMINA_NO_MEMORY;
  memset(zeros, 0, bytes);
  return Upload(s, FoundOnGpu(s, 0), zeros, bytes);
}

// Sources that move count on all of their paths that the GPU has been given.
void TakeInSources(State& s) {
  for (int first = 0; first < s.header.point_table_count; ++first) {
    const PointTable& set = s.table->point_tables[first];
    if (set.axis != 0 || set.beyond == PointTable::kKeep) continue;
    Box taps = {{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0; axis < s.header.grid_axes; ++axis) {
      taps.begin[axis] = kUnbounded;
      taps.end[axis] = -kUnbounded;
    }
    for (int i = 0; i < s.header.point_table_count; ++i) {
      const PointTable& t = s.table->point_tables[i];
      if (t.points != set.points || t.beyond == PointTable::kKeep) continue;
      taps.begin[t.axis] = Min(taps.begin[t.axis], s.taps[i].begin);
      taps.end[t.axis] = Max(taps.end[t.axis], s.taps[i].end);
    }
    s.waves.known = Hull(s.waves.known, taps);
  }
}

bool Stores(const State& s, const Kernel& k, const Argument& pointer) {
  for (int i = k.stores.begin; i < k.stores.end; ++i) {
    const Argument& store = s.table->arguments[i];
    if (store.source == pointer.source && store.level == pointer.level)
      return true;
  }
  return false;
}

// A box around all that the kernel may find, or leave, other than zero.
Box WithinBoxReach(const State& s, const Kernel& k) {
  Box box = {};
  for (int i = k.arguments.begin; i < k.arguments.end; ++i) {
    const Argument& a = s.table->arguments[i];
    if ((a.kind != Argument::kPointer && a.kind != Argument::kTensorMap) ||
        !s.table->buffers[a.source].tracked)
      continue;
    const Box values = Hull(s.waves.known, s.storage[a.source].changed);
    const bool in_place = !k.reads_stored_neighbours && Stores(s, k, a);
    if (!values.empty())
      box = Hull(box, in_place ? values : Grown(values, ReachOf(k)));
  }
  return box;
}

}  // namespace

int UpdateWaveBox(State& s) {
  Waves& w = s.waves;
  if (!w.mapped && IsWorthSkipping(s)) LAMINA_TRY(StartBox(s));
  w.mapped = true;
  bool written = false;
  for (int i = 0; w.skipping && i < s.header.buffer_count; ++i) {
    if (!s.table->buffers[i].tracked || s.storage[i].scanned) continue;
    PrepareToScan(s, i);
    s.storage[i].changed = WithHalos(s, i);
    written = true;
  }
  if (!written) return LAMINA_OK;
  return s.main().steps_run > w.since ? Look(s) : ScanWhatChanged(s);
}

// Looks fall at fixed steps, so that a run always gives the same bits.
int FollowWaveBox(State& s) {
  const int64_t steps = s.main().steps_run - s.waves.since;
  if (steps == 0 || s.moves) TakeInSources(s);
  const bool due = steps == 1 || (steps > 0 && steps % kStepsBetweenScans == 0);
  return due ? Look(s) : LAMINA_OK;
}

int LaunchInWaveBox(State& s, int kernel, const Box& box) {
  const Kernel& k = s.table->kernels[kernel];
  const int64_t steps = s.main().steps_run - s.waves.since;
  // A first run covers all, to show what the kernel makes of zeros. What it
  // reads and stores must be seen before another kernel overwrites it.
  const bool is_first = steps < s[k.period];
  if (is_first && steps > 0) LAMINA_TRY(ScanWhatChanged(s));
  const Box reached = is_first ? box : Intersect(WithinBoxReach(s, k), box);
  Box part = reached;
  if (!reached.empty()) {
    const int row = s.header.grid_axes - 1;
    part.begin[row] = Max(RoundDown(part.begin[row], kRowUnit), box.begin[row]);
    part.end[row] = Min(RoundUp(part.end[row], kRowUnit), box.end[row]);
  }
  LAMINA_TRY(ClearSkipped(s, s.main(), k, box, part));
  s.main().skipped[kernel] += box.volume() - part.volume();
  if (part.empty()) return LAMINA_OK;
  LAMINA_TRY(LaunchOnce(s, s.main(), kernel, part));
  for (int i = k.stores.begin; i < k.stores.end; ++i) {
    const Argument& a = s.table->arguments[i];
    s.storage[a.source].changed = Hull(s.storage[a.source].changed, reached);
    if (is_first) LAMINA_TRY(StartScan(s, a.source, a.level, box));
  }
  return LAMINA_OK;
}

}  // namespace lamina::step
