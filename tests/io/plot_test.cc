#include "io/plot.h"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "absl/status/status.h"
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
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::StartsWith;

using Colors = PlotOptions::Colors;
using Role = PictureText::Role;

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

// The colour at fractions of the way down and across `area`.
Color At(const Plot& plot, Rect area, double down, double across) {
  return plot.image.at(area.top + down * (area.height - 1),
                       area.left + across * (area.width - 1));
}

Color At(const Plot& plot, double down, double across) {
  return At(plot, plot.parts.panels.at(0), down, across);
}

std::vector<Color> PixelsIn(const Plot& plot, Rect area) {
  std::vector<Color> pixels;
  for (int row = area.top; row < area.bottom(); ++row) {
    const auto start = plot.image.pixels.begin() + row * plot.image.width;
    pixels.insert(pixels.end(), start + area.left, start + area.right());
  }
  return pixels;
}

bool SameData(const Plot& a, const Plot& b) {
  return PixelsIn(a, a.parts.panels[0]) == PixelsIn(b, b.parts.panels[0]);
}

double Aspect(const Plot& plot) {
  return 1.0 * plot.parts.panels[0].width / plot.parts.panels[0].height;
}

std::vector<std::string> Texts(const Plot& plot, Role role) {
  std::vector<std::string> texts;
  for (const PictureText& text : plot.parts.texts) {
    if (text.role == role) texts.push_back(text.text);
  }
  return texts;
}

Rect AreaOf(const Plot& plot, Role role, const std::string& wanted) {
  for (const PictureText& text : plot.parts.texts) {
    if (text.role == role && text.text == wanted) return text.area;
  }
  ADD_FAILURE() << "no text " << wanted;
  return {};
}

// CIE L*, from 0 to 100.
double Lightness(Color color) {
  const auto linear = [](double channel) {
    return channel <= 10 ? channel / 255 / 12.92
                         : std::pow((channel / 255 + 0.055) / 1.055, 2.4);
  };
  return 116 * std::cbrt(0.2126 * linear(color.red) +
                         0.7152 * linear(color.green) +
                         0.0722 * linear(color.blue)) -
         16;
}

// Every text has ink, and every part is on the page and clear of the others.
void ExpectTidy(const Plot& plot) {
  std::vector<Rect> areas = plot.parts.panels;
  areas.push_back(plot.parts.color_bar);
  for (const PictureText& text : plot.parts.texts) areas.push_back(text.area);
  for (int i = 0; i < areas.size(); ++i) {
    const Rect a = areas[i];
    ASSERT_TRUE(a.left >= 0 && a.right() <= plot.image.width && a.top >= 0 &&
                a.bottom() <= plot.image.height);
    for (int j = 0; j < i; ++j) {
      const Rect b = areas[j];
      EXPECT_TRUE(a.right() <= b.left || b.right() <= a.left ||
                  a.bottom() <= b.top || b.bottom() <= a.top)
          << "parts " << j << " and " << i << " overlap";
    }
  }
  for (const PictureText& text : plot.parts.texts) {
    EXPECT_TRUE(std::ranges::any_of(PixelsIn(plot, text.area), [](Color color) {
      return color.green < 100;
    })) << text.text;
  }
  EXPECT_LT(std::max(plot.image.width, plot.image.height), 2400);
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
  EXPECT_EQ(Aspect(Draw(Zeros({100, 400}))), 4);
  const Rect gather = Draw(Zeros({1500, 200})).parts.panels[0];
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
  const Plot plot = Draw({{2, 3}, {1, 2, 3, 4, 5, 6}}, {.transpose = true});
  EXPECT_TRUE(SameData(plot, Draw({{3, 2}, {1, 4, 2, 5, 3, 6}})));
  EXPECT_THAT(Texts(plot, Role::kDownLabel), ElementsAre("axis 1"));
  EXPECT_THAT(Texts(plot, Role::kDownTick), ElementsAre("0", "1", "2"));
}

