#ifndef LAMINA_PASSES_STAGES_CHECK_SIZE_H_
#define LAMINA_PASSES_STAGES_CHECK_SIZE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "ir/stage.h"

namespace lamina::passes {

// About the most nodes that a stage may have once its stencils are expanded.
inline constexpr int64_t kMostExpandedNodes = 200'000;

// A UserError for the first stage that is larger.
absl::Status CheckExpandedSize(const ir::StagedProgram& staged);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_CHECK_SIZE_H_
