// Compiled kernels on one GPU, which any number of simulations share.
#ifndef LAMINA_RUNTIME_CUDA_LOADED_MODULE_H_
#define LAMINA_RUNTIME_CUDA_LOADED_MODULE_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "cuda.h"
#include "runtime/cuda/gpu.h"

namespace lamina::runtime {

class LoadedModule {
 public:
  // `image` is a cubin, or PTX.
  static absl::StatusOr<std::shared_ptr<const LoadedModule>> Load(
      std::shared_ptr<const Gpu> gpu, const std::string& image);

  LoadedModule(std::shared_ptr<const Gpu> gpu, CUmodule handle)
      : gpu_(std::move(gpu)), handle_(handle) {}
  LoadedModule(const LoadedModule&) = delete;
  LoadedModule& operator=(const LoadedModule&) = delete;
  ~LoadedModule();

  const Gpu& gpu() const { return *gpu_; }
  CUmodule handle() const { return handle_; }

 private:
  const std::shared_ptr<const Gpu> gpu_;
  CUmodule handle_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_LOADED_MODULE_H_
