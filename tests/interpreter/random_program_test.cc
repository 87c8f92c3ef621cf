#include "tests/support/random_program.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "frontend/frontend.h"
#include "gtest/gtest.h"
#include "ir/analysis/check_bindings.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "selectors/grammar.h"
#include "tests/interpreter/run.h"
#include "tests/support/random.h"

namespace lamina::runtime {
namespace {

constexpr uint64_t kSeeds = 400;

void AddNoise(const ir::Program& program, Simulation& simulation) {
  testing::Random random(1);
  for (const std::string& name : Names(program)) {
    Values values = Get(simulation, name);
    for (double& value : values) value *= 1 + 1e-8 * random.Between(-100, 100);
    Set(simulation, name, 0, values);
  }
}

// It is valid, stays small, and does not much amplify noise of 1e-6.
void ExpectTame(const std::string& text) {
  const auto program = frontend::Parse(text);
  ASSERT_TRUE(program.ok()) << ir::RenderDiagnostic(program.status(), "", text);
  const ir::Bindings bindings = ir::DefaultBindings(*program);
  ASSERT_EQ(ir::CheckBindings(*program, bindings), absl::OkStatus()) << text;
  const auto plain = Start(*program, bindings);
  const auto noisy = Start(*program, bindings);
  AddNoise(*program, *noisy);
  ASSERT_TRUE(plain->Advance(0, bindings.steps).ok());
  ASSERT_TRUE(noisy->Advance(0, bindings.steps).ok());
  for (const std::string& name : Names(*program)) {
    ASSERT_TRUE(*plain->IsFinite(name)) << name << " in\n" << text;
    const Values a = Get(*plain, name);
    const Values b = Get(*noisy, name);
    double scale = 1;
    double change = 0;
    for (size_t i = 0; i < a.size(); ++i) {
      scale = std::max(scale, std::abs(a[i]));
      change = std::max(change, std::abs(a[i] - b[i]));
    }
    EXPECT_LT(scale, 1e7) << name << " in\n" << text;
    EXPECT_LT(change, 5e-5 * scale) << name << " in\n" << text;
  }
}

TEST(RandomProgram, IsValidAndTame) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    ExpectTame(testing::RandomProgram(seed));
  }
}

TEST(RandomNest, IsValidAndTame) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    ExpectTame(testing::RandomNest(seed).text);
  }
}

TEST(RandomCireModes, Parse) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    for (const std::string& mode : testing::RandomCireModes(seed, true)) {
      EXPECT_EQ(selectors::ParseMode(mode).status(), absl::OkStatus()) << mode;
    }
    const std::string mode = testing::RandomCireMode(seed, false);
    EXPECT_FALSE(absl::StrContains(mode, "automatic")) << mode;
  }
}

TEST(RandomProgram, CoversTheLanguage) {
  std::string all;
  for (uint64_t seed = 0; seed < kSeeds; ++seed)
    all += testing::RandomProgram(seed);
  for (const char* spelling :
       {"float64", "space_order=16", "staggered=(", "=edge",      "=periodic",
        ".dxl",    ".dyr",           ".dzc",        ".dx2",       ".dy3",
        ".dxdy",   ".dx.dy",         ".laplace",    "shift=-0.5", "weights=",
        "interp(", "stencil(",       ".dtl",        ".dtc",       ".dt2",
        "solve(",  "where(",         ".forward[",   " on box",    " on wall",
        "=sinc",   "inject ",        "sample ",     "*g0"}) {
    EXPECT_TRUE(absl::StrContains(all, spelling)) << spelling;
  }
}

}  // namespace
}  // namespace lamina::runtime
