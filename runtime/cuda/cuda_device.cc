#include "runtime/cuda/cuda_device.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "cuda.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/gpu.h"
#include "runtime/cuda/launch_timer.h"
#include "runtime/cuda/stream.h"
#include "runtime/device.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {
namespace {

// The dynamic and static shared memory that a kernel has without asking.
constexpr int kDefaultSharedBytes = 48 << 10;

struct Kernel {
  std::string name;
  CUfunction function = nullptr;
  LaunchLimits limits;
  int granted_shared_bytes = 0;  // Dynamic only.
};

CUdeviceptr Address(const void* pointer) {
  return std::bit_cast<CUdeviceptr>(pointer);
}

class CudaDevice final : public Device {
 public:
  CudaDevice(std::shared_ptr<const Gpu> gpu, int kernel_count)
      : gpu_(std::move(gpu)),
        context_(gpu_->context()),
        stream_(context_),
        timer_(stream_, kernel_count) {}

  ~CudaDevice() override {
    if (pinned_ != nullptr) context_.Call(&CudaDriver::cuMemFreeHost, pinned_);
    if (module_ == nullptr) return;
    stream_.Wait().IgnoreError();
    context_.Call(&CudaDriver::cuModuleUnload, module_);
  }

  absl::Status Load(const std::string& cubin,
                    const std::vector<std::string>& names) {
    LAMINA_RETURN_IF_ERROR(stream_.Create());
    if (names.empty()) return absl::OkStatus();
    LAMINA_RETURN_IF_ERROR(LoadModule(cubin));
    for (const std::string& name : names) {
      LAMINA_ASSIGN_OR_RETURN(Kernel kernel, FindKernel(name));
      kernels_.push_back(std::move(kernel));
    }
    return absl::OkStatus();
  }

  std::string_view memory_name() const override { return "GPU memory"; }

  absl::StatusOr<int64_t> AvailableBytes() override {
    return gpu_->FreeBytes();
  }

  absl::StatusOr<void*> Allocate(int64_t bytes) override {
    LAMINA_ASSIGN_OR_RETURN(const CUdeviceptr memory, stream_.Allocate(bytes));
    return std::bit_cast<void*>(memory);
  }

  absl::Status Release(void* memory) override {
    return stream_.Release(Address(memory));
  }

  // An asynchronous copy may use the host's memory until the stream is idle.
  absl::Status Upload(void* device, const void* host, int64_t bytes) override {
    LAMINA_RETURN_IF_ERROR(LAMINA_CUDA_CALL(context_, cuMemcpyHtoDAsync,
                                            Address(device), host, bytes,
                                            stream_.handle()));
    return stream_.Wait();
  }

  absl::Status Download(void* host, const void* device,
                        int64_t bytes) override {
    LAMINA_RETURN_IF_ERROR(LAMINA_CUDA_CALL(context_, cuMemcpyDtoHAsync, host,
                                            Address(device), bytes,
                                            stream_.handle()));
    return stream_.Wait();
  }

  absl::StatusOr<char*> PinnedMemory(int64_t bytes) override {
    if (bytes > pinned_bytes_) {
      if (pinned_ != nullptr) {
        LAMINA_RETURN_IF_ERROR(LAMINA_CUDA_CALL(
            context_, cuMemFreeHost, std::exchange(pinned_, nullptr)));
      }
      pinned_bytes_ = 0;
      LAMINA_RETURN_IF_ERROR(
          LAMINA_CUDA_CALL(context_, cuMemHostAlloc, &pinned_, bytes, 0));
      pinned_bytes_ = bytes;
    }
    return static_cast<char*>(pinned_);
  }

  absl::Status Launch(const KernelLaunch& launch) override {
    Kernel& kernel = kernels_[launch.kernel];
    LAMINA_RETURN_IF_ERROR(CheckLaunch(launch, kernel.limits, kernel.name));
    if (launch.shared_bytes > kernel.granted_shared_bytes) {
      LAMINA_RETURN_IF_ERROR(
          LAMINA_CUDA_CALL(context_, cuFuncSetAttribute, kernel.function,
                           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                           launch.shared_bytes));
      kernel.granted_shared_bytes = launch.shared_bytes;
    }
    if (timing_) LAMINA_RETURN_IF_ERROR(timer_.BeforeLaunch(launch.kernel));
    LAMINA_RETURN_IF_ERROR(InKernel(
        kernel.name,
        LAMINA_CUDA_CALL(context_, cuLaunchKernel, kernel.function,
                         launch.blocks[0], launch.blocks[1], launch.blocks[2],
                         launch.threads[0], launch.threads[1],
                         launch.threads[2], launch.shared_bytes,
                         stream_.handle(), launch.arguments, nullptr)));
    return timing_ ? timer_.AfterLaunch() : absl::OkStatus();
  }

