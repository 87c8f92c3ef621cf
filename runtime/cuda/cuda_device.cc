#include "runtime/cuda/cuda_device.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "cuda.h"
#include "ir/status_macros.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/gpu.h"
#include "runtime/cuda/launch_graph.h"
#include "runtime/cuda/launch_timer.h"
#include "runtime/cuda/loaded_module.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/stream.h"
#include "runtime/device.h"
#include "runtime/host/system.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {
namespace {

// The dynamic and static shared memory that a kernel has without asking.
constexpr int kDefaultSharedBytes = 48 << 10;
// The system cannot page pinned memory out, so larger copies go without.
constexpr int64_t kMostStagedBytes = 256 << 20;

struct Kernel {
  std::string name;
  CUfunction function = nullptr;
  LaunchLimits limits;
  int granted_shared_bytes = 0;  // Dynamic only.
};

CUdeviceptr Address(const void* pointer) {
  return std::bit_cast<CUdeviceptr>(pointer);
}

// Pinned host memory that grows to the most that was asked of it.
class PinnedBuffer {
 public:
  explicit PinnedBuffer(MemoryPool& pool) : pool_(pool) {}
  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;
  ~PinnedBuffer() { GiveBack().IgnoreError(); }

  // No copy may be using it.
  absl::StatusOr<char*> Reserve(int64_t bytes) {
    if (bytes > bytes_) {
      LAMINA_RETURN_IF_ERROR(GiveBack());
      LAMINA_ASSIGN_OR_RETURN(memory_,
                              pool_.Take(MemoryPool::Space::kPinned, bytes));
      bytes_ = bytes;
    }
    return static_cast<char*>(memory_);
  }

 private:
  absl::Status GiveBack() {
    return std::exchange(bytes_, 0) > 0 ? pool_.GiveBack(memory_)
                                        : absl::OkStatus();
  }

  MemoryPool& pool_;
  void* memory_ = nullptr;
  int64_t bytes_ = 0;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(std::shared_ptr<const LoadedModule> module, int kernel_count)
      : module_(std::move(module)),
        context_(module_->gpu().context()),
        pool_(module_->gpu().pool()),
        timer_(stream_, kernel_count) {}

  absl::Status Open(const std::vector<std::string>& names) {
    LAMINA_RETURN_IF_ERROR(stream_.Create());
    for (const std::string& name : names) {
      LAMINA_ASSIGN_OR_RETURN(Kernel kernel, FindKernel(name));
      kernels_.push_back(std::move(kernel));
    }
    return absl::OkStatus();
  }

  std::string_view memory_name() const override { return "GPU memory"; }

  bool IsGpu(int number) const override {
    return number == context_.properties().number;
  }

  absl::StatusOr<int64_t> AvailableBytes() override {
    return module_->gpu().FreeBytes();
  }

  absl::StatusOr<void*> Allocate(int64_t bytes) override {
    LAMINA_RETURN_IF_ERROR(graph_.Start());
    LAMINA_ASSIGN_OR_RETURN(const CUdeviceptr memory, stream_.Allocate(bytes));
    return std::bit_cast<void*>(memory);
  }

  absl::Status Release(void* memory) override {
    LAMINA_RETURN_IF_ERROR(WaitAside());
    return stream_.Release(Address(memory));
  }

  // An asynchronous copy may use the host's memory until the stream is idle.
  absl::Status Upload(void* device, const void* host, int64_t bytes) override {
    LAMINA_RETURN_IF_ERROR(StartUpload(stream_, device, host, bytes));
    return stream_.Wait();
  }

  absl::Status Download(void* host, const void* device,
                        int64_t bytes) override {
    LAMINA_RETURN_IF_ERROR(StartDownload(stream_, host, device, bytes));
    return stream_.Wait();
  }

  absl::Status Copy(void* to, const void* from, int64_t bytes) override {
    LAMINA_RETURN_IF_ERROR(graph_.Start());
    return LAMINA_CUDA_CALL(context_, cuMemcpyDtoDAsync, Address(to),
                            Address(from), bytes, stream_.handle());
  }

  absl::Status DownloadAside(void* host, const void* device,
                             int64_t bytes) override {
    LAMINA_RETURN_IF_ERROR(OpenAside());
    LAMINA_RETURN_IF_ERROR(aside_.Follow(stream_));
    return StartDownload(aside_, host, device, bytes);
  }

  absl::Status UploadAside(void* device, const void* host,
                           int64_t bytes) override {
    LAMINA_RETURN_IF_ERROR(OpenAside());
    LAMINA_RETURN_IF_ERROR(StartUpload(aside_, device, host, bytes));
    return stream_.Follow(aside_);
  }

  absl::Status WaitAside() override {
    LAMINA_RETURN_IF_ERROR(graph_.Start());
    return aside_.handle() != nullptr ? aside_.Wait() : absl::OkStatus();
  }

  absl::StatusOr<char*> PinnedMemory(int64_t bytes) override {
    LAMINA_RETURN_IF_ERROR(WaitAside());
    return pinned_.Reserve(bytes);
  }

  absl::StatusOr<char*> NextStagingBuffer(int64_t bytes) override {
    if (bytes > kMostStagedBytes) return nullptr;
    turn_ = 1 - turn_;
    if (uploaded_[turn_] != nullptr) {
      LAMINA_RETURN_IF_ERROR(
          LAMINA_CUDA_CALL(context_, cuEventSynchronize, uploaded_[turn_]));
    }
    absl::StatusOr<char*> memory = staging_[turn_].Reserve(bytes);
    if (absl::IsResourceExhausted(memory.status())) return nullptr;
    return memory;
  }

