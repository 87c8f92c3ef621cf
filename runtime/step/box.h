// Boxes of grid indices.
#ifndef LAMINA_RUNTIME_STEP_BOX_H_
#define LAMINA_RUNTIME_STEP_BOX_H_

#include <stdint.h>

namespace lamina::step {

// This library links with C, so it uses nothing from the C++ one.
template <typename T>
T Min(T a, T b) {
  return b < a ? b : a;
}
template <typename T>
T Max(T a, T b) {
  return a < b ? b : a;
}
inline int64_t FloorMod(int64_t a, int64_t b) {
  return a % b + (a % b < 0 ? b : 0);
}

// Farther than any index.
constexpr int64_t kUnbounded = int64_t{1} << 40;

struct Box {
  int64_t begin[3];
  int64_t end[3];

  bool empty() const {
    return begin[0] >= end[0] || begin[1] >= end[1] || begin[2] >= end[2];
  }
  double volume() const {
    return empty() ? 0
                   : static_cast<double>(end[0] - begin[0]) *
                         (end[1] - begin[1]) * (end[2] - begin[2]);
  }
  Box MovedBack(int64_t x, int64_t y) const {
    return {{begin[0] - x, begin[1] - y, begin[2]},
            {end[0] - x, end[1] - y, end[2]}};
  }
  Box Shrunk(int64_t x, int64_t y) const {
    return {{begin[0] + x, begin[1] + y, begin[2]},
            {end[0] - x, end[1] - y, end[2]}};
  }
};
constexpr Box kWholeGrid = {{-kUnbounded, -kUnbounded, -kUnbounded},
                            {kUnbounded, kUnbounded, kUnbounded}};

inline Box Intersect(Box a, const Box& b) {
  for (int i = 0; i < 3; ++i) {
    a.begin[i] = Max(a.begin[i], b.begin[i]);
    a.end[i] = Min(a.end[i], b.end[i]);
  }
  return a;
}

// The smallest box around both.
inline Box Hull(Box a, const Box& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  for (int i = 0; i < 3; ++i) {
    a.begin[i] = Min(a.begin[i], b.begin[i]);
    a.end[i] = Max(a.end[i], b.end[i]);
  }
  return a;
}

// By the end of `reach`, on both sides.
inline Box Grown(Box box, const Box& reach) {
  for (int i = 0; i < 3; ++i) {
    box.begin[i] -= reach.end[i];
    box.end[i] += reach.end[i];
  }
  return box;
}

// Whether `b` carries `a` on along x.
inline bool Continues(const Box& a, const Box& b) {
  return a.end[0] == b.begin[0] && a.begin[1] == b.begin[1] &&
         a.end[1] == b.end[1] && a.begin[2] == b.begin[2] &&
         a.end[2] == b.end[2];
}

// Calls `run` with disjoint boxes that cover what `count` holes leave of `box`,
// until it gives a result other than 0.
template <typename Holes, typename Run>
int ForEachPiece(Box box, const Holes& hole_at, int count, const Run& run,
                 int first = 0) {
  if (box.empty()) return 0;
  if (first == count) return run(box);
  const Box hole = Intersect(box, hole_at(first));
  if (hole.empty()) return ForEachPiece(box, hole_at, count, run, first + 1);
  for (int i = 0; i < 3; ++i) {
    Box sides[2] = {box, box};
    sides[0].end[i] = box.begin[i] = hole.begin[i];
    sides[1].begin[i] = box.end[i] = hole.end[i];
    for (const Box& side : sides) {
      if (const int result = ForEachPiece(side, hole_at, count, run, first + 1))
        return result;
    }
  }
  return 0;
}

}  // namespace lamina::step

#endif  // LAMINA_RUNTIME_STEP_BOX_H_
