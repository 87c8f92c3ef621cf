// The statement tree, which code generators print as it stands.
//
// A read here has one subscript, a position in memory, and its name is that of
// a pointer or an allocation.
#ifndef LAMINA_IR_STATEMENT_H_
#define LAMINA_IR_STATEMENT_H_

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/loop.h"
#include "ir/plan.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"

namespace lamina::ir {

struct Stmt;
using Block = std::vector<Stmt>;

// Serial, parallel or unrolled. A parallel loop directly inside another shares
// its threads.
struct For {
  std::string index;
  Range range;
  int64_t step = 1;
  LoopKind kind = LoopKind::kSerial;
  Block body;
  int64_t granule = 0;  // As in Loop.
};

// Runs `body` once on vectors, with `index` from `first` to `first + count`.
struct Lanes {
  std::string index;
  Index first;
  int count = 1;
  Range active;  // The values of `index` that masked accesses may touch.
  bool masked_loads = false;
  Block body;
};

// With no condition it is only a scope.
struct If {
  Condition condition;
  Block body;
  Block otherwise;
};

// Lets and allocations last to the end of their block.
struct LetIndex {
  std::string name;
  Index value;
};

struct LetValue {
  std::string name;  // Used as Symbol(name).
  Expr value;
};

struct Allocate {
  enum class Space {
    kStack,    // Registers, where every position is a constant.
    kScratch,  // A CPU thread's own part of the heap.
    kShared,
  };
  std::string name;
  ScalarType type;
  Index elements;
  Space space = Space::kStack;
  Index offset = 0;  // In bytes, into scratch or shared memory.
};

struct Store {
  // On vectors, adding to a position that all lanes share adds their sum.
  enum class Mode { kSet, kAdd, kAtomicAdd };
  Expr target;
  Expr value;
  Mode mode = Mode::kSet;
  bool masked = false;
};

// A store to shared memory that lands at the next wait after a commit.
struct AsyncCopy {
  Expr target;
  Expr source;
};

// One thread's copy of a whole box to shared memory, which lands at the next
// wait.
struct TensorCopy {
  int map = 0;  // In Function::tensor_maps.
  Expr target;
  std::vector<Index> first;  // The box's corner in the map, slowest axis first.
};

enum class Sync { kBarrier, kCommitCopies, kWaitForCopies };

// What the statements up to the next of these do with caches that a block's
// threads share. PlaceBarriers turns it into a barrier, or removes it.
struct SharedUse {
  std::set<std::string> read = {};
  std::set<std::string> overwritten = {};
  // Those whose new values this thread has then stored, or waited for.
  std::set<std::string> arrived = {};
};

struct Fetch {
  Expr read;
};

struct Stmt {
  std::variant<For, Lanes, If, LetIndex, LetValue, Allocate, Store, AsyncCopy,
               TensorCopy, Sync, SharedUse, Fetch>
      node;

  template <typename T>
  T* As() {
    return std::get_if<T>(&node);
  }
  template <typename T>
  const T* As() const {
    return std::get_if<T>(&node);
  }
};

// The variable that holds a GPU block's or thread's number.
Index GpuIndex(GpuAxis axis);

// 1 in a function's copy for Function::usual_values, and otherwise 0.
inline Index IsUsualShape() { return Index::Variable(".usual"); }

// Inside Lanes: the variable that runs from 0, and the step that `position`
// takes from one lane to the next.
Index LaneNumber();
Index LaneStride(const Index& position, const Lanes& lanes);

void Append(Block& block, Block more);

// `body` under the parts of `condition` that are not always true.
Block Guarded(const Condition& condition, Block body);

// The parts of one statement, not counting those of the statements inside it.
struct Parts {
  std::vector<Index*> indices = {};
  std::vector<Expr*> values = {};
  std::vector<Block*> blocks = {};
};
Parts PartsOf(Stmt& statement);

// Visits each statement before those inside it.
void ForEachStatement(Block& block, const std::function<void(Stmt&)>& visit);

// `block` with every index, subscripts included, passed through `change`.
Block MapIndices(Block block, const std::function<Index(const Index&)>& change);
Block Substitute(Block block, const IndexMap& values);

}  // namespace lamina::ir

#endif  // LAMINA_IR_STATEMENT_H_
