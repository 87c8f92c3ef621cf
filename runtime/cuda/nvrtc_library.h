// Finds, loads and calls NVRTC.
#ifndef LAMINA_RUNTIME_CUDA_NVRTC_LIBRARY_H_
#define LAMINA_RUNTIME_CUDA_NVRTC_LIBRARY_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace lamina::runtime {

// The library's path: LAMINA_NVRTC, else the first in the build's toolkit,
// CUDA_HOME, CUDA_PATH, /usr/local/cuda and the loader's path. Only the last
// loads it. With `prefer_12`, version 12 anywhere comes before version 13.
absl::StatusOr<std::string> FindNvrtc(bool prefer_12);

struct NvrtcOutput {
  std::string image;  // As in Cubin.
  std::string log;
};

absl::StatusOr<NvrtcOutput> RunNvrtc(const std::string& library,
                                     std::string_view source,
                                     int compute_capability,
                                     std::vector<std::string> options);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_NVRTC_LIBRARY_H_
