#ifndef LAMINA_RUNTIME_CUDA_CUDA_DEVICE_H_
#define LAMINA_RUNTIME_CUDA_CUDA_DEVICE_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/cuda/gpu.h"
#include "runtime/device.h"

namespace lamina::runtime {

// Loads the kernels of `cubin` on the GPU, with a stream of their own.
absl::StatusOr<std::unique_ptr<Device>> MakeCudaDevice(
    std::shared_ptr<const Gpu> gpu, const std::string& cubin,
    const std::vector<std::string>& kernel_names);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_CUDA_DEVICE_H_
