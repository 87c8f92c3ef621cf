// A plan as it is written: plain data, not yet checked against a stage. The
// compiler's own plans are values of the same type.
#ifndef LAMINA_IR_PLAN_H_
#define LAMINA_IR_PLAN_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ir/location.h"
#include "ir/scalar_type.h"
#include "ir/target.h"

namespace lamina::ir {

// Each list of names gives the source's spellings in the enumerators' order.
enum class GpuAxis { kBlockX, kBlockY, kBlockZ, kThreadX, kThreadY, kThreadZ };
inline constexpr std::array<std::string_view, 6> kGpuAxisNames = {
    "BLOCK_X", "BLOCK_Y", "BLOCK_Z", "THREAD_X", "THREAD_Y", "THREAD_Z"};

enum class MemorySpace { kShared, kPrivate };
inline constexpr std::array<std::string_view, 2> kMemorySpaceNames = {
    "SHARED", "PRIVATE"};

enum class CacheStrategy { kBlocked, kStriped };
inline constexpr std::array<std::string_view, 2> kCacheStrategyNames = {
    "BLOCKED", "STRIPED"};

// How a shared cache is filled: by loads and stores, by `cp.async`, or by one
// bulk tensor copy.
enum class CopyKind { kRegisters, kAsync, kTensor };
inline constexpr std::array<std::string_view, 3> kCopyKindNames = {
    "REGISTERS", "ASYNC", "TENSOR"};

// How an array's subscripts map to memory.
struct Layout {
  enum class Kind { kFirstMajor, kLastMajor, kStrides };
  Kind kind = Kind::kFirstMajor;
  std::vector<int64_t> strides = {};  // For kStrides.
};

using IndexName = Located<std::string>;
// An argument that may be left out. `None` and `AUTO` leave it out too.
template <typename T>
using Argument = std::optional<Located<T>>;

// inner = split(index, size)
struct Split {
  IndexName inner;
  IndexName index;
  Located<int64_t> size;
  bool in_vectors = false;  // split(index, vectors=2), of the target's width.
};

// reorder(i, j, ...)
struct Reorder {
  std::vector<IndexName> order;
  Location where = {};
};

// vectorize(i), unroll(i), parallelize(i, j, ...) and balance(x, y).
struct Mark {
  enum class Kind { kVectorize, kUnroll, kParallelize, kBalance };
  Kind kind;
  std::vector<IndexName> indices;
};

// bind(index, BLOCK_X)
struct Bind {
  IndexName index;
  Located<GpuAxis> axis;
};

// name = cache(source, ...). Accera's arguments in its order, then Lamina's.
struct CacheRequest {
  Located<std::string> name = {};  // Empty if the plan gives it none.
  Located<std::string> source = {};
  int source_level = 0;  // 1 for `u.forward`, -1 for `u.backward`.
  Argument<std::string> index = {};
  Argument<std::string> trigger_index = {};
  Argument<Layout> layout = {};
  Argument<int64_t> level = {};
  Argument<int64_t> trigger_level = {};
  Argument<int64_t> max_elements = {};
  Argument<ScalarType> element_type = {};
  Argument<CacheStrategy> strategy = {};
  Argument<bool> thrifty = {};
  Argument<MemorySpace> location = {};
  Argument<bool> double_buffer = {};
  Argument<MemorySpace> double_buffer_location = {};
  Argument<bool> vectorize = {};

  // reads=x or reads=(y, z): only the reads with no offset on any other axis.
  Argument<std::vector<std::string>> reads = {};
  // Keep what consecutive blocks share, and fill only the new plane.
  Argument<bool> rolling = {};
  Argument<CopyKind> copy = {};
  Location where = {};
};

// prefetch(index, distance=2): fetch each array's leading edge `distance`
// iterations of `index` early.
struct Prefetch {
  IndexName index;
  Located<int64_t> distance;
};

// distribute(index): give outputs that share no work their own copies of the
// loops from `index` inward.
struct Distribute {
  IndexName index;
};

// occupancy(blocks): on a GPU, limit registers so that this many blocks fit on
// one multiprocessor.
struct Occupancy {
  Located<int64_t> blocks;
};

// skew(steps=4, x=8, y=32): on a CPU, take one tile of the grid through all
// the kernels of several time steps before starting the next.
struct Skew {
  Located<int64_t> steps;
  Argument<int64_t> x = {};  // Absent: tiles span the axis.
  Argument<int64_t> y = {};
  // With this, a run is tiled only if the tiles fit such a cache and the whole
  // grid does not.
  Argument<int64_t> cache_bytes = {};
  Location where = {};
};

using Directive = std::variant<Split, Reorder, Mark, Bind, CacheRequest,
                               Prefetch, Distribute, Occupancy, Skew>;

struct Plan {
  // A nest, or a field or temporary that the planned kernels write.
  Located<std::string> subject;
  std::optional<TargetKind> target = {};  // Absent: every target.
  std::vector<Directive> directives = {};
  bool backward = false;  // As in Program: level 1 is spelled `.backward`.
};

}  // namespace lamina::ir

#endif  // LAMINA_IR_PLAN_H_
