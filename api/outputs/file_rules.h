// What the files of one run, of its gradient and of a survey have in common.
#ifndef LAMINA_API_OUTPUTS_FILE_RULES_H_
#define LAMINA_API_OUTPUTS_FILE_RULES_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "api/job.h"
#include "api/names.h"
#include "ir/program.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {

// The refusal of two paths that lead to one file.
absl::Status SameFileError(std::string_view first, std::string_view second);

// `job`, with the padding kept if a gradient of this shape has it.
Job JobOfGradient(const Variable& input, const std::vector<int64_t>& shape,
                  const ir::Program& program, Job job);

// One point's values may have come with one axis, where a file has two.
lamina_buffer WithFileRank(lamina_buffer part, size_t rank);

}  // namespace lamina::api

#endif  // LAMINA_API_OUTPUTS_FILE_RULES_H_
