// The CUDA driver, loaded at run time, and one GPU's primary context.
#ifndef LAMINA_RUNTIME_CUDA_CONTEXT_H_
#define LAMINA_RUNTIME_CUDA_CONTEXT_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cuda.h"

// Each of these has the same signature in the header as in CUDA 12.0, whose
// versions are the ones asked for.
#define LAMINA_CUDA_FUNCTIONS(X) \
  X(cuCtxPopCurrent)             \
  X(cuCtxPushCurrent)            \
  X(cuCtxSynchronize)            \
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
  X(cuEventSynchronize)          \
  X(cuEventRecord)               \
  X(cuFuncGetAttribute)          \
  X(cuFuncSetAttribute)          \
  X(cuGetErrorName)              \
  X(cuGetErrorString)            \
  X(cuGraphDestroy)              \
  X(cuGraphExecDestroy)          \
  X(cuGraphExecUpdate)           \
  X(cuGraphInstantiateWithFlags) \
  X(cuGraphLaunch)               \
  X(cuInit)                      \
  X(cuLaunchKernel)              \
  X(cuMemAlloc)                  \
  X(cuMemFree)                   \
  X(cuMemFreeHost)               \
  X(cuMemGetInfo)                \
  X(cuMemHostAlloc)              \
  X(cuMemcpy3DAsync)             \
  X(cuMemcpyDtoDAsync)           \
  X(cuMemcpyDtoHAsync)           \
  X(cuMemcpyHtoDAsync)           \
  X(cuMemsetD8Async)             \
  X(cuModuleGetFunction)         \
  X(cuModuleLoadData)            \
  X(cuModuleUnload)              \
  X(cuPointerGetAttribute)       \
  X(cuStreamBeginCapture)        \
  X(cuStreamCreate)              \
  X(cuStreamDestroy)             \
  X(cuStreamEndCapture)          \
  X(cuStreamWaitEvent)           \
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
  int number = 0;  // The driver's.
  std::string name;
  int driver_version = 0;
  int major = 0;
  int minor = 0;
  int multiprocessors = 0;
  int shared_bytes = 0;  // The most that a block can ask for.
  int most_pitch = 0;    // Between the rows of a copy, in bytes.
  int blocks[3] = {};
  int threads[3] = {};
};

class CudaContext {
 public:
  // If `wraps`, a number past the last GPU's goes round to the first.
  static absl::StatusOr<std::unique_ptr<CudaContext>> Open(int number,
                                                           bool wraps);

  explicit CudaContext(const CudaDriver& driver) : driver_(driver) {}
  CudaContext(const CudaContext&) = delete;
  CudaContext& operator=(const CudaContext&) = delete;
  ~CudaContext();

  const GpuProperties& properties() const { return properties_; }

  // The same for every CudaContext of one GPU.
  CUcontext handle() const { return context_; }

  // The thread's own context is back in place afterwards. It may belong to
  // another library, and to another GPU.
  template <typename Work>
  CUresult WhileCurrent(const Work& work) const {
    const CUresult pushed = driver_.cuCtxPushCurrent(context_);
    if (pushed != CUDA_SUCCESS) return pushed;
    const CUresult result = work();
    CUcontext own = nullptr;
    const CUresult popped = driver_.cuCtxPopCurrent(&own);
    return result != CUDA_SUCCESS ? result : popped;
  }

  template <typename Function, typename... Arguments>
  CUresult Call(Function CudaDriver::* function, Arguments... arguments) const {
    return WhileCurrent([&] { return (driver_.*function)(arguments...); });
  }

  absl::Status Check(const char* function, CUresult result) const;

  // The driver's name and words for a result.
  std::string Describe(CUresult result) const;

 private:
  absl::Status Initialize(int number, bool wraps);
  absl::Status ReadProperties();

  const CudaDriver driver_;
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
  GpuProperties properties_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_CONTEXT_H_
