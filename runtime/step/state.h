// What the files of runtime/step share. Each int result is a lamina_result.
#ifndef LAMINA_RUNTIME_STEP_STATE_H_
#define LAMINA_RUNTIME_STEP_STATE_H_

#include <stdint.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/step.h"
#include "runtime/step/table.h"

namespace lamina::step {

#define LAMINA_TRY(call) \
  if (const int result = (call)) return result

constexpr int kMostLevels = 9;
// A GPU's scratch memory holds the flag of CheckFinite, the counters of merged
// launches, and a Found for each buffer.
constexpr int kCountersOffset = 16;
constexpr int kFoundOffset = 64;
// Where scans have found a buffer other than zero: see gpu_waves.inc.
struct Found {
  int32_t begin[3], end[3];
};

// Where an index lies among those that the buffer stores.
inline int64_t StoredIndex(const lamina_buffer& view, int axis, int64_t index) {
  int64_t place = index;
  for (int gap = 0; gap < LAMINA_MAX_GAPS; ++gap)
    place -= Min(Max<int64_t>(index - view.gap_begin[axis][gap], 0),
                 view.gap_size[axis][gap]);
  return place;
}

// One buffer, with all its time levels.
struct Storage {
  lamina_buffer view;
  int64_t origin_bytes, bytes;
  char* memory[kMostLevels];
  int64_t moves;  // Of its levels, by kAdvance.
  bool borrowed;
  bool scanned;  // The map of the waves has all that the caller wrote.
  // In a word of values: their sign bits, and what carries into those when it
  // is added to a size that does not count as zero.
  uint64_t signs, to_carry;
  bool has_gaps;
  Box changed;  // On a GPU: since the host last looked for waves.
  // As given to LendFrames, or set by UploadPaths.
  char* frames;
  int64_t first_frame;
  bool stale;

  // A frame starts as many bytes into a cache line as the one before.
  int64_t frame_bytes() const { return (bytes + 511) / 512 * 512; }
};

// Room for any one argument of a kernel.
union alignas(128) Cell {
  void* pointer;
  int32_t int32;
  int64_t int64;
  float float32;
  double float64;
  char tensor_map[128];
};

// Along a row. One that is empty ends before it begins.
struct Stretch {
  int64_t begin, end;
};

// Where the tracked buffers have been other than zero: see wave_map.h, and for
// a GPU, wave_box.cc.
struct Waves {
  Box known;
  Stretch* stretches;
  int64_t bundles[2];
  int side_bits;  // Of the rows on a bundle's side.
  int64_t since;  // The steps that had run when the map was begun.
  bool mapped;    // No constant has changed since then.
  bool skipping;
  bool has_skipped;
};

// One thread's rows: see strips.cc.
struct Strip {
  alignas(128) int64_t passed;  // The kernels that it is done with.
  alignas(128) int64_t begin;
  int64_t end;
  double wanted_begin;
  double busy_seconds;
};

struct TileShape {
  int64_t steps;
  int64_t size[2];  // 0: the whole axis.
};

// How the steps are run: see schedule.cc.
struct Way {
  enum Kind { kPlain, kStrips, kTiles } kind;
  TileShape shape;
  int halvings;  // As in Share.
};
struct Schedule {
  Way ways[5];
  int halvings;  // Of the way that is running.
  int count;
  int best, next;  // With no trial under way, `next` is `count`.
  double least_cost, last_cost;
  double busy_share;  // Of the latest strips.
  double share_at_trials;
  int earlier_best;
  int64_t steps_at_trials, steps_between_trials;
};

// Where one thread is in the run. In tiles and strips, each has its own.
struct Cursor {
  Value* values;
  double* seconds;  // In each kernel.
  double* skipped;  // The points of each kernel.
  Cell* cells;
  void** arguments;  // The cells' addresses.
  char* scratch;
  int threads;
  int64_t steps_run;  // The time levels rotate by one at each step.
  const Box* tile;    // Null outside tiles and strips.
  Strip* strip;
  Box inner;  // On one rank of several: what tiles cover, or have covered.
};

// The launch whose parts are being gathered: see merge.cc.
struct Merging {
  Span parts;    // Empty if there is none.
  int next;      // The first of them that is still free.
  int64_t step;  // The steps that had run when its first part was due.
  int64_t blocks;
  uint64_t* values;
  void** arguments;  // The values' addresses.
};

// Memory that is kept for its next use.
struct Workspace {
  char* data;
  int64_t bytes;
};

// Where a point set is at each step.
struct Path {
  const double* positions;  // Null if it does not move.
  int64_t steps;
};

struct State {
  const Table* table;
  Header header;
  lamina_host host;
  Team team;
  Storage* storage;
  Cursor* cursors;        // The caller's, then one for each thread.
  void* block;            // Holds all of those.
  int64_t scratch_bytes;  // For each thread.
  int64_t* passes;
  int64_t last_step;
  Waves waves;
  Schedule schedule;
  Merging merging;
  Strip* strips;
  int strip_count;
  bool shares;                   // Its constant buffers are another state's.
  const Node* exchange;          // The one under way, or null.
  Workspace messages;            // From the host's `allocate`.
  Workspace taps_ahead;          // The same. On a GPU, of the points that move.
  Workspace work;                // From malloc.
  double origin[3], spacing[3];  // As given to Prepare.
  Path* paths;                   // For each point table.
  Stretch* taps;                 // The same: where it has had weights.
  bool moves;                    // Some set does.
  // The rows of each series in turn, for the steps of the latest Advance.
  Workspace series;
  int64_t first_row, rows;
  PassWatcher watcher;
  void* watcher_context;

