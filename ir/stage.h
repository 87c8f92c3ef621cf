// Stages: all the work of a program as boxes of assignments, with its storage
// decided but no loop order yet.
//
// Values in a stage hold no stencils. Reads keep their logical time level.
#ifndef LAMINA_IR_STAGE_H_
#define LAMINA_IR_STAGE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/step.h"

namespace lamina::ir {

// Integers that are known at run time: given by the run, or bound in
// Module::bindings. Indices count from the first sample that this rank holds,
// and padding is part of the grid.
inline Index GridSize(int axis) {
  return Index::Variable("size." + std::string(kAxisNames[axis]));
}
// How many cells past the origin index 0 lies.
inline Index FirstCell(int axis) {
  return Index::Variable("first." + std::string(kAxisNames[axis]));
}
// Of the whole grid, without its padding.
inline Index InnerSize(int axis) {
  return Index::Variable("shape." + std::string(kAxisNames[axis]));
}
inline Index PadSize(int axis, int side) {
  return Index::Variable((side == 0 ? "pad-before." : "pad-after.") +
                         std::string(kAxisNames[axis]));
}
// 1 if this process holds that end of the whole grid, and otherwise 0.
inline Index HoldsEnd(int axis, int side) {
  return Index::Variable((side == 0 ? "holds-first." : "holds-last.") +
                         std::string(kAxisNames[axis]));
}
// The box of the padded grid that one rank of several was given.
inline Index PartOffset(int axis) {
  return Index::Variable("part-offset." + std::string(kAxisNames[axis]));
}
inline Index PartExtent(int axis) {
  return Index::Variable("part-extent." + std::string(kAxisNames[axis]));
}
inline Index PointCount(const std::string& points) {
  return Index::Variable(points + ".point.count");
}
// A buffer of steps by points, if a default uses where they are on this axis.
// With only attributes to use it, it has just the first step.
inline std::string PositionBuffer(const std::string& points, int axis) {
  return points + ".position." + std::string(kAxisNames[axis]);
}
inline Index StepCount() { return Index::Variable("step.count"); }
inline Index CurrentStep() { return Index::Variable("step.index"); }
// A region's resolved bounds: 0 <= begin <= end <= size.
inline Range RegionRange(const std::string& region, int axis) {
  const std::string prefix = region + "." + std::string(kAxisNames[axis]);
  return {Index::Variable(prefix + ".begin"), Index::Variable(prefix + ".end")};
}
// The same in the indices of the whole grid, which it may overhang.
inline Range WholeRegionRange(const std::string& region, int axis) {
  return RegionRange(region + ".whole", axis);
}

// For a stage with Stage::regions: the box of their union that it is run on.
inline Range PieceRange(int axis) { return RegionRange("this-piece", axis); }

struct Less {
  Index left;
  Index right;
  bool operator==(const Less&) const = default;
};
using Condition = std::vector<Less>;  // All of them.

struct Buffer {
  enum class Role {
    // On the grid. These share one layout, with the staged program's halo, but
    // for fields with `axes` or `regions`.
    kField,
    kTemporary,  // Extracted; computed at every step.
    kHoisted,    // Computed once.
    kProfile,    // Computed once, along one axis.
    // Dense, with the given shape.
    kPointValues,  // Steps by points.
    kPointTable,   // Points by taps.
    kArray,
    kReduction,  // One value a step, which may be that of a series.
    kAttribute,  // One value a point.
    kPartial,    // A reduction's partial results.
  };
  std::string name;
  Role role = Role::kField;
  ScalarType type = ScalarType::kFloat32;
  // How many time levels are stored. Level l is in slot l mod slots, so with
  // `slots` equal to the time order, level 1 overwrites the oldest.
  int slots = 1;
  Halo reach = {};  // The part of the halo that is accessed.
  // If any, its subscripts run along only these axes, and over their halos.
  std::vector<int> axes = {};
  std::vector<Index> shape = {};
  Layout layout = {};
  bool read_only = false;                 // An `input` or `const` array.
  std::vector<std::string> regions = {};  // As in Field.
  bool tracked = false;  // The run knows where it may be other than zero.

