#include "io/plot.h"

#include <png.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "absl/status/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "io/array.h"
#include "io/npy.h"
#include "io/output_file.h"
#include "io/png.h"
#include "tests/io/scratch_folder.h"

namespace lamina::io {
namespace {

using ::absl_testing::IsOk;
using ::testing::ElementsAre;
using ::testing::FieldsAre;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kLargest = std::numeric_limits<double>::max();
constexpr Color kWhite = {255, 255, 255};
constexpr Color kMagenta = {255, 0, 255};

Array Zeros(const std::vector<int64_t>& shape) {
  return {shape, std::vector<double>(ElementCount(shape))};
}

Array Ramp(const std::vector<int64_t>& shape, double start = 0) {
  Array array = Zeros(shape);
  std::iota(array.values.begin(), array.values.end(), start);
  return array;
}

Plot Draw(const Array& array, const PlotOptions& options = {}) {
  return RenderPlot(array, options).value();
}

// The colour at fractions of the way down and across.
Color At(const Plot& plot, double down, double across) {
  return plot.image.at(down * (plot.image.height - 1),
                       across * (plot.image.width - 1));
}

bool IsRed(Color color) { return color.red > 2 * color.blue; }
bool IsBlue(Color color) { return color.blue > 2 * color.red; }

using PlotTest = ScratchFolderTest;

TEST_F(PlotTest, CentresSignedDataOnZero) {
  const Plot plot = Draw({{2, 2}, {0, 4, -3, 0}});
  EXPECT_EQ(plot.low, -4);
  EXPECT_EQ(plot.high, 4);
  EXPECT_EQ(At(plot, 0, 0), kWhite);
  EXPECT_TRUE(IsRed(At(plot, 0, 1)));
  EXPECT_TRUE(IsBlue(At(plot, 1, 0)));
}

TEST_F(PlotTest, SpansTheRangeOfUnsignedData) {
  const Plot plot = Draw({{2, 2}, {1500, 2000, 2500, 3000}});
  EXPECT_EQ(plot.low, 1500);
  EXPECT_EQ(plot.high, 3000);
  EXPECT_LT(At(plot, 0, 0).green, At(plot, 0, 1).green);
  EXPECT_LT(At(plot, 1, 0).green, At(plot, 1, 1).green);
}

TEST_F(PlotTest, ClipsOutliers) {
  Array array = Ramp({20, 20}, -200);
  array.values[0] = 1e5;
  EXPECT_NEAR(Draw(array).high, 196, 2);
  EXPECT_EQ(Draw(array, {.clip_percentile = 100}).high, 1e5);
}

TEST_F(PlotTest, DoesNotClipASmallFeatureAway) {
  Array array = Zeros({40, 40});
  array.values[5] = 3;
  EXPECT_EQ(Draw(array).high, 3);
  array.values[6] = -3;
  std::fill_n(&array.values[100], 1000, 1e-30);
  EXPECT_EQ(Draw(array).high, 3);
}

TEST_F(PlotTest, KeepsCellsSquareUnlessThatGivesASliver) {
  const Image model = Draw(Zeros({100, 400})).image;
  EXPECT_EQ(model.width, 4 * model.height);
  const Image gather = Draw(Zeros({1500, 200})).image;
  EXPECT_EQ(gather.height, 1000);
  EXPECT_EQ(gather.width, 700);
}

TEST_F(PlotTest, AveragesDetailFinerThanAPixel) {
  Array array = Zeros({4000, 2});
  for (int i = 0; i < array.values.size(); ++i) {
    array.values[i] = i / 2 % 2 == 0 ? 1 : -1;
  }
  EXPECT_EQ(At(Draw(array), 0.5, 0.5), kWhite);
}

TEST_F(PlotTest, Transposes) {
  EXPECT_EQ(
      Draw({{2, 3}, {1, 2, 3, 4, 5, 6}}, {.transpose = true}).image.pixels,
      Draw({{3, 2}, {1, 4, 2, 5, 3, 6}}).image.pixels);
}

TEST_F(PlotTest, MarksValuesThatAreNotFinite) {
  const Plot plot = Draw({{2, 2}, {kNan, kLargest, -kLargest, kLargest * 2}});
  EXPECT_EQ(plot.non_finite_count, 2);
  EXPECT_EQ(At(plot, 0, 0), kMagenta);
  EXPECT_EQ(At(plot, 1, 1), kMagenta);
  EXPECT_TRUE(IsRed(At(plot, 0, 1)));
  EXPECT_TRUE(IsBlue(At(plot, 1, 0)));
  EXPECT_EQ(At(Draw({{2}, {kNan, kNan}}), 0.5, 0.5), kMagenta);
}

TEST_F(PlotTest, DrawsConstants) {
  EXPECT_EQ(At(Draw(Zeros({2, 2})), 0.5, 0.5), kWhite);
  EXPECT_NE(At(Draw({{2, 2}, {5, 5, 5, 5}}), 0.5, 0.5), kMagenta);
  EXPECT_TRUE(IsBlue(At(Draw({{}, {5}}), 0.5, 0.5)));
}

TEST_F(PlotTest, DrawsOneTraceAsALine) {
  const Plot line = Draw(Ramp({50, 1}, 1));
  EXPECT_TRUE(IsBlue(At(line, 0.95, 0)));
  EXPECT_TRUE(IsBlue(At(line, 0.05, 1)));
  EXPECT_EQ(At(line, 0.05, 0), kWhite);
  const Plot log = Draw(Ramp({50}, 1), {.transpose = true});
  EXPECT_TRUE(IsBlue(At(log, 0, 0.05)));
  EXPECT_TRUE(IsBlue(At(log, 1, 0.95)));
}

TEST_F(PlotTest, DoesNotLoseASpikeInALongLine) {
  Array array = Zeros({100000});
  array.values[50017] = 1;
  EXPECT_TRUE(IsBlue(Draw(array).image.at(100, 500)));
}

TEST_F(PlotTest, SlicesTheMiddleByDefault) {
  const Plot plot = Draw(Ramp({2, 3, 2}));
  EXPECT_THAT(plot.shown,
              FieldsAre(ElementsAre(0, 1, 0), ElementsAre(2, 1, 2)));
  EXPECT_EQ(plot.image.pixels, Draw({{2, 2}, {2, 3, 8, 9}}).image.pixels);
}

TEST_F(PlotTest, SlicesAFileAlongAChosenAxis) {
  ASSERT_THAT(WriteNpy(Path("a.npy"), Ramp({2, 2, 3})), IsOk());
  const auto plot = RenderPlot(NpyReader::Open(Path("a.npy")).value(),
                               {.axis = 2, .index = 2});
  ASSERT_THAT(plot, IsOk());
  EXPECT_EQ(plot->low, 2);
  EXPECT_EQ(plot->image.pixels, Draw({{2, 2}, {2, 5, 8, 11}}).image.pixels);
}

TEST_F(PlotTest, RefusesWhatItCannotShow) {
  const Array cube = Zeros({2, 2, 2});
  EXPECT_THAT(RenderPlot(cube, {.axis = 3}), IsRefusal("no axis 3"));
  EXPECT_THAT(RenderPlot(cube, {.index = 2}), IsRefusal("from 0 to 1"));
  EXPECT_THAT(RenderPlot(cube, {.clip_percentile = kNan}),
              IsRefusal("percentile"));
  EXPECT_THAT(RenderPlot(Zeros({0, 2})), IsRefusal("no values"));
  EXPECT_THAT(RenderPlot(Zeros({2, 2, 2, 2})), IsRefusal("more than two axes"));
}

TEST_F(PlotTest, WritesAPngThatDecodesToTheSamePixels) {
  const Image image = Draw(Ramp({3, 9}, -5)).image;
  auto file = OutputFile::Open(Path("a.png"));
  ASSERT_THAT(file, IsOk());
  ASSERT_THAT(WritePng(*file, image), IsOk());
  ASSERT_THAT(file->Commit(), IsOk());

  png_image png = {.version = PNG_IMAGE_VERSION};
  ASSERT_TRUE(png_image_begin_read_from_file(&png, Path("a.png").c_str()));
  ASSERT_EQ(png.width, image.width);
  ASSERT_EQ(png.height, image.height);
  png.format = PNG_FORMAT_RGB;
  std::vector<Color> pixels(image.pixels.size());
  ASSERT_TRUE(png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr));
  EXPECT_EQ(pixels, image.pixels);
}

}  // namespace
}  // namespace lamina::io
