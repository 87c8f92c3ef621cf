#include "io/resample.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "io/array.h"

namespace lamina::io {
namespace {

using Signal = std::function<double(double)>;

Signal Wave(double frequency) {
  return [=](double t) {
    return std::sin(2 * std::numbers::pi * frequency * t + 1);
  };
}

// The largest difference from `expected`, leaving out `margin` at each end.
double Error(const Signal& signal, const Signal& expected, double from,
             double to, int64_t rows, double margin = 0) {
  Array input{.shape = {rows, 2}};
  for (int64_t i = 0; i < rows; ++i) {
    input.values.insert(input.values.end(),
                        {signal(i * from), -signal(i * from)});
  }
  const int64_t new_rows = ResampledRows(rows, from, to);
  const Array output = Resample(input, from, to, new_rows);
  EXPECT_EQ(output.shape, (std::vector<int64_t>{new_rows, 2}));
  double error = -1;
  for (int64_t i = 0; i < new_rows; ++i) {
    if (margin > 0 && (i * to < margin || i * to > (rows - 1) * from - margin))
      continue;
    EXPECT_EQ(output.values[2 * i], -output.values[2 * i + 1]);
    error = std::max(error, std::abs(output.values[2 * i] - expected(i * to)));
  }
  EXPECT_GE(error, 0);
  return error;
}

TEST(ResampledRows, ReachesTheLastTimeDespiteRounding) {
  EXPECT_EQ(ResampledRows(1001, 0.001, 0.004), 251);
  EXPECT_EQ(ResampledRows(1000, 0.001, 0.004), 250);
  EXPECT_EQ(ResampledRows(2, 0.3, 0.1), 4);
  EXPECT_EQ(ResampledRows(1, 1, 0.1), 1);
  EXPECT_EQ(ResampledRows(0, 1, 0.1), 0);
  EXPECT_GT(ResampledRows(2, 1e300, 1e-300), 0);
}

TEST(Resample, KeepsThePassBand) {
  for (const auto& [from, to] :
       {std::pair(1.0, 0.25), {1.0, 0.37}, {0.25, 1.0}, {0.73, 1.0}}) {
    for (int percent = 0; percent <= 80; percent += 4) {
      const Signal wave = Wave(0.5 * percent / 100);
      EXPECT_LT(Error(wave, wave, from, to, 90 / from, 30.0), 1e-4)
          << from << " to " << to << " at " << percent;
    }
  }
}

TEST(Resample, DoesNotAlias) {
  for (double frequency : {0.5, 0.503, 0.51, 0.6, 1.0, 1.6}) {
    EXPECT_LT(Error(
                  Wave(frequency), [](double) { return 0; }, 0.3, 1, 300, 30),
              1e-4)
        << frequency;
  }
}

TEST(Resample, KeepsALineToItsEndsHoweverShort) {
  const Signal line = [](double t) { return 5 + 0.01 * t; };
  for (const int rows : {1, 2, 3, 10, 31, 200}) {
    for (const double to : {0.1, 0.7, 3.0, 1e12}) {
      EXPECT_LT(Error(line, line, 1, to, rows), 1e-6)
          << rows << " rows to " << to;
    }
  }
}

TEST(Resample, DoesNotRingWhereAWaveIsCutOff) {
  const Signal wave = Wave(0.02);
  EXPECT_LT(Error(wave, wave, 1, 0.25, 113), 3e-3);
  EXPECT_LT(Error(wave, wave, 0.25, 1, 449), 3e-3);
}

TEST(Resample, CopiesAtTheSameIntervalAndPadsWithZeros) {
  const Array input{.shape = {3}, .values = {1, -7, 0.1}};
  EXPECT_EQ(Resample(input, 0.3, 0.1 + 0.2, 5).values,
            (std::vector<double>{1, -7, 0.1, 0, 0}));
  EXPECT_EQ(Resample(input, 1, 1, 2).values, (std::vector<double>{1, -7}));
  EXPECT_EQ(Resample(input, 1, 0.5, 6).values.back(), 0);
  EXPECT_EQ(Resample({.shape = {0, 2}}, 1, 2, 1).values,
            (std::vector<double>{0, 0}));
}

}  // namespace
}  // namespace lamina::io
