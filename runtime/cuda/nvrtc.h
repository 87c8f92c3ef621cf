// CUDA source to machine code, through the kernel cache. It needs no GPU.
#ifndef LAMINA_RUNTIME_CUDA_NVRTC_H_
#define LAMINA_RUNTIME_CUDA_NVRTC_H_

#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "ir/target.h"

namespace lamina::runtime {

struct Cubin {
  // For a GPU that is newer than NVRTC, it is PTX, which the driver assembles.
  // The figures are then those of an older GPU.
  std::string image;
  std::map<std::string, ir::KernelResources> resources;  // By kernel name.
  bool from_cache = false;
};

// A missing NVRTC, or one that is too new for the GPU, is a user error.
// `driver_version` (12040 for CUDA 12.4) steers the choice among NVRTCs.
absl::StatusOr<Cubin> CompileCubin(std::string_view source,
                                   int compute_capability,
                                   int driver_version = 13000);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_NVRTC_H_
