#include "tests/support/random_plan.h"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/compile.h"
#include "api/options.h"
#include "api/program.h"
#include "ir/status_macros.h"
#include "passes/pipeline.h"
#include "tests/support/random.h"
#include "tests/support/random_program.h"

namespace lamina::testing {
namespace {

using absl::StrCat;

absl::StatusOr<passes::Compilation> Compile(const std::string& text,
                                            const api::Options& options) {
  LAMINA_ASSIGN_OR_RETURN(const api::Program program,
                          api::Program::Parse(text, options));
  return api::Compile(program);
}

class PlanProposer {
 public:
  // `subject` describes a nest or, with `grid`, a kernel and its fields.
  PlanProposer(const NestProgram& subject, bool grid,
               const api::Options& options, Random& random)
      : subject_(subject),
        grid_(grid),
        gpu_(options.backend == api::Backend::kCuda),
        options_(options),
        random_(random),
        result_{.program = subject.text} {
    for (const NestProgram::Array& array : subject.arrays) {
      sources_.push_back({array.name, array.rank, array.written});
    }
  }

  // `temporaries` come before those that read them.
  PlannedText Propose(const std::vector<std::string>& temporaries) {
    SplitAndReorder();
    Vectorize();
    if (gpu_) Bind();
    for (Loop& loop : loops_) {
      if (random_.Percent(&loop == &loops_.front() ? 70 : 20)) {
        Mark(loop, "parallelize");
      }
    }
    Unroll();
    CacheTemporaries(temporaries);
    for (int i = random_.Between(2, 5); i > 0 && !sources_.empty(); --i) {
      Cache();
    }
    if (random_.Percent(25)) Try(StrCat("prefetch(", AnyLoop(), ")"));
    if (grid_ && random_.Percent(40)) {
      Try(StrCat("distribute(", AnyLoop(), ")"));
    }
    for (const Loop& loop : loops_) {
      if (grid_ && !gpu_ && loop.outermost && !loop.innermost && loop.marked)
        Try(StrCat("balance(", loop.name, ")"));
    }
    if (gpu_ && random_.Percent(10)) Try("occupancy(2)");
    result_.plan = PlanWith("");
    return result_;
  }

 private:
  struct Loop {
    std::string name;
    int trips = 0;  // 0 if known only at run time.
    bool outermost = false;
    bool innermost = false;
    bool marked = false;
  };
  struct Source {
    std::string name;
    int rank = 1;
    bool written = false;
    int level = 0;  // Of a cache.
  };

  std::string PlanWith(const std::string& more) const {
    return StrCat("plan ", subject_.name, " {\n", directives_, more, "}\n");
  }

  bool Try(const std::string& directive) {
    const std::string line = StrCat("  ", directive, "\n");
    const std::string text = result_.program + PlanWith(line);
    const absl::Status status = Compile(text, options_).status();
    CHECK(status.ok() || absl::IsInvalidArgument(status)) << status << text;
    ++result_.proposed;
    if (!status.ok()) return false;
    ++result_.accepted;
    directives_ += line;
    return true;
  }

  std::string AnyLoop() { return random_.Pick(loops_).name; }

  std::vector<Loop> Split(const NestProgram::Index& index) {
    std::vector<Loop> parts = {
        {index.name, index.run_time ? 0 : index.extent, true}};
    const int splits = gpu_ && index.run_time ? random_.Number({1, 1, 2})
                                              : random_.Number({0, 1, 1, 2});
    for (int i = 0; i < splits; ++i) {
      const int size = i + 1 < splits ? random_.Number({4, 6, 8, 16, 20, 32})
                                      : random_.Number({1, 2, 3, 4, 4, 5, 8});
      Loop& outer = parts.back();
      const Loop inner = {outer.name + index.name, size};
      Try(StrCat(inner.name, " = split(", outer.name, ", ", size, ")"));
      outer.trips = (outer.trips + size - 1) / size;
      parts.push_back(inner);
    }
    parts.back().innermost = true;
    return parts;
  }

