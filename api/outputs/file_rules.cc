#include "api/outputs/file_rules.h"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "api/job.h"
#include "api/names.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {

absl::Status SameFileError(std::string_view first, std::string_view second) {
  return ir::UserError({},
                       absl::StrCat("the outputs '", first, "' and '", second,
                                    "' are the same file"),
                       "give each output its own path");
}

Job JobOfGradient(const Variable& input, const std::vector<int64_t>& shape,
                  const ir::Program& program, Job job) {
  if (!input.is_field()) return job;
  std::vector<int64_t> model = ShapeOf(input, program, job.bindings);
  if (input.kind == Variable::Kind::kFrames) model.front() = shape.front();
  job.keep_pad = shape != model;
  return job;
}

lamina_buffer WithFileRank(lamina_buffer part, size_t rank) {
  if (part.rank != 1 || rank != 2) return part;
  part.rank = 2;
  part.extent[1] = part.stride[1] = 1;
  return part;
}

}  // namespace lamina::api
