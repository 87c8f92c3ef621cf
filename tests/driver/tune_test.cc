// `lamina tune`, whatever the timings turn out to be.
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "tests/driver/command.h"

namespace lamina::driver {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

using Tune = CommandTest;

TEST_F(Tune, WritesAProgramThatRuns) {
  const Outcome outcome = Lamina({"tune", "wave.stencil", "-o", "wave.stencil",
                                  "--budget", "0.01", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("default"));
  const auto report = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(report.at("method"), "timed");
  EXPECT_GT(report.at("default_step_seconds"), 0);
  EXPECT_GE(report.at("speedup"), 1);
  EXPECT_THAT(Load("wave.stencil"), StartsWith(std::string(kWave)));
  EXPECT_EQ(Lamina({"run", "wave.stencil"}).status, 0);
}

TEST_F(Tune, SaysThatItUsedTheModelWithNoGpu) {
  const Outcome outcome = Lamina({"tune", "wave.stencil", "-o", "t.stencil",
                                  "--target", "cuda", "--budget", "0.01"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("ranked by the model"));
  EXPECT_THAT(Load("t.stencil"), StartsWith(std::string(kWave)));
}

TEST_F(Tune, RefusesBeforeSearching) {
  SetVariable("CXX", "no-such-compiler");
  Save("t.stencil", "precious");
  Save("bad.stencil", "plan u { unroll(x) }\n" + std::string(kWave));
  const auto before = Files();
  const auto expect = [&](const std::string& file, Words flags,
                          const std::string& part) {
    flags.insert(flags.begin(), {"tune", file});
    const Outcome outcome = Lamina(flags);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(part));
    EXPECT_EQ(Files(), before);
  };
  const std::string wave = "wave.stencil";
  expect(wave, {}, "--output");
  expect(wave, {"-o", "nowhere/t.stencil"}, "nowhere");
  expect(wave, {"-o", "t.stencil", "--budget", "soon"}, "'soon'");
  expect(wave, {"-o", "t.stencil", "--budget", "0"}, "above 0");
  expect(wave, {"-o", "t.stencil", "--steps", "0"}, "nothing to time");
  expect(wave, {"-o", "t.stencil", "--target", "reference"}, "no plans");
  expect(wave, {"-o", "t.stencil", "--target", "cuda", "--emulate"}, "model");
  expect(wave, {"-o", "t.stencil"}, "no-such-compiler");
  expect("bad.stencil", {"-o", "t.stencil"}, "bad.stencil:1:");
}

}  // namespace
}  // namespace lamina::driver
