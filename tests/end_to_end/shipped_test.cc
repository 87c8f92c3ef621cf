// The programs in kernels/ and in the documentation.
#include "tests/end_to_end/shipped.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "api/explain.h"
#include "api/options.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "tests/end_to_end/agreement.h"
#include "tests/support/parse.h"
#include "tests/support/run.h"
#include "tests/support/seeds.h"

namespace lamina::testing {
namespace {

using ::testing::HasSubstr;

using Shipped = ::testing::TestWithParam<std::string>;

TEST_P(Shipped, AgreesWithTheInterpreter) {
  const std::string text = Kernel(GetParam());
  api::Settings settings = Small(text);
  // The interpreter is slow at nested derivatives.
  if (!Wide() && GetParam().starts_with("tti")) settings.shape = {6, 17, 33};
  // The reference cases and the tests of physics run them optimised.
  EXPECT_TRUE(AgreesEverywhere(text, Unoptimised(kCpu), settings));
}

TEST_P(Shipped, StaysInRegistersOnAGpu) {
  // One of each kind of kernel.
  constexpr std::string_view kSample[] = {
      "acoustic_iso", "elastic_cpml", "elastic_staggered", "marine_shot",
      "matmul",       "poisson",      "tti_self_adjoint"};
  if (!Wide() && std::ranges::count(kSample, GetParam()) == 0)
    GTEST_SKIP() << "only the wide tests assemble it";
  std::vector<std::string> archs = {"sm_90"};
  if (Wide() || GetParam() == "marine_shot")
    archs = {"sm_75", "sm_80", "sm_89", "sm_90", "sm_120"};
  for (const std::string& arch : archs) {
    const api::Explanation explanation = ExplainOrDie(
        Kernel(GetParam()), {.backend = api::Backend::kCuda, .arch = arch});
    ASSERT_FALSE(explanation.kernels.empty());
    for (const api::Explanation::Kernel& kernel : explanation.kernels) {
      SCOPED_TRACE(absl::StrCat(kernel.name, " on ", arch));
      const auto resources =
          kernel.launch.value_or(api::Explanation::Launch{}).resources;
      EXPECT_GT(resources.registers, 0);
      EXPECT_EQ(resources.spill_bytes, 0);
      EXPECT_EQ(resources.stack_bytes, 0);
    }
  }
}

TEST_P(Shipped, GivesTheSameSourceEveryTime) {
  for (const api::Options& options : {kCpu, kEmulated}) {
    EXPECT_TRUE(SourceOf(Kernel(GetParam()), options) ==
                SourceOf(Kernel(GetParam()), options));
  }
}

std::vector<std::string> Kernels() {
  std::vector<std::string> names = Stems("kernels", ".stencil");
  // It has tests of its own on both targets.
  if (!Wide()) std::erase(names, "tti_centered");
  return names;
}

INSTANTIATE_TEST_SUITE_P(Kernel, Shipped, ::testing::ValuesIn(Kernels()),
                         [](const auto& info) { return info.param; });

TEST(OnACpu, TheUpdateHasThreadsVectorsAndPrefetches) {
  for (const int lanes : {4, 8, 16}) {
    const std::string source =
        SourceOf(Kernel("acoustic_iso"), {.vector_bytes = 4 * lanes});
    const size_t begin = source.find("void lamina_kernel_update_u(");
    ASSERT_NE(begin, std::string::npos);
    const std::string update =
        source.substr(begin, source.find("\n}\n", begin) - begin);
    EXPECT_THAT(update, HasSubstr(absl::StrCat("load<f32x", lanes, ">")));
    EXPECT_THAT(update, HasSubstr("lamina_share<2>"));
    // With narrow vectors, prefetching a light kernel's rows costs more than it
    // saves.
    EXPECT_EQ(update.find("lamina_prefetch(") != std::string::npos,
              lanes == 16);
    EXPECT_THAT(update, ::testing::Not(HasSubstr("gather<")));
  }
}

TEST(OnACpu, TilesAreSizedAtRunTime) {
  EXPECT_THAT(SourceOf(Kernel("tti_centered"), kCpu), HasSubstr("y + y_step"));
}

TEST(OnACpu, OnlyWideVectorsShuffleAndOnlyNarrowOnesCutTheirLoops) {
  const std::string text = Kernel("tti_centered");
  for (const int bytes : {32, 64}) {
    const api::Options options = {.vector_bytes = bytes};
    const std::string source = SourceOf(text, options);
    EXPECT_EQ(absl::StrContains(source, "slice<1>("), bytes == 64);
    EXPECT_EQ(absl::StrContains(source, "float row0["), bytes == 32);
    // Rows longer than the buffers between the loops.
    EXPECT_TRUE(Agrees(text, options, {.shape = {11, 10, 611}, .steps = 2}));
  }
}

TEST(OnACpu, NewLevelsOverwriteTheOldest) {
  for (const char* name :
       {"acoustic_iso", "elastic_staggered", "tti_centered"}) {
    const ir::Program program = ParseOrDie(Kernel(name));
    for (const auto& buffer : ExplainOrDie(Kernel(name), kCpu).buffers) {
      const ir::Field* field = ir::Find(program.fields, buffer.name);
      if (field == nullptr || field->time_order == 0) continue;
      EXPECT_EQ(buffer.slots, field->time_order) << name << " " << buffer.name;
    }
  }
}

TEST(OnACpu, TtiKeepsItsTemporariesInRollingWindows) {
  for (const char* name : {"tti_centered", "tti_self_adjoint"}) {
    SCOPED_TRACE(name);
    const api::Explanation explanation = ExplainOrDie(Kernel(name), kCpu);
    EXPECT_EQ(explanation.kernels.size(), 1);
    for (const auto& buffer : explanation.buffers) {
      EXPECT_NE(buffer.role, ir::Buffer::Role::kTemporary) << buffer.name;
    }
    EXPECT_TRUE(std::ranges::any_of(explanation.caches, [](const auto& cache) {
      return cache.decided.computed && cache.decided.rolling;
    }));
  }
}

TEST(Documentation, EveryStencilBlockRuns) {
  std::vector<std::string> pages = {"README.md"};
  for (const std::string& stem : Stems("docs", ".md")) {
    pages.push_back(absl::StrCat("docs/", stem, ".md"));
  }
  int blocks = 0;
  for (const std::string& page : pages) {
    if (!std::filesystem::exists(page)) continue;
    const std::vector<std::string> parts =
        absl::StrSplit(ReadText(page), "```stencil\n");
    for (size_t i = 1; i < parts.size(); ++i, ++blocks) {
      const std::string text = parts[i].substr(0, parts[i].find("```"));
      EXPECT_TRUE(Agrees(text, Unoptimised(kCpu), Coarse(text))) << page;
      if (Sampled(blocks, 4) || absl::StrContains(text, "cuda")) {
        EXPECT_TRUE(Agrees(text, kEmulated, Coarse(text))) << page;
      }
    }
  }
  EXPECT_GT(blocks, 0);
}

}  // namespace
}  // namespace lamina::testing