  absl::Status EncodeTensorMap(const lamina_tensor& tensor,
                               void* map) override {
    constexpr std::array<cuuint32_t, 3> kSteps = {1, 1, 1};
    return LAMINA_CUDA_CALL(
        context_, cuTensorMapEncodeTiled, static_cast<CUtensorMap*>(map),
        tensor.element_bytes == 4 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT32
                                  : CU_TENSOR_MAP_DATA_TYPE_FLOAT64,
        kSteps.size(), tensor.data, tensor.extent, tensor.stride_bytes,
        tensor.box, kSteps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
        CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  }

  absl::Status Wait() override {
    LAMINA_RETURN_IF_ERROR(stream_.Wait());
    return timer_.Collect();
  }

  void SetTiming(bool on) override { timing_ = on; }

  double KernelSeconds(int kernel) const override {
    return timer_.Seconds(kernel);
  }

 private:
  static absl::Status InKernel(std::string_view name, absl::Status status) {
    if (status.ok()) return status;
    return {status.code(),
            absl::StrCat(status.message(), ", at kernel '", name, "'")};
  }

  absl::Status LoadModule(const std::string& cubin) {
    CUmodule module = nullptr;
    const CUresult result =
        context_.Call(&CudaDriver::cuModuleLoadData, &module, cubin.data());
    if (result == CUDA_SUCCESS) module_ = module;
    if (result != CUDA_ERROR_INVALID_IMAGE &&
        result != CUDA_ERROR_NO_BINARY_FOR_GPU &&
        result != CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
      return context_.Check("cuModuleLoadData", result);
    }
    const int version = gpu_->driver_version();
    return ir::UserError(
        {},
        absl::StrCat("the NVIDIA driver, made for CUDA ", version / 1000, ".",
                     version % 1000 / 10,
                     ", is too old for the compiled kernels: ",
                     context_.Describe(result)),
        "update the driver (580 or later for CUDA 13), or set LAMINA_NVRTC to "
        "the libnvrtc.so of a CUDA Toolkit no newer than the driver");
  }

  absl::StatusOr<Kernel> FindKernel(const std::string& name) const {
    Kernel kernel = {.name = name};
    LAMINA_RETURN_IF_ERROR(InKernel(
        name, LAMINA_CUDA_CALL(context_, cuModuleGetFunction, &kernel.function,
                               module_, name.c_str())));
    LAMINA_RETURN_IF_ERROR(LAMINA_CUDA_CALL(
        context_, cuFuncGetAttribute, &kernel.limits.block_threads,
        CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel.function));
    int static_bytes = 0;
    LAMINA_RETURN_IF_ERROR(
        LAMINA_CUDA_CALL(context_, cuFuncGetAttribute, &static_bytes,
                         CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel.function));
    const GpuProperties& gpu = context_.properties();
    std::ranges::copy(gpu.blocks, kernel.limits.blocks.begin());
    std::ranges::copy(gpu.threads, kernel.limits.threads.begin());
    kernel.limits.shared_bytes = gpu.shared_bytes - static_bytes;
    kernel.granted_shared_bytes = kDefaultSharedBytes - static_bytes;
    return kernel;
  }

  const std::shared_ptr<const Gpu> gpu_;
  const CudaContext& context_;
  Stream stream_;
  LaunchTimer timer_;
  void* pinned_ = nullptr;
  int64_t pinned_bytes_ = 0;
  CUmodule module_ = nullptr;
  std::vector<Kernel> kernels_;
  bool timing_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Device>> MakeCudaDevice(
    std::shared_ptr<const Gpu> gpu, const std::string& cubin,
    const std::vector<std::string>& kernel_names) {
  auto device = std::make_unique<CudaDevice>(
      std::move(gpu), static_cast<int>(kernel_names.size()));
  LAMINA_RETURN_IF_ERROR(device->Load(cubin, kernel_names));
  return device;
}

}  // namespace lamina::runtime
