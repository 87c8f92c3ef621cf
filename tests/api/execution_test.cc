#include "api/execution.h"

#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "api/executable.h"
#include "api/job.h"
#include "api/options.h"
#include "api/program.h"
#include "api/report/summary.h"
#include "api/run/pacer.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "re2/re2.h"
#include "tests/api/support.h"
#include "tests/support/run.h"

namespace lamina::api {
namespace {

using ::absl_testing::IsOk;
using ::absl_testing::StatusIs;
using ::lamina::testing::kCpu;
using ::lamina::testing::kEmulated;
using ::lamina::testing::kReference;
using ::lamina::testing::RelativeError;
using ::lamina::testing::RunOrDie;
using ::lamina::testing::RunProgram;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Execution, CarriesOnAfterBeingCancelled) {
  auto whole = RunOrDie(kWave, kReference);
  const Job job = *Bind(whole.executable.program());
  Execution execution = *Execution::Start(whole.executable, job);
  EXPECT_THAT(execution.Finish([](const Progress&) { return false; }),
              StatusIs(absl::StatusCode::kCancelled, HasSubstr("1 of 6")));
  int64_t done = 0;
  ASSERT_THAT(execution.Finish([&](const Progress& progress) {
    done = progress.done;
    return true;
  }),
              IsOk());
  EXPECT_EQ(done, 6);
  EXPECT_EQ(execution.Read("rec")->values, whole.values["rec"]);
  EXPECT_THAT(execution.Read("rec.coordinates")->values,
              ElementsAre(3, 3, 5.5, 2));
}

TEST(Execution, BlamesADefaultThatIsNotFinite) {
  EXPECT_THAT(
      RunProgram("grid(shape=(4,))\nfield m = 1/x\nfield f\nf = m", kReference),
      IsRefusal("field 'f' stopped", "default value of field 'm'"));
  EXPECT_THAT(RunProgram("grid(shape=(4,))\nfield f = 1/x\nf += 1", kReference),
              IsRefusal("default value of field 'f'"));
}

class OnEveryTarget : public ::testing::TestWithParam<Options> {};

TEST_P(OnEveryTarget, OneExecutableServesManyJobs) {
  const Executable executable = RunOrDie(kWave, GetParam()).executable;
  const Settings settings = {.shape = {9, 21},
                             .spacing = {1.5},
                             .dt = 0.05,
                             .steps = 4,
                             .parameters = {{"v", 2}}};
  const testing::Inputs inputs = {
      {"src", {{4}, {1, -2, 3, 4}}},
      {"rec.coordinates", {{3, 2}, {1, 2, 3, 4, 5, 6}}}};
  auto got = RunProgram(executable, settings, inputs);
  ASSERT_THAT(got, IsOk());
  auto want = RunOrDie(kWave, kReference, settings, inputs);
  for (const char* name : {"u", "u.backward", "rec"}) {
    EXPECT_LT(RelativeError(got->values[name], want.values[name]), 1e-5)
        << name;
  }
  EXPECT_EQ(got->summary.points, 9 * 21);
  EXPECT_EQ(got->summary.emulated, GetParam().emulate);
}

// 2^128 is past float32, and comes with the 128th step.
TEST_P(OnEveryTarget, NamesTheStepsBetweenWhichAFieldOverflowed) {
  const absl::Status status =
      RunProgram(
          "grid(shape=(8,))\ntime(dt=1, steps=2000000000)\n"
          "field u(time_order=1) = 1\nu.forward = 2*u",
          GetParam())
          .status();
  ASSERT_THAT(status, IsRefusal("field 'u'", "--dt"));
  int first = 0;
  int last = 0;
  ASSERT_TRUE(RE2::PartialMatch(status.message(), R"(steps (\d+) and (\d+))",
                                &first, &last));
  EXPECT_LT(first, 128);
  EXPECT_GE(last, 128);
}

INSTANTIATE_TEST_SUITE_P(Execution, OnEveryTarget,
                         ::testing::Values(kReference, kCpu, kEmulated),
                         [](const auto& info) {
                           return std::string(Name(info.param.backend));
                         });

TEST(Summary, RatesFollowFromTheTimeAndTheModel) {
  const Executable executable = RunOrDie(kWave, kCpu).executable;
  const Job job =
      *Bind(executable.program(), {.shape = {1000, 1000}, .steps = 4000});
  const Summary summary = Summarize(executable, job, {.run_seconds = 2});
  EXPECT_DOUBLE_EQ(summary.gpts_per_s, 2);
  // Two levels and one coefficient in, and one level out.
  EXPECT_NEAR(summary.rates->gb_per_s, 2 * 16, 0.01);
  EXPECT_GT(summary.rates->gflop_per_s, 2 * 10);
}

TEST(Summary, TimesKernelsAndOwnsUpToEmulation) {
  EXPECT_GT(RunOrDie(kWave, kCpu).summary.kernels.at(0).seconds, 0);
  EXPECT_THAT(ToText(RunOrDie(kWave, kEmulated).summary),
              HasSubstr("not GPU speed"));
}

TEST(Pacer, KeepsChunksShortAndChecksCheap) {
  for (const double step : {1e-6, 1e-3, 0.05, 2.0}) {
    const double check = step / 3;
    Pacer pacer(/*check_seconds=*/1000);
    int64_t steps = 0;
    int64_t checks = 0;
    while (steps < 10000) {
      const int64_t chunk = pacer.NextChunk();
      ASSERT_LE(chunk * step, std::max(0.25, step));
      pacer.Advanced(chunk, chunk * step);
      steps += chunk;
      if (!pacer.CheckIsDue()) continue;
      pacer.Checked(check);
      ++checks;
    }
    EXPECT_GE(checks, 100) << step;
    EXPECT_LT(checks * check, 0.01 * steps * step) << step;
  }
}

TEST(Pacer, KeepsChunksShortWhileAWaveSpreads) {
  // Only the disc that the wave has reached takes time.
  const auto seconds_until = [](double step) {
    return 1e-10 * step * step * step;
  };
  Pacer pacer(/*check_seconds=*/0.01);
  for (int64_t steps = 0; steps < 10000;) {
    const int64_t chunk = pacer.NextChunk();
    const double seconds = seconds_until(steps + chunk) - seconds_until(steps);
    ASSERT_LT(seconds, 1) << steps;
    pacer.Advanced(chunk, seconds);
    steps += chunk;
    if (pacer.CheckIsDue()) pacer.Checked(0.01);
  }
}

}  // namespace
}  // namespace lamina::api
