// What is differentiated, and with respect to what.
#ifndef LAMINA_PASSES_ADJOINT_QUESTION_H_
#define LAMINA_PASSES_ADJOINT_QUESTION_H_

#include <cstdint>
#include <functional>
#include <limits>
#include <set>
#include <string>

#include "ir/analysis/bounds.h"
#include "ir/expr.h"

namespace lamina::passes {

// Sizes of the grid with its padding, from `least` to `most`.
struct ShapeRange {
  static constexpr int kAny = std::numeric_limits<int>::max();
  ir::Offset least = {}, most = {kAny, kAny, kAny};

  bool Contains(const ir::Offset& shape) const {
    for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
      if (shape[axis] < least[axis] || shape[axis] > most[axis]) return false;
    }
    return true;
  }
};

struct Question {
  std::set<std::string> inputs = {};  // Variables and parameters.
  std::set<ir::ReadKey> outputs = {};
  // The levels whose values the run is given, in place of their defaults.
  std::set<ir::ReadKey> given = {};
  // Gradients of constants add up only the steps that are multiples of this.
  int64_t every = 1;
  // With padding. It matters only where an axis is shorter than a stencil.
  ir::Offset shape = ShapeRange().most;
  // Whether a point of the set lies within `cells` of that end of an axis.
  std::function<bool(const std::string& points, int axis, int side, int cells)>
      near_end = [](const std::string&, int, int, int) { return true; };

  bool UsesDefault(const std::string& name) const {
    return !given.contains({name, 0});
  }
};

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_ADJOINT_QUESTION_H_
