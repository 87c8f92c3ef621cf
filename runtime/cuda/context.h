// The CUDA driver, loaded at run time, and one GPU's primary context.
#ifndef LAMINA_RUNTIME_CUDA_CONTEXT_H_
#define LAMINA_RUNTIME_CUDA_CONTEXT_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cuda.h"

// Each of these has the same signature in the header as in CUDA 12.0, whose
// versions are the ones asked for. cuCtxSynchronize, for one, does not.
#define LAMINA_CUDA_FUNCTIONS(X) \
  X(cuCtxSetCurrent)             \
  X(cuDeviceGet)                 \
  X(cuDeviceGetAttribute)        \
  X(cuDeviceGetCount)            \
  X(cuDeviceGetName)             \
  X(cuDevicePrimaryCtxRelease)   \
  X(cuDevicePrimaryCtxRetain)    \
  X(cuDriverGetVersion)          \
  X(cuEventCreate)               \
  X(cuEventDestroy)              \
  X(cuEventElapsedTime)          \
  X(cuEventQuery)                \
  X(cuEventRecord)               \
  X(cuFuncGetAttribute)          \
  X(cuFuncSetAttribute)          \
  X(cuGetErrorName)              \
  X(cuGetErrorString)            \
  X(cuInit)                      \
  X(cuLaunchKernel)              \
  X(cuMemAlloc)                  \
  X(cuMemFree)                   \
  X(cuMemFreeHost)               \
  X(cuMemGetInfo)                \
  X(cuMemHostAlloc)              \
  X(cuMemcpyDtoDAsync)           \
  X(cuMemcpyDtoHAsync)           \
  X(cuMemcpyHtoDAsync)           \
  X(cuMemsetD8Async)             \
  X(cuModuleGetFunction)         \
  X(cuModuleLoadData)            \
  X(cuModuleUnload)              \
  X(cuStreamCreate)              \
  X(cuStreamDestroy)             \
  X(cuStreamSynchronize)         \
  X(cuTensorMapEncodeTiled)

// Calls a driver function with `context` current, and gives an absl::Status.
#define LAMINA_CUDA_CALL(context, function, ...) \
  (context).Check(#function, (context).Call(&CudaDriver::function, __VA_ARGS__))

namespace lamina::runtime {

struct CudaDriver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define LAMINA_DECLARE(name) decltype(&::name) name = nullptr;
  LAMINA_CUDA_FUNCTIONS(LAMINA_DECLARE)
#undef LAMINA_DECLARE
};

struct GpuProperties {
  std::string name;
  int driver_version = 0;
  int major = 0;
  int minor = 0;
  int multiprocessors = 0;
  int shared_bytes = 0;  // The most that a block can ask for.
  int blocks[3] = {};
  int threads[3] = {};
};

class CudaContext {
 public:
  static absl::StatusOr<std::unique_ptr<CudaContext>> Open(int turn = 0);

  explicit CudaContext(const CudaDriver& driver) : driver_(driver) {}
  CudaContext(const CudaContext&) = delete;
  CudaContext& operator=(const CudaContext&) = delete;
  ~CudaContext();

  const GpuProperties& properties() const { return properties_; }

  // The context is made current each time, which is cheap: the caller may be on
  // a new thread, or another library may have changed it.
  template <typename Function, typename... Arguments>
  CUresult Call(Function CudaDriver::* function, Arguments... arguments) const {
    const CUresult result = driver_.cuCtxSetCurrent(context_);
    return result == CUDA_SUCCESS ? (driver_.*function)(arguments...) : result;
  }

  absl::Status Check(const char* function, CUresult result) const;

  // The driver's name and words for a result.
  std::string Describe(CUresult result) const;

 private:
  absl::Status Initialize(int turn);
  absl::Status ReadProperties();

  const CudaDriver driver_;
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
  GpuProperties properties_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_CONTEXT_H_