TEST_F(PlotTest, MarksValuesThatAreNotFinite) {
  const Plot plot = Draw({{2, 2}, {kNan, kLargest, -kLargest, kLargest * 2}});
  EXPECT_EQ(plot.non_finite_count, 2);
  EXPECT_THAT(Texts(plot, Role::kNote), ElementsAre("2 values are not finite"));
  EXPECT_EQ(At(plot, 0, 0), kMagenta);
  EXPECT_EQ(At(plot, 1, 1), kMagenta);
  EXPECT_TRUE(IsRed(At(plot, 0, 1)));
  EXPECT_TRUE(IsBlue(At(plot, 1, 0)));
  EXPECT_EQ(At(Draw({{2}, {kNan, kNan}}), 0.5, 0.5), kMagenta);
}

TEST_F(PlotTest, DrawsConstants) {
  EXPECT_EQ(At(Draw(Zeros({2, 2})), 0.5, 0.5), kWhite);
  const Plot plot = Draw({{2, 2}, {1.5, 1.5, 1.5, 1.5}});
  EXPECT_THAT(Texts(plot, Role::kBarTick), ElementsAre("1.5"));
  EXPECT_EQ(At(plot, 0.5, 0.5), At(plot, plot.parts.color_bar, 0.5, 0.5));
  EXPECT_TRUE(IsBlue(At(Draw({{}, {5}}), 0.5, 0.5)));
}

TEST_F(PlotTest, DrawsOneTraceAsALine) {
  const Plot line = Draw(Ramp({50, 1}, 1));
  EXPECT_TRUE(IsBlue(At(line, 0.956, 0.011)));
  EXPECT_TRUE(IsBlue(At(line, 0.045, 0.99)));
  EXPECT_EQ(At(line, 0.1, 0.1), kWhite);
  EXPECT_THAT(Texts(line, Role::kDownTick),
              ElementsAre("0", "10", "20", "30", "40", "50"));
  EXPECT_EQ(line.parts.color_bar.width, 0);
  const Plot log = Draw(Ramp({50}, 1), {.transpose = true});
  EXPECT_TRUE(IsBlue(At(log, 0.01, 0.045)));
  EXPECT_TRUE(IsBlue(At(log, 0.99, 0.955)));
}

TEST_F(PlotTest, DoesNotLoseASpikeInALongLine) {
  Array array = Zeros({100000});
  array.values[50017] = 1;
  EXPECT_TRUE(IsBlue(At(Draw(array), 0.1, 0.501)));
}

TEST_F(PlotTest, SlicesTheMiddleByDefault) {
  const Plot plot = Draw(Ramp({2, 3, 2}));
  EXPECT_THAT(plot.shown,
              FieldsAre(ElementsAre(0, 1, 0), ElementsAre(2, 1, 2)));
  EXPECT_TRUE(SameData(plot, Draw({{2, 2}, {2, 3, 8, 9}})));
  EXPECT_THAT(Texts(plot, Role::kTitle), ElementsAre("axis 1 = 1"));
}

TEST_F(PlotTest, SlicesAFileAlongAChosenAxis) {
  ASSERT_THAT(WriteNpy(Path("a.npy"), Ramp({2, 2, 3})), IsOk());
  const auto plot = RenderPlot(NpyReader::Open(Path("a.npy")).value(),
                               {.axis = 2, .index = 2});
  ASSERT_THAT(plot, IsOk());
  EXPECT_EQ(plot->low, 2);
  EXPECT_TRUE(SameData(*plot, Draw({{2, 2}, {2, 5, 8, 11}})));
}

TEST_F(PlotTest, RefusesWhatItCannotShow) {
  const Array cube = Zeros({2, 2, 2});
  EXPECT_THAT(RenderPlot(cube, {.axis = 3}), IsRefusal("no axis 3"));
  EXPECT_THAT(RenderPlot(cube, {.index = 2}), IsRefusal("from 0 to 1"));
  EXPECT_THAT(RenderPlot(cube, {.clip_percentile = kNan}),
              IsRefusal("percentile"));
  EXPECT_THAT(RenderPlot(Zeros({0, 2})), IsRefusal("no values"));
  EXPECT_THAT(RenderPlot(Zeros({2, 2, 2, 2, 2})),
              IsRefusal("more than two axes"));
}

