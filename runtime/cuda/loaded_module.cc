#include "runtime/cuda/loaded_module.h"

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "cuda.h"
#include "ir/diagnostic.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/gpu.h"

namespace lamina::runtime {

absl::StatusOr<std::shared_ptr<const LoadedModule>> LoadedModule::Load(
    std::shared_ptr<const Gpu> gpu, const std::string& image) {
  const CudaContext& context = gpu->context();
  CUmodule handle = nullptr;
  const CUresult result =
      context.Call(&CudaDriver::cuModuleLoadData, &handle, image.c_str());
  if (result == CUDA_SUCCESS)
    return std::make_shared<const LoadedModule>(std::move(gpu), handle);
  if (result != CUDA_ERROR_INVALID_IMAGE &&
      result != CUDA_ERROR_NO_BINARY_FOR_GPU &&
      result != CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
    return context.Check("cuModuleLoadData", result);
  }
  const int version = gpu->driver_version();
  return ir::UserError(
      {},
      absl::StrCat(
          "the NVIDIA driver, made for CUDA ", version / 1000, ".",
          version % 1000 / 10,
          ", is too old for the compiled kernels: ", context.Describe(result)),
      "update the driver (580 or later for CUDA 13), or set LAMINA_NVRTC to "
      "the libnvrtc.so of a CUDA Toolkit no newer than the driver");
}

LoadedModule::~LoadedModule() {
  gpu_->context().Call(&CudaDriver::cuModuleUnload, handle_);
}

}  // namespace lamina::runtime
