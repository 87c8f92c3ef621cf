// Compiled code against the interpreter.
#ifndef LAMINA_TESTS_END_TO_END_AGREEMENT_H_
#define LAMINA_TESTS_END_TO_END_AGREEMENT_H_

#include <string>
#include <string_view>

#include "api/explain.h"
#include "api/options.h"
#include "gtest/gtest.h"
#include "passes/pipeline.h"
#include "tests/support/run.h"

namespace lamina::testing {

// Whether the program runs with `options` and gives every value that the
// interpreter gives, up to rounding. Each error is judged against the largest
// value of its variable, or `least_scale` if that is more.
::testing::AssertionResult Agrees(std::string_view text,
                                  const api::Options& options,
                                  const api::Settings& settings = {},
                                  double least_scale = 0);

// The same, on a CPU and on the emulator.
::testing::AssertionResult AgreesEverywhere(std::string_view text,
                                            api::Options options = {},
                                            const api::Settings& settings = {});

// These die with the diagnostic, and need no host compiler.
passes::Compilation CompileOrDie(std::string_view text,
                                 const api::Options& options);
api::Explanation ExplainOrDie(std::string_view text,
                              const api::Options& options);
// Host code, then device code.
std::string SourceOf(std::string_view text, const api::Options& options);

std::string ReadText(const std::string& path);

}  // namespace lamina::testing

#endif  // LAMINA_TESTS_END_TO_END_AGREEMENT_H_