TEST_F(PlotTest, RefusesBeforeAnyValueIsKnown) {
  const auto boxes = [](const PlotOptions& options) {
    return PlottedBoxes({4, 1, 4}, options);
  };
  EXPECT_THAT(boxes({.axes = {{}, {}}}), IsRefusal("it has 3 axes, not 2"));
  EXPECT_THAT(boxes({.axes = {{}, {}, {.spacing = 0}}}),
              IsRefusal("spacing of axis 2"));
  EXPECT_THAT(boxes({.axes = {{.origin = kNan}, {}, {}}}),
              IsRefusal("origin of axis 0"));
  EXPECT_THAT(boxes({.axes = {{.origin = 1e30}, {}, {}}}),
              IsRefusal("lost in rounding"));
  EXPECT_THAT(boxes({.axes = {{}, {.spacing = kNan}, {}}}), IsOk());
  EXPECT_THAT(boxes({.range = {{1, 1}}}), IsRefusal("the lower first"));
  EXPECT_THAT(boxes({.range = {{0, kLargest * 2}}}), IsRefusal("finite"));
  EXPECT_THAT(PlottedBoxes({}, {.frames = true}), IsRefusal("count frames"));
  constexpr int64_t kHuge = int64_t{1} << 40;
  EXPECT_THAT(PlottedBoxes({kHuge, kHuge}, {}), IsRefusal("at most"));
}

TEST_F(PlotTest, LabelsAxesWithRoundNumbers) {
  const Plot plot =
      Draw(Zeros({751, 401}),
           {.axes = {{"time (s)", 0, 0.002}, {"offset (m)", -1130, 12.5}},
            .title = "Shot 7"});
  EXPECT_THAT(Texts(plot, Role::kTitle), ElementsAre("Shot 7"));
  EXPECT_THAT(Texts(plot, Role::kDownLabel), ElementsAre("time (s)"));
  EXPECT_THAT(Texts(plot, Role::kAcrossLabel), ElementsAre("offset (m)"));
  EXPECT_THAT(
      Texts(plot, Role::kDownTick),
      ElementsAre("0.0", "0.2", "0.4", "0.6", "0.8", "1.0", "1.2", "1.4"));
  EXPECT_THAT(Texts(plot, Role::kAcrossTick),
              ElementsAre("−1000", "0", "1000", "2000", "3000"));
  ExpectTidy(plot);
}

TEST_F(PlotTest, PutsATickAtItsSample) {
  Array array = Zeros({2, 21});
  array.values[15] = 1;
  for (const double spacing : {10, -10}) {
    const Plot plot =
        Draw(array, {.axes = {{}, {"x", -15 * spacing, spacing}}});
    const Rect text = AreaOf(plot, Role::kAcrossTick, "0");
    const Rect panel = plot.parts.panels[0];
    const int column = text.left + text.width / 2;
    EXPECT_NEAR(column, panel.left + panel.width * 15.5 / 21, 1);
    EXPECT_GT(Lightness(plot.image.at(panel.top, column)), 90);
    EXPECT_LT(Lightness(plot.image.at(panel.bottom() + 3, column)), 20);
  }
}

TEST_F(PlotTest, UsesPowersOfTenOnlyWhereTheySaveZeros) {
  const auto ticks = [](double low, double high) {
    return Texts(Draw({{2, 10}, Zeros({20}).values}, {.range = {{low, high}}}),
                 Role::kBarTick);
  };
  EXPECT_THAT(ticks(-1e-7, 1e-7), ElementsAre("−1×10⁻⁷", "0", "1×10⁻⁷"));
  EXPECT_THAT(ticks(0, 2e12), ElementsAre("0", "1×10¹²", "2×10¹²"));
  EXPECT_THAT(ticks(6502000, 6504000),
              ElementsAre("6502000", "6503000", "6504000"));
}

