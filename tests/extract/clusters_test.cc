#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/cluster.h"
#include "ir/program.h"
#include "passes/extract/extract_program.h"
#include "passes/extract/form_clusters.h"
#include "tests/extract/harness.h"
#include "tests/support/parse.h"

namespace lamina::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// The equations in each statement; 0 for one that is no cluster.
std::vector<size_t> Sizes(std::string_view statements) {
  std::vector<size_t> sizes;
  for (const ir::ClusteredStatement& statement : passes::FormClusters(
           ParseOrDie(WithDeclarations(statements)).statements)) {
    const auto* cluster = std::get_if<ir::Cluster>(&statement);
    sizes.push_back(cluster == nullptr ? 0 : cluster->equations.size());
  }
  return sizes;
}

TEST(Clusters, GrowThroughPointwiseDependences) {
  EXPECT_THAT(Sizes("a = u.dx\nb = a + w\nw = b"), ElementsAre(3));
  EXPECT_THAT(
      Sizes("a = u\nb = stencil(a[x+1, y, z], x, weights=[2], first=-1)"),
      ElementsAre(2));
}

TEST(Clusters, EndAtAReadAtAnOffsetOfWhatTheyWrite) {
  EXPECT_THAT(Sizes("a = u\nb = v\nc = a.dx\nw = b.dx"), ElementsAre(2, 2));
  EXPECT_THAT(Sizes("a = u\nb = a[x, y, z-1]"), ElementsAre(1, 1));
  EXPECT_THAT(Sizes("a = u\nsx = a"), ElementsAre(1, 1));  // An average.
}

TEST(Clusters, EndAtAWriteOfWhatTheyReadAtAnOffset) {
  EXPECT_THAT(Sizes("a = u.dx\nb = v\nu = w"), ElementsAre(2, 1));
}

TEST(Clusters, TellTimeLevelsApart) {
  EXPECT_THAT(Sizes("time(dt=1, steps=1)\nfield f, g(time_order=1)\n"
                    "f.forward = g.dx\ng.forward = f.dx\na = f.forward.dx"),
              ElementsAre(2, 1));
}

TEST(Clusters, EndAtAnotherRegion) {
  EXPECT_THAT(Sizes("region r(x=(0, 4))\na = u\nb = u on r\nc = u on r\nw = u"),
              ElementsAre(1, 2, 1));
}

constexpr std::string_view kThreeClusters =
    "time(dt=1, steps=1)\npoints rec(at=[(1, 1, 1)])\n"
    "a = u.dx.dy\nsample rec = a\nb = v.dx.dy\nc = b.dx.dy";

TEST(Clusters, EndAtPoints) {
  EXPECT_THAT(Sizes(kThreeClusters), ElementsAre(1, 0, 1, 1));
}

TEST(Tuples, GiveAWholeSequenceToOneCluster) {
  const Extracted e =
      ExtractText(WithDeclarations(kThreeClusters), {"1pass", "1pass", "x,y"});
  EXPECT_EQ(e.Text(0), "a = u.dx.dy");
  EXPECT_EQ(e.Text(1), "b = v.dx.dy");
  EXPECT_EQ(e.Text(2), "r0 = b.dx | r1 = r0.dy | c = r1");
  EXPECT_THAT(e.result.warnings, IsEmpty());
}

TEST(Tuples, AreNotConsumedByProducersAndRepeatTheirLastEntry) {
  const Extracted e =
      ExtractText(WithDeclarations(kThreeClusters), {"x,y", "xy"});
  EXPECT_EQ(e.Text(0), "r0 = u.dx | r1 = r0.dy | a = r1");
  EXPECT_EQ(e.Text(1), "r2 = v.dx.dy | b = r2");
  EXPECT_EQ(e.Text(2), "r3 = b.dx.dy | c = r3");
}

TEST(Tuples, WarnOfUnusedEntries) {
  const Extracted e =
      ExtractText(WithDeclarations("a = u.dx"), {"x", "y:stag"});
  ASSERT_EQ(e.result.warnings.size(), 1);
  EXPECT_THAT(e.result.warnings[0].message(), HasSubstr("'y:stag'"));
}

TEST(Tuples, AreCheckedBeforeAnyWork) {
  const ir::Program program = ParseOrDie(
      WithDeclarations("options({'cire-mode': ('x', 'automatic')})\na = u"));
  EXPECT_TRUE(passes::CheckModes(program.options, kGpu).ok());
  EXPECT_FALSE(passes::CheckModes(program.options, kCpu).ok());
  EXPECT_EQ(passes::ExtractProgram(program, kCpu, {}).status(),
            passes::CheckModes(program.options, kCpu));
}

}  // namespace
}  // namespace lamina::testing
