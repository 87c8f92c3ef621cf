#include "io/segy/writer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "io/array.h"
#include "io/output_file.h"
#include "io/segy/reader.h"
#include "tests/io/scratch_folder.h"

namespace lamina::io {
namespace {

using ::absl_testing::IsOk;
using Shape = std::vector<int64_t>;

std::vector<double> Counting(Indices shape) {
  std::vector<double> values(ElementCount(shape));
  std::iota(values.begin(), values.end(), 0);
  return values;
}

// The signed big-endian number at `byte`, counted from 1.
int64_t Number(const std::string& bytes, int64_t byte, int size) {
  int64_t value = bytes[byte - 1] & 0x80 ? -1 : 0;
  for (int i = 0; i < size; ++i)
    value = value * 256 + static_cast<uint8_t>(bytes[byte - 1 + i]);
  return value;
}

absl::Status Check(const SegyLayout& layout) {
  return CheckSegyLayout("a.sgy", layout);
}

class SegyWriterTest : public ScratchFolderTest {
 protected:
  // Returns the bytes of a file whose samples count up.
  std::string Write(const SegyLayout& layout, std::vector<Box> boxes = {}) {
    if (boxes.empty()) boxes = {Box::Whole(layout.shape)};
    EXPECT_THAT(Check(layout), IsOk());
    const std::vector<double> values = Counting(layout.shape);
    const Shape strides = DenseStrides(layout.shape);
    const SegyWriter writer(layout);
    OutputFile file = OutputFile::Open(Path("a.sgy")).value();
    EXPECT_THAT(writer.WriteHeader(file), IsOk());
    for (const Box& box : boxes) {
      EXPECT_THAT(
          writer.WriteBox(file, box, values.data() + Offset(box.first, strides),
                          strides),
          IsOk());
    }
    EXPECT_THAT(file.Commit(), IsOk());
    return Load("a.sgy");
  }
  SegyReader Reader() { return SegyReader::Open(Path("a.sgy")).value(); }
};

TEST_F(SegyWriterTest, ModelsOfEveryRankReadBack) {
  for (const Shape& shape : {Shape{65535}, Shape{2000, 3}, Shape{7, 9, 1200}}) {
    const std::vector<double> ones(shape.size(), 1);
    Write({.shape = shape, .spacing = ones, .origin = ones});
    SegyReader reader = Reader();
    ASSERT_THAT(reader.ArrangeAsCube(), IsOk());
    Shape cube = shape;
    cube.insert(cube.begin(), 3 - shape.size(), 1);
    ASSERT_EQ(reader.shape(), cube);
    std::vector<double> values(ElementCount(cube));
    ASSERT_THAT(
        reader.ReadInto(Box::Whole(cube), values.data(), DenseStrides(cube)),
        IsOk());
    EXPECT_EQ(values, Counting(shape));
  }
}

TEST_F(SegyWriterTest, BoxesInAnyOrderGiveTheSameBytes) {
  const SegyLayout layout{
      .shape = {4, 6, 10}, .spacing = {1, 2, 3}, .origin = {4, 5, 6}};
  std::vector<Box> boxes = {
      {{0, 0, 0}, {2, 3, 10}}, {{0, 3, 0}, {2, 3, 10}}, {{1, 1, 0}, {1, 1, 0}}};
  for (int j : {0, 3}) {
    for (int k : {0, 5}) boxes.push_back({{2, j, k}, {2, 3, 5}});
  }
  std::ranges::shuffle(boxes, std::mt19937(1));
  EXPECT_EQ(Write(layout, boxes), Write(layout));
}

TEST_F(SegyWriterTest, TakesFloatsWithTimeAsTheSlowAxis) {
  const SegyLayout layout{.shape = {300, 250}, .interval_seconds = 0.002};
  std::vector<float> steps(250 * 300);
  for (int i = 0; i < steps.size(); ++i) steps[i % 250 * 300 + i / 250] = i;
  const SegyWriter writer(layout);
  OutputFile file = OutputFile::Open(Path("b.sgy")).value();
  ASSERT_THAT(writer.WriteHeader(file), IsOk());
  ASSERT_THAT(
      writer.WriteBox(file, Box::Whole(layout.shape), steps.data(), {1, 300}),
      IsOk());
  ASSERT_THAT(file.Commit(), IsOk());
  EXPECT_TRUE(Load("b.sgy") == Write(layout));
}

TEST_F(SegyWriterTest, KeepsPositionsAsFinelyAsTheyFit) {
  struct Case {
    double north, tolerance;
  };
  for (const auto& [north, tolerance] : std::vector<Case>{{-0.0123, 5e-5},
                                                          {2e6 + 0.1234, 5e-4},
                                                          {6.5e6 + 0.123, 5e-3},
                                                          {2e9, 0.5}}) {
    const std::array<double, 3> receiver = {12.3456, north, 7.1234},
                                source = {-1.5, 3, -2.25};
    Write({.shape = {5},
           .interval_seconds = 0.00025,
           .receivers = {receiver},
           .source = source});
    EXPECT_EQ(Reader().interval_seconds(), 0.00025);
    const auto read_receiver =
        Reader().Positions(SegyReader::End::kReceiver).value().front();
    const auto read_source =
        Reader().Positions(SegyReader::End::kSource).value().front();
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_NEAR(read_receiver[axis], receiver[axis],
                  axis == 2 ? 5e-5 : tolerance);
      EXPECT_NEAR(read_source[axis], source[axis],
                  axis == 2 ? 5e-5 : tolerance);
    }
  }
}

TEST_F(SegyWriterTest, OffsetsHaveSignsOnlyOnALine) {
  SegyLayout layout{.shape = {2, 1},
                    .interval_seconds = 0.001,
                    .receivers = {{70, 0, 9}, {130, 0, 9}},
                    .source = {{100, 0, 5}}};
  EXPECT_EQ(Number(Write(layout), 3600 + 37, 4), -30);
  layout.receivers[1][1] = 40;
  const std::string bytes = Write(layout);
  EXPECT_EQ(Number(bytes, 3600 + 37, 4), 30);
  EXPECT_EQ(Number(bytes, 3844 + 37, 4), 50);
}

TEST_F(SegyWriterTest, AGathersTracesDifferInOffsetOrElseInCrossline) {
  SegyLayout layout{.shape = {2, 1},
                    .interval_seconds = 0.001,
                    .receivers = {{10, 0, 5}, {20, 0, 5}},
                    .source = {{0, 0, 5}}};
  EXPECT_EQ(Number(Write(layout), 3844 + 193, 4), 1);
  layout.receivers[1] = {10, 0, 50};
  EXPECT_EQ(Number(Write(layout), 3844 + 193, 4), 2);
}

TEST_F(SegyWriterTest, AModelsHeadersHoldItsGrid) {
  SegyLayout layout{
      .shape = {2, 3, 1}, .spacing = {10, 20, 12.5}, .origin = {100, -200, 50}};
  const std::string bytes = Write(layout),
                    last = bytes.substr(bytes.size() - 244);
  EXPECT_EQ(Number(bytes, 3217, 2), 12500);
  EXPECT_EQ(Number(last, 71, 2), -10000);
  EXPECT_EQ(Number(last, 181, 4), 110 * 10000);
  EXPECT_EQ(Number(last, 185, 4), -160 * 10000);
  EXPECT_EQ(Number(last, 109, 2), 50);
  layout.spacing[2] = 100;
  EXPECT_EQ(Number(Write(layout), 3217, 2), 0);
}

TEST_F(SegyWriterTest, AnyTitleStaysInsideTheText) {
  const std::string bytes =
      Write({.shape = {1}, .title = "A\n\xC3\xA9" + std::string(5000, 'z')});
  EXPECT_EQ(bytes.size(), 3844);
  EXPECT_NE(bytes.find("\xC1\x6F\x6F\x6F\xA9"), std::string::npos);  // "A???z"
  for (int line = 0; line < 40; ++line) EXPECT_EQ(bytes[80 * line], '\xC3');
}

TEST_F(SegyWriterTest, ReportsAFullDisk) {
  OutputFile file = OutputFile::Open("/dev/full").value();
  const float value = 1;
  EXPECT_EQ(SegyWriter({.shape = {1}})
                .WriteBox(file, Box::Whole({1}), &value, {1})
                .code(),
            absl::StatusCode::kResourceExhausted);
}

TEST(CheckSegyLayout, RefusesWhatTheFormatCannotHold) {
  EXPECT_THAT(Check({.shape = {65536}, .interval_seconds = 0.001}),
              IsRefusal("65535 samples, not 65536"));
  for (const Shape& shape : {Shape{}, Shape{3, 0}, Shape{1, 1, 1, 1}}) {
    EXPECT_THAT(Check({.shape = shape}), IsRefusal("one to three axes"));
  }
  EXPECT_THAT(Check({.shape = {1 << 16, 1 << 16, 1}}), IsRefusal("traces"));
  for (const double seconds : {0.0, 1e-7, 0.0012345, 0.032768, 2.0, -0.001}) {
    EXPECT_THAT(
        Check({.shape = {1}, .interval_seconds = seconds, .receivers = {{}}}),
        IsRefusal("--resample NAME=SECONDS"))
        << seconds;
  }
  for (const double seconds : {1e-6, 0.032767, double{0.003f}}) {
    EXPECT_THAT(Check({.shape = {1}, .interval_seconds = seconds}), IsOk());
  }
  for (const double depth : {3e9, std::nan("")}) {
    EXPECT_THAT(Check({.shape = {1}, .source = {{0, 0, depth}}}),
                IsRefusal("coordinates are too large"));
  }
  EXPECT_THAT(Check({.shape = {4, 1}, .spacing = {1e9, 1}, .origin = {0, 0}}),
              IsRefusal("coordinates are too large"));
}

}  // namespace
}  // namespace lamina::io
