// A whole lowered program: everything that a code generator prints.
#ifndef LAMINA_IR_MODULE_H_
#define LAMINA_IR_MODULE_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/statement.h"
#include "ir/step.h"
#include "ir/target.h"
#include "ir/time_tiles.h"

namespace lamina::ir {

// An integer that the host derives from the run's sizes and earlier bindings.
struct Binding {
  std::string name;
  std::variant<Index, Expr> value;  // A real value is a whole number.
  int64_t multiple = 1;             // What it is always a multiple of.
  bool wide = false;  // It takes 64 bits even on a GPU, as a stride does.
};

// Where a buffer's elements are. Positions count from the element whose
// subscripts are all zero, which is `origin` elements into the allocation.
struct Allocation {
  Buffer buffer;
  std::vector<Index> extents = {};
  Storage storage = {};
  Index origin = 0;
};

// One stored time level of a buffer. Two pointers never overlap.
struct Pointer {
  std::string name;
  int allocation = 0;
  int level = 0;
  bool written = false;
};

// One stored time level of a grid buffer, as bulk tensor copies see it.
struct TensorMap {
  std::string name;
  int allocation = 0;
  int level = 0;
  std::vector<int64_t> before = {};  // How far it starts before index zero.
  std::vector<int64_t> box = {};
};

// One kernel as statements.
struct Function {
  enum class Phase { kDefault, kPrepare, kStep };
  Kernel kernel;
  Phase phase = Phase::kStep;
  Block body = {};

  // Its arguments, in this order.
  std::vector<Pointer> pointers = {};
  std::vector<std::string> integers = {};
  std::vector<std::string> scalars = {};
  std::vector<TensorMap> tensor_maps = {};

  // The values of those integers that are its own, and not Module::bindings.
  std::map<std::string, Index> launch_integers = {};

  // Integers for whose usual values it has a faster copy.
  std::map<std::string, int64_t> usual_values = {};

  Condition runs_if = {};  // For each dimension: its begin, less than its end.
  int64_t work = 0;        // About how many operations one point takes.

  Index scratch_bytes = 0;  // For each CPU thread.

  std::array<Index, 3> blocks = {1, 1, 1};
  std::array<int, 3> threads = {1, 1, 1};
  int64_t shared_bytes = 0;
  int64_t tensor_barrier = 0;  // Where in those the tensor copies are counted.

  const std::string& name() const { return kernel.stage.name; }
  ScalarType TypeOfScalar(const std::string& scalar) const {
    return scalar.ends_with(kFloat64Suffix) ? ScalarType::kFloat64
                                            : kernel.stage.type;
  }
};

struct Launch {
  int function = 0;  // In Module::functions.
};

// Small functions of the step that one GPU launch runs, each on its own blocks.
// A launch may leave any of them out.
struct MergedLaunch {
  static constexpr int kThreads = 128;
  // Counts a part's blocks from 0.
  static Index BlockOfPart() { return Index::Variable(".block.of.part"); }

  struct Part {
    int function = 0;        // One that runs on several pieces has several.
    bool waits = false;      // It starts a phase, once all before it are done.
    bool next_step = false;  // It belongs to the step after the first part's.
  };
  std::vector<Part> parts;
};

struct Module {
  struct Default {
    std::string name;
    Step<Launch> body;
  };

  Program program;
  Target target;
  Halo halo = {};
  std::vector<Binding> bindings = {};
  std::vector<Scalar> scalars = {};
  std::vector<Allocation> allocations = {};
  std::vector<PointTable> tables = {};
  std::vector<Function> functions = {};

  std::vector<Default> defaults = {};
  Step<Launch> prepare = {};
  Step<Launch> step = {};
  std::vector<MergedLaunch> merged = {};

  // Null if the function has a launch to itself.
  const MergedLaunch* MergedLaunchOf(int function) const {
    for (const MergedLaunch& launch : merged) {
      for (const MergedLaunch::Part& part : launch.parts) {
        if (part.function == function) return &launch;
      }
    }
    return nullptr;
  }
  // The function under whose number it is launched.
  int Leader(int function) const {
    const MergedLaunch* launch = MergedLaunchOf(function);
    return launch != nullptr ? launch->parts.front().function : function;
  }

  const TimeTiles* tiles() const {
    return step.empty() ? nullptr : step.front().As<host::Tile>();
  }
  // Whether a kernel takes this integer in 64 bits.
  bool IsWide(const std::string& name) const {
    if (!target.is_gpu()) return true;
    const Binding* binding = Find(bindings, name);
    return binding != nullptr && binding->wide;
  }
  bool HasAllocation(const std::string& name) const {
    return AllocationNumber(name) < std::ssize(allocations);
  }
  int AllocationNumber(const std::string& name) const {
    const auto is_it = [&](const Allocation& a) {
      return a.buffer.name == name;
    };
    return static_cast<int>(std::ranges::find_if(allocations, is_it) -
                            allocations.begin());
  }

  bool SkipsZeros() const {
    return program.options.skip_zeros.value_or(true) &&
           std::ranges::any_of(allocations, [](const Allocation& a) {
             return a.buffer.tracked;
           });
  }
  bool HasTensorMaps() const {
    return std::ranges::any_of(functions, [](const Function& function) {
      return !function.tensor_maps.empty();
    });
  }
};

}  // namespace lamina::ir

#endif  // LAMINA_IR_MODULE_H_
