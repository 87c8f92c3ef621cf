#include <cstddef>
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

std::string Text(std::string_view statements, const std::string& mode) {
  return Extract(statements, mode).Text();
}

size_t Count(std::string_view statements, const std::string& mode) {
  return Extract(statements, mode).report().passes.at(0).temporaries.size();
}

TEST(Aliases, ShareATemporaryAcrossShiftsAndEquations) {
  EXPECT_EQ(Text("out = u[x+1, y, z-2].dx*u.dx\nother = u[x, y-1, z].dx", "x"),
            "r0 = u.dx | out = r0[x+1, y, z-2]*r0; other = r0[x, y-1, z]");
}

TEST(Aliases, SeeThatBehindIsAheadShifted) {
  EXPECT_EQ(Text("out = u.dx(shift=0.5)*u.dx(shift=-0.5)", "x"),
            "r0 = u.dx(shift=0.5) | out = r0*r0[x-1, y, z]");
  EXPECT_EQ(Count("out = u.dx(shift=0.5)\nsx = u.dx", "x"), 1);
}

TEST(Aliases, ShiftCoordinatesToo) {
  EXPECT_EQ(Count("out = (x*u).dz*(x*u[x, y+1, z]).dz", "z"), 1);
  EXPECT_EQ(Count("out = (x*u).dz*(x*u[x+1, y, z]).dz", "z"), 2);
}

TEST(Aliases, IgnoreTheOrderOfTerms) {
  EXPECT_EQ(Count("out = (u.dx + v.dy).dz*(v.dy + u.dx).dx", "x|y"), 1);
}

TEST(Aliases, DoNotMergeWhatDiffers) {
  EXPECT_EQ(Count("out = u.dx*u.dx(order=4)", "x"), 2);
  EXPECT_EQ(Count("out = (a*u).dx*(a*u[x+1, y, z]).dx", "x"), 2);
  EXPECT_EQ(Count("out = (a - u).dx*(u - a).dx", "x"), 2);
  EXPECT_EQ(Count("field t1(time_order=2)\ntime(dt=1, steps=1)\n"
                  "out = t1.dx*t1.backward.dx",
                  "x"),
            2);
  // The same weights, but only one is divided by the spacing.
  EXPECT_EQ(Count("out = u.dx(order=2, weights=[1, 2, 3])"
                  "*stencil(u, x, weights=[1, 2, 3], first=-1)",
                  "x"),
            2);
}

TEST(Compounds, ASumUsedNowhereElseIsOneTemporary) {
  EXPECT_EQ(Text("out = (u.dx + v.dy).dz", "x|y"),
            "r0 = u.dx + v.dy | out = r0.dz");
  EXPECT_EQ(Text("out = c*(u.dx + v.dy)", "x|y"),
            "r0 = u.dx + v.dy | out = c*r0");
  EXPECT_EQ(Text("out = a*u.dx - v.dy/b", "x|y"),
            "r0 = a*u.dx - v.dy/b | out = r0");
}

TEST(Compounds, TakeACoefficientOnlyIfEveryTapWouldApplyIt) {
  EXPECT_EQ(Text("out = c*u.dx", "x"), "r0 = u.dx | out = c*r0");
  EXPECT_EQ(Text("out = (c*u.dx).dx", "x"), "r0 = c*u.dx | out = r0.dx");
}

TEST(Compounds, GatherTermsThatAreWrittenApart) {
  EXPECT_EQ(Text("out = u.laplace", "x2|z2"),
            "r0 = u.dx2 + u.dz2 | out = r0 + u.dy2");
  EXPECT_EQ(Text("out = w - u.dx + a - v.dy", "x|y"),
            "r0 = u.dx + v.dy | out = w + a - r0");
}

TEST(Compounds, HoldOnlySelectedStencils) {
  EXPECT_EQ(Text("out = (u.dx + v.dy).dz", "x"),
            "r0 = u.dx | out = (r0 + v.dy).dz");
  EXPECT_EQ(Text("out = u.dx(shift=0.5) + v.dx", "x:center"),
            "r0 = v.dx | out = u.dx(shift=0.5) + r0");
}

TEST(Compounds, AreLinear) {
  EXPECT_EQ(Count("out = u.dx*v.dy", "x|y"), 2);
  EXPECT_EQ(Count("out = a/u.dx + v.dy", "x|y"), 2);
  EXPECT_EQ(Count("out = sin(u.dx) + v.dy", "x|y"), 2);
}

TEST(Compounds, GiveWayToReuse) {
  EXPECT_EQ(Text("out = (u.dx + v.dy).dz\nother = u.dx*v.dy", "x|y"),
            "r0 = u.dx; r1 = v.dy | out = (r0 + r1).dz; other = r0*r1");
  EXPECT_EQ(Text("out = (u.dx + v.dy).dz\nother = u.dx.dz", "x|y"),
            "r0 = u.dx; r1 = v.dy | out = (r0 + r1).dz; other = r0.dz");
}

TEST(Compounds, OneReusedSumDoesNotStopAnother) {
  EXPECT_EQ(
      Text("out = (u.dx + v.dy).dz + (p.dx + q.dy).dz\nother = u.dx", "x|y"),
      "r0 = u.dx; r1 = v.dy; r2 = p.dx + q.dy | "
      "out = (r0 + r1).dz + r2.dz; other = r0");
}

TEST(Compounds, StayWholeWhenSeparatingAddsTemporaries) {
  EXPECT_EQ(Count("out = (u.dx + v.dy + w.dy + p.dx).dz\nother = u.dx", "x|y"),
            2);
}

TEST(Eligibility, DoesNotHoistACoefficientAboveItsWrite) {
  const Extracted e = Extract("a = w*w\nout = a*u.dx + v.dy", "x|y");
  EXPECT_EQ(e.Text(), "r0 = u.dx; r1 = v.dy | a = w*w; out = a*r0 + r1");
  EXPECT_THAT(e.notes(), Contains(HasSubstr("'a', which is not eligible")));
}

TEST(Eligibility, DoesNotHoistAOnePointStencilAboveItsWrite) {
  const Extracted e =
      Extract("a = w\nout = stencil(a, x, weights=[2], first=0)", "x");
  EXPECT_TRUE(e.cluster().producers.empty());
  EXPECT_FALSE(e.cluster().explicit_mode);
  EXPECT_THAT(e.notes(), ElementsAre(HasSubstr("break a dependence")));
}

TEST(Eligibility, DoesNotShareASumAcrossAWrite) {
  EXPECT_EQ(Text("out = a*u.dx + v.dy\na = w\nother = a*u.dx + v.dy", "x|y"),
            "r0 = u.dx; r1 = v.dy | out = a*r0 + r1; a = w; other = a*r0 + r1");
}

TEST(Eligibility, AllowsAWriteThatComesLater) {
  EXPECT_EQ(Text("a = a*u.dx + v.dy\nout = a", "x|y"),
            "r0 = a*u.dx + v.dy | a = r0; out = a");
}

}  // namespace
}  // namespace lamina::testing