TEST_F(PlotTest, ShowsEachValueInTheColourOfItsPlaceOnTheBar) {
  for (const Colors colors :
       {Colors::kDiverging, Colors::kSequential, Colors::kGray}) {
    const Plot plot = Draw({{2, 2}, {-4, 4, 2, 0}}, {.colors = colors});
    const Rect bar = plot.parts.color_bar;
    EXPECT_EQ(At(plot, bar, 1, 0.5), At(plot, 0, 0));
    EXPECT_EQ(At(plot, bar, 0, 0.5), At(plot, 0, 1));
    const Rect two = AreaOf(plot, Role::kBarTick, "2");
    EXPECT_NEAR(Lightness(plot.image.at(two.top + two.height / 2, bar.left)),
                Lightness(At(plot, 1, 0)), 0.5);
  }
}

TEST_F(PlotTest, HasMapsThatAreEvenToTheEye) {
  const Plot model = Draw(Ramp({2, 2}));
  const Plot wave = Draw(Ramp({2, 2}, -2));
  const auto lightness = [](const Plot& plot, double down) {
    return Lightness(At(plot, plot.parts.color_bar, down, 0.5));
  };
  for (int i = 0; i < 10; ++i) {
    const double down = i / 10.0;
    EXPECT_NEAR(lightness(model, down) - lightness(model, down + 0.1), 7.6, 1);
    EXPECT_NEAR(lightness(wave, down), lightness(wave, 1 - down), 4);
  }
}

TEST_F(PlotTest, PointsTheBarWhereValuesAreClipped) {
  const Plot plot = Draw(Ramp({2, 2}), {.range = {{0, 2}}});
  const Rect bar = plot.parts.color_bar;
  EXPECT_EQ(At(plot, 1, 1), At(plot, bar, 0, 0.5));
  EXPECT_EQ(plot.image.at(bar.top - 4, bar.left + bar.width / 2),
            At(plot, 1, 1));
  EXPECT_EQ(plot.image.at(bar.bottom() + 3, bar.left + bar.width / 2), kWhite);
}

TEST_F(PlotTest, UsesTheColoursAskedFor) {
  const Array array = {{2, 2}, {0, 1, 2, 4}};
  EXPECT_EQ(Draw(array, {.colors = Colors::kDiverging}).low, -4);
  const Plot gray = Draw(array, {.colors = Colors::kGray});
  EXPECT_EQ(At(gray, 0, 0), kWhite);
  EXPECT_EQ(At(gray, 1, 1), Color());
  EXPECT_EQ(Draw(Ramp({2, 2}, -1), {.colors = Colors::kSequential}).low, -1);
}

TEST_F(PlotTest, KeepsZeroWhiteInALopsidedRange) {
  const Plot plot = Draw({{2, 2}, {0, 1, -1, 9}}, {.range = {{-1, 3}}});
  EXPECT_EQ(plot.low, -1);
  EXPECT_EQ(plot.high, 3);
  EXPECT_EQ(At(plot, 0, 0), kWhite);
  EXPECT_NEAR(Lightness(At(plot, 0, 1)), Lightness(At(plot, 1, 0)), 2);
}

TEST_F(PlotTest, KeepsTrueProportionsOrSaysThatItDoesNot) {
  const auto draw = [](double width) {
    return Draw(Zeros({10, 10}),
                {.axes = {{"z", 0, 1}, {"x", 0, width}}, .same_units = true});
  };
  EXPECT_EQ(Aspect(draw(0.25)), 0.25);
  EXPECT_THAT(Texts(draw(8), Role::kNote), IsEmpty());
  const Plot strip = draw(2000);
  EXPECT_THAT(Texts(strip, Role::kNote),
              ElementsAre("vertical exaggeration 1000:1"));
  EXPECT_EQ(Aspect(strip), 2);
  const Plot well = draw(1 / 15.0);
  EXPECT_THAT(Texts(well, Role::kNote),
              ElementsAre("horizontal exaggeration 5:1"));
  EXPECT_NEAR(Aspect(well), 1 / 3.0, 1e-3);
}

