// A placed program: what the front end makes and the interpreter defines.
//
// Placement is over. `let`, `solve`, `+=` on the grid and time derivatives are
// gone, implicit averages are stencils, and every operand is read at the index
// that its subscripts give, whatever its staggering. Time levels count in the
// direction of the run, so level 1 is always the one being computed.
#ifndef LAMINA_IR_PROGRAM_H_
#define LAMINA_IR_PROGRAM_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/location.h"
#include "ir/plan.h"
#include "ir/scalar_type.h"

namespace lamina::ir {

inline constexpr int kMaxRank = 8;

// For each axis, whether samples lie half a cell past their index.
using Lattice = std::array<bool, kMaxAxes>;

struct Grid {
  int axes = 0;  // 0 in a program of nests alone.
  std::array<int64_t, kMaxAxes> shape = {1, 1, 1};
  std::array<double, kMaxAxes> spacing = {1, 1, 1};
  std::array<double, kMaxAxes> origin = {};
  int space_order = 2;
  Location where = {};
  // Cells before and after `shape`: whole-valued expressions in parameters.
  std::array<std::array<Expr, 2>, kMaxAxes> pad = {};

  bool IsPadded(int axis) const {
    return !pad[axis][0].Is(0) || !pad[axis][1].Is(0);
  }
  bool IsPadded() const { return IsPadded(0) || IsPadded(1) || IsPadded(2); }
};

struct Parameter {
  std::string name;
  double value = 0;
  Location where = {};
  bool sets_period = false;  // The steps of an `every` or a `save` follow it.
};

struct Field {
  std::string name;
  // Above 0, a step sees the levels from 1 - time_order to 1. At 0, level 0.
  int time_order = 0;
  Lattice staggered = {};
  int space_order = 2;
  OutsideRules outside = {};
  // A 16-bit type that its values are kept in. Absent: the program's type.
  std::optional<ScalarType> storage = {};
  // In parameters, coordinates, `t` (which is 0) and level 0 of earlier fields.
  Expr initial = {};
  Location where = {};
  // If any, it is stored and written only in these regions.
  std::vector<std::string> regions = {};
  // If any, it is a profile: it varies only along these axes, in this order,
  // its reads have only their subscripts, and no statement writes it.
  std::vector<int> axes = {};
  bool harmonic = false;  // Of its implicit averages, which are placed already.
  // If above 0, the steps between its frames. A run holds one frame, which the
  // caller replaces between steps.
  int64_t save = 0;
  // Its frames go from a forward run to its adjoint, and no user sees them.
  bool taped = false;
};

enum class Interpolation { kLinear, kSinc };

struct PointSet {
  std::string name;
  // Points by axes, each an expression in parameters, spacings, `dt` and `t`.
  std::vector<Expr> at = {};
  Interpolation interpolation = Interpolation::kLinear;
  Expr initial = {};  // In parameters, `dt`, `t` and PointPosition.
  Location where = {};
};

// One value for each point of a set, which no statement writes. An injection or
// a sample names it as a read with no subscripts.
struct Attribute {
  std::string name;  // Like "das.tx".
  std::string points;
  Expr initial = {};  // In parameters, `dt` and PointPosition.
  Location where = {};
};

// One value for each step, which no statement writes. It is read as Tabulated.
struct Series {
  std::string name;
  Expr initial = {};  // In parameters, `dt` and `t`.
  Location where = {};
};

// A box of grid indices with the meaning of a Python slice.
struct Region {
  // Whole-valued expressions in parameters. Absent: that end of the axis.
  struct Bounds {
    std::optional<Expr> begin, end;
  };
  std::string name;
  std::array<Bounds, kMaxAxes> bounds = {};
  Location where = {};
};

struct Array {
  enum class Role { kInput, kConst, kInputOutput, kTemp };
  std::string name;
  std::vector<Index> shape = {};  // Affine in parameters.
  Role role = Role::kInputOutput;
  Layout layout = {};
  ScalarType type = ScalarType::kFloat32;
  // In parameters, earlier arrays, and the subscripts "dim.0", "dim.1", ...
  Expr initial = {};
  Location where = {};
  bool taped = false;  // As in Field.
};

// A scalar that `reduce` computes. Its value at each step is kept.
struct Reduction {
  std::string name;
  Location where = {};
};

// A statement with `every` runs only at the steps that are multiples of it.

// target = value, at every index of the region where the target is stored.
struct Equation {
  Expr target;  // A read with no offset.
  Expr value;
  std::string region = {};  // Empty: the whole grid.
  Location where = {};
  int64_t every = 1;
};

// Where the weights of a point go, in the transpose of another statement.
struct PointTaps {
  Lattice lattice = {};
  OutsideRules outside = {};
  // Each goes to the sample that a read of the target at `offset` from it would
  // give. Otherwise, they go where they would in an injection.
  bool as_read = false;
  Offset offset = {};
};

// target += weight * value, at the samples around each point. `value` names the
// point's own value as a read of `points` with no subscripts, and does not read
// what `target` names. In a derivative, it and a sample's value may name any
// set with the same coordinates.
struct Inject {
  Expr target;
  Expr value;
  std::string points;
  Location where = {};
  int64_t every = 1;
  std::optional<PointTaps> taps =
      {};  // Absent: by the target's lattice and rules.
};

// points[n] = value, interpolated from samples that lie on `lattice`.
struct Sample {
  std::string points;
  Expr value;
  Lattice lattice = {};
  Location where = {};
  int64_t every = 1;
  // `+=`. In a user's program it directly follows a sample of the same points
  // and period.
  bool accumulate = false;
  std::optional<PointTaps> taps =
      {};  // Absent: they stay, even beyond the domain.
};

enum class ReduceOp { kSum, kMin, kMax };

// name = op of `value` over the region. A NaN anywhere gives NaN.
struct Reduce {
  std::string name;
  ReduceOp op = ReduceOp::kSum;
  Expr value;
  Lattice lattice = {};
  std::string region = {};
  Location where = {};
  int64_t every = 1;
};

// If the scalar is not zero, this is the last step, or the last pass of the
// repeat around it.
struct Stop {
  Expr condition;
  Location where = {};
  int64_t every = 1;
};

// The statements up to the matching EndRepeat run `count` times. A field whose
// level 1 has been written advances when a pass or the step ends, and when a
// repeat that writes that level begins. Level 1 is then a copy of level 0. A
// field whose level 1 nothing writes advances with the step.
struct Repeat {
  Expr count;  // Whole-valued, in parameters.
  Location where = {};
};
struct EndRepeat {};

// A loop nest over arrays. Its assignments run in order at each iteration.
struct Nest {
  struct Loop {
    std::string index;
    Index extent;  // Affine in parameters.
  };
  struct Update {
    Expr target;  // A read, affine in the indices and parameters.
    Expr value;
    bool accumulate = false;  // `+=`, which a plan may reorder.
    Location where = {};
  };
  std::string name;
  std::vector<Loop> loops = {};
  std::vector<Update> body = {};
  Location where = {};
};

using Statement = std::variant<Equation, Inject, Sample, Nest, Reduce, Stop,
                               Repeat, EndRepeat>;

struct Options {
  // One for each original cluster; the last serves the rest. A location is that
  // of the string's first character, and unknown if it came from a flag.
  std::vector<Located<std::string>> cire_modes = {};
  Located<bool> expand = {};
  std::optional<bool> flip_derivatives = {};  // Absent: on for CUDA.
  std::optional<bool> skip_zeros = {};        // Absent: on.
  // Skipping takes a value of at most this size for zero.
  std::optional<double> zero_threshold = {};
  // The least halo before and after. Programs with equal halos lay their fields
  // out alike, so they can share a tape.
  std::array<Offset, 2> least_halo = {};
};

struct Program {
  Grid grid = {};
  ScalarType type = ScalarType::kFloat32;  // Of fields and point values.
  bool has_time = false;                   // Whether there is a `time(...)`.
  double dt = 1;
  int64_t steps = 1;
  std::vector<Parameter> parameters = {};
  std::vector<Field> fields = {};
  std::vector<PointSet> points = {};
  std::vector<Region> regions = {};
  std::vector<Array> arrays = {};
  std::vector<std::string> lets = {};  // Names only, so that none is reused.
  std::vector<Statement> statements = {};
  std::vector<Plan> plans = {};
  Options options = {};
  std::vector<Reduction> reductions = {};
  bool backward = false;  // Whether the step's number descends.
  std::vector<Series> series = {};
  std::vector<Attribute> attributes = {};
};

// The declaration with this name, or null.
template <typename Declaration>
const Declaration* Find(const std::vector<Declaration>& declarations,
                        std::string_view name) {
  for (const Declaration& declaration : declarations) {
    if (declaration.name == name) return &declaration;
  }
  return nullptr;
}

}  // namespace lamina::ir

#endif  // LAMINA_IR_PROGRAM_H_
