// GPUs described by name, for when none is present.
#ifndef LAMINA_RUNTIME_CUDA_ARCHITECTURE_H_
#define LAMINA_RUNTIME_CUDA_ARCHITECTURE_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "ir/target.h"

namespace lamina::runtime {

// The target for a name such as "sm_90". An unknown one is a user error.
absl::StatusOr<ir::Target> ParseArchitecture(std::string_view name);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_ARCHITECTURE_H_
