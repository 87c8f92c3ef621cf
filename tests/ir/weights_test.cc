#include "ir/weights.h"

#include <cmath>
#include <vector>

#include "gtest/gtest.h"

namespace lamina::ir {
namespace {

using Values = std::vector<double>;

Values Default(int order, int accuracy, double at) {
  return Weights(order, DefaultTaps(order, accuracy, at), at);
}

// A quotient of two small integers is rounded once, so these match exactly.
TEST(Weights, AreTheKnownFractionsRoundedOnce) {
  EXPECT_EQ(Default(1, 2, 0), (Values{-0.5, 0, 0.5}));
  EXPECT_EQ(Default(1, 8, 0), (Values{1. / 280, -4. / 105, 1. / 5, -4. / 5, 0,
                                      4. / 5, -1. / 5, 4. / 105, -1. / 280}));
  EXPECT_EQ(Default(2, 8, 0),
            (Values{-1. / 560, 8. / 315, -1. / 5, 8. / 5, -205. / 72, 8. / 5,
                    -1. / 5, 8. / 315, -1. / 560}));
  EXPECT_EQ(Default(1, 8, 0.5),
            (Values{5. / 7168, -49. / 5120, 245. / 3072, -1225. / 1024,
                    1225. / 1024, -245. / 3072, 49. / 5120, -5. / 7168}));
  EXPECT_EQ(Default(0, 4, -0.5),
            (Values{-1. / 16, 9. / 16, 9. / 16, -1. / 16}));
  EXPECT_EQ(Default(3, 2, 0), (Values{-0.5, 1, 0, -1, 0.5}));
  EXPECT_EQ(Default(4, 2, 0), (Values{1, -4, 6, -4, 1}));
  EXPECT_EQ(Default(2, 2, 0.5), (Values{0.5, -0.5, -0.5, 0.5}));
  EXPECT_EQ(Default(0, 2, 0.25), (Values{0.75, 0.25}));
  EXPECT_EQ(Weights(1, {-2, 3}, 0), (Values{0.5, -2, 1.5}));
}

TEST(Weights, AreExactAtTheHighestAccuracy) {
  const Values weights = Default(1, kMaxAccuracy, 0);
  EXPECT_EQ(weights[33], 32. / 33);
  // 1 / (32 * C(64, 32))
  EXPECT_DOUBLE_EQ(weights[0], 1 / (32 * 1832624140942590534.0));
}

TEST(Weights, AreExactlySymmetric) {
  for (const int accuracy : {2, 6, 16, kMaxAccuracy}) {
    for (const int order : {0, 1, 2, 3, kMaxDerivativeOrder}) {
      for (const double at : {0.0, 0.5}) {
        const Values weights = Default(order, accuracy, at);
        Values mirrored(weights.rbegin(), weights.rend());
        for (double& weight : mirrored) weight *= order % 2 == 0 ? 1 : -1;
        EXPECT_EQ(weights, mirrored) << order << " " << accuracy << " " << at;
      }
    }
  }
}

TEST(Weights, DifferentiateASineAnywhere) {
  for (const double at : {0.0, 0.5, -0.5, 0.1, -0.3, 2.0, 100.7, 1e-300}) {
    for (int order = 0; order <= 3; ++order) {
      const Taps taps = DefaultTaps(order, 32, at);
      const Values weights = Weights(order, taps, at);
      double sum = 0;
      for (int i = 0; i < taps.count; ++i) {
        sum += weights[i] * std::sin(0.5 * (taps.first + i));
      }
      EXPECT_NEAR(sum,
                  std::pow(0.5, order) * std::sin(0.5 * at + order * M_PI_2),
                  1e-13)
          << order << " at " << at;
    }
  }
}

TEST(DefaultTaps, AreTheFewestThatKeepTheAccuracy) {
  EXPECT_EQ(DefaultTaps(1, 4, 0), (Taps{-2, 5}));
  EXPECT_EQ(DefaultTaps(2, 4, 0), (Taps{-2, 5}));
  EXPECT_EQ(DefaultTaps(3, 4, 0), (Taps{-3, 7}));
  EXPECT_EQ(DefaultTaps(1, 4, 0.5), (Taps{-1, 4}));
  EXPECT_EQ(DefaultTaps(1, 4, -0.5), (Taps{-2, 4}));
  EXPECT_EQ(DefaultTaps(3, 4, 0.5), (Taps{-2, 6}));
  EXPECT_EQ(DefaultTaps(0, 4, 3), (Taps{3, 1}));
}

}  // namespace
}  // namespace lamina::ir
