// A program that is ready to run, with any settings and any number of times.
#ifndef LAMINA_API_EXECUTABLE_H_
#define LAMINA_API_EXECUTABLE_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "api/job.h"
#include "api/program.h"
#include "runtime/communicator.h"
#include "runtime/simulation.h"

namespace lamina::passes {
struct Compilation;
struct Traffic;
}  // namespace lamina::passes

namespace lamina::api {

// Immutable, and cheap to copy.
class Executable {
 public:
  // Compiles through the kernel cache, and loads the result.
  static absl::StatusOr<Executable> Build(const Program& program);

  const Program& program() const;
  // Null for the reference target.
  const passes::Compilation* compilation() const;
  // From the text to loaded code.
  double compile_seconds() const;
  // Whether no host or CUDA compiler had to run.
  bool from_cache() const;
  // The same for the kernels with which shots share launches on a GPU, which it
  // compiles.
  absl::StatusOr<bool> CompileToShareLaunches() const;
  // What KernelTimes calls one of the module's functions.
  const std::string& Symbol(int function) const;
  // Its predicted traffic, which is too slow to work out for every run.
  const passes::Traffic& Traffic(int function) const;

  // A simulation whose storage is all zero, but for the constants of a
  // `lender`.
  absl::StatusOr<std::unique_ptr<runtime::Simulation>> Allocate(
      const Job& job, const runtime::Part& part = {},
      const runtime::Simulation* lender = nullptr) const;

 private:
  struct State;
  explicit Executable(std::shared_ptr<const State> state)
      : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace lamina::api

#endif  // LAMINA_API_EXECUTABLE_H_
