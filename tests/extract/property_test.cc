#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "ir/cluster.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/stencil.h"
#include "ir/target.h"
#include "passes/extract/extract_program.h"
#include "passes/extract/min_cut.h"
#include "tests/extract/harness.h"
#include "tests/support/parse.h"

namespace lamina::testing {
namespace {

// Draws on few names, so that aliases, reuse and dependences are common. One
// draw a statement keeps a seed's text independent of the compiler.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string Statements() {
    std::string text = "let g = " + Expression(2, false);
    for (size_t n = 1 + random_() % 3; n > 0; --n) {
      const std::string_view target = Pick({"a", "out", "other", "sx"});
      const std::string value = Expression(3, true);
      // An equation may not read what it writes at another point.
      const bool self = value.find('a') != std::string::npos && target == "a";
      absl::StrAppend(&text, "\n", self ? "out" : target, " = ", value);
    }
    return text;
  }

  std::string Mode() {
    std::string mode;
    for (size_t n = 1 + random_() % 3; n > 0; --n) {
      absl::StrAppend(
          &mode, mode.empty() ? "" : ",",
          Pick({"x|y|z", "x|y|z", "x|y", "y", "z|x:stag", "x|x2", "x|y:center",
                "x|y:interp", "x|y|xy|xx", "any", "automatic:1"}));
    }
    return mode;
  }

 private:
  std::string_view Pick(std::initializer_list<std::string_view> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::string Expression(int depth, bool may_use_let) {
    if (depth == 0) {
      if (may_use_let && random_() % 4 == 0) return "g";
      return std::string(Pick({"u.dx(order=2)", "u[x+1, y, z-1].dx(order=2)",
                               "v.dy(order=2)", "u", "v[x, y-1, z]", "sxy"}));
    }
    const std::string left = Expression(depth - 1, may_use_let);
    switch (random_() % 4) {
      case 0:
        return absl::StrCat(
            "(", left, ")",
            Pick({".dx(order=2)", ".dy(order=2)", ".dz(order=2, shift=0.5)",
                  ".dz(order=2, shift=-0.5)", ".dx2(order=2)"}));
      case 1:
        return absl::StrCat(
            "(", Pick({"-", "k*", "c*", may_use_let ? "a*" : "y*", "z*"}), left,
            ")");
      default: {
        const std::string_view op = Pick({" + ", " + ", " - ", " - ", "*"});
        return absl::StrCat("(", left, op, Expression(depth - 1, may_use_let),
                            ")");
      }
    }
  }

  std::mt19937 random_;
};

// The harness compares the values.
TEST(Properties, NoModeChangesAValue) {
  size_t temporaries = 0;
  int flips = 0;
  for (uint32_t seed = 0; seed < 300; ++seed) {
    Generator generator(seed);
    const std::string statements = generator.Statements();
    const std::string mode = generator.Mode();
    SCOPED_TRACE(absl::StrCat(mode, "\n", statements));
    const Extracted e = Extract(statements, mode,
                                {.target = kGpu,
                                 .flip = seed % 2 == 0,
                                 .probe = [](const ir::Cluster&) {
                                   return ir::KernelResources{.registers = 2};
                                 }});
    for (const passes::ClusterReport& report : e.result.clusters) {
      flips += report.flipped ? 1 : 0;
      for (const passes::PassReport& pass : report.passes) {
        temporaries += pass.temporaries.size();
      }
    }
  }
  EXPECT_GT(temporaries, 1000);
  EXPECT_GT(flips, 10);
}

TEST(Properties, ASharedNestIsNeverWalkedAsATree) {
  ir::Program program =
      ParseOrDie(WithDeclarations("out = u.dx\nother = u.dy"));
  auto& first = std::get<ir::Equation>(program.statements[0]);
  const ir::Stencil dx = first.value.stencil();
  const ir::Stencil dy =
      std::get<ir::Equation>(program.statements[1]).value.stencil();
  constexpr int kLevels = 30;
  for (int i = 1; i < kLevels; ++i) {
    first.value = ir::Apply(dx, first.value) + ir::Apply(dy, first.value);
  }
  const auto result = passes::ExtractProgram(program, kCpu, {});
  ASSERT_TRUE(result.ok());
  EXPECT_EQ(result->clusters[0].passes.size(), kLevels - 1);
}

int64_t CutCost(const std::vector<passes::FlowEdge>& edges,
                const std::vector<bool>& source_side) {
  int64_t cost = 0;
  for (const auto& [from, to, capacity] : edges) {
    if (source_side[from] && !source_side[to]) cost += capacity;
  }
  return cost;
}

TEST(Properties, MinCutAgreesWithTryingEveryCut) {
  constexpr int kVertices = 8;
  for (uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&random](int n) {
      return static_cast<int>(random() % n);
    };
    std::vector<passes::FlowEdge> edges(20);
    for (passes::FlowEdge& edge : edges) {
      edge = {below(kVertices), below(kVertices), below(5)};
    }
    const std::vector<bool> found = passes::MinCut(kVertices, edges, 0, 1);
    ASSERT_TRUE(found[0] && !found[1]);
    for (int bits = 1; bits < 1 << kVertices; bits += 4) {
      std::vector<bool> side(kVertices);
      for (int v = 0; v < kVertices; ++v) side[v] = (bits >> v & 1) != 0;
      ASSERT_GE(CutCost(edges, side), CutCost(edges, found)) << seed;
      if (CutCost(edges, side) > CutCost(edges, found)) continue;
      for (int v = 0; v < kVertices; ++v) EXPECT_TRUE(found[v] || !side[v]);
    }
  }
}

}  // namespace
}  // namespace lamina::testing