  // Either tiles outside their points, or any interleaving.
  void SplitAndReorder() {
    struct Placed {
      int key;
      Loop loop;
    };
    std::vector<Placed> placed;
    const bool tiled = random_.Percent(60);
    for (const NestProgram::Index& index : subject_.indices) {
      int key = 0;
      for (const Loop& loop : Split(index)) {
        key += tiled ? 100 : random_.Between(1, 100);
        placed.push_back({key, loop});
        loops_.push_back(loop);
      }
    }
    std::ranges::stable_sort(placed, {}, &Placed::key);
    std::vector<std::string> names;
    names.reserve(placed.size());
    for (const Placed& one : placed) names.push_back(one.loop.name);
    if (!Try(StrCat("reorder(", absl::StrJoin(names, ", "), ")"))) return;
    std::ranges::transform(placed, loops_.begin(), &Placed::loop);
  }

  bool Mark(Loop& loop, const std::string& directive,
            const std::string& more = "") {
    if (loop.marked) return false;
    loop.marked = Try(StrCat(directive, "(", loop.name, more, ")"));
    return loop.marked;
  }

  void Vectorize() {
    for (int level = 1; level <= loops_.size(); ++level) {
      Loop& loop = loops_[loops_.size() - level];
      if (loop.innermost && random_.Percent(level == 1 ? 50 : 25) &&
          Mark(loop, "vectorize")) {
        lowest_level_ = level;
        return;
      }
    }
  }

  void Bind() {
    int blocks = 0;
    int threads = 0;
    for (Loop& loop : loops_) {
      const bool block = random_.Percent(loop.outermost ? 80 : 10);
      int& used = block ? blocks : threads;
      if (used == 3 || (!block && loop.trips == 0) || random_.Percent(35)) {
        continue;
      }
      used += Mark(loop, "bind",
                   StrCat(block ? ", BLOCK_" : ", THREAD_",
                          std::string(1, "XYZ"[used])));
    }
  }

  void Unroll() {
    int copies = 1;
    for (Loop& loop : loops_) {
      if (loop.trips > 0 && copies * loop.trips <= 8 && random_.Percent(25) &&
          Mark(loop, "unroll")) {
        copies *= loop.trips;
      }
    }
  }

  std::string LoopAt(int level) const {
    return loops_[loops_.size() - level].name;
  }

  bool MayRollAt(int level) const {
    if (level >= loops_.size()) return false;
    return loops_[loops_.size() - level - 1].innermost;
  }

  int PickLevel(int highest) {
    const int lowest = std::min(lowest_level_, highest);
    return std::min(random_.Between(lowest, highest),
                    gpu_ ? random_.Between(lowest, highest) : highest);
  }

  std::string Maybe(int chance, const std::string& argument) {
    return random_.Percent(chance) ? ", " + argument : "";
  }

  // The arguments that any cache can have.
  std::string Storage(int rank) {
    std::vector<int> strides = {1};
    while (strides.size() < rank) strides.push_back(strides.back() * 13);
    if (random_.Percent(70)) std::ranges::reverse(strides);
    std::string text = Maybe(
        25, "layout=" + random_.Pick<std::string>(
                            {"FIRST_MAJOR", "LAST_MAJOR", Tuple(strides)}));
    text += Maybe(25, "vectorize=" + random_.Word({"True", "True", "False"}));
    text += Maybe(10, "element_type=float64");
    if (!gpu_) return text;
    text +=
        Maybe(50, "location=" + random_.Word({"PRIVATE", "PRIVATE", "SHARED"}));
    return text + Maybe(30, "strategy=" + random_.Word({"BLOCKED", "STRIPED"}));
  }

  void CacheTemporaries(const std::vector<std::string>& temporaries) {
    const int rank = static_cast<int>(subject_.indices.size());
    std::string arguments;
    int level = 0;
    for (const std::string& name : std::views::reverse(temporaries)) {
      if (arguments.empty() || random_.Percent(35)) {
        level = PickLevel(static_cast<int>(loops_.size()));
        arguments = Concat({StrCat(", level=", level), Storage(rank),
                            Maybe(MayRollAt(level) ? 70 : 0, "rolling=True")});
      }
      const std::string cache = name + "_window";
      if (random_.Percent(85) &&
          Try(StrCat(cache, " = cache(", name, arguments, ")"))) {
        sources_.push_back({cache, rank, false, level});
      } else {
        sources_.push_back({name, rank});
      }
    }
  }

