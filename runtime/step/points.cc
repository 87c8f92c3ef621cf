// The samples and weights around sources and receivers.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/state.h"
#include "runtime/step/step.h"
#include "runtime/step/table.h"

namespace lamina::step {
namespace {

double BesselI0(double x) {
  double total = 1, term = 1;
  for (int k = 1; k < 24; ++k) total += term *= x * x / (4.0 * k * k);
  return total;
}

// The weight of a sample `distance` cells from a point: linear on 2 taps, or a
// sinc under a Kaiser window on 8.
double TapWeight(double distance, int taps) {
  if (taps == 2) return 1 - fabs(distance);
  if (distance == floor(distance)) return distance == 0;
  const double angle = 3.14159265358979323846 * distance;
  return sin(angle) / angle *
         BesselI0(4.14 * sqrt(1 - distance * distance / 16)) / BesselI0(4.14);
}

// A point acts together with its images in the mirrors. Gives the sample that
// the tap's weight goes to.
int64_t FoldTap(const PointTable& t, int64_t tap, int64_t size,
                double& weight) {
  const int side = 2 * tap >= size;
  const int64_t image = 2 * side * (size - 1) - tap - t.staggered;
  if (image == tap) weight *= 1 + t.mirrors[side];
  if (t.mirrors[side] == 0 || (side == 0 ? image <= tap : image >= tap))
    return tap;
  weight *= t.mirrors[side];
  return image;
}

// The same for the sample that a read at `tap` gives.
int64_t ImageOfTap(const PointTable& t, int64_t tap, int64_t size,
                   double& weight) {
  if ((tap >= 0 && tap < size) || t.beyond == PointTable::kWrap) return tap;
  const int side = tap >= size;
  if (!t.edges[side]) weight *= t.mirrors[side];
  if (t.mirrors[side] != 0) tap = 2 * side * (size - 1) - tap - t.half;
  return Min(Max<int64_t>(tap, 0), size - 1);
}

// A tap that another rank holds has no weight here. Positions are in double, so
// that every precision picks the same cell.
int ComputeTaps(State& s, const double* positions, int table, int* indices,
                char* weights) {
  const PointTable& t = s.table->point_tables[table];
  Stretch& weighted = s.taps[table];
  const int64_t points = s.storage[t.weights].view.extent[0];
  const int real_bytes = s.storage[t.weights].view.element_bytes;
  const Axis& axis = s.header.axes[t.axis];
  const int64_t pad = s[axis.pad_before], whole = s[axis.whole];
  const int64_t beyond = t.beyond == PointTable::kKeep ? t.taps : 0;
  const int64_t lowest = s.HoldsEnd(t.axis, 0) ? -beyond : 0;
  const int64_t highest =
      s[axis.size] - 1 + (s.HoldsEnd(t.axis, 1) ? beyond : 0);
  for (int64_t point = 0; point < points; ++point) {
    const double at = positions[point * s.header.grid_axes + t.axis];
    const double cells = (at - s.origin[t.axis]) / s.spacing[t.axis];
    if (!(cells + pad >= -0.5 && cells + pad <= whole + 0.5))
      return LAMINA_BAD_ARGUMENT;
    const double place = cells - (t.staggered ? 0.5 : 0);
    int64_t first = static_cast<int64_t>(floor(place)) + 1 - t.taps / 2 + pad;
    double shares[8] = {}, sums[8] = {};
    int64_t landings[8] = {};
    for (int k = 0; k < t.taps; ++k) {
      shares[k] = TapWeight(first - pad + k - place, t.taps);
      landings[k] = (t.as_read ? ImageOfTap : FoldTap)(t, first + k + t.offset,
                                                       whole, shares[k]);
    }
    for (int k = 0; t.as_read && k < t.taps; ++k)
      first = k == 0 ? landings[0] : Min(first, landings[k]);
    for (int k = 0; k < t.taps; ++k) {
      const int64_t landing = landings[k] - first;
      if (landing >= 0 && landing < t.taps) sums[landing] += shares[k];
    }
    const int64_t own = first - s[axis.offset];
    const int64_t moved =
        t.consecutive ? Max(Min(own, highest + 1 - t.taps), lowest) - own : 0;
    for (int k = 0; k < t.taps; ++k) {
      const int64_t from = k + moved;
      const int64_t tap = t.beyond == PointTable::kWrap
                              ? FloorMod(first + k, whole) - s[axis.offset]
                              : own + from;
      const int64_t nearest = Min(Max(tap, lowest), highest);
      indices[point * t.taps + k] = static_cast<int>(nearest);
      const double weight =
          tap == nearest && from >= 0 && from < t.taps ? sums[from] : 0;
      SetReal(weights, real_bytes, point * t.taps + k, weight);
      if (weight != 0)
        weighted = {Min(weighted.begin, tap), Max(weighted.end, tap + 1)};
    }
  }
  return LAMINA_OK;
}

int FillTable(State& s, const double* positions, int table) {
  const PointTable& t = s.table->point_tables[table];
  const int64_t count = s.storage[t.weights].view.extent[0] * t.taps;
  if (count == 0) return LAMINA_OK;
  const int real_bytes = s.storage[t.weights].view.element_bytes;
  char* const weights = Work(s, count * (real_bytes + sizeof(int)));
  if (weights == nullptr) return LAMINA_NO_MEMORY;
  int* const indices = reinterpret_cast<int*>(weights + count * real_bytes);
  LAMINA_TRY(ComputeTaps(s, positions, table, indices, weights));
  LAMINA_TRY(Upload(s, s.Address(t.indices), indices, count * sizeof(int)));
  return Upload(s, s.Address(t.weights), weights, count * real_bytes);
}

const double* PositionsAt(const State& s, int table, int64_t step) {
  const int weights = s.table->point_tables[table].weights;
  return s.paths[table].positions +
         step * s.storage[weights].view.extent[0] * s.header.grid_axes;
}

int SortPoints(State& s, const Places& places) {
  using Key = int64_t[3];
  const int64_t count = s.storage[places.order].view.extent[0];
  auto* const keys = reinterpret_cast<Key*>(Work(s, count * sizeof(Key)));
  if (keys == nullptr) return LAMINA_NO_MEMORY;
  for (int64_t i = 0; i < count; ++i) {
    for (int k = 0; k < 3; ++k)
      keys[i][k] = k < 2 ? FirstTap(s, places, k, i) : i;
  }
  qsort(keys, count, sizeof(Key), [](const void* first, const void* second) {
    const auto* a = static_cast<const int64_t*>(first);
    const auto* b = static_cast<const int64_t*>(second);
    const int k = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return (a[k] > b[k]) - (a[k] < b[k]);
  });
  int* const order = reinterpret_cast<int*>(s.Address(places.order));
  for (int64_t i = 0; i < count; ++i) order[i] = static_cast<int>(keys[i][2]);
  return LAMINA_OK;
}

int SortAllPoints(State& s, bool only_moving) {
  for (int i = 0; i < s.header.kernel_count; ++i) {
    const Places& places = s.table->kernels[i].places;
    bool due = !only_moving;
    for (int k = 0; k < s.header.point_table_count; ++k)
      due |= s.paths[k].positions != nullptr &&
             s.table->point_tables[k].indices == places.indices[0];
    if (due && places.order >= 0) LAMINA_TRY(SortPoints(s, places));
  }
  return LAMINA_OK;
}

}  // namespace

int StorePositions(State& s, int buffer, Path path) {
  const int64_t* const extent = s.storage[buffer].view.extent;
  const int64_t count = extent[1], bytes = extent[0] * count * sizeof(double);
  if (bytes == 0) return LAMINA_OK;
  auto* const values = reinterpret_cast<double*>(Work(s, bytes));
  if (values == nullptr) return LAMINA_NO_MEMORY;
  for (int64_t i = 0; i < extent[0] * count; ++i) {
    const int64_t point = Min(i / count, path.steps - 1) * count + i % count;
    values[i] = path.positions[point * s.header.grid_axes +
                               s.table->buffers[buffer].axis];
  }
  return Upload(s, s.Address(buffer), values, bytes);
}

int MovePoints(lamina_state* state, int32_t points, const double* path,
               int64_t steps) {
  State& s = StateOf(state);
  if (path == nullptr || steps < 1) return LAMINA_BAD_ARGUMENT;
  for (int i = 0; i < s.header.point_table_count; ++i) {
    if (s.table->point_tables[i].points != points) continue;
    s.paths[i] = {path, steps};
    s.moves = true;
  }
  for (int i = 0; i < s.header.buffer_count; ++i) {
    if (s.table->buffers[i].positions_of == points + 1)
      LAMINA_TRY(StorePositions(s, i, {path, steps}));
  }
  return LAMINA_OK;
}

int LocatePoints(State& s, const lamina_setup& setup) {
  for (int axis = 0; axis < 3; ++axis) {
    s.origin[axis] = setup.origin[axis];
    s.spacing[axis] = setup.spacing[axis];
  }
  for (int i = 0; i < s.header.point_table_count; ++i) {
    const PointTable& t = s.table->point_tables[i];
    s.taps[i] = {kUnbounded, -kUnbounded};
    if (s.paths[i].positions == nullptr)
      LAMINA_TRY(FillTable(s, setup.coordinates[t.points], i));
  }
  return SortAllPoints(s, /*only_moving=*/false);
}

int FollowPaths(State& s, int64_t step) {
  for (int i = 0; i < s.header.point_table_count; ++i) {
    if (s.paths[i].positions == nullptr) continue;
    if (step >= s.paths[i].steps) return LAMINA_BAD_ARGUMENT;
    LAMINA_TRY(FillTable(s, PositionsAt(s, i, step), i));
  }
  for (int i = 0; s.waves.skipping && i < s.header.point_table_count; ++i) {
    const PointTable& t = s.table->point_tables[i];
    if (s.paths[i].positions != nullptr && t.axis == 0)
      NoteSources(s, t.points);
  }
  return SortAllPoints(s, /*only_moving=*/true);
}

int64_t TapBytesOfAStep(const State& s) {
  int64_t bytes = 0;
  for (int i = 0; i < s.header.point_table_count; ++i) {
    const PointTable& t = s.table->point_tables[i];
    if (s.paths[i].positions != nullptr)
      bytes += s.storage[t.indices].frame_bytes() +
               s.storage[t.weights].frame_bytes();
  }
  return bytes;
}

// Each step's table is then a frame, as those of a tape are.
int UploadPaths(State& s, int64_t first, int64_t last) {
  const int64_t steps = last - first, bytes = steps * TapBytesOfAStep(s);
  char* const tables = Work(s, bytes);
  if (tables == nullptr || ReserveFromHost(s, s.taps_ahead, bytes) == nullptr)
    return LAMINA_NO_MEMORY;
  char* next = tables;
  const auto lend = [&](Storage& storage) {
    char* const frames = next;
    storage.frames = s.taps_ahead.data + (frames - tables);
    storage.first_frame = first;
    next += steps * storage.frame_bytes();
    return frames + storage.origin_bytes;
  };
  for (int i = 0; i < s.header.point_table_count; ++i) {
    if (s.paths[i].positions == nullptr) continue;
    if (last > s.paths[i].steps) return LAMINA_BAD_ARGUMENT;
    Storage& indices = s.storage[s.table->point_tables[i].indices];
    Storage& weights = s.storage[s.table->point_tables[i].weights];
    char* const all_indices = lend(indices);
    char* const all_weights = lend(weights);
    for (int64_t k = 0; k < steps; ++k) {
      LAMINA_TRY(ComputeTaps(
          s, PositionsAt(s, i, first + k), i,
          reinterpret_cast<int*>(all_indices + k * indices.frame_bytes()),
          all_weights + k * weights.frame_bytes()));
    }
  }
  return bytes == 0 ? LAMINA_OK : Upload(s, s.taps_ahead.data, tables, bytes);
}

}  // namespace lamina::step
