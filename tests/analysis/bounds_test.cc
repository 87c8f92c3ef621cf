#include "ir/analysis/bounds.h"

#include <map>
#include <string>
#include <variant>

#include "gtest/gtest.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "tests/support/parse.h"

namespace lamina::ir {
namespace {

std::map<ReadKey, Halo> Reach(const std::string& value) {
  const Program program = testing::ParseOrDie(
      "grid(shape=(9, 9), space_order=4)\ntime(dt=1, steps=1)\n"
      "field out, rho(outside=edge)\nfield p(time_order=2)\nout = " +
      value);
  return ReadReach({std::get<Equation>(program.statements[0]).value});
}

TEST(ReadReach, AddsTheRadiiOfNestedStencils) {
  const auto reach = Reach("((1/rho)*p.dx).dx");
  EXPECT_EQ(reach.at({"rho", 0}), (Halo{.before = {2}, .after = {2}}));
  EXPECT_EQ(reach.at({"p", 0}), (Halo{.before = {4}, .after = {4}}));
}

TEST(ReadReach, KeepsLevelsAxesAndSidesApart) {
  const auto reach = Reach("p[x+3, y-1] + p.backward.dy(shift=0.5)");
  EXPECT_EQ(reach.size(), 2);
  EXPECT_EQ(reach.at({"p", 0}), (Halo{.before = {0, 1}, .after = {3, 0}}));
  EXPECT_EQ(reach.at({"p", -1}), (Halo{.before = {0, 1}, .after = {0, 2}}));
}

TEST(ReadReach, LetsOffsetsCancel) {
  EXPECT_EQ(
      Reach("stencil(p[x-3, y], x, weights=[1, 2], first=3)").at({"p", 0}),
      (Halo{.after = {1}}));
}

TEST(ReadReach, DoesNotCountWeightsOfZero) {
  EXPECT_EQ(Reach("stencil(p, x, weights=[0, 1, 1, 0], first=-2)").at({"p", 0}),
            (Halo{.before = {1}}));
}

TEST(ReadReach, VisitsASharedNodeOnce) {
  Expr e = GridRead("u", 0, 1);
  for (int i = 0; i < 100; ++i) {
    e = e * Apply({.first = -1, .weights = {1, 1}}, e);
  }
  EXPECT_EQ(ReadReach({e}).at({"u", 0}), (Halo{.before = {100}}));
}

}  // namespace
}  // namespace lamina::ir
