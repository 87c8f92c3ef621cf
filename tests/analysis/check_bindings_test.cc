#include "ir/analysis/check_bindings.h"

#include <cmath>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/program.h"
#include "tests/support/parse.h"

namespace lamina::ir {
namespace {

using ::testing::HasSubstr;

// The refusal's message, or nothing.
std::string Refusal(const std::string& text,
                    const std::function<void(Bindings&)>& change) {
  const Program program = testing::ParseOrDie(text);
  Bindings bindings = DefaultBindings(program);
  change(bindings);
  const absl::Status status = CheckBindings(program, bindings);
  EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << status;
  return std::string(status.message());
}

std::string WithParameter(const std::string& text, double value) {
  return Refusal(text, [=](Bindings& b) { b.parameters[0] = value; });
}

TEST(CheckBindings, RefusesScalarsOutOfRange) {
  const std::string text =
      "grid(shape=(4, 4))\nparam w = 1\nfield u\nregion r(y=(w, None))\nu = 1 "
      "on r";
  EXPECT_EQ(Refusal(text, [](Bindings& b) { b.steps = 0; }), "");
  EXPECT_THAT(Refusal(text, [](Bindings& b) { b.shape[1] = 0; }),
              HasSubstr("shape along y is 0"));
  EXPECT_THAT(Refusal(text, [](Bindings& b) { b.shape[0] = kMaxExtent + 1; }),
              HasSubstr("from 1 to 2147418111"));
  EXPECT_THAT(Refusal(text, [](Bindings& b) { b.spacing[0] = 0; }),
              HasSubstr("spacing along x"));
  EXPECT_THAT(Refusal(text, [](Bindings& b) { b.origin[1] = NAN; }),
              HasSubstr("origin along y"));
  EXPECT_THAT(Refusal(text, [](Bindings& b) { b.dt = INFINITY; }),
              HasSubstr("dt is inf"));
  EXPECT_THAT(Refusal(text, [](Bindings& b) { b.steps = -1; }),
              HasSubstr("steps is -1"));
  EXPECT_THAT(WithParameter(text, NAN), HasSubstr("parameter 'w'"));
  EXPECT_THAT(WithParameter(text, 1.5), HasSubstr("region 'r' along y is 1.5"));
  EXPECT_EQ(WithParameter(text, 1e30), "");
}

std::string WithPoint(const std::string& outside, double x) {
  return Refusal(absl::StrCat("grid(shape=(11,), spacing=0.1, origin=1000.2)\n"
                              "time(dt=1, steps=1)\nfield u(outside=",
                              outside, ")\npoints p\nsample p = u"),
                 [=](Bindings& b) { b.coordinates[0] = {1000.5, x}; });
}

TEST(CheckBindings, KeepsPointsInTheDomain) {
  EXPECT_EQ(WithPoint("zero", 1000.2), "");
  EXPECT_EQ(WithPoint("zero", static_cast<float>(1001.2)), "");
  EXPECT_THAT(WithPoint("zero", 1001.21),
              HasSubstr("point 1 of 'p' is outside the domain: its x is 1001.21"
                        "\nnote: x runs from 1000.2 to 1001.2;"));
  EXPECT_THAT(WithPoint("edge", 1000.19), HasSubstr("outside the domain"));
  EXPECT_THAT(WithPoint("zero", NAN), HasSubstr("not finite"));
  EXPECT_THAT(WithPoint("zero", INFINITY), HasSubstr("not finite"));
  EXPECT_EQ(WithPoint("periodic", 1001.3), "");
  EXPECT_THAT(WithPoint("periodic", 1001.31), HasSubstr("to 1001.3;"));
}

// `w` is far from its default, so that only the bindings can show the fault.
std::string OnRegion(const std::string& outside, const std::string& bounds,
                     const std::string& value, int w) {
  return WithParameter(
      absl::StrCat("grid(shape=(5, 8))\nparam w = 0\nfield p(outside=", outside,
                   ")\nregion r(", bounds, ")\np = ", value, " on r"),
      w);
}

TEST(CheckBindings, RefusesAnEquationThatReadsWhatItWrites) {
  EXPECT_EQ(OnRegion("zero", "y=(0, w)", "p[x, y+1]", 1), "");
  EXPECT_THAT(OnRegion("zero", "y=(0, w)", "p[x, y+1]", 2),
              HasSubstr("reads 'p' at [x, y+1], a sample that it also writes"));
  EXPECT_EQ(OnRegion("zero", "y=(0, w)", "p[x+1, y+2]", 2), "");
  EXPECT_NE(OnRegion("zero", "y=(0, w)", "p.dx", 1), "");
}

TEST(CheckBindings, UsesTheActualOffsetsAndNotTheirBox) {
  EXPECT_EQ(OnRegion("zero", "y=(3, 3 + w)", "p.dx.dy", 1), "");
  EXPECT_EQ(OnRegion("zero", "y=(3, 3 + w)", "p + p[x+1, y-2] + p[x, y+2]", 2),
            "");
  EXPECT_NE(OnRegion("zero", "y=(3, 3 + w)", "p.dx.dy.dy", 1), "");
}

TEST(CheckBindings, FollowsReadsBeyondTheDomain) {
  EXPECT_EQ(OnRegion("zero", "y=(0, w)", "p[x, y-7]", 2), "");
  EXPECT_NE(OnRegion("periodic", "y=(0, w)", "p[x, y-7]", 2), "");
  EXPECT_EQ(OnRegion("periodic", "y=(0, w)", "p[x, y-8]", 2), "");
  EXPECT_EQ(OnRegion("periodic", "y=(0, w)", "p[x, y-2]", 2), "");
  EXPECT_NE(OnRegion("edge", "y=(0, w)", "p[x, y-7]", 2), "");
  EXPECT_EQ(OnRegion("edge", "y=(0, w)", "p[x, y-7]", 1), "");
  EXPECT_NE(OnRegion("edge", "y=(0, w)", "p[x+1, y-7]", 1), "");
}

TEST(CheckBindings, KeepsSubscriptsInBounds) {
  const std::string text = R"(
param n = 4
array A(shape=(8,), role=input)
array B(shape=(n, 2), role=input_output)
nest copy(i=n, j=2) {
  B[i, j] = A[6 - 2*i + j]
})";
  EXPECT_EQ(WithParameter(text, 4), "");
  EXPECT_THAT(
      WithParameter(text, 5),
      HasSubstr("reaches -2, and axis 0 of array 'A' runs from 0 to 7"));
  EXPECT_THAT(WithParameter(text, 2.5), HasSubstr("'n' is used as a size"));
  EXPECT_THAT(WithParameter(text, 1e18), HasSubstr("'n' is used as a size"));
  EXPECT_THAT(WithParameter(text, 0), HasSubstr("has the shape (0, 2)"));
}

TEST(CheckBindings, RefusesStridesThatOverlap) {
  const std::string text = R"(
param n = 4
array A(shape=(3, n), role=input_output, layout=(10, 2))
nest fill(i=3, j=n) {
  A[i, j] = 1
})";
  EXPECT_EQ(WithParameter(text, 5), "");
  EXPECT_THAT(WithParameter(text, 6), HasSubstr("overlap at shape (3, 6)"));
}

}  // namespace
}  // namespace lamina::ir
