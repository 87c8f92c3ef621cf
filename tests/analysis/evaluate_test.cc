#include "ir/analysis/evaluate.h"

#include <cstdint>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "ir/bindings.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "tests/support/parse.h"

namespace lamina::ir {
namespace {

TEST(Evaluate, FollowsTheBindings) {
  const Program program = testing::ParseOrDie(R"(
grid(shape=(9, 5), spacing=(2, 3))
time(dt=0.5, steps=7)
param a = 4
field u
points p(at=[(a, 2*h_y), (1, 0)])
sample p = u)");
  Bindings bindings = DefaultBindings(program);
  EXPECT_EQ(bindings.steps, 7);
  EXPECT_EQ(bindings.coordinates[0], (std::vector<double>{4, 6, 1, 0}));
  bindings.parameters[0] = 5;
  bindings.spacing[1] = 1;
  EXPECT_EQ(PointCoordinates(program.points[0], program, bindings),
            (std::vector<double>{5, 2, 1, 0}));
  EXPECT_EQ(Evaluate(Symbol("a") * TimeStep() - Time() / Spacing(0), program,
                     bindings, 3),
            1);
}

TEST(EvaluateIndex, RoundsDownAndSaturates) {
  const Program program = {.parameters = {{.name = "n", .value = 2000000000}}};
  const Bindings bindings = DefaultBindings(program);
  const Index n = Index::Variable("n");
  EXPECT_EQ(EvaluateIndex(FloorDiv(-n, 3), program, bindings), -666666667);
  EXPECT_EQ(EvaluateIndex(Min(n, 7) + Mod(-n, 3), program, bindings), 8);
  EXPECT_EQ(EvaluateIndex(n * n * n, program, bindings), int64_t{1} << 62);
  const AffineForm form =
      Linearize(n - Index::Variable("j") * 2, {"i", "j"}, program, bindings);
  EXPECT_EQ(form.constant, 2000000000);
  EXPECT_EQ(form.coefficients, (std::vector<int64_t>{0, -2}));
}

Interval Sliced(const std::string& bounds) {
  const Program program = testing::ParseOrDie(
      "grid(shape=(10,))\nparam w = 3\nfield u\nregion r(x=" + bounds +
      ")\nu = 1 on r");
  return RegionBox("r", program, DefaultBindings(program))[0];
}

TEST(RegionBox, IsAPythonSlice) {
  EXPECT_EQ(Sliced("(2, 5)"), (Interval{2, 5}));
  EXPECT_EQ(Sliced("(w, -w)"), (Interval{3, 7}));
  EXPECT_EQ(Sliced("(-2, None)"), (Interval{8, 10}));
  EXPECT_EQ(Sliced("(-99, 99)"), (Interval{0, 10}));
  EXPECT_EQ(Sliced("(None, 3 - w)"), (Interval{0, 0}));
  EXPECT_EQ(Sliced("(7, w)"), (Interval{7, 7}));
}

}  // namespace
}  // namespace lamina::ir
