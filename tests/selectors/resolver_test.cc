#include "selectors/resolver.h"

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/target.h"
#include "selectors/mode.h"

namespace lamina::selectors {
namespace {

using ::testing::HasSubstr;

constexpr ir::Target kCpu = {};
constexpr ir::Target kGpu = {.kind = ir::TargetKind::kCuda};

ir::Options Flags(const std::vector<std::string>& modes) {
  ir::Options options;
  for (const std::string& mode : modes) {
    options.cire_modes.push_back({.value = mode});
  }
  return options;
}

TEST(Resolver, ReusesTheLastEntry) {
  const ModeTuple tuple = *ModeTuple::Parse(Flags({"1pass", "y|x,z"}), kCpu);
  EXPECT_EQ(ToString(tuple.ForCluster(0)->value), "1pass");
  EXPECT_EQ(ToString(tuple.ForCluster(1)->value), "x|y,z");
  EXPECT_EQ(ToString(tuple.ForCluster(7)->value), "x|y,z");
  EXPECT_FALSE(tuple.UnusedEntries(2).has_value());
  EXPECT_FALSE(tuple.UnusedEntries(8).has_value());
}

TEST(Resolver, HasNoModeUnlessOneIsGiven) {
  const ModeTuple tuple = *ModeTuple::Parse({}, kCpu);
  EXPECT_EQ(tuple.ForCluster(0), nullptr);
  EXPECT_FALSE(tuple.UnusedEntries(0).has_value());
}

TEST(Resolver, NamesTheUnusedEntries) {
  ir::Options options = Flags({"x", "y:stag", "any"});
  options.cire_modes[1].where = {.offset = 40};
  const absl::Status warning = ModeTuple::Parse(options, kCpu)
                                   ->UnusedEntries(1)
                                   .value_or(absl::OkStatus());
  EXPECT_THAT(warning.message(),
              HasSubstr("entries 'y:stag', 'any': the program has 1 cluster"));
  EXPECT_EQ(ir::LocationOf(warning).offset, 40);
}

TEST(Resolver, RefusesAutomaticOnACpuWhereverItAppears) {
  for (const ir::Options& options :
       {Flags({"automatic"}), Flags({"x:stag,automatic:200"}),
        Flags({"x", "y", "automatic"})}) {
    EXPECT_THAT(ModeTuple::Parse(options, kCpu).status().message(),
                HasSubstr("not supported on a CPU"));
    EXPECT_TRUE(ModeTuple::Parse(options, kGpu).ok());
  }
}

TEST(Resolver, RefusesASelectorButNotAPresetWhenExpanding) {
  ir::Options options = Flags({"any,x"});
  options.expand.value = true;
  EXPECT_THAT(ModeTuple::Parse(options, kCpu).status().message(),
              HasSubstr("'expand': False"));
  options.cire_modes = Flags({"any", "1pass"}).cire_modes;
  EXPECT_TRUE(ModeTuple::Parse(options, kCpu).ok());
}

TEST(Resolver, PointsInsideTheStringInAFile) {
  const std::string text = "options({'cire-mode': 'x:staggered'})";
  ir::Options options = Flags({"x:staggered"});
  options.cire_modes[0].where = {.offset = 23, .length = 11};
  EXPECT_EQ(ir::RenderDiagnostic(ModeTuple::Parse(options, kCpu).status(),
                                 "tti.stencil", text),
            "tti.stencil:1:26: error: unknown kind 'staggered' in cire-mode\n"
            "options({'cire-mode': 'x:staggered'})\n"
            "                         ^~~~~~~~~\n"
            "note: the kinds are stag, center and interp");
}

TEST(Resolver, DrawsItsOwnCaretForAFlag) {
  const absl::Status status =
      ModeTuple::Parse(Flags({"y,\tx:staggered"}), kCpu).status();
  EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
  EXPECT_EQ(ir::RenderDiagnostic(status, "tti.stencil", ""),
            "error: unknown kind 'staggered' in cire-mode\n"
            "y, x:staggered\n"
            "     ^~~~~~~~~\n"
            "note: the kinds are stag, center and interp");
}

TEST(Resolver, ShowsOnlyAPartOfAHugeFlag) {
  const absl::Status status =
      ModeTuple::Parse(Flags({std::string(100'000, 'x')}), kCpu).status();
  EXPECT_THAT(status.message(), HasSubstr("longer than"));
  EXPECT_LT(status.message().size(), 400);
}

}  // namespace
}  // namespace lamina::selectors
