#ifndef LAMINA_RUNTIME_CUDA_CUDA_DEVICE_H_
#define LAMINA_RUNTIME_CUDA_CUDA_DEVICE_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/cuda/gpu.h"
#include "runtime/device.h"

namespace lamina::runtime {

// Makes a device, with a stream of its own, for each simulation of one program.
// It goes to the GPU whose turn it is (see Gpu::Turn), where `image` is loaded
// only once. LAMINA_CUDA_GRAPHS=1 has it start the time loop's kernels as
// graphs.
std::function<absl::StatusOr<std::unique_ptr<Device>>()> CudaDevices(
    std::shared_ptr<const Gpu> gpu, std::string image,
    std::vector<std::string> kernel_names);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_CUDA_DEVICE_H_
