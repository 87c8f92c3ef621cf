// What `lamina compile` writes is used from C, with no part of Lamina.
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "api/compile.h"
#include "gtest/gtest.h"
#include "runtime/host/system.h"
#include "tests/end_to_end/agreement.h"
#include "tests/support/run.h"

namespace lamina::testing {
namespace {

constexpr std::string_view kWave = R"(
grid(shape=(30, 41), spacing=(1, 1.5), space_order=8)
time(dt=0.2, steps=12)
param speed = 1
field b(outside=edge) = speed**2*(1 + 0.2*sin(x - y))
field u(time_order=2) = exp(-((x - 15)**2 + (y - 30)**2)/20)
points src(at=[(4.5, 7.25)], interpolation=sinc) = ricker(0.5)
u.forward = solve(u.dt2 - (b*u.dx).dx - (b*u.dy).dy, u.forward)
inject u.forward += src
)";

constexpr std::string_view kCaller = R"(
#include <stdio.h>
#include "wave.h"

int main(int argc, char** argv) {
  const lamina_program* wave = wave_program();
  const double speed = 1.25;
  lamina_setup setup = *wave->defaults;
  lamina_state* state;
  lamina_buffer u;
  setup.shape[1] = 53;
  setup.parameters = &speed;
  if (argc != 2 || wave->create(&setup, NULL, &state) ||
      wave->fill_default(state, "b") || wave->fill_default(state, "u") ||
      wave->fill_default(state, "src") || wave->prepare(state, &setup) ||
      wave->advance(state, 0, setup.steps) || wave->buffer(state, "u", 0, &u))
    return 1;
  FILE* out = fopen(argv[1], "wb");
  for (int64_t x = 0; x < u.extent[0]; ++x)
    fwrite((float*)u.data + x * u.stride[0], sizeof(float), u.extent[1], out);
  wave->destroy(state);
  return fclose(out);
}
)";

using Words = std::vector<std::string>;

class Standalone : public ::testing::TestWithParam<Words> {
 protected:
  std::string Path(const std::string& name) const { return folder_ + name; }

  absl::Status Cxx(Words arguments) const {
    arguments.insert(arguments.begin(), {runtime::FindExecutables("c++").at(0),
                                         "-Wall", "-Wextra", "-Werror"});
    return runtime::RunProcess(arguments, folder_);
  }

  const std::string folder_ = ::testing::TempDir() + "standalone/";
};

TEST_P(Standalone, BuildsWithNoWarningAndGivesTheRightNumbers) {
  ASSERT_TRUE(
      api::WriteSource(CompileOrDie(kWave, kCpu), "wave", folder_).ok());
  ASSERT_TRUE(runtime::WriteFile(Path("main.c"), kCaller).ok());
  ASSERT_EQ(Cxx({"-x", "c", "-std=c99", "-pedantic", "-c", Path("main.c"), "-o",
                 Path("main.o")}),
            absl::OkStatus());
  Words link = GetParam();
  link.insert(link.end(),
              {Path("wave.cc"), Path("main.o"), "-o", Path("main")});
  ASSERT_EQ(Cxx(link), absl::OkStatus());
  ASSERT_EQ(runtime::RunProcess({Path("main"), Path("u.bin")}, folder_),
            absl::OkStatus());

  const std::string bytes = ReadText(Path("u.bin"));
  std::vector<float> got(bytes.size() / sizeof(float));
  std::memcpy(got.data(), bytes.data(), bytes.size());
  const RunResult want = RunOrDie(
      kWave, kReference, {.shape = {30, 53}, .parameters = {{"speed", 1.25}}});
  EXPECT_LT(RelativeError({got.begin(), got.end()}, want.values.at("u")), 1e-5);
}

INSTANTIATE_TEST_SUITE_P(
    Flags, Standalone,
    ::testing::Values(Words{"-std=c++17", "-Wno-unknown-pragmas"},
                      Words{"-std=c++17", "-O2", "-march=native", "-fopenmp"}));

}  // namespace
}  // namespace lamina::testing