  bool on_grid() const { return role <= Role::kHoisted && axes.empty(); }
};

struct Dimension {
  std::string index;
  Range range;
};

struct Assignment {
  enum class Mode {
    kSet,
    kAdd,  // target += value, in any order.
    kSum,  // target = the sum over the dimensions that the target leaves out.
  };
  Expr target;  // A read.
  Expr value;
  Mode mode = Mode::kSet;
  Location where = {};
};

// A reach that spans any axis.
inline constexpr int kWholeAxis = 1 << 30;

struct Stage {
  enum class Kind {
    // Dimensions are grid axes; subscripts are an axis plus a constant; the
    // type is that of every buffer; there are no coordinates. At each point all
    // values are computed before any is stored, and points are independent.
    kGrid,
    // Like kGrid, but with any dimensions, subscripts, types and coordinates:
    // defaults and profiles. These three are never vectorised.
    kGeneral,
    // Copies a field's own samples into one face of its halo.
    kFillHalo,
    // Sets the end samples of a field that a mirror decides.
    kMirrorSamples,
    // The first dimension is the point and the others are taps. One kAdd or
    // kSum assignment.
    kInject,
    kSample,
    // A user's nest: the assignments run one after another.
    kNest,
    // One assignment, which reads its target. The dimensions that the target
    // leaves out run in order. The last is contiguous.
    kReduce,
  };
  std::string name;  // An identifier, unique in the program.
  Kind kind = Kind::kGrid;
  ScalarType type = ScalarType::kFloat32;  // Of its arithmetic.
  std::vector<Dimension> box = {};
  std::vector<Assignment> outputs = {};
  // What it computes, as source, one equation a line.
  std::vector<std::string> description = {};
  // The original cluster that it is the consumer or a producer of. A cluster's
  // producers come directly before its consumer, and may be recomputed inside
  // it: the consumer overwrites nothing that they read.
  std::optional<int> cluster = {};
  bool explicit_mode = false;  // A producer that the user's selector asked for.
  Location where = {};

  // If any, it runs on each of some disjoint boxes that make up their union.
  std::vector<std::string> regions = {};
  Condition only_if = {};  // That it runs at all.
  Condition guard = {};    // That one point of the box is computed.
  // On a kGrid stage, until its reduction is lowered.
  std::optional<ReduceOp> reduces = {};
  // If it is skipped where the tracked buffers are zero: how far it reads them.
  std::optional<Offset> wave_reach = {};

  bool takes_plan() const { return kind == Kind::kGrid || kind == Kind::kNest; }
  bool has_points() const {
    return kind == Kind::kInject || kind == Kind::kSample;
  }
};

// A scalar that the host computes in float64, from earlier ones.
struct Scalar {
  std::string name;
  Expr value;
  bool per_step = false;  // It depends on `t` or on a reduction.
};

// For each point and tap along one axis, the index of a sample and its weight.
// Stages read Lookup(indices, point*taps + tap) and weights[point, tap].
struct PointTable {
  // What becomes of a tap beyond the domain.
  enum class Beyond {
    kKeep,  // It stays, in the halo.
    kSkip,  // Weight 0, at the nearest sample.
    kWrap,
  };
  std::string points;
  int axis = 0;
  bool staggered = false;
  int taps = 2;  // 2 for linear, 8 for sinc.
  Beyond beyond = Beyond::kKeep;
  std::string indices;  // Names of kPointTable buffers.
  std::string weights;
  // For kSkip: the sign of each side's mirror, through which weights fold.
  std::array<int, 2> mirrors = {};
  // Each point's samples follow one another, even at the ends of the domain.
  // Stages then read Lookup(indices, point*taps) + tap.
  bool consecutive = false;
  // If given, taps are moved by `offset` and then go where a read would.
  struct AsRead {
    int offset = 0;
    bool half = false;  // The lattice of the samples.
    std::array<bool, 2> edges = {};
    bool operator==(const AsRead&) const = default;
  };
  std::optional<AsRead> as_read = {};
};

// The stages that give a field, point set or array its default value, in every
// level up to 0. All storage starts as zero.
struct DefaultValue {
  std::string name;
  Step<Stage> stages;
};

struct StagedProgram {
  Halo halo = {};
  std::vector<Buffer> buffers = {};
  std::vector<Scalar> scalars = {};
  std::vector<PointTable> tables = {};
  std::vector<DefaultValue> defaults = {};
  Step<Stage> prepare = {};  // Run once the inputs are in place.
  Step<Stage> step = {};
  // If any stage is cut: the core of each axis, in the whole grid's indices.
  std::vector<Range> cores = {};
};

}  // namespace lamina::ir

#endif  // LAMINA_IR_STAGE_H_
