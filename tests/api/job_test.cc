// Settings and inputs, which mean the same on every target.
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status_matchers.h"
#include "api/input.h"
#include "api/options.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "io/array.h"
#include "ir/scalar_type.h"
#include "tests/api/support.h"
#include "tests/support/run.h"

namespace lamina::api {
namespace {

using ::absl_testing::IsOk;
using ::lamina::testing::Inputs;
using ::lamina::testing::kReference;
using ::lamina::testing::RunOrDie;
using ::lamina::testing::RunProgram;
using ::testing::Each;
using ::testing::ElementsAre;

io::Array Filled(const std::vector<int64_t>& shape, double value) {
  return {shape, std::vector<double>(io::ElementCount(shape), value)};
}

absl::Status Try(const Settings& settings, const Inputs& inputs = {},
                 std::string_view text = kWave) {
  return RunProgram(text, kReference, settings, inputs).status();
}

TEST(Defaults, FollowTheSettingsThatTheyAreWrittenWith) {
  const Program program = *Program::Parse(R"(param n = 3
param h = 2*n
grid(shape=(n,), spacing=h)
time(dt=h_x/4, steps=6/dt)
field u
u = h
)");
  const ir::Bindings by_n = Bind(program, {.parameters = {{"n", 6}}})->bindings;
  EXPECT_EQ(by_n.shape[0], 6);
  EXPECT_EQ(by_n.parameters[1], 12);
  EXPECT_EQ(by_n.spacing[0], 12);
  EXPECT_EQ(by_n.dt, 3);
  EXPECT_EQ(by_n.steps, 2);
  EXPECT_EQ(Bind(program, {.spacing = {1}})->bindings.steps, 24);
  EXPECT_EQ(Bind(program, {.parameters = {{"n", 6}, {"h", 4}}})->bindings.dt,
            1);
  EXPECT_FALSE(Bind(program, {.dt = 4}).ok());
  EXPECT_EQ(Bind(program, {.dt = 4, .steps = 9})->bindings.steps, 9);
}

TEST(Settings, ReplaceTheDefaults) {
  auto result = RunOrDie(
      "grid(shape=(9, 9))\ntime(dt=1, steps=1)\nparam a = 0\nfield f\n"
      "f = x + 100*y + a*t",
      kReference,
      {.shape = {2, 2},
       .spacing = {2},
       .origin = {-5, 1},
       .dt = 0.25,
       .steps = 3,
       .parameters = {{"a", 1}}});
  EXPECT_THAT(result.values["f"], ElementsAre(95.5, 295.5, 97.5, 297.5));
}

TEST(Settings, MovePointsThatDependOnThem) {
  auto result = RunOrDie(
      "grid(shape=(9,))\nparam a = 1\nfield f = x\npoints p(at=[(a*h_x,)])\n"
      "sample p = f",
      kReference, {.spacing = {2}, .parameters = {{"a", 2.5}}});
  EXPECT_THAT(result.values["p"], ElementsAre(5));
}

TEST(Settings, AreChecked) {
  EXPECT_THAT(Try({.shape = {8}}), IsRefusal("--shape", "2 axes"));
  EXPECT_THAT(Try({.spacing = {1, 1, 1}}), IsRefusal("--spacing", "3 axes"));
  EXPECT_THAT(Try({.shape = {8, 0}}), IsRefusal("shape along y"));
  EXPECT_THAT(Try({.steps = -1}), IsRefusal("steps"));
  EXPECT_THAT(Try({.threads = 0}), IsRefusal("--threads"));
  EXPECT_THAT(Try({.parameters = {{"V", 1}}}), IsRefusal("did you mean 'v'"));
  EXPECT_THAT(Try({.parameters = {{"dt", 1}}}), IsRefusal("--dt"));
  EXPECT_THAT(Try({.parameters = {{"m", 1}}}), IsRefusal("--in m="));
  EXPECT_THAT(Try({.shape = {4}}, {}, kProduct), IsRefusal("no grid"));
}

TEST(Inputs, DecideTheShape) {
  auto result = RunOrDie(kWave, kReference, {}, {{"m", Filled({7, 8}, 1)}});
  EXPECT_THAT(result.shapes["u"], ElementsAre(7, 8));
}

TEST(Inputs, MustAgreeOnTheShape) {
  EXPECT_THAT(Try({}, {{"m", Filled({7, 8}, 1)}, {"u", Filled({8, 7}, 1)}}),
              IsRefusal("'m'", "(7, 8)", "'u'", "(8, 7)"));
  EXPECT_THAT(Try({.shape = {9, 9}}, {{"m", Filled({7, 8}, 1)}}),
              IsRefusal("(7, 8)", "--shape is (9, 9)"));
  EXPECT_THAT(Try({}, {{"m", Filled({7}, 1)}}), IsRefusal("2 axes"));
}

TEST(Inputs, FillEveryLevelUnlessAnOlderOneIsGiven) {
  auto all =
      RunOrDie(kWave, kReference, {.steps = 0}, {{"u", Filled({12, 10}, 3)}});
  EXPECT_THAT(all.values["u.backward"], Each(3));

  auto older = RunOrDie(kWave, kReference, {.steps = 0},
                        {{"u.backward", Filled({12, 10}, 4)}});
  EXPECT_THAT(older.values["u.backward"], Each(4));
  EXPECT_DOUBLE_EQ(older.values["u"][10], std::sin(1));
}

TEST(Inputs, AreSeenByLaterDefaults) {
  auto result =
      RunOrDie("grid(shape=(2,))\nfield a = 1\nfield b = 2*a\nfield c\nc = b",
               kReference, {}, {{"a", {{2}, {5, 6}}}});
  EXPECT_THAT(result.values["c"], ElementsAre(10, 12));
}

TEST(Inputs, NamesAreChecked) {
  const io::Array field = Filled({12, 10}, 1);
  EXPECT_THAT(Try({}, {{"recc", field}}), IsRefusal("did you mean 'rec'"));
  EXPECT_THAT(Try({}, {{"v", field}}), IsRefusal("--set v="));
  EXPECT_THAT(Try({}, {{"u.forward", field}}), IsRefusal("'u.backward'"));
  EXPECT_THAT(Try({}, {{"m.backward", field}}), IsRefusal("time_order=0"));
  EXPECT_THAT(Try({}, {{"rec.coords", field}}), IsRefusal("rec.coordinates"));
}

TEST(Inputs, MustBeFiniteInTheProgramsType) {
  io::Array field = Filled({12, 10}, 1);
  field.values[23] = NAN;
  EXPECT_THAT(Try({}, {{"m", field}}), IsRefusal("'m'", "[2, 3]"));
  field.values[23] = 1e60;
  EXPECT_THAT(Try({}, {{"m", field}}), IsRefusal("--dtype float64"));
  EXPECT_THAT(RunProgram(kWave,
                         {.backend = Backend::kReference,
                          .dtype = ir::ScalarType::kFloat64},
                         {}, {{"m", field}}),
              IsOk());
}

TEST(Inputs, NeedOneValueAnElement) {
  EXPECT_THAT(Input::FromArray("m", {{2, 2}, {1}}), IsRefusal("(2, 2)"));
}

TEST(Points, TakeExtraRowsAndAListForOnePoint) {
  auto result = RunOrDie(
      kWave, kReference, {.steps = 2},
      {{"src", {{3}, {7, 8, NAN}}}, {"rec.coordinates", {{2}, {1, 0}}}});
  EXPECT_THAT(result.values["src"], ElementsAre(7, 8));
  EXPECT_THAT(result.shapes["rec"], ElementsAre(2, 1));
  EXPECT_NEAR(result.values["rec"][0], std::sin(1), 1e-12);
}

TEST(Points, ShapesAreChecked) {
  EXPECT_THAT(Try({}, {{"src", Filled({5, 1}, 1)}}), IsRefusal("--steps 5"));
  EXPECT_THAT(Try({}, {{"src", Filled({1, 6}, 1)}}), IsRefusal("(6, 1)"));
  EXPECT_THAT(Try({}, {{"rec", Filled({12}, 1)}}), IsRefusal("2 points"));
  EXPECT_THAT(Try({}, {{"rec.coordinates", Filled({2, 3}, 1)}}),
              IsRefusal("(points, 2)"));
  EXPECT_THAT(Try({}, {{"rec.coordinates", Filled({4}, 1)}}),
              IsRefusal("(points, 2)"));
}

TEST(Points, NeedCoordinatesToBeInjected) {
  constexpr std::string_view kText =
      "grid(shape=(5,))\nfield f\npoints p = 1\ninject f += p";
  EXPECT_THAT(Try({}, {}, kText), IsRefusal("--in p.coordinates="));
  auto result =
      RunOrDie(kText, kReference, {}, {{"p.coordinates", {{2}, {1, 3.5}}}});
  EXPECT_THAT(result.values["f"], ElementsAre(0, 1, 0, 0.5, 0.5));
}

TEST(Arrays, DecideTheirSizeParameters) {
  const Inputs inputs = {{"A", {{2, 2}, {1, 2, 3, 4}}}, {"b", {{2}, {1, 10}}}};
  auto result = RunOrDie(kProduct, kReference, {.steps = 2}, inputs);
  EXPECT_THAT(result.values["c"], ElementsAre(42, 86));
  EXPECT_EQ(result.summary.points, 4);
  EXPECT_THAT(Try({.parameters = {{"rows", 3}}}, inputs, kProduct),
              IsRefusal("(2, 2)", "(3, 2)"));
  EXPECT_THAT(
      Try({}, {{"A", Filled({2, 2}, 1)}, {"b", Filled({5}, 1)}}, kProduct),
      IsRefusal("(5,)", "(2,)"));
}

TEST(Options, AreChecked) {
  EXPECT_THAT(RunProgram(kWave, {.emulate = true}), IsRefusal("--target cuda"));
  EXPECT_THAT(RunProgram(kWave, {.backend = Backend::kCuda, .arch = "sm_1"}),
              IsRefusal("sm_90"));
  EXPECT_THAT(RunProgram(kWave, {.keys = {{"expnd", "False"}}}),
              IsRefusal("'expand'"));
  EXPECT_THAT(RunProgram(kWave, {.dump_after = {"parse"}}), IsRefusal("place"));
}

TEST(Options, TheInterpreterChecksModesButTakesThoseOfAGpu) {
  Options options = kReference;
  options.cire_modes = {"x:staggered"};
  EXPECT_THAT(RunProgram(kWave, options), IsRefusal("staggered"));
  options.cire_modes = {"automatic"};
  EXPECT_THAT(RunProgram(kWave, options), IsOk());
}

}  // namespace
}  // namespace lamina::api