TEST_F(PlotTest, SaysWhereASliceIs) {
  const Plot plot = Draw(
      Zeros({2, 1, 9, 2}),
      {.axes = {{"x (m)"}, {}, {"y (m)", 450, 12.5}, {"z (m)"}}, .title = "u"});
  EXPECT_THAT(Texts(plot, Role::kTitle), ElementsAre("u at y = 500 m"));
  EXPECT_THAT(Texts(plot, Role::kAcrossLabel), ElementsAre("z (m)"));
}

TEST_F(PlotTest, ShortensLongTextBetweenCharacters) {
  std::string text;
  for (int i = 0; i < 5000; ++i) text += "ρ";
  const PlotAxis axis = {text + " (m)"};
  const Plot plot =
      Draw(Zeros({2, 2, 2}), {.axes = {axis, {"y"}, axis}, .title = text});
  EXPECT_THAT(Texts(plot, Role::kTitle),
              ElementsAre(AllOf(HasSubstr("ρ…ρ"), EndsWith("ρ at y = 1"))));
  EXPECT_THAT(Texts(plot, Role::kDownLabel),
              ElementsAre(AllOf(HasSubstr("ρ…ρ"), EndsWith("ρ (m)"))));
  ExpectTidy(plot);
}

TEST_F(PlotTest, ReplacesWhatIsNotText) {
  const Plot plot = Draw(Zeros({2}), {.title = "é\n\xff|\xc0\x80|\xe2\x82"});
  EXPECT_THAT(Texts(plot, Role::kTitle), ElementsAre("é \uFFFD|\uFFFD|\uFFFD"));
}

TEST_F(PlotTest, StaysTidyAtExtremes) {
  constexpr double kLeast = std::numeric_limits<double>::denorm_min();
  const std::vector<double> cases[] = {
      {-kLargest, kLargest},       {0, kLeast},
      {1, std::nextafter(1.0, 2)}, {kLeast, kLargest},
      {-kLargest, -kLargest},      {kNan, kNan}};
  const PlotAxis far = {"x", 6.5e6, 1e-3};
  for (const std::vector<double>& ends : cases) {
    SCOPED_TRACE(testing::PrintToString(ends));
    ExpectTidy(Draw({{2}, ends}, {.transpose = true}));
    Array array = Zeros({7, 2, 2});
    for (int i = 0; i < 28; ++i) array.values[i] = ends[i % 2];
    ExpectTidy(Draw(array, {.axes = {{"t", 0, kLargest}, {"z", 0, 8e-3}, far},
                            .frames = true,
                            .same_units = true}));
  }
}

TEST_F(PlotTest, DrawsAResidualHistoryOnALogarithmicScale) {
  const Plot plot = Draw({{5}, {1, 1e-2, 1e-3, 1e-4, 0}});
  EXPECT_THAT(Texts(plot, Role::kDownTick),
              ElementsAre("10⁻⁴", "10⁻³", "10⁻²", "10⁻¹", "10⁰"));
  EXPECT_TRUE(IsBlue(At(plot, 0.5, 0.3)));
  EXPECT_EQ(plot.non_finite_count, 0);
}

TEST_F(PlotTest, DoesNotUseLogarithmsForOtherLines) {
  EXPECT_THAT(Texts(Draw({{3}, {1, 1e-6, -1e-6}}), Role::kDownTick),
              Contains("0.4"));
  EXPECT_THAT(
      Texts(Draw({{2}, {1, 1e-6}}, {.range = {{0, 1}}}), Role::kDownTick),
      Contains("0.4"));
}

