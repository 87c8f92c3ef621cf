#include "selectors/match.h"

#include <optional>
#include <string_view>

#include "gtest/gtest.h"
#include "ir/expr.h"
#include "ir/stencil.h"
#include "selectors/grammar.h"

namespace lamina::selectors {
namespace {

using ir::Expr;
using ir::Staggering;

constexpr int kX = 0;
constexpr int kY = 1;
constexpr int kZ = 2;

Expr Field(std::string_view name = "u") { return ir::GridRead(name, 0, 3); }

Expr D(int axis, Expr operand = Field(), std::optional<int> order = 1,
       Staggering staggering = Staggering::kCentered) {
  return ir::Apply({.axis = axis,
                    .order = order,
                    .staggering = staggering,
                    .weights = {-1, 1}},
                   operand);
}

Expr Staggered(int axis, Expr operand = Field()) {
  return D(axis, operand, 1, Staggering::kStaggered);
}

Expr Interp(int axis, Expr operand = Field()) {
  return D(axis, operand, 0, Staggering::kStaggered);
}

bool Selects(std::string_view text, Expr stencil) {
  return Matches(ParseMode(text)->passes[0].selector, {stencil})
      .contains(stencil);
}

TEST(Match, ABareAxisTakesOrdersZeroOneAndUnknown) {
  for (const std::string_view text : {"x", "x1", "x|y|z"}) {
    EXPECT_TRUE(Selects(text, D(kX)));
    EXPECT_TRUE(Selects(text, Interp(kX)));
    EXPECT_TRUE(Selects(text, D(kX, Field(), std::nullopt)));
    EXPECT_FALSE(Selects(text, D(kX, Field(), 2)));
  }
  EXPECT_FALSE(Selects("x", D(kY)));
}

TEST(Match, ANumberIsTheDifferentialOrderAndNotTheAccuracy) {
  EXPECT_TRUE(Selects("x2", D(kX, Field(), 2)));
  EXPECT_FALSE(Selects("x2", D(kX)));
  EXPECT_FALSE(Selects("x2", D(kX, D(kX))));
  EXPECT_FALSE(Selects("x2", D(kX, Field(), std::nullopt)));
  ir::Stencil wide = Interp(kX).stencil();
  wide.spelling.accuracy = 16;
  wide.weights.assign(16, 1.0 / 16);
  EXPECT_TRUE(Selects("x:interp", ir::Apply(wide, Field())));
  EXPECT_FALSE(Selects("x16", ir::Apply(wide, Field())));
  EXPECT_TRUE(Selects("x16", D(kX, Field(), 16)));
}

TEST(Match, KindsFollowTheMetadata) {
  for (const std::optional<int> order :
       {std::optional<int>(), std::optional(0), std::optional(1)}) {
    for (const Staggering staggering :
         {Staggering::kCentered, Staggering::kStaggered,
          Staggering::kUnknown}) {
      const Expr e = D(kX, Field(), order, staggering);
      EXPECT_TRUE(Selects("x", e));
      EXPECT_EQ(Selects("x:interp", e), order == 0);
      EXPECT_EQ(Selects("x:stag", e),
                order == 1 && staggering == Staggering::kStaggered);
      EXPECT_EQ(Selects("x:center", e),
                order == 1 && staggering == Staggering::kCentered);
    }
  }
}

TEST(Match, AnEntryCoversAWholeNestInAnyOrder) {
  const Expr nest = D(kX, D(kY));
  EXPECT_FALSE(Selects("x", nest));
  EXPECT_FALSE(Selects("x|y", nest));
  EXPECT_FALSE(Selects("xyz", nest));
  EXPECT_TRUE(Selects("xy", nest));
  EXPECT_TRUE(Selects("xy", D(kY, D(kX))));
  EXPECT_FALSE(Selects("xy", D(kX)));
  EXPECT_TRUE(Selects("xy2", D(kX, D(kY, Field(), 2))));
  EXPECT_FALSE(Selects("xy2", D(kY, D(kX, Field(), 2))));
  EXPECT_TRUE(
      Matches(ParseMode("y")->passes[0].selector, {nest}).contains(D(kY)));
}

TEST(Match, EveryChainMustMatchSomeEntry) {
  const Expr e = D(kZ, D(kX) + D(kY, Field("v")));
  EXPECT_TRUE(Selects("xz|yz", e));
  EXPECT_FALSE(Selects("xz", e));
  EXPECT_FALSE(Selects("xyz", e));
}

TEST(Match, ChainsRunThroughArithmeticAndSkipPlainOperands) {
  EXPECT_TRUE(Selects("xx", D(kX, Field("b") * D(kX))));
  EXPECT_TRUE(Selects("xz", D(kZ, D(kX) + Field("w"))));
  EXPECT_TRUE(Selects("xz", D(kZ, ir::Make(ir::Op::kSin, {D(kX)}))));
  EXPECT_FALSE(Selects("z", D(kZ, D(kX) + Field("w"))));
}

TEST(Match, EveryStencilOfANestMustBeOfTheKind) {
  EXPECT_TRUE(Selects("xy:interp", Interp(kY, Interp(kX))));
  EXPECT_TRUE(Selects("xy:stag", Staggered(kY, Staggered(kX))));
  EXPECT_FALSE(Selects("xy:stag", Staggered(kY, D(kX))));
  const Expr mixed = Interp(kY, Staggered(kX));
  EXPECT_FALSE(Selects("xy:stag", mixed));
  EXPECT_FALSE(Selects("xy:interp", mixed));
  EXPECT_TRUE(Selects("xy", mixed));
}

TEST(Match, DoesNotEnumerateThePathsOfASharedNest) {
  Expr e = Field();
  for (int i = 0; i < 200; ++i) e = D(kX, e) + D(kY, e);
  EXPECT_EQ(Matches(ParseMode("xx|xy|yy")->passes[0].selector, {e}).size(), 2);
}

}  // namespace
}  // namespace lamina::selectors
