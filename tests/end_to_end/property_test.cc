// LAMINA_SEEDS=N tries N random programs, starting from LAMINA_FIRST_SEED.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "api/options.h"
#include "gtest/gtest.h"
#include "ir/module.h"
#include "ir/print.h"
#include "ir/stage.h"
#include "passes/pipeline.h"
#include "tests/end_to_end/agreement.h"
#include "tests/support/parse.h"
#include "tests/support/random_program.h"
#include "tests/support/run.h"

namespace lamina::testing {
namespace {

// Random programs have values of about this size.
constexpr double kScale = 1;

int Setting(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  int value = 0;
  return text != nullptr && absl::SimpleAtoi(text, &value) ? value : otherwise;
}

class Random : public ::testing::TestWithParam<int> {
 protected:
  static api::Options Cpu() { return {.vector_bytes = 16 << (GetParam() % 3)}; }

  static api::Options WithModes(api::Options options) {
    options.cire_modes = RandomCireModes(GetParam(), options.emulate);
    options.keys = {{"gpu-flip-derivs", GetParam() % 2 ? "True" : "False"}};
    return options;
  }

  // Several tiles on each axis, and enough work to be shared among threads.
  api::Settings Large() const {
    const std::array<std::vector<int64_t>, 3> shapes = {
        {{70001}, {139, 277}, {37, 41, 75}}};
    return {.shape = shapes.at(ParseOrDie(text_).grid.axes - 1), .threads = 3};
  }

  void ExpectAgreement(api::Options options) const {
    ASSERT_TRUE(Agrees(text_, options, {}, kScale));
    options.reverse_order = options.emulate;
    if (options.emulate) {
      ASSERT_TRUE(Agrees(text_, options, {}, kScale));
    }
    EXPECT_TRUE(Agrees(text_, options, Large(), kScale));
  }

  const std::string text_ = RandomProgram(GetParam());
};

TEST_P(Random, ProgramOnACpu) { ExpectAgreement(Cpu()); }
TEST_P(Random, ProgramOnTheEmulator) { ExpectAgreement(kEmulated); }
TEST_P(Random, ModesOnACpu) { ExpectAgreement(WithModes(Cpu())); }
TEST_P(Random, ModesOnTheEmulator) { ExpectAgreement(WithModes(kEmulated)); }

TEST_P(Random, PrintedPlansGiveTheSameSource) {
  for (const std::string& text : {text_, RandomNest(GetParam()).text}) {
    for (const api::Options& options : {Cpu(), kEmulated}) {
      const passes::Compilation compilation = CompileOrDie(text, options);
      std::string planned = text;
      std::set<std::string> printed;
      for (const ir::Function& function : compilation.module.functions) {
        const ir::Stage::Kind kind = function.kernel.stage.kind;
        if (function.phase != ir::Function::Phase::kStep ||
            (kind != ir::Stage::Kind::kGrid && kind != ir::Stage::Kind::kNest))
          continue;
        const std::string plan = ir::ToSource(function.kernel.plan);
        if (printed.insert(plan).second) absl::StrAppend(&planned, "\n", plan);
      }
      EXPECT_TRUE(SourceOf(planned, options) == SourceOf(text, options))
          << planned;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seed, Random,
                         ::testing::Range(Setting("LAMINA_FIRST_SEED", 0),
                                          Setting("LAMINA_FIRST_SEED", 0) +
                                              Setting("LAMINA_SEEDS", 6)),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace lamina::testing
