#include "ir/analysis/dependence.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/loop.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/traverse.h"
#include "tests/support/parse.h"
#include "tests/support/random.h"
#include "tests/support/random_program.h"

namespace lamina::ir {
namespace {

Stage NestStage(const std::string& text) {
  const Nest nest = std::get<Nest>(testing::ParseOrDie(text).statements[0]);
  Stage stage = {.name = nest.name, .kind = Stage::Kind::kNest};
  for (const auto& [index, extent] : nest.loops) {
    stage.box.push_back({.index = index, .range = {0, extent}});
  }
  for (const Nest::Update& update : nest.body) {
    stage.outputs.push_back({.target = update.target,
                             .value = update.value,
                             .mode = update.accumulate
                                         ? Assignment::Mode::kAdd
                                         : Assignment::Mode::kSet});
  }
  return stage;
}

// `order` lists loops as an index, a step if it is not 1, and a mark: "i8:p j
// i:v" has a parallel loop over tiles of 8 and a vector loop. `b` is bound.
absl::Status Check(const std::string& indices, const std::string& body,
                   const std::string& order) {
  const Stage stage = NestStage(
      "param n = 20\narray A(shape=(99, 99), role=input_output)\n"
      "array B(shape=(99, 99), role=input)\narray V(shape=(99,), role=temp)\n"
      "array W(shape=(99,), role=temp)\nnest test(" +
      indices + ") {\n" + body + "\n}");
  const std::map<std::string, LoopKind> kinds = {{"", LoopKind::kSerial},
                                                 {"p", LoopKind::kParallel},
                                                 {"v", LoopKind::kVector},
                                                 {"b", LoopKind::kBound}};
  std::vector<Loop> loops;
  for (const auto word : absl::StrSplit(order, ' ')) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(word, ':');
    Loop loop = {.index = parts.first,
                 .dimension = word[0] - 'i',
                 .kind = kinds.at(parts.second),
                 .where = {.offset = static_cast<int>(loops.size())}};
    if (!absl::SimpleAtoi(parts.first.substr(1), &loop.step)) loop.step = 1;
    loops.push_back(loop);
  }
  return CheckDependences(stage, loops);
}

bool Legal(const std::string& indices, const std::string& body,
           const std::string& order) {
  return Check(indices, body, order).ok();
}

TEST(Dependences, ReordersAReductionButDoesNotShareIt) {
  const std::string box = "i=n, j=n, k=n";
  const std::string matmul = "A[i, j] += B[i, k] * B[k, j]";
  EXPECT_TRUE(Legal(box, matmul, "k8 i8:p j8:p k i j:v"));
  EXPECT_TRUE(Legal(box, matmul, "i8:b j8:b k8 i:b j:b k"));
  EXPECT_TRUE(Legal(box, matmul, "i j k:v"));
  EXPECT_FALSE(Legal(box, matmul, "i j k:p"));
  EXPECT_FALSE(Legal(box, matmul, "k8:b i j k"));
}

TEST(Dependences, TellsAGatherFromAScatter) {
  const std::string box = "i=n, j=3";
  EXPECT_TRUE(Legal(box, "V[i] += W[i + j]", "j i:p"));
  EXPECT_TRUE(Legal(box, "V[i + j] += W[i]", "j i:v"));
  EXPECT_FALSE(Legal(box, "V[i + j] += W[i]", "i:v j"));
  EXPECT_FALSE(Legal(box, "V[i + j] += W[i]", "i:p j"));
  EXPECT_TRUE(Legal(box, "V[3*i + j] += W[i]", "i:p j:p"));
}

TEST(Dependences, KeepsARecurrenceInOrder) {
  EXPECT_TRUE(Legal("i=n", "V[i + 1] += V[i]", "i4 i"));
  EXPECT_FALSE(Legal("i=n", "V[i + 1] += V[i]", "i:p"));
  EXPECT_FALSE(Legal("i=n", "V[i + 1] += V[i]", "i:v"));
  EXPECT_TRUE(Legal("i=n", "V[i + 8] = V[i]", "i8 i:v"));
  EXPECT_FALSE(Legal("i=n", "V[i + 7] = V[i]", "i8 i:v"));
}

TEST(Dependences, TilesGaussSeidelButNotAWavefront) {
  const std::string box = "i=n, j=n";
  const std::string sweep =
      "A[i+1, j+1] = A[i, j+1] + A[i+2, j+1] + A[i+1, j] + A[i+1, j+2]";
  EXPECT_TRUE(Legal(box, sweep, "j4 i4 j i"));
  EXPECT_FALSE(Legal(box, sweep, "i j:p"));
  const std::string wavefront = "A[i+1, j] = A[i, j+1]";
  EXPECT_TRUE(Legal(box, wavefront, "i j4:p j:v"));
  EXPECT_FALSE(Legal(box, wavefront, "i4 j4 i j"));
  EXPECT_FALSE(Legal(box, wavefront, "i j:b"));
}

TEST(Dependences, SeparatesAccessesByDivisorsAndBounds) {
  EXPECT_TRUE(Legal("i=n", "V[2*i] = V[2*i + 1] + V[4*i + 3]", "i:p"));
  EXPECT_TRUE(Legal("i=n", "V[i] = V[i + n]", "i:p"));
  EXPECT_TRUE(Legal("i=10", "V[i] = V[19 - i]", "i:p"));
  EXPECT_FALSE(Legal("i=11", "V[i] = V[19 - i]", "i:p"));
  EXPECT_TRUE(Legal("i=n, j=n", "A[j, i] = B[i, j]", "j:p i:v"));
  EXPECT_FALSE(Legal("i=n, j=n", "A[j, i] = A[i, j]", "j i"));
  EXPECT_TRUE(Legal("i=n, j=n", "A[j, i] = A[i, j]", "i j:p"));
}

TEST(Dependences, LetsAVectorCarryWhatItPreserves) {
  EXPECT_TRUE(Legal("i=n", "V[i] = V[i + 1]", "i:v"));
  EXPECT_TRUE(Legal("i=n", "V[i + 1] = 1\nW[i] = V[i]", "i:v"));
  EXPECT_FALSE(Legal("i=n", "V[i] = 1\nW[i] = V[i + 1]", "i:v"));
  EXPECT_FALSE(Legal("i=n", "V[0] = W[i]", "i:v"));
  EXPECT_FALSE(Legal("i=n", "V[0] += W[i]\nW[i] = V[0]", "i:v"));
}

TEST(Dependences, NamesTheArrayTheAccessesAndTheLoop) {
  const absl::Status status =
      Check("i=n, j=n", "A[i+1, j] = A[i, j+1]", "i4 j i");
  EXPECT_EQ(status.message(),
            "the plan breaks a dependence on 'A': the write of A[i+1, j] and a "
            "later read of A[i, j+1] touch one element, and loop 'j' would run "
            "them in the opposite order\n"
            "note: keep 'j' inside every loop over 'i'");
  EXPECT_EQ(LocationOf(status).offset, 1);
}

// One access to an element, and the iteration of each loop that makes it.
struct Touch {
  std::vector<int64_t> iteration;
  bool writes = false;
  bool accumulates = false;
};
// For each array and element, in the original order.
using Touches =
    std::map<std::string, std::map<std::vector<int64_t>, std::vector<Touch>>>;

Touches Enumerate(const Stage& stage, const std::vector<int64_t>& extents,
                  int64_t count, const std::vector<Loop>& loops) {
  Touches touches;
  for (int64_t number = 0; number < count; ++number) {
    std::vector<int64_t> values(extents.size());
    for (int64_t d = std::ssize(extents) - 1, rest = number; d >= 0; --d) {
      values[d] = rest % extents[d];
      rest /= extents[d];
    }
    std::vector<int64_t> iteration;
    iteration.reserve(loops.size());
    for (const Loop& loop : loops)
      iteration.push_back(values[loop.dimension] / loop.step);
    const auto record = [&](Expr access, bool writes, bool accumulates) {
      std::vector<int64_t> element;
      for (const Index& subscript : access.subscripts()) {
        element.push_back(subscript.constant());
        for (size_t d = 0; d < values.size(); ++d) {
          element.back() +=
              subscript.Coefficient(stage.box[d].index) * values[d];
        }
      }
      touches[access.name()][element].push_back(
          {iteration, writes, accumulates});
    };
    for (const Assignment& output : stage.outputs) {
      for (const Expr read : Collect({output.value}, Op::kRead))
        record(read, false, false);
      record(output.target, true, output.mode == Assignment::Mode::kAdd);
    }
  }
  return touches;
}

bool KeepsOrder(const std::vector<Touch>& touches, bool reduction,
                const std::vector<Loop>& loops) {
  for (size_t a = 0; a < touches.size(); ++a) {
    for (size_t b = a + 1; b < touches.size(); ++b) {
      if (!touches[a].writes && !touches[b].writes) continue;
      const auto [first, second] =
          std::ranges::mismatch(touches[a].iteration, touches[b].iteration);
      if (first == touches[a].iteration.end()) continue;
      const Loop& loop = loops[first - touches[a].iteration.begin()];
      if (loop.kind == LoopKind::kParallel) return false;
      if (*second < *first && !reduction) return false;
    }
  }
  return true;
}

bool LegalByEnumeration(const Touches& touches,
                        const std::vector<Loop>& loops) {
  for (const auto& [array, elements] : touches) {
    const bool reduction =
        std::ranges::all_of(elements, [](const auto& element) {
          return std::ranges::all_of(element.second, &Touch::accumulates);
        });
    for (const auto& [element, some] : elements) {
      if (!KeepsOrder(some, reduction, loops)) return false;
    }
  }
  return true;
}

std::vector<Loop> RandomLoops(const Stage& stage, testing::Random& random) {
  std::vector<Loop> loops;
  const auto place = [&](Loop loop, int last) {
    const int position = random.Between(0, last);
    if (random.Percent(20)) loop.kind = LoopKind::kParallel;
    loops.insert(loops.begin() + position, loop);
    return position;
  };
  for (int d = 0; d < std::ssize(stage.box); ++d) {
    const int inner = place({.dimension = d}, static_cast<int>(loops.size()));
    if (random.Percent(40))
      place({.dimension = d, .step = random.Between(2, 4)}, inner);
  }
  return loops;
}

TEST(Dependences, AgreesWithEnumerationOnRandomNests) {
  int legal = 0;
  int accepted = 0;
  int illegal = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    const std::string text = testing::RandomNest(seed).text;
    Stage stage = NestStage(text);
    testing::Random random(seed);
    std::vector<int64_t> extents;
    int64_t count = 1;
    for (Dimension& dimension : stage.box) {
      extents.push_back(random.Between(5, 7) - std::ssize(stage.box) / 2);
      dimension.range.end = extents.back();
      count *= extents.back();
    }
    const std::vector<Loop> loops = RandomLoops(stage, random);
    const bool ok = CheckDependences(stage, loops).ok();
    if (LegalByEnumeration(Enumerate(stage, extents, count, loops), loops)) {
      ++legal;
      accepted += ok ? 1 : 0;
    } else {
      ++illegal;
      EXPECT_FALSE(ok) << "seed " << seed << "\n" << text;
    }
  }
  EXPECT_GT(illegal, 50);
  EXPECT_GT(accepted, 0.95 * legal);
}

}  // namespace
}  // namespace lamina::ir
