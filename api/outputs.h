// The files that a run writes.
#ifndef LAMINA_API_OUTPUTS_H_
#define LAMINA_API_OUTPUTS_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/execution.h"
#include "api/job.h"
#include "api/names.h"
#include "api/program.h"
#include "io/output_file.h"

namespace lamina::api {

// Open them before the run, then Write and Commit. No path changes until
// Commit.
class Outputs {
 public:
  // Each request is a name and a path. A path that ends in .png gets a picture,
  // and any other a .npy array of the variable's type.
  static absl::StatusOr<Outputs> Open(
      const std::vector<std::pair<std::string, std::string>>& requests,
      const Program& program, const Job& job);

  absl::Status Write(Execution& execution);
  absl::Status Commit();

 private:
  struct Output {
    Variable variable;
    io::OutputFile file;
  };
  std::vector<Output> outputs_;
};

}  // namespace lamina::api

#endif  // LAMINA_API_OUTPUTS_H_