  // What only a source that is not written can have.
  std::string Reuse(int level, int highest) {
    std::string text;
    if (MayRollAt(level) && random_.Percent(50)) {
      text = ", rolling=True";
    } else if (random_.Percent(35)) {
      const int trigger = random_.Between(level, highest);
      text = random_.Percent(50) ? StrCat(", trigger_level=", trigger)
                                 : ", trigger_index=" + LoopAt(trigger);
    }
    if (random_.Percent(45)) {
      text += ", double_buffer=True";
      text += Maybe(
          30, "double_buffer_location=" + random_.Word({"SHARED", "PRIVATE"}));
    }
    const bool by_tensor = gpu_ && grid_ && random_.Percent(50);
    return text +
           Maybe(gpu_ ? 35 : 0, by_tensor ? "copy=TENSOR" : "copy=ASYNC");
  }

  std::string SomeReads() {
    std::vector<std::string> axes;
    for (const NestProgram::Index& index : subject_.indices) {
      if (random_.Percent(55)) axes.push_back(index.name);
    }
    return axes.empty() ? "" : ", reads=" + Tuple(axes);
  }

  void Cache() {
    const int pick = random_.Between(0, static_cast<int>(sources_.size()) - 1);
    const Source source = sources_[pick];
    const int highest =
        source.level > 0 ? source.level : static_cast<int>(loops_.size());
    if (source.level > 0 && source.level <= lowest_level_) return;
    const int level = PickLevel(source.level > 0 ? highest - 1 : highest);
    const std::string name = StrCat("held", caches_++);
    std::string arguments = random_.Pick<std::string>(
        {", index=" + LoopAt(level), ", index=" + LoopAt(level),
         StrCat(", level=", level), StrCat(", max_elements=", 8 << level)});
    arguments += Storage(source.rank);
    arguments += Maybe(15, "thrifty=True");
    if (!source.written) arguments += Reuse(level, highest);
    const std::string reads =
        grid_ && !source.written && random_.Percent(50) ? SomeReads() : "";
    const bool lossy = !grid_ && !source.written && random_.Percent(8);
    if (!Try(StrCat(name, " = cache(", source.name, arguments, reads,
                    lossy ? ", element_type=float16" : "", ")"))) {
      return;
    }
    result_.lossy |= lossy;
    if (reads.empty()) sources_.erase(sources_.begin() + pick);
    sources_.push_back({name, source.rank, source.written, level});
  }

