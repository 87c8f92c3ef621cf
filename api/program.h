// A program and the machine that it is meant for. The way through the library:
//
//   program    = Program::Parse(text, options)
//   job        = Bind(program, settings, inputs)      api/job.h
//   executable = Executable::Build(program)           api/executable.h
//   execution  = Execution::Start(executable, job)    api/execution.h
//   summary    = execution.Finish()
//   values     = execution.Read("u")
//
// One executable serves any number of jobs. An InvalidArgument status is a
// fault in what the user gave, and ir::RenderDiagnostic shows it in `text`.
#ifndef LAMINA_API_PROGRAM_H_
#define LAMINA_API_PROGRAM_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/options.h"
#include "frontend/checks.h"
#include "frontend/counts.h"
#include "frontend/defaults.h"
#include "frontend/imports.h"
#include "ir/program.h"
#include "ir/target.h"
#include "runtime/cuda/gpu.h"

namespace lamina::api {

class Program {
 public:
  // Checks the text and the options. It needs no compiler and no GPU.
  static absl::StatusOr<Program> Parse(std::string_view text,
                                       const Options& options = {});
  // The same for a text that imports files from beside its own.
  static absl::StatusOr<Program> Parse(std::string_view text,
                                       const Options& options,
                                       frontend::Imports imports);

  // Another program for the same machine, such as a derivative of this one.
  Program With(ir::Program placed) const;

  // With the options applied.
  const ir::Program& placed() const { return placed_; }
  const std::vector<frontend::Default>& defaults() const { return defaults_; }
  const std::vector<frontend::Check>& checks() const { return checks_; }
  const std::vector<frontend::Period>& periods() const { return periods_; }
  const frontend::Lengths& lists() const { return lists_; }
  // With these, its text parses again whatever has become of the files.
  const frontend::Imports& imports() const { return imports_; }
  const std::string& text() const { return text_; }
  const Options& options() const { return options_; }
  const ir::Target& target() const { return target_; }
  const std::vector<absl::Status>& warnings() const { return warnings_; }
  double parse_seconds() const { return parse_seconds_; }

  bool runs_on_gpu() const {
    return options_.backend == Backend::kCuda && !options_.emulate;
  }
  // The GPU that would run it, or why none can.
  const absl::StatusOr<std::shared_ptr<const runtime::Gpu>>& gpu() const {
    return gpu_;
  }

 private:
  Program() = default;
  absl::Status ChooseTarget();
  absl::Status ApplyOptions();

  std::string text_;
  ir::Program placed_;
  std::vector<frontend::Default> defaults_;
  std::vector<frontend::Check> checks_;
  std::vector<frontend::Period> periods_;
  frontend::Lengths lists_;
  frontend::Imports imports_;
  Options options_;
  ir::Target target_;
  absl::StatusOr<std::shared_ptr<const runtime::Gpu>> gpu_;
  std::vector<absl::Status> warnings_;
  double parse_seconds_ = 0;
};

}  // namespace lamina::api

#endif  // LAMINA_API_PROGRAM_H_
