// The families of benchmarks, and what they share.
#ifndef LAMINA_TESTS_BENCHMARKS_BENCHMARKS_H_
#define LAMINA_TESTS_BENCHMARKS_BENCHMARKS_H_

#include <string>
#include <utility>

#include "absl/log/check.h"
#include "absl/status/statusor.h"

namespace lamina::benchmarks {

// A file of kernels/.
struct Kernel {
  std::string name;
  std::string text;
};

// parse/K, extract/K, stages/K, plan_and_lower/K, print/K, host_compile/K and
// warm_start/K.
void RegisterCompilerStages(const Kernel& kernel);

// run/K, at the shape that the file declares. The time is that of one step.
// With `also_one_pass`, run_1pass/K too.
void RegisterRuns(const Kernel& kernel, bool also_one_pass);

// scaling/*: compile time against the size of the program.
void RegisterScaling();

template <typename T>
T OrDie(absl::StatusOr<T> value) {
  CHECK_OK(value.status());
  return *std::move(value);
}

}  // namespace lamina::benchmarks

#endif  // LAMINA_TESTS_BENCHMARKS_BENCHMARKS_H_
