#include <string>
#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/extract/harness.h"

namespace lamina::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view kNest = "sxz = interp(u.dx.dy, z, order=8)";

std::string Text(std::string_view statements, const std::string& mode) {
  return Extract(statements, mode).Text();
}

std::string Flipped(std::string_view statements, const std::string& mode) {
  return Extract(statements, mode, {.flip = true}).Text();
}

TEST(OrderedPasses, PeelANestFromTheInsideOut) {
  for (const bool flip : {false, true}) {
    const Extracted e =
        Extract(kNest, "z|y|x:stag, y|z:center, x|y|z:interp", {.flip = flip});
    EXPECT_EQ(e.report().mode, "x|y|z:stag,y|z:center,x|y|z:interp");
    EXPECT_EQ(e.report().passes[0].selector, "x|y|z:stag");
    EXPECT_EQ(
        e.Text(),
        "r0 = u.dx | r1 = r0.dy | r2 = interp(r1, z, order=8) | sxz = r2");
    EXPECT_EQ(e.cluster().producers.size(), 3);
    EXPECT_TRUE(e.cluster().explicit_mode);
    EXPECT_FALSE(e.report().flipped);
  }
}

TEST(OrderedPasses, DoNotRetryAnEarlierPass) {
  const Extracted e = Extract(kNest, "x|y|z:interp,y|z:center,x|y|z:stag");
  EXPECT_EQ(e.Text(), "- | - | r0 = u.dx | sxz = interp(r0.dy, z, order=8)");
  EXPECT_THAT(e.notes(0), ElementsAre("no candidates"));
  EXPECT_THAT(e.notes(1), ElementsAre("no candidates"));
  EXPECT_EQ(e.cluster().producers.size(), 1);
}

TEST(OrderedPasses, AnEmptyPassFallsThroughAndTakesNothingElse) {
  EXPECT_EQ(Text("out = u.dy*v.dx", "x:stag,y:center"),
            "- | r0 = u.dy | out = r0*v.dx");
}

TEST(OrderedPasses, ABarIsOnePassAndACommaIsTwo) {
  EXPECT_EQ(Text("out = u.dx.dy", "x|y"), "r0 = u.dx | out = r0.dy");
  EXPECT_EQ(Text("out = u.dx.dy", "x,y"), "r0 = u.dx | r1 = r0.dy | out = r1");
}

TEST(OrderedPasses, DoNotRevisitAProducer) {
  EXPECT_EQ(Text("out = u.dx.dy", "xy,x"), "r0 = u.dx.dy | - | out = r0");
}

TEST(OrderedPasses, TakeTheOutermostMatch) {
  EXPECT_EQ(Text("out = u.dx.dy", "x|xy"), "r0 = u.dx.dy | out = r0");
}

TEST(OrderedPasses, VisitEveryRepetition) {
  const std::string_view bilinear = "sxy = interp(u, x, y, order=4)";
  EXPECT_EQ(Text(bilinear, "x|y|z:stag,x|y|z:interp,x|y|z:interp,x|y|z:interp"),
            "- | r0 = interp(u, x, order=4) | r1 = interp(r0, y, order=4) | - "
            "| sxy = r1");
  const Extracted whole = Extract(bilinear, "xy:interp");
  EXPECT_EQ(whole.cluster().producers.at(0).at(0).value.depth(), 2);
}

TEST(OrderedPasses, OfferImplicitAveragesToInterp) {
  EXPECT_THAT(Text("sx = a*u.dx", "x:interp"),
              HasSubstr("r0 = interp(a, x) | sx = r0*u.dx"));
}

TEST(OrderedPasses, SkipDeclaredNames) {
  EXPECT_EQ(Text("field r0\nlet r1 = 2\nout = u.dx*v.dx", "x"),
            "r2 = u.dx; r3 = v.dx | out = r2*r3");
}

TEST(OrderedPasses, MatchNothingAlongAMissingAxis) {
  EXPECT_EQ(
      ExtractText("grid(shape=(9,))\nfield u, out\nout = u.dx.dx\n", {"z,x|y"})
          .Text(),
      "- | r0 = u.dx | out = r0.dx");
}