  Cursor& main() const { return cursors[0]; }
  int64_t operator[](Slot slot) const { return main().values[slot].integer; }
  // Whether this rank holds that end of the axis.
  bool HoldsEnd(int axis, int side) const {
    const Axis& a = header.axes[axis];
    return (*this)[a.offset] ==
           (side == 0 ? 0 : (*this)[a.whole] - (*this)[a.size]);
  }
  // The element at index zero.
  char* Address(int buffer, int level, const Cursor& cursor) const {
    const Buffer& entry = table->buffers[buffer];
    const Storage& levels = storage[buffer];
    if (levels.frames != nullptr) {
      const int64_t frame =
          cursor.values[kStepIndex].integer / Max(entry.period, 1);
      return levels.frames +
             (frame - levels.first_frame) * levels.frame_bytes() +
             levels.origin_bytes;
    }
    const int64_t moves =
        entry.moves_in_repeat ? levels.moves : cursor.steps_run;
    return levels.memory[entry.levels == 1
                             ? 0
                             : FloorMod(moves + level, entry.levels)] +
           levels.origin_bytes;
  }
  char* Address(int buffer, int level = 0) const {
    return Address(buffer, level, main());
  }
};

inline State& StateOf(lamina_state* state) {
  return *reinterpret_cast<State*>(state);
}

// formulas.cc. Only the formulas that run once need `setup`.
void Evaluate(const Table& table, Span formulas, const lamina_setup* setup,
              Value* values);

// state.cc
double TotalBytes(const State& s);
int BufferNamed(const Table& table, const char* name);  // Or -1.
// Takes new values from a setup of the same sizes.
int Rebind(State& s, const lamina_setup& setup);
// Host memory until the next call, or null.
char* Work(State& s, int64_t bytes);
char* Reserve(Workspace& space, int64_t bytes);
char* ReserveFromHost(const State& s, Workspace& space, int64_t bytes);

// memory.cc
// Rows of adjacent elements. The strides are in bytes.
struct Rows {
  char* data;
  int64_t extent[3];
  int64_t stride[2];
};
int Upload(const State& s, void* to, const void* from, int64_t bytes);
int Download(const State& s, void* to, const void* from, int64_t bytes);
int LaunchHelper(const State& s, Helper helper, int64_t blocks,
                 void** arguments);
int CopyRows(const State& s, Rows from, Rows to, int element_bytes);
void DropSignsOfZeros(const State& s, int buffer, int level);
// Zeroes what the kernel would have written to stale frames, had it run on all
// of `box`.
int ClearSkipped(State& s, const Cursor& cursor, const Kernel& k,
                 const Box& box, const Box& computed);
void TouchPages(const State& s, char* memory, int64_t bytes);

// Element `i` of floats or doubles.
inline double RealAt(const char* reals, int bytes, int64_t i) {
  return bytes == 4 ? reinterpret_cast<const float*>(reals)[i]
                    : reinterpret_cast<const double*>(reals)[i];
}
inline void SetReal(char* reals, int bytes, int64_t i, double value) {
  if (bytes == 4)
    reinterpret_cast<float*>(reals)[i] = static_cast<float>(value);
  if (bytes == 8) reinterpret_cast<double*>(reals)[i] = value;
}

// call_kernel.cc. Runs a kernel on what `tile` holds of the current piece.
int LaunchOnce(State& s, Cursor& cursor, int kernel, const Box& tile);

// merge.cc
// Keeps a kernel, whose arguments are in the cells, for the launch that it
// shares.
int JoinLaunch(State& s, int kernel, int64_t blocks);
// Starts what has been kept. Call it before the GPU gets any other work.
int StartMerged(State& s);

// launch.cc. Runs a kernel on what the cursor leaves to it.
int Launch(State& s, Cursor& cursor, int kernel);

// points.cc
// Fills a buffer of positions, which defaults read.
int StorePositions(State& s, int buffer, Path path);
// Fills the tables of the sets that stand still.
int LocatePoints(State& s, const lamina_setup& setup);
// The same for those that move: on a CPU at each step, and on a GPU for many.
int FollowPaths(State& s, int64_t step);
int UploadPaths(State& s, int64_t first, int64_t last);
int64_t TapBytesOfAStep(const State& s);
inline int64_t FirstTap(const State& s, const Places& places, int axis,
                        int64_t point) {
  const int buffer = places.indices[axis];
  return buffer < 0 ? 0
                    : reinterpret_cast<const int*>(
                          s.Address(buffer))[point * places.taps];
}

// exchange.cc
int BeginExchange(State& s, const Node& exchange);
int EndExchange(State& s);
// The points that read nothing of the exchange under way.
Box AwayFromExchange(const State& s);

// series.cc
// Keeps those rows on the host, whose formulas read them.
int LoadSeries(State& s, int64_t first, int64_t last);
void SetSeriesValues(const State& s, Value* values);

// sums.cc
int SumSamples(State& s, int buffer);
int FinishReduction(State& s, const Reduction& reduction);

// waves.cc. All but the first three are for a state that is skipping.
bool IsWorthSkipping(const State& s);
Box WithHalos(const State& s, int buffer);
// Takes in what the caller wrote. Gives the share of the grid that is not
// skipped.
double UpdateWaves(State& s);
void PrepareToScan(const State& s, int number);  // That buffer.
// Marks where the set is injected.
void NoteSources(const State& s, int points);
// A box around the points of `box` that the kernel may not skip.
Box WithinReach(const State& s, const Kernel& k, const Box& box);
void NoteValues(const State& s, int buffer, int level, const Box& box);
void NoteStores(const State& s, const Cursor& cursor, const Kernel& k,
                const Box& box, bool only_within_reach);

// wave_box.cc
// Takes in what the caller wrote.
int UpdateWaveBox(State& s);
// These two are for a state that is skipping. The first comes before each step.
int FollowWaveBox(State& s);
int LaunchInWaveBox(State& s, int kernel, const Box& box);

// threads.cc
double Now();
void WaitFor(const int64_t& progress, int64_t goal);
Cursor ThreadCursor(const State& s, int thread);
// Adds the threads' seconds and skipped points to the main cursor's.
void GatherCounts(const State& s, int threads);

// From here on, steps are counted by their number times the direction.

// run.cc
int RunStep(State& s, Cursor& cursor, int64_t count);
int RunPlain(State& s, int64_t first, int64_t last);

// tiles.cc
TileShape DefaultTiles(const State& s);
// By the model, if the threads' tiles may fill that share.
bool TilesPay(const State& s, int64_t steps, double share_of_cache);
int RunTiled(State& s, const TileShape& shape, int64_t first, int64_t last);

// strips.cc
// Gives the share of their time that the threads did not wait.
double RunStrips(State& s, int64_t first, int64_t last);
// Tells the neighbours that a strip is done with all before `kernel`.
void PassKernels(const State& s, const Cursor& cursor, int kernel);
// The rows on which it can run the kernel without waiting.
Box ReadyRows(const State& s, const Cursor& cursor, int kernel);
// Before a strip runs the kernel on the rows from `begin` up to `end`.
void AwaitNeighbours(const State& s, const Cursor& cursor, int kernel,
                     int64_t begin, int64_t end);

// schedule.cc. Runs them in whichever of those three ways is fastest.
int RunSteps(State& s, int64_t first, int64_t last);

}  // namespace lamina::step

#endif  // LAMINA_RUNTIME_STEP_STATE_H_
