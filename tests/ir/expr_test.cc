#include "ir/expr.h"

#include <vector>

#include "gtest/gtest.h"
#include "ir/traverse.h"

namespace lamina::ir {
namespace {

class ExprTest : public ::testing::Test {
 protected:
  const Expr a = Symbol("a");
  const Expr b = Symbol("b");
  const Expr zero = Constant(0);
  const Expr one = Constant(1);
};

TEST_F(ExprTest, EqualExpressionsAreOneNode) {
  EXPECT_EQ(a * b + one, Symbol("a") * Symbol("b") + Constant(1));
  EXPECT_NE(a * b, b * a);
  EXPECT_EQ(Constant(-0.0), zero);
  EXPECT_NE(GridRead("u", 0, 2), GridRead("u", 1, 2));
}

TEST_F(ExprTest, FoldsConstantsAndIdentities) {
  EXPECT_EQ(Constant(1) / Constant(2), Constant(0.5));
  EXPECT_EQ(a * one + zero, a);
  EXPECT_EQ(zero / a, zero);
  EXPECT_EQ(-(zero - a), a);
  EXPECT_EQ(Make(Op::kSelect, {zero, a, b}), b);
  EXPECT_EQ(Apply({.weights = {1, 1}}, zero), zero);
}

TEST_F(ExprTest, PostOrderVisitsASharedNodeOnce) {
  Expr e = a;
  for (int i = 0; i < 100; ++i) e = e * e;
  EXPECT_EQ(e.depth(), 100);
  EXPECT_EQ(PostOrder({e}).size(), 101);
  EXPECT_EQ(PostOrder({b + a, a}), (std::vector{b, a, b + a}));
  EXPECT_EQ(Collect({b + a * b}, Op::kSymbol), (std::vector{b, a}));
}

TEST_F(ExprTest, RewriterFoldsWhatItRebuilds) {
  Rewriter drop_b([&](Expr e) { return e == b ? zero : e; });
  EXPECT_EQ(drop_b(a + a * b), a);
}

TEST_F(ExprTest, ShiftMovesReadsAndCoordinates) {
  EXPECT_EQ(Shift(GridRead("u", 1, 2, {1, 0}) * Coordinate(1, true), {2, -3}),
            GridRead("u", 1, 2, {3, -3}) * Coordinate(1, true, -3));
  EXPECT_EQ(GridRead("u", 0, 3, {1, -2, 3}).offset(), (Offset{1, -2, 3}));
}

}  // namespace
}  // namespace lamina::ir
