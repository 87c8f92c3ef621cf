#include <cstddef>
#include <string>

#include "gtest/gtest.h"
#include "tests/interpreter/run.h"

namespace lamina::runtime {
namespace {

// Four samples, at 10, 12, 14 and 16, and one step.
Values OnLine(const std::string& text, const std::string& name) {
  return Result(
      "grid(shape=(4,), spacing=2, origin=10)\ntime(dt=1, steps=1)\n" + text,
      name);
}

TEST(Inject, AddsEveryPointWithFieldsReadAtTheSample) {
  EXPECT_EQ(OnLine("field u = 1\nfield m = x\n"
                   "points p(at=[(12.5,), (13,), (16,)]) = 2\ninject u += p*m",
                   "u"),
            (Values{1, 1 + 2 * 1.25 * 12, 1 + 2 * 0.75 * 14, 1 + 2 * 16}));
}

TEST(Inject, SkipsSamplesOutsideUnlessTheTargetIsPeriodic) {
  const std::string rest = "\npoints p(at=[(10.5,)]) = 1\ninject u += p*x";
  EXPECT_EQ(OnLine("field u(staggered=x, outside=edge)" + rest, "u"),
            (Values{0.75 * 11, 0, 0, 0}));
  EXPECT_EQ(OnLine("field u(staggered=x, outside=periodic)" + rest, "u"),
            (Values{0.75 * 11, 0, 0, 0.25 * 17}));
}

TEST(Inject, WeighsEightSamplesWithAWindowedSinc) {
  const Values u = Result(R"(
grid(shape=(10,))
time(dt=1, steps=1)
field u
points p(at=[(4.25,)], interpolation=sinc) = 1
inject u += p)",
                          "u");
  const Values expected = {0,
                           -0.0167201769016,
                           0.0542260651583,
                           -0.1505035060816,
                           0.8940093406612,
                           0.2815886341352,
                           -0.0898136650778,
                           0.0314724847951,
                           -0.0074806323163,
                           0};
  for (size_t i = 0; i < u.size(); ++i) EXPECT_NEAR(u[i], expected[i], 1e-12);
}

TEST(Sample, HonoursStaggeringAndOutside) {
  const std::string rest = " = x\npoints p(at=[(10,), (13.5,)])\nsample p = u";
  EXPECT_EQ(OnLine("field u(staggered=x)" + rest, "p"), (Values{5.5, 13.5}));
  EXPECT_EQ(OnLine("field u(staggered=x, outside=edge)" + rest, "p"),
            (Values{11, 13.5}));
  EXPECT_EQ(OnLine("field u(staggered=x, outside=periodic)" + rest, "p"),
            (Values{14, 13.5}));
}

TEST(Points, IgnoreSamplesWithNoWeight) {
  for (const std::string kind : {"linear", "sinc"}) {
    const std::string text =
        "field u\nfield m = 1/(x - 14)\npoints p(at=[(12,)], interpolation=" +
        kind + ") = 1\ninject u += p*m\nsample p = m";
    EXPECT_EQ(OnLine(text, "u"), (Values{0, -0.5, 0, 0}));
    EXPECT_EQ(OnLine(text, "p"), Values{-0.5});
  }
}

TEST(Points, HaveARowForEachStep) {
  const std::string text = R"(
grid(shape=(3, 3))
time(dt=0.5, steps=3)
field u(time_order=1) = x*y
points src(at=[(1, 1), (1, 1)]) = 1 + t
points rec(at=[(1, 1), (1.5, 0.25)]) = 99
inject u.forward += src
sample rec = u)";
  EXPECT_EQ(Result(text, "src"), (Values{1, 1, 1.5, 1.5, 2, 2}));
  EXPECT_EQ(Result(text, "rec"), (Values{1, 0.375, 3, 0.625, 6, 1}));
}

}  // namespace
}  // namespace lamina::runtime
