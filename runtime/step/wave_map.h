// A map of where any tracked buffer has been other than zero. The grid is cut
// into bundles of rows, and the map has one stretch of each bundle. It only
// grows, so threads can share it with no lock.
#ifndef LAMINA_RUNTIME_STEP_WAVE_MAP_H_
#define LAMINA_RUNTIME_STEP_WAVE_MAP_H_

#include <stdint.h>
#include <string.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/state.h"
#include "runtime/step/table.h"

namespace lamina::step {

// The elements of a row that are tested together.
constexpr int64_t kCell = 4;

inline int64_t RoundDown(int64_t i, int64_t unit) { return i & -unit; }
inline int64_t RoundUp(int64_t i, int64_t unit) { return -RoundDown(-i, unit); }

inline Box ReachOf(const Kernel& k) {
  return {{}, {k.reach[0], k.reach[1], k.reach[2]}};
}

inline Box GridOf(const State& s) {
  const Axis* const axes = s.header.axes;
  return {{}, {s[axes[0].size], s[axes[1].size], s[axes[2].size]}};
}

// On the map the grid's axes are the last ones, so rows always run along z.
inline Box Turned(const Box& box, int by) {
  Box turned = {};
  for (int i = 0; i < 3; ++i) {
    turned.begin[(i + by) % 3] = box.begin[i];
    turned.end[(i + by) % 3] = box.end[i];
  }
  return turned;
}

// One level of a buffer.
class Level {
 public:
  Level(const State& s, int buffer, const char* data)
      : storage_(s.storage[buffer]), view_(storage_.view), data_(data) {}

  // Along z, the bounds are multiples of kCell.
  bool IsZero(const Box& box) const {
    int64_t count[3] = {1, 1, 1}, stride[3] = {};
    const char* first = data_;
    for (int d = 0, i = 3 - view_.rank; i < 3; ++d, ++i) {
      const int64_t begin = Stored(d, box.begin[i]);
      count[i] = Stored(d, box.end[i]) - begin;
      stride[i] = view_.stride[d] * view_.element_bytes;
      first += begin * stride[i];
    }
    const int64_t words = count[2] * view_.element_bytes / 8;
    uint64_t carried = 0;
    for (int64_t i = 0; i < count[0] && words > 0; ++i) {
      for (int64_t j = 0; j < count[1]; ++j) {
        const char* const row = first + i * stride[0] + j * stride[1];
        for (int64_t k = 0; k < words; ++k) {
          uint64_t word = 0;
          memcpy(&word, row + 8 * k, sizeof word);
          carried |= (word & ~storage_.signs) + storage_.to_carry;
        }
        if ((carried & storage_.signs) != 0) return false;
      }
    }
    return true;
  }

 private:
  int64_t Stored(int d, int64_t index) const {
    return storage_.has_gaps ? StoredIndex(view_, d, index) : index;
  }

  const Storage& storage_;
  const lamina_buffer& view_;
  const char* data_;
};

class Map {
 public:
  explicit Map(const State& s)
      : waves_(s.waves), turn_(3 - s.header.grid_axes) {}

  Box FromGrid(const Box& box) const { return Turned(box, turn_); }
  Box ToGrid(const Box& box) const { return Turned(box, 3 - turn_); }

  // Calls `visit(stretch, rows)` on each bundle that has rows of `box`. The
  // outermost bundles take in the halos.
  template <typename Visit>
  void ForEachBundle(const Box& box, const Visit& visit) const {
    const int64_t last_i = Number(0, box.end[0] - 1);
    const int64_t last_j = Number(1, box.end[1] - 1);
    for (int64_t i = Number(0, box.begin[0]); i <= last_i; ++i) {
      for (int64_t j = Number(1, box.begin[1]); j <= last_j; ++j) {
        visit(waves_.stretches[i * waves_.bundles[1] + j],
              Box{{Edge(0, i), Edge(1, j), -kUnbounded},
                  {Edge(0, i + 1), Edge(1, j + 1), kUnbounded}});
      }
    }
  }

  // The smallest box around the points of `box` that are within `reach` of a
  // wave.
  Box Reached(const Box& box, const Box& reach) const {
    Box hull = {{kUnbounded, kUnbounded, kUnbounded},
                {-kUnbounded, -kUnbounded, -kUnbounded}};
    const Box near = Grown(box, reach);
    ForEachBundle(near, [&](const Stretch& stretch, Box rows) {
      Load(stretch, rows);
      if (Max(rows.begin[2], near.begin[2]) >= Min(rows.end[2], near.end[2]))
        return;
      for (int i = 0; i < 3; ++i) {
        hull.begin[i] = Min(hull.begin[i], rows.begin[i]);
        hull.end[i] = Max(hull.end[i], rows.end[i]);
      }
    });
    return hull.empty() ? Box{} : Intersect(Grown(hull, reach), box);
  }

  // Takes in what `level` holds in `rows`, which are of one bundle.
  static void Scan(const Level& level, Box rows, Stretch& stretch) {
    const int64_t first = RoundDown(rows.begin[2], kCell);
    const int64_t last = RoundUp(rows.end[2], kCell);
    const auto is_zero = [&](int64_t begin, int64_t end) {
      rows.begin[2] = begin;
      rows.end[2] = end;
      return begin >= end || level.IsZero(rows);
    };
    Box known = {};
    Load(stretch, known);
    if (const int64_t end = Min(known.begin[2], last); !is_zero(first, end)) {
      int64_t z = first;
      while (z + kCell < end && is_zero(z, z + kCell)) z += kCell;
      Widen(stretch, z, z + kCell);
      Load(stretch, known);
    } else if (end == last) {
      return;
    }
    if (const int64_t begin = Max(known.end[2], first); !is_zero(begin, last)) {
      int64_t z = last;
      while (z - kCell > begin && is_zero(z - kCell, z)) z -= kCell;
      Widen(stretch, z - kCell, z);
    }
  }

  static void Load(const Stretch& stretch, Box& rows) {
    rows.begin[2] = __atomic_load_n(&stretch.begin, __ATOMIC_ACQUIRE);
    rows.end[2] = __atomic_load_n(&stretch.end, __ATOMIC_ACQUIRE);
  }

  // The end moves first, so whoever sees a beginning sees an end.
  static void Widen(Stretch& stretch, int64_t begin, int64_t end) {
    Move(stretch.end, RoundUp(end, kCell), Max<int64_t>);
    Move(stretch.begin, RoundDown(begin, kCell), Min<int64_t>);
  }

 private:
  static void Move(int64_t& bound, int64_t to,
                   int64_t (*outer)(int64_t, int64_t)) {
    int64_t old = __atomic_load_n(&bound, __ATOMIC_ACQUIRE);
    while (outer(old, to) != old &&
           !__atomic_compare_exchange_n(&bound, &old, to, true,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
    }
  }
  int64_t Number(int axis, int64_t index) const {
    return Min(Max<int64_t>(index, 0) >> waves_.side_bits,
               waves_.bundles[axis] - 1);
  }
  int64_t Edge(int axis, int64_t i) const {
    return i == 0                      ? -kUnbounded
           : i == waves_.bundles[axis] ? kUnbounded
                                       : i << waves_.side_bits;
  }

  const Waves& waves_;
  const int turn_;
};

}  // namespace lamina::step

#endif  // LAMINA_RUNTIME_STEP_WAVE_MAP_H_