TEST(OrderedPasses, SayWhatTheyTookAndLeft) {
  EXPECT_THAT(
      Extract("out = u.dx.dy", "x").notes(),
      ElementsAre(
          "took r0, a selected stencil; the consumer reads it at 8 points",
          "left 1 stencil that this pass does not select"));
  EXPECT_THAT(Extract("out = u.dx + v.dy", "x|y").notes(),
              Contains(HasSubstr("linear combination")));
}

TEST(OrderedPasses, EstimateFlopsAndBytes) {
  // A derivative has 7 adds and 4 multiplies, and u.dx is needed at 8 taps.
  const Extracted gpu = Extract("out = u.dx.dy", "x,z", {.target = kGpu});
  EXPECT_EQ(gpu.report().before.flops, 9 * 11);
  EXPECT_EQ(gpu.report().before.bytes, 8);
  for (const auto& pass : gpu.report().passes) {
    EXPECT_EQ(pass.after.flops, 2 * 11);
    EXPECT_EQ(pass.after.bytes, 16);
    EXPECT_FALSE(pass.after.resources.has_value());
  }
  EXPECT_EQ(Extract("out = u.dx.dy", "x").report().passes[0].after.bytes, 8);
  // What an earlier equation wrote is not loaded.
  EXPECT_EQ(Extract("a = u\nout = a", "1pass").report().before.bytes, 12);
}

TEST(Flipping, IsOnForCudaAndOffForACpuUnlessSet) {
  const std::string_view nest = "out = u.dy.dx";
  EXPECT_FALSE(Extract(nest, "1pass").report().flipped);
  EXPECT_TRUE(Extract(nest, "1pass", {.flip = true}).report().flipped);
  EXPECT_TRUE(Extract(nest, "1pass", {.target = kGpu}).report().flipped);
  EXPECT_FALSE(
      Extract(nest, "1pass", {.target = kGpu, .flip = false}).report().flipped);
}

TEST(Flipping, PutsTheFirstPassInnermostOnce) {
  EXPECT_EQ(Text("out = u.dx.dy", "y"), "- | out = u.dx.dy");
  EXPECT_EQ(Flipped("out = u.dx.dy", "y"), "r0 = u.dy | out = r0.dx");
  EXPECT_EQ(Flipped("out = u.dx.dy.dz", "z,y"),
            "r0 = u.dz | - | out = r0.dx.dy");
}

TEST(Flipping, BreaksTiesAsXThenYThenZ) {
  EXPECT_EQ(Flipped("out = u.dz.dy.dx", "1pass"), "out = u.dx.dy.dz");
  EXPECT_EQ(Flipped("out = u.dz.dy.dx", "any"), "r0 = u.dx | out = r0.dy.dz");
  EXPECT_EQ(Flipped("out = u.dx.dz.dy", "y2|z2"), "- | out = u.dy.dz.dx");
}

TEST(Flipping, CrossesFactorsThatAreConstantAlongBothAxes) {
  EXPECT_EQ(Flipped("out = (k*u.dy).dx", "1pass"), "out = (k*u.dx).dy");
  EXPECT_EQ(Flipped("out = (u.dy*z/k).dx", "1pass"), "out = (u.dx*z/k).dy");
}

TEST(Flipping, DoesNotCrossWhatDoesNotCommute) {
  for (const std::string_view statement :
       {"out = (c*u.dy).dx", "out = (u.dy*c).dx", "out = (x*u.dy).dx",
        "out = (y*u.dy).dx", "field e(outside=edge)\nout = (k/e.dy).dx",
        "out = sin(u.dy).dx", "out = (u.dy*v.dy).dx", "out = (u.dy + k).dx",
        "out = u.dx2.dx"}) {
    EXPECT_FALSE(Extract(statement, "x", {.flip = true}).report().flipped)
        << statement;
  }
}

}  // namespace
}  // namespace lamina::testing
