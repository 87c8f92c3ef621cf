// The programs of a gradient, and the values that pass between them.
#ifndef LAMINA_PASSES_ADJOINT_ADJOINT_PROGRAMS_H_
#define LAMINA_PASSES_ADJOINT_ADJOINT_PROGRAMS_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/analysis/bounds.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "passes/adjoint/question.h"

namespace lamina::passes {

// A field or an array that `forward` writes and `reverse` reads.
struct Taped {
  std::string name;
  int64_t period = 1;
  int repeat = -1;  // If any, it has a frame for each pass of this one.
};

// What a point set of `reverse` or `finish` starts with.
struct Rows {
  // The last starts as zeros, and gets each row from a Relay.
  enum class Holds { kSeed, kInitialValues, kFinalValues, kRelayed };
  // A point set or an attribute, whose coordinates it has; or a reduction, for
  // which it is one point at the origin.
  std::string source;
  Holds holds = Holds::kSeed;
  // Each step has the row of this many steps later in the forward run, or
  // zeros. `finish` counts as the step before the first.
  int delay = 0;
};

// At an empty repeat, the host sets this step's row of `to` in `reverse`.
struct Relay {
  int repeat;  // Of the program that has `from`.
  std::string from, to;
};

struct AdjointPrograms {
  // The original's declarations keep their places in `forward`. In the other
  // two, one of its fields, arrays, series or attributes has the values that
  // the run starts with. `reverse` runs the same steps in the other direction,
  // and `finish` runs once.
  ir::Program forward, reverse, finish;
  std::set<std::string> active = {};
  std::vector<Taped> tape = {};
  std::vector<int> repeats = {};  // For each of `reverse`, that of `forward`.
  // From a row of `forward`, as it was at that pass.
  std::vector<Relay> taped_rows = {};
  // From an array of `reverse` with one float64, which is then cleared.
  std::vector<Relay> handed_sums = {};

  // For outputs other than rows: what starts as the seed in `reverse`. A
  // profile's seed goes at index 0 of the other axes.
  std::map<ir::ReadKey, std::string> seeds = {};
  std::map<std::string, Rows> rows = {};
  // What `finish` starts with, from the end of `reverse`.
  std::map<std::string, ir::ReadKey> handed = {};

  // For point sets, series and frames: their gradients in `reverse`. That of an
  // attribute must still be summed over the steps.
  std::map<std::string, std::string> row_gradients = {};
  // For frames with a default: what starts as the sum of those in `finish`.
  std::map<std::string, std::string> frame_sums = {};
  // For the rest: parts of their gradients in `finish`. Those of a profile or a
  // parameter must still be summed over the other axes.
  std::multimap<ir::ReadKey, std::string> gradients = {};

  ShapeRange shapes = {};  // Those that the programs are right for.
};

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_ADJOINT_ADJOINT_PROGRAMS_H_
