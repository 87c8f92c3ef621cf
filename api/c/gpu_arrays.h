// The C interface's arrays that lie on a GPU.
#ifndef LAMINA_API_C_GPU_ARRAYS_H_
#define LAMINA_API_C_GPU_ARRAYS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "api/run/lent_array.h"
#include "runtime/lamina_abi.h"

namespace lamina::api::c {

// Checks that `buffer` is on that GPU, and waits for the work on `stream`.
// `name` is what messages call the array.
absl::StatusOr<LentArray> OnGpu(const lamina_buffer& buffer, int gpu,
                                void* stream, std::string_view name);

}  // namespace lamina::api::c

#endif  // LAMINA_API_C_GPU_ARRAYS_H_
