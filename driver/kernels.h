// `lamina kernels`: the programs of kernels/, which the binary carries.
#ifndef LAMINA_DRIVER_KERNELS_H_
#define LAMINA_DRIVER_KERNELS_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace lamina::driver {

// Each kernel's name, with the sentence that its text starts with.
std::string ListKernels(bool json);

// `name` may end in .stencil.
absl::StatusOr<std::string> KernelText(std::string_view name,
                                       bool json = false);

// Writes NAME.stencil, making `folder` if need be, and gives its path. It
// refuses to replace a file with other contents.
absl::StatusOr<std::string> CopyKernel(std::string_view name,
                                       const std::string& folder);

}  // namespace lamina::driver

#endif  // LAMINA_DRIVER_KERNELS_H_