  absl::Status UploadStaged(void* device, const void* host,
                            int64_t bytes) override {
    if (uploaded_[turn_] == nullptr) {
      LAMINA_ASSIGN_OR_RETURN(uploaded_[turn_], stream_.NewEvent());
    }
    LAMINA_RETURN_IF_ERROR(StartUpload(stream_, device, host, bytes));
    return stream_.Record(uploaded_[turn_]);
  }

  absl::Status WithContext(const std::function<absl::Status()>& call) override {
    absl::Status status;
    const CUresult result = context_.WhileCurrent([&] {
      status = call();
      return CUDA_SUCCESS;
    });
    status.Update(context_.Check("cuCtxPushCurrent", result));
    return status;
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
    // Only the time loop is timed, and a graph has no room for the events.
    const bool in_graph = timing_ && uses_graphs_;
    const bool timed = timing_ && !uses_graphs_;
    LAMINA_RETURN_IF_ERROR(in_graph ? graph_.BeforeLaunch() : graph_.Start());
    if (timed) LAMINA_RETURN_IF_ERROR(timer_.BeforeLaunch(launch.kernel));
    LAMINA_RETURN_IF_ERROR(InKernel(
        kernel.name,
        LAMINA_CUDA_CALL(context_, cuLaunchKernel, kernel.function,
                         launch.blocks[0], launch.blocks[1], launch.blocks[2],
                         launch.threads[0], launch.threads[1],
                         launch.threads[2], launch.shared_bytes,
                         stream_.handle(), launch.arguments, nullptr)));
    return timed ? timer_.AfterLaunch() : absl::OkStatus();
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
    LAMINA_RETURN_IF_ERROR(graph_.Start());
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

  absl::Status OpenAside() {
    LAMINA_RETURN_IF_ERROR(graph_.Start());
    return aside_.handle() == nullptr ? aside_.Create() : absl::OkStatus();
  }

  absl::Status StartUpload(const Stream& stream, void* device, const void* host,
                           int64_t bytes) {
    LAMINA_RETURN_IF_ERROR(graph_.Start());
    return LAMINA_CUDA_CALL(context_, cuMemcpyHtoDAsync, Address(device), host,
                            bytes, stream.handle());
  }

  absl::Status StartDownload(const Stream& stream, void* host,
                             const void* device, int64_t bytes) {
    LAMINA_RETURN_IF_ERROR(graph_.Start());
    return LAMINA_CUDA_CALL(context_, cuMemcpyDtoHAsync, host, Address(device),
                            bytes, stream.handle());
  }

  absl::StatusOr<Kernel> FindKernel(const std::string& name) const {
    Kernel kernel = {.name = name};
    LAMINA_RETURN_IF_ERROR(InKernel(
        name, LAMINA_CUDA_CALL(context_, cuModuleGetFunction, &kernel.function,
                               module_->handle(), name.c_str())));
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

  // The streams wait for their work as they end, so they follow what it uses.
  const std::shared_ptr<const LoadedModule> module_;
  const CudaContext& context_;
  MemoryPool& pool_;
  PinnedBuffer pinned_{pool_};
  std::array<PinnedBuffer, 2> staging_ = {PinnedBuffer(pool_),
                                          PinnedBuffer(pool_)};
  Stream stream_{context_, pool_};
  Stream aside_{context_, pool_};
  LaunchGraph graph_{stream_};
  LaunchTimer timer_;
  std::array<CUevent, 2> uploaded_ = {};  // From each staging buffer.
  int turn_ = 0;
  std::vector<Kernel> kernels_;
  bool timing_ = false;
  const bool uses_graphs_ = EnvironmentVariable("LAMINA_CUDA_GRAPHS") == "1";
};

// One program's kernels on each GPU that has run it.
struct Modules {
  std::string image;
  std::mutex mutex = {};
  std::map<const Gpu*, std::shared_ptr<const LoadedModule>> loaded = {};

  absl::StatusOr<std::shared_ptr<const LoadedModule>> On(
      const std::shared_ptr<const Gpu>& gpu) {
    const std::scoped_lock lock(mutex);
    std::shared_ptr<const LoadedModule>& module = loaded[gpu.get()];
    if (module == nullptr) {
      LAMINA_ASSIGN_OR_RETURN(module, LoadedModule::Load(gpu, image));
    }
    return module;
  }
};

}  // namespace

std::function<absl::StatusOr<std::unique_ptr<Device>>()> CudaDevices(
    std::shared_ptr<const Gpu> gpu, std::string image,
    std::vector<std::string> kernel_names) {
  return [gpu = std::move(gpu), names = std::move(kernel_names),
          modules = std::make_shared<Modules>(
              std::move(image))]() -> absl::StatusOr<std::unique_ptr<Device>> {
    LAMINA_ASSIGN_OR_RETURN(auto module, modules->On(Gpu::MemberInTurn(gpu)));
    auto device = std::make_unique<CudaDevice>(std::move(module),
                                               static_cast<int>(names.size()));
    LAMINA_RETURN_IF_ERROR(device->Open(names));
    return device;
  };
}

}  // namespace lamina::runtime
