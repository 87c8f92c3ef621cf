#include "runtime/cuda/context.h"

#include <dlfcn.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "cuda.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"
#include "runtime/host/system.h"

namespace lamina::runtime {
namespace {

constexpr int kInterfaceVersion = 12000;

absl::Status NoGpu(std::string_view cause) {
  return ir::UserError(
      {}, absl::StrCat("no CUDA GPU is available: ", cause),
      "add --emulate to check the CUDA code on this machine, or use --target "
      "cpu");
}

absl::Status DriverTooOld() {
  return ir::UserError(
      {}, "the NVIDIA driver is too old: it does not support CUDA 12",
      "install driver 525 or later (580 for CUDA 13), add --emulate, or use "
      "--target cpu");
}

// The library stays loaded: its threads outlive every context.
absl::StatusOr<CudaDriver> LoadDriver() {
  std::string library = EnvironmentVariable("LAMINA_CUDA_DRIVER");
  if (library.empty()) library = "libcuda.so.1";
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    return NoGpu(
        absl::StrCat("the NVIDIA driver was not found (", dlerror(), ")"));
  }
  // Plain symbols such as cuMemAlloc are the legacy, 32-bit functions.
  const auto get_address = reinterpret_cast<decltype(&cuGetProcAddress_v2)>(
      dlsym(handle, "cuGetProcAddress_v2"));
  if (get_address == nullptr) return DriverTooOld();

  const auto resolve = [&]<typename Function>(const char* name,
                                              Function& function) {
    void* address = nullptr;
    CUdriverProcAddressQueryResult found = CU_GET_PROC_ADDRESS_SUCCESS;
    const CUresult result = get_address(name, &address, kInterfaceVersion,
                                        CU_GET_PROC_ADDRESS_DEFAULT, &found);
    function = reinterpret_cast<Function>(address);
    if (result == CUDA_ERROR_STUB_LIBRARY) {
      return NoGpu(library + " is the toolkit's stub, not a driver");
    }
    if (result == CUDA_ERROR_INVALID_VALUE) return DriverTooOld();
    if (result == CUDA_SUCCESS && address != nullptr) return absl::OkStatus();
    return NoGpu(absl::StrCat(library, " does not provide ", name, " (result ",
                              result, ")"));
  };
  CudaDriver driver;
#define LAMINA_RESOLVE(name) \
  LAMINA_RETURN_IF_ERROR(resolve(#name, driver.name));
  LAMINA_CUDA_FUNCTIONS(LAMINA_RESOLVE)
#undef LAMINA_RESOLVE
  return driver;
}

}  // namespace

absl::StatusOr<std::unique_ptr<CudaContext>> CudaContext::Open(int number,
                                                               bool wraps) {
  LAMINA_ASSIGN_OR_RETURN(const CudaDriver driver, LoadDriver());
  auto context = std::make_unique<CudaContext>(driver);
  LAMINA_RETURN_IF_ERROR(context->Initialize(number, wraps));
  LAMINA_RETURN_IF_ERROR(context->ReadProperties());
  return context;
}

CudaContext::~CudaContext() {
  if (context_ != nullptr) driver_.cuDevicePrimaryCtxRelease(device_);
}

absl::Status CudaContext::Initialize(int number, bool wraps) {
  if (const CUresult result = driver_.cuInit(0); result != CUDA_SUCCESS) {
    return NoGpu(Describe(result));
  }
  int count = 0;
  LAMINA_RETURN_IF_ERROR(
      Check("cuDeviceGetCount", driver_.cuDeviceGetCount(&count)));
  if (count == 0) return NoGpu("the driver sees none");
  if (number < 0 || (number >= count && !wraps)) {
    return ir::UserError(
        {}, absl::StrCat("there is no GPU number ", number),
        absl::StrCat("the driver sees ", count, ", so --devices takes 0 to ",
                     count - 1, "; CUDA_VISIBLE_DEVICES may hide others"));
  }
  properties_.number = number % count;
  LAMINA_RETURN_IF_ERROR(
      Check("cuDeviceGet", driver_.cuDeviceGet(&device_, properties_.number)));
  CUcontext context = nullptr;
  const CUresult result = driver_.cuDevicePrimaryCtxRetain(&context, device_);
  // Other programs may have filled it, or have it to themselves.
  if (result != CUDA_SUCCESS) return NoGpu(Describe(result));
  context_ = context;
  return absl::OkStatus();
}

absl::Status CudaContext::ReadProperties() {
  GpuProperties& gpu = properties_;
  char name[256] = {};
  LAMINA_RETURN_IF_ERROR(LAMINA_CUDA_CALL(*this, cuDeviceGetName, name,
                                          static_cast<int>(sizeof(name) - 1),
                                          device_));
  gpu.name = name;
  LAMINA_RETURN_IF_ERROR(
      LAMINA_CUDA_CALL(*this, cuDriverGetVersion, &gpu.driver_version));
  const std::pair<int*, CUdevice_attribute> attributes[] = {
      {&gpu.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {&gpu.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
      {&gpu.multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
      {&gpu.shared_bytes,
       CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
      {&gpu.most_pitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH},
      {&gpu.blocks[0], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
      {&gpu.blocks[1], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
      {&gpu.blocks[2], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
      {&gpu.threads[0], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
      {&gpu.threads[1], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
      {&gpu.threads[2], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z}};
  for (const auto& [value, attribute] : attributes) {
    LAMINA_RETURN_IF_ERROR(LAMINA_CUDA_CALL(*this, cuDeviceGetAttribute, value,
                                            attribute, device_));
  }
  return absl::OkStatus();
}

absl::Status CudaContext::Check(const char* function, CUresult result) const {
  if (result == CUDA_SUCCESS) return absl::OkStatus();
  return {result == CUDA_ERROR_OUT_OF_MEMORY
              ? absl::StatusCode::kResourceExhausted
              : absl::StatusCode::kInternal,
          absl::StrCat(function, " failed: ", Describe(result))};
}

std::string CudaContext::Describe(CUresult result) const {
  const char* name = nullptr;
  const char* words = nullptr;
  if (driver_.cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      driver_.cuGetErrorString(result, &words) != CUDA_SUCCESS) {
    return absl::StrCat("CUDA error ", result);
  }
  return absl::StrCat(words, " (", name, ")");
}

}  // namespace lamina::runtime
