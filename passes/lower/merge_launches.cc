#include "passes/lower/merge_launches.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/module.h"
#include "ir/plan.h"
#include "ir/stage.h"
#include "ir/statement.h"
#include "ir/step.h"
#include "ir/traverse.h"
#include "passes/lower/find_arguments.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using ir::Index;
using ir::MergedLaunch;
using ir::Stage;
using Part = MergedLaunch::Part;
using Run = std::vector<Part>;

// A kernel's arguments must fit in 4 KiB.
constexpr size_t kMostArguments = 480;
// A part's blocks along two axes, and in all.
constexpr size_t kArgumentsOfAPart = 3;

bool CoversARegion(const Stage& stage) {
  return std::ranges::any_of(stage.box, [](const ir::Dimension& dimension) {
    return !dimension.range.begin.IsConstant();
  });
}

// A sweep of the whole grid, or a nest, keeps its own registers and blocks.
bool IsSmall(const ir::Function& function) {
  const auto [x, y, z] = function.threads;
  const Stage& stage = function.kernel.stage;
  return function.kernel.min_blocks <= 1 && function.shared_bytes == 0 &&
         x * y * z <= MergedLaunch::kThreads &&
         stage.kind != Stage::Kind::kNest &&
         (stage.kind != Stage::Kind::kGrid || CoversARegion(stage));
}

bool ReadsTargetOf(const Stage& reader, const Stage& writer) {
  return std::ranges::count(ir::Collect(Values(reader), ir::Op::kRead),
                            writer.outputs.front().target.name(),
                            &ir::Expr::name) > 0;
}

// The axis that a halo's face lies across.
std::string AxisOfFace(const Stage& stage) {
  for (const ir::Dimension& dimension : stage.box) {
    if (dimension.range.size().IsConstant()) return dimension.index;
  }
  return "";
}

// Whether the two can run together even on the same field.
bool Commute(const Stage& a, const Stage& b) {
  if (a.kind != b.kind) return false;
  const auto sets_zeros = [](const Stage& stage) {
    return std::ranges::all_of(Values(stage),
                               [](ir::Expr value) { return value.Is(0); });
  };
  switch (a.kind) {
    case Stage::Kind::kInject:  // They add atomically.
      return !ReadsTargetOf(a, b) && !ReadsTargetOf(b, a);
    case Stage::Kind::kMirrorSamples:
      return sets_zeros(a) && sets_zeros(b);
    case Stage::Kind::kFillHalo:  // They read inside the axis, and write
                                  // beyond.
      return AxisOfFace(a) == AxisOfFace(b);
    default:
      return false;
  }
}

// Takes the function's block from its place in the part, and its thread from
// the launch's row of threads.
void MakePart(ir::Function& function) {
  ir::Block body;
  ir::IndexMap numbers;
  Index block = MergedLaunch::BlockOfPart();
  const Index own = ir::GpuIndex(ir::GpuAxis::kThreadX);
  int threads = 1;
  const auto name = [&](int axis, const Index& value) {
    const std::string number = ToString(ir::GpuIndex(ir::GpuAxis{axis}));
    numbers[number] =
        value.IsConstant() ? value : Index::Variable("own" + number);
    if (!value.IsConstant())
      body.push_back({ir::LetIndex{"own" + number, value}});
  };
  for (int axis = 0; axis < 3; ++axis) {
    Index count = function.blocks[axis];
    const bool is_last =
        std::all_of(function.blocks.begin() + axis + 1, function.blocks.end(),
                    [](const Index& later) { return later == 1; });
    if (!is_last && !count.IsConstant()) {
      const std::string argument =
          absl::StrCat("blocks.", ir::kAxisNames[axis]);
      function.launch_integers.emplace(argument, count);
      count = Index::Variable(argument);
    }
    name(axis, count == 1 ? 0 : is_last ? block : Mod(block, count));
    if (!is_last) block = FloorDiv(block, count);
    name(3 + axis, Mod(FloorDiv(own, threads), function.threads[axis]));
    threads *= function.threads[axis];
  }
  Append(body, Substitute(std::move(function.body), numbers));
  function.body = ir::Guarded(threads < MergedLaunch::kThreads
                                  ? ir::Condition{{own, threads}}
                                  : ir::Condition{},
                              std::move(body));
}