TEST_F(PlotTest, ReadsOnlyTheFramesThatItShows) {
  std::vector<int64_t> frames;
  const PlotSource source = {
      {56, 3, 1000, 2}, [&](const Box& box, double* destination, Indices) {
        frames.push_back(box.first[0]);
        EXPECT_THAT(box, FieldsAre(ElementsAre(testing::_, 0, 500, 0),
                                   ElementsAre(1, 3, 1, 2)));
        std::fill_n(destination, 6, box.first[0]);
        return absl::OkStatus();
      }};
  const Plot plot = RenderPlot(source).value();
  EXPECT_THAT(frames, ElementsAre(0, 4, 7, 11, 15, 18, 22, 26, 29, 33, 37, 40,
                                  44, 48, 51, 55));
  const std::vector<Box> boxes = PlottedBoxes(source.shape, {}).value();
  ASSERT_THAT(boxes, SizeIs(16));
  ASSERT_THAT(plot.parts.panels, SizeIs(16));
  const std::vector<std::string> captions = Texts(plot, Role::kCaption);
  for (int i = 0; i < 16; ++i) {
    EXPECT_EQ(boxes[i].first[0], frames[i]);
    EXPECT_EQ(captions.at(i), "frame " + std::to_string(frames[i]));
    // All are on the scale of the one bar.
    EXPECT_NEAR(
        Lightness(At(plot, plot.parts.panels[i], 0.5, 0.5)),
        Lightness(At(plot, plot.parts.color_bar, 1 - frames[i] / 55.0, 0.5)),
        0.5);
  }
  EXPECT_THAT(plot.shown.shape, ElementsAre(56, 3, 1, 2));
  ExpectTidy(plot);
}

TEST_F(PlotTest, CaptionsFramesWithTheirTimes) {
  const PlotOptions options = {.axes = {{"time (s)", 0, 0.25}, {"x"}, {"z"}},
                               .frames = true};
  const Plot plot = Draw(Ramp({3, 4, 4}), options);
  EXPECT_THAT(Texts(plot, Role::kCaption),
              ElementsAre("time = 0.00 s", "time = 0.25 s", "time = 0.50 s"));
  EXPECT_THAT(Texts(plot, Role::kTitle), IsEmpty());
  EXPECT_THAT(Texts(Draw(Ramp({1, 4, 4}), options), Role::kCaption),
              ElementsAre("time = 0 s"));
}

TEST_F(PlotTest, DrawsFramesOfOneAxisAsLines) {
  const Plot plot = Draw({{2, 2}, {0, 0, 1, 1}}, {.frames = true});
  EXPECT_THAT(Texts(plot, Role::kCaption),
              AllOf(SizeIs(2), Each(StartsWith("frame"))));
  EXPECT_TRUE(IsBlue(At(plot, plot.parts.panels[0], 0.955, 0.5)));
  EXPECT_TRUE(IsBlue(At(plot, plot.parts.panels[1], 0.046, 0.5)));
}

TEST_F(PlotTest, SlicesFramesByTheArraysOwnAxes) {
  EXPECT_THAT(
      PlottedBoxes({2, 4, 6, 8}, {.axis = 3, .index = 1}).value(),
      ElementsAre(FieldsAre(ElementsAre(0, 0, 0, 1), ElementsAre(1, 4, 6, 1)),
                  FieldsAre(ElementsAre(1, 0, 0, 1), ElementsAre(1, 4, 6, 1))));
  const Plot one = Draw(Zeros({3, 2, 6, 2}),
                        {.axis = 0,
                         .index = 2,
                         .axes = {{"t (ms)", 0, 4}, {"x"}, {"y"}, {"z"}},
                         .title = "u"});
  EXPECT_THAT(one.parts.panels, SizeIs(1));
  EXPECT_THAT(Texts(one, Role::kTitle), ElementsAre("u at t = 8 ms, y = 3"));
}

TEST_F(PlotTest, PassesOnAFailureToRead) {
  const PlotSource source = {{2, 2}, [](const Box&, double*, Indices) {
                               return absl::InvalidArgumentError("truncated");
                             }};
  EXPECT_THAT(RenderPlot(source), IsRefusal("truncated"));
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
