// A gradient as source for C callers: its three programs, and one function that
// runs them.
#ifndef LAMINA_API_GRADIENT_SOURCE_H_
#define LAMINA_API_GRADIENT_SOURCE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/gradient/options.h"
#include "api/job.h"
#include "api/program.h"

namespace lamina::api {

// As WriteSource. The caller fills the job's inputs and those of `options.wrt`.
absl::StatusOr<std::vector<std::string>> WriteGradientSource(
    const Program& program, Job job, const GradientOptions& options,
    std::string_view name, std::string_view folder,
    const std::vector<std::string>& inputs,
    std::vector<absl::Status>& warnings);

}  // namespace lamina::api

#endif  // LAMINA_API_GRADIENT_SOURCE_H_