class Merger {
 public:
  explicit Merger(ir::Module& module) : module_(module) {
    for (const ir::Function& function : module.functions) {
      if (function.phase == ir::Function::Phase::kStep)
        with_arguments_.push_back(FindArguments(function, module));
    }
  }

  void Merge() {
    runs_.emplace_back();
    Walk(module_.step);
    if (runs_.size() > 1 && !runs_.back().empty() &&
        Arguments(runs_.back()) + Arguments(runs_.front()) <= kMostArguments) {
      for (const Part& part : std::exchange(runs_.front(), {}))
        runs_.back().push_back({.function = part.function, .next_step = true});
    }
    for (Run& run : runs_) {
      if (run.size() < 2) continue;
      FindPhases(run);
      for (size_t i = 0; i < run.size(); ++i) {
        if (i == 0 || run[i].function != run[i - 1].function)
          MakePart(module_.functions[run[i].function]);
      }
      module_.merged.push_back({std::move(run)});
    }
  }

 private:
  size_t Arguments(const Run& run) const {
    size_t count = 0;
    for (const Part& part : run) {
      const ir::Function& function = with_arguments_[part.function];
      count += function.pointers.size() + function.integers.size() +
               function.scalars.size() + kArgumentsOfAPart;
    }
    return count;
  }

  // Whatever else the host does ends a run.
  void Walk(const ir::Step<ir::Launch>& block) {
    for (const ir::StepNode<ir::Launch>& node : block) {
      if (node.work() != nullptr) {
        Add(node.work()->function);
        continue;
      }
      const bool ends = node.As<ir::host::Every>() == nullptr;
      if (ends) runs_.emplace_back();
      Walk(node.body);
      if (ends) runs_.emplace_back();
    }
  }

  void Add(int number) {
    const ir::Function& function = module_.functions[number];
    const Run pieces(std::max<size_t>(function.kernel.stage.regions.size(), 1),
                     {number});
    const bool joins = IsSmall(function) && Arguments(pieces) <= kMostArguments;
    if (!joins || Arguments(runs_.back()) + Arguments(pieces) > kMostArguments)
      runs_.emplace_back();
    if (joins)
      runs_.back().insert(runs_.back().end(), pieces.begin(), pieces.end());
  }

  // From one step to the next the levels move, so there any two may be one.
  bool Conflict(const Part& earlier, const Part& later) const {
    const ir::Function& a = with_arguments_[earlier.function];
    const ir::Function& b = with_arguments_[later.function];
    if (&a == &b || Commute(a.kernel.stage, b.kernel.stage)) return false;
    for (const ir::Pointer& p : a.pointers) {
      for (const ir::Pointer& q : b.pointers) {
        if (p.allocation == q.allocation && (p.written || q.written) &&
            (p.level == q.level || earlier.next_step != later.next_step))
          return true;
      }
    }
    return false;
  }

  void FindPhases(Run& run) const {
    auto phase = run.begin();
    for (auto part = phase; part != run.end(); ++part) {
      part->waits = std::any_of(phase, part, [&](const Part& earlier) {
        return Conflict(earlier, *part);
      });
      if (part->waits) phase = part;
    }
  }

  ir::Module& module_;
  std::vector<ir::Function> with_arguments_;  // The step's, which come first.
  std::vector<Run> runs_;
};

}  // namespace

void MergeLaunches(ir::Module& module) {
  if (module.target.has_costly_launches()) Merger(module).Merge();
}

}  // namespace lamina::passes