  const NestProgram& subject_;
  const bool grid_;
  const bool gpu_;
  const api::Options& options_;
  Random& random_;
  PlannedText result_;
  std::string directives_;
  std::vector<Loop> loops_;
  std::vector<Source> sources_;
  int lowest_level_ = 1;
  int caches_ = 0;
};

// A product of matrices, or a convolution, whose windows overlap.
NestProgram LargeNest(Random& random) {
  NestProgram nest = {.name = "work",
                      .arrays = {{"A", 2}, {"B", 2}, {"C", 2, true}}};
  const bool product = random.Percent(50);
  const std::vector<int> extents =
      product ? std::vector{random.Number({48, 53}), random.Number({61, 64}),
                            random.Number({32, 37})}
              : std::vector{random.Number({64, 75}), random.Number({96, 101}),
                            3, 5};
  std::vector<std::string> loops;
  for (const int extent : extents) {
    const std::string name(1, "ijkl"[loops.size()]);
    nest.indices.push_back({name, extent, extent > 5 && random.Percent(25)});
    absl::StrAppend(&nest.text, "param size_", name, " = ", extent, "\n");
    loops.push_back(nest.indices.back().run_time ? StrCat(name, "=size_", name)
                                                 : StrCat(name, "=", extent));
  }
  absl::StrAppend(
      &nest.text,
      "array A(shape=(80, 108), role=input) = 1 + 0.5*sin(0.7*i0 + 0.3*i1)\n"
      "array B(shape=(37, 64), role=input) = 1 + 0.5*cos(0.9*i0 + 0.4*i1)\n"
      "array C(shape=(75, 104)) = 1 + 0.5*sin(i0 + i1)\n"
      "nest work(",
      absl::StrJoin(loops, ", "), ") {\n  C[i, j] += ",
      product ? "A[i, k]*B[k, j]" : "A[i + k, j + l]*B[k, l]", "\n}\n");
  return nest;
}

NestProgram Stencil(Random& random) {
  const int axes = random.Number({1, 2, 2, 3, 3, 3});
  NestProgram kernel = {.name = "u",
                        .arrays = {{"u", axes},
                                   {"u", axes},
                                   {"m", axes},
                                   {"u.backward", axes},
                                   {"u.forward", axes, true}}};
  const bool large = random.Percent(35);
  std::vector<int> shape;
  std::vector<std::string> sides;
  std::string phase = "0.3";
  std::string change = "0.1*m";
  for (int axis = 0; axis < axes; ++axis) {
    const std::string name(1, "xyz"[axis]);
    const int least = !large ? 1 : axes == 3 ? 22 : axes == 2 ? 110 : 12000;
    shape.push_back(least + random.Between(0, axis + 1 < axes ? 12 : 40));
    kernel.indices.push_back({name, shape.back(), true});
    sides.push_back(Concat({name, "=(", StrCat(random.Between(0, 5)), ", ",
                            random.Word({"None", "-1", "-3"}), ")"}));
    phase += StrCat(" + 0.", 3 + 2 * axis, "*", name);
    const std::string other(1, "xyz"[random.Between(0, axes - 1)]);
    change += random.Pick<std::string>(
        {StrCat(" + u.d", name, "2"), StrCat(" + (m*u.d", name, ").d", other),
         StrCat(" + (m*u.d", name, "l).d", name),
         StrCat(" + (m*(m*u.d", other, ").d", name, "r).d", name)});
  }
  const std::string on = random.Percent(30) ? " on box\n" : "\n";
  kernel.text = Concat(
      {"grid(shape=",
       Tuple(shape),
       ", space_order=",
       random.Word({"2", "4"}),
       ", dtype=",
       random.Word({"float32", "float32", "float64"}),
       ")\ntime(dt=1, steps=2)\noptions({'cire-mode': '",
       axes == 3   ? random.Word({"1pass", "x|y|z", "x,y,z", "x|y|z,x|y|z"})
       : axes == 2 ? random.Word({"1pass", "x|y", "y,x", "x|y,x|y"})
                   : random.Word({"1pass", "x", "x,x"}),
       "'})\nregion box(",
       absl::StrJoin(sides, ", "),
       ")\nfield m = 1 + 0.3*cos(",
       phase,
       ")\nfield u(time_order=2, outside=",
       random.Word({"zero", "zero", "periodic"}),
       ") = sin(",
       phase,
       ")\nfield v(time_order=1) = cos(2*(",
       phase,
       "))\nu.forward = 2*u - u.backward + 0.3*(",
       change,
       ")",
       on});
  if (random.Percent(40)) {
    kernel.text += "v.forward = v + m*v.dx" + on;
    kernel.arrays.push_back({"v", axes});
    kernel.arrays.push_back({"v.forward", axes, true});
  }
  return kernel;
}

}  // namespace

PlannedText RandomPlannedNest(uint64_t seed, const api::Options& options) {
  Random random(seed);
  const NestProgram nest =
      random.Percent(35) ? LargeNest(random) : RandomNest(seed);
  return PlanProposer(nest, /*grid=*/false, options, random).Propose({});
}

PlannedText RandomPlannedStencil(uint64_t seed, const api::Options& options) {
  Random random(seed);
  const NestProgram kernel = Stencil(random);
  const auto compilation = Compile(kernel.text, options);
  CHECK(compilation.ok()) << compilation.status() << kernel.text;
  std::vector<std::string> temporaries;
  for (const auto& pass : compilation->clusters.front().passes) {
    for (const auto& temporary : pass.temporaries) {
      temporaries.push_back(temporary.name);
    }
  }
  return PlanProposer(kernel, /*grid=*/true, options, random)
      .Propose(temporaries);
}

}  // namespace lamina::testing
