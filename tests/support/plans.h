// Compiles a program with a plan, and looks at the outcome.

#ifndef LAMINA_TESTS_SUPPORT_PLANS_H_
#define LAMINA_TESTS_SUPPORT_PLANS_H_

#include <algorithm>
#include <string>

#include "absl/log/check.h"
#include "absl/status/statusor.h"
#include "api/compile.h"
#include "api/options.h"
#include "api/program.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/diagnostic.h"
#include "ir/module.h"
#include "ir/statement.h"
#include "ir/status_macros.h"
#include "tests/support/run.h"

namespace lamina::testing {

// A product of 32 by 32 matrices under these directives.
inline std::string Matmul(const std::string& directives) {
  return R"(array A(shape=(32, 32), role=input) = sin(i0 + 2*i1)
array B(shape=(32, 32), role=const) = cos(3*i0 + i1)
array C(shape=(32, 32))
nest matmul(i=32, j=32, k=32) { C[i, j] += A[i, k]*B[k, j] }
plan matmul {
)" + directives +
         "\n}\n";
}

// Blocks of 8 by 8 threads, each with one element of C.
inline const std::string kGpuTiles = R"(ii = split(i, 8)
jj = split(j, 8)
kk = split(k, 8)
reorder(i, j, ii, jj, k, kk)
bind({i: BLOCK_Y, j: BLOCK_X, ii: THREAD_Y, jj: THREAD_X})
)";

inline absl::StatusOr<ir::Module> TryToLower(const std::string& text,
                                             const api::Options& options) {
  LAMINA_ASSIGN_OR_RETURN(const api::Program program,
                          api::Program::Parse(text, options));
  LAMINA_ASSIGN_OR_RETURN(const passes::Compilation compilation,
                          api::Compile(program));
  return compilation.module;
}

// The first function is the first kernel of a step.
inline ir::Module Lower(const std::string& text,
                        const api::Options& options = kCpu) {
  const absl::StatusOr<ir::Module> module = TryToLower(text, options);
  CHECK(module.ok()) << ir::RenderDiagnostic(module.status(), "plan", text);
  return *module;
}

// Deletes the barrier or wait with this number, if there is one.
inline bool DeleteSync(ir::Module& module, int number) {
  for (ir::Function& function : module.functions) {
    if (function.phase != ir::Function::Phase::kStep) continue;
    ForEachStatement(function.body, [&](ir::Stmt& statement) {
      const ir::Sync* sync = statement.As<ir::Sync>();
      if (sync != nullptr && *sync != ir::Sync::kCommitCopies &&
          number-- == 0) {
        statement = {ir::If{}};
      }
    });
  }
  return number < 0;
}

// A `$` in `text` stands before the place that the message must point to.
inline void ExpectRefusal(std::string text, const std::string& cause,
                          const api::Options& options = kCpu) {
  SCOPED_TRACE(text);
  const int place = static_cast<int>(text.find('$'));
  text.erase(place, 1);
  const absl::Status status = TryToLower(text, options).status();
  ASSERT_TRUE(absl::IsInvalidArgument(status)) << status;
  EXPECT_THAT(status.message(), ::testing::HasSubstr(cause));
  const std::string before = text.substr(0, place);
  const std::string position =
      std::to_string(std::ranges::count(before, '\n') + 1) + ":" +
      std::to_string(place - static_cast<int>(before.rfind('\n'))) + ":";
  EXPECT_THAT(ir::RenderDiagnostic(status, "plan", text),
              ::testing::StartsWith("plan:" + position));
}

}  // namespace lamina::testing

#endif  // LAMINA_TESTS_SUPPORT_PLANS_H_
