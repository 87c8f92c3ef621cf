#include "ir/index.h"

#include "gtest/gtest.h"

namespace lamina::ir {
namespace {

class IndexTest : public ::testing::Test {
 protected:
  const Index i = Index::Variable("i");
  const Index j = Index::Variable("j");
};

TEST_F(IndexTest, EqualSumsCompareEqual) {
  EXPECT_EQ((i + 4) - (i - 4), Index(8));
  EXPECT_EQ(i + j * 2, j + i + j);
  EXPECT_EQ((i + 1) * (j + 2), i * j + i * 2 + j + 2);
  EXPECT_EQ(ToString(j * 2 - i - 3), "-i+2*j-3");
}

TEST_F(IndexTest, DivisionRoundsDown) {
  EXPECT_EQ(FloorDiv(-7, 2), Index(-4));
  EXPECT_EQ(Mod(-7, 2), Index(1));
  EXPECT_EQ(CeilDiv(7, 2), Index(4));
  EXPECT_EQ(RoundDown(-1, 8), Index(-8));
  EXPECT_EQ(RoundUp(9, 8), Index(16));
  EXPECT_EQ(FloorDiv(i * 8 + 9, 4), i * 2 + 2);
  EXPECT_EQ(Mod(i * 8 + 9, 4), Index(1));
}

TEST_F(IndexTest, MinAndMaxFoldWhenTheGapIsKnown) {
  EXPECT_EQ(Min(i + 1, i + 3), i + 1);
  EXPECT_EQ(Max(i + 1, i + 3), i + 3);
  EXPECT_EQ(Min(i, j), Min(j, i));
  EXPECT_FALSE(Min(i, j).IsAffine());
  EXPECT_TRUE(Min(i, j).Uses("j"));
  EXPECT_EQ(Min(i, j).Coefficient("j"), 0);
}

TEST_F(IndexTest, SubstitutesAllAtOnceAndAtAnyDepth) {
  EXPECT_EQ(Substitute(i - j * 2, {{"i", j}, {"j", i}}), j - i * 2);
  EXPECT_EQ(Substitute(Min(i, j) + Mod(i, 3), {{"i", 5}, {"j", 9}}), Index(7));
  EXPECT_EQ(Substitute(Min(i, j), {{"i", j + 1}}), j);
}

}  // namespace
}  // namespace lamina::ir
