// A compiled program, as the C interface holds it.
#ifndef LAMINA_API_C_OPERATOR_H_
#define LAMINA_API_C_OPERATOR_H_

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/c/guard.h"
#include "api/executable.h"
#include "api/gradient/adjoint.h"
#include "api/options.h"
#include "api/program.h"

namespace lamina::api::c {

struct Operator {
  static absl::StatusOr<std::shared_ptr<const Operator>> Compile(
      const Source& source, const Options& options);

  // The same with other periods. Recent ones are kept.
  absl::StatusOr<std::shared_ptr<const Operator>> Fitted(
      const Program& other) const;
  bool HasPeriodsOf(const Program& other) const {
    return program.options().counts.periods == other.options().counts.periods;
  }

  Source source() const { return {.file = file, .text = program.text()}; }

  std::string file;
  Program program;
  // Absent if the program needs a GPU and there is none.
  std::optional<Executable> executable = {};
  std::string description = {};  // As for lamina_operator_describe.
  std::unique_ptr<Derivatives> derivatives = std::make_unique<Derivatives>();
  struct Variants {
    std::mutex mutex;
    std::vector<std::shared_ptr<const Operator>> kept;
  };
  std::unique_ptr<Variants> variants = std::make_unique<Variants>();
};

// A JSON list of the rendered diagnostics.
std::string WarningsToJson(const std::vector<absl::Status>& warnings,
                           const Source& source);

}  // namespace lamina::api::c

#endif  // LAMINA_API_C_OPERATOR_H_
