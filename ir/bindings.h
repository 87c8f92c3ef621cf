#ifndef LAMINA_IR_BINDINGS_H_
#define LAMINA_IR_BINDINGS_H_

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "ir/expr.h"

namespace lamina::ir {

// The values that a compiled program takes at run time.
struct Bindings {
  std::array<int64_t, kMaxAxes> shape = {1, 1, 1};  // Without padding.
  std::array<double, kMaxAxes> spacing = {1, 1, 1};
  std::array<double, kMaxAxes> origin = {};
  double dt = 1;
  int64_t steps = 1;
  std::vector<double> parameters = {};  // As in Program::parameters.
  // As in Program::points; each is points by axes.
  std::vector<std::vector<double>> coordinates = {};
  int64_t first_step = 0;  // The run covers first_step <= n < steps.
  // For each set that moves, by its place in Program::points: steps by points
  // by axes. Its `coordinates` are those of step 0.
  std::map<int, std::vector<double>> paths = {};
};

}  // namespace lamina::ir

#endif  // LAMINA_IR_BINDINGS_H_
