// A program's buffers, launches and time step, as data that runtime/step walks.
//
// Every size, bound and scalar is a numbered value, which formulas compute.
// Entries hold only ints, so that `lamina compile` can print any of them.
#ifndef LAMINA_RUNTIME_STEP_TABLE_H_
#define LAMINA_RUNTIME_STEP_TABLE_H_

#include <stdint.h>

#include "runtime/lamina_abi.h"

namespace lamina::step {

// The number of a value.
using Slot = int;

// The values that the runtime sets. Each range has three axes. For a kernel of
// points, a tile's last is a place in their list.
enum FixedSlot {
  kZero,
  kStepIndex,
  kTileBegin,
  kTileEnd = kTileBegin + 3,
  kPieceBegin = kTileEnd + 3,
  kPieceEnd = kPieceBegin + 3,
  kFixedSlots = kPieceEnd + 3,
};

union Value {
  uint64_t bits;
  int64_t integer;
  double real;
};

// values[target] = op(values[a], values[b], values[c])
struct Formula {
  // clang-format off
  enum Op : int {
    // From the setup, at the place `a`. The first two may differ between
    // states that share buffers.
    kSteps, kPointCount, kShape, kPartOffset, kPartExtent, kTimeStep, kSpacing,
    kOrigin, kParameter,
    kMultiplyAdd, kMinInteger, kMaxInteger, kFloorDiv, kMod, kToInteger,
    kToReal,
    // On reals, in the order of ir::Op.
    kAdd, kSubtract, kMultiply, kDivide, kPower, kNegate, kSin, kCos, kTan,
    kExp, kLog, kSqrt, kTanh, kAbs, kMin, kMax, kLess, kLessEqual, kEqual,
    kNotEqual, kSelect,
  };
  // clang-format on
  int op;
  Slot target, a, b, c;
};

// Consecutive entries of one of the lists.
struct Span {
  int begin, end;
};

// One axis of a lamina_buffer.
struct Dimension {
  Slot extent, offset, stride, halo_before, halo_after, pad_before, pad_after;
  Slot gap_begin[LAMINA_MAX_GAPS], gap_size[LAMINA_MAX_GAPS];
};

struct Buffer {
  enum Use : int {
    kConstant,  // No step changes it, so states can share it.
    kCarried,   // A step leaves it for the next, so it is saved.
    kOther,
  };
  int name;  // In `names`, or -1 if it is the compiler's own.
  int use;
  int levels, element_bytes, exponent_bits;
  int moves_in_repeat;  // Its levels move at kAdvance, and not once a step.
  int tracked;          // As in ir::Buffer.
  int period;           // If it is taped: the steps between its frames.
  Slot origin;          // Elements before the one at index zero.
  Slot elements;
  Span dimensions;
  Span default_value;  // Of `nodes`.
  Slot row_value;      // For a series: what holds this step's row.
  // If it holds positions: one more than the set's number, and the axis.
  int positions_of, axis;
};

struct Argument {
  enum Kind : int { kPointer, kInt32, kInt64, kFloat, kDouble, kTensorMap };
  int kind;
  int source;  // A buffer or a slot.
  int level;
  int before[3], box[3];  // As in ir::TensorMap.
};

struct Region {
  Slot begin[3], end[3];
};

// Where a kernel's points lie, for time tiles.
struct Places {
  int order;       // The buffer that lists them by x and y, or -1.
  int indices[2];  // The buffers of their taps along x and y, or -1.
  int taps, injects;
};

struct Kernel {
  Span formulas;  // Those that depend on the tile or the piece.
  Span arguments;
  Span box_formulas;  // Those of `box`, which depends on the piece.
  Region box;         // What it covers, if it sweeps the grid.
  Span stores;        // If it skips zeros: what it writes, in `arguments`.
  int reach[3];       // As ir::Stage::wave_reach.
  int reads_stored_neighbours;  // Of the levels that it writes.
  Slot period;                  // The steps between its runs.
  Span regions;  // If any, it runs once on each point of their union.
  Slot runs;     // Above 0 unless its box is empty.
  Slot operations, scratch_bytes;            // On a CPU.
  Slot blocks[3], threads[3], shared_bytes;  // On a GPU.
  Span parts;  // Of the launch that it shares with other kernels, if any.
  int in_step;
  int clipped;  // It covers only the tile.
  int writes_only_constants;
  int lag[2], follows;  // As in ir::TimeTiles.
  Places places;
};

// The kernels that follow a GPU's own. Only code that has ranks or skips zeros
// has more than the first.
enum Helper { kFindNotFinite, kCopyBox, kFindWaves, kHelpers };

// As ir::MergedLaunch::Part. Its arguments, and then its number of blocks,
// start at `first_argument` among those of the whole launch.
struct Part {
  int kernel, first_argument, next_step;
};

// One statement of a step. Those in its body follow it, up to `end`.
struct Node {
  enum Kind : int {
    kLaunch,    // Of kernels[a].
    kRepeat,    // values[a] times. As many repeats as b begin before it.
    kEvery,     // values[a] steps.
    kStop,      // If values[a] is not zero, or with c, buffers[b] on a GPU.
    kAdvance,   // The levels of buffers[a].
    kReduce,    // reductions[a].
    kExchange,  // The transfers from a up to b. If c, the next launch ends it.
    kSumSamples,  // This step's row of buffers[a].
  };
  int kind;
  int a, b, c;
  int end;
};

struct Reduction {
  int op;              // A lamina_reduction.
  int totals, record;  // Buffers.
  Slot begin, count;   // Of the totals.
  Slot result;
};

struct Transfer {
  int buffer, level;
  int dimensions[3];  // For each axis of the grid: the buffer's, or -1.
  int halo[3][2];
  int corners[3][2];  // The other axes' halos, which go along with a face.
  int wraps[3];
};

// As ir::PointTable.
struct PointTable {
  enum Beyond : int { kKeep, kSkip, kWrap };
  int points, axis, staggered, taps;
  int beyond;
  int mirrors[2];
  int indices, weights;  // Buffers.
  int consecutive;
  int as_read, offset, half, edges[2];
};

// The part of a padded axis that this rank holds.
struct Axis {
  Slot size, offset, whole, pad_before, pad_after;
};

// As ir::TimeTiles. With no steps, there are none.
struct Tiles {
  Slot steps, size[2], slope[2], strip_reach, cache_bytes;
  int widest_halo[2];
};

struct Header {
  int on_gpu, distributed;
  int direction;  // -1 if time runs backward.
  int has_rows;   // Of point values or reductions, one for each step.
  int grid_axes;
  int value_count, buffer_count, kernel_count, point_table_count;
  int most_arguments, most_merged_arguments;
  // Whether `stop` is decided on the GPU, and its buffer: see ir::kStopFlag.
  int stops_on_device, stop_flag;
  int skips;  // Some kernel may skip zeros, and the program lets it.
  int least_points_to_skip;
  int lanes;
  Slot zero_threshold;
  Slot steps;
  Slot refused;  // Not zero if the parameters do not suit the periods.
  Span series;   // Of `buffers`.
  Axis axes[3];
  Span once, each_step;  // Of `formulas`.
  Span prepare, step;    // Of `nodes`.
  Tiles tiles;
};

// A CPU kernel's share of the work, and the means to start the other shares.
// Kernels spell the same struct in codegen/prelude/cpu.inc.
struct Share {
  using Job = void (*)(void* data, int thread, int threads);
  int thread, threads;
  char* scratch;
  int64_t scratch_bytes;  // For each thread.
  void (*fork)(void* team, int threads, Job job, void* data);
  void* team;
  int halvings;  // Of the tiles that a kernel balances, along their last axis.
};
using CpuKernel = void (*)(void** arguments, const void* share);

struct Table {
  Header header;
  const Value* values;  // The constants, and zero for the others.
  const Formula* formulas;
  const Dimension* dimensions;
  const Buffer* buffers;
  const Argument* arguments;
  const Region* regions;
  const Kernel* kernels;
  const Node* nodes;
  const Reduction* reductions;
  const Transfer* transfers;
  const PointTable* point_tables;
  const Part* parts;
  const char* const* names;
  const CpuKernel* cpu_kernels;
};

}  // namespace lamina::step

#endif  // LAMINA_RUNTIME_STEP_TABLE_H_
