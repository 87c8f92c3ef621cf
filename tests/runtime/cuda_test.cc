#include "cuda.h"

#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/bindings.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "runtime/cuda/architecture.h"
#include "runtime/cuda/cuda_device.h"
#include "runtime/cuda/gpu.h"
#include "runtime/cuda/nvrtc.h"
#include "runtime/device.h"
#include "runtime/host/system.h"
#include "runtime/load.h"
#include "runtime/simulation.h"
#include "tests/runtime/fake_driver.h"
#include "tests/runtime/fixture.h"

namespace lamina::runtime {
namespace {

using ::absl_testing::IsOk;
using ::absl_testing::IsOkAndHolds;
using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::Ge;
using ::testing::Gt;
using ::testing::IsEmpty;
using ::testing::Le;
using ::testing::Pair;

constexpr std::string_view kKernels = R"(
LAMINA_KERNEL(256, 1) plain(float* u) { u[lamina_thread_x()] *= 2; }
LAMINA_EXPORT_KERNEL(plain)

LAMINA_KERNEL(256, 1) indexed(float* u) {
  __shared__ float tile[256];
  float own[100];
  for (int i = 0; i < 100; ++i) own[i] = u[i];
  tile[lamina_thread_x()] = own[static_cast<int>(u[0])];
  lamina_barrier();
  u[0] = tile[255 - lamina_thread_x()];
}
LAMINA_EXPORT_KERNEL(indexed)

// It has 32 registers for 64 live values.
LAMINA_KERNEL(1024, 2) crowded(volatile float* u) {
  float own[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) own[i] = u[i];
#pragma unroll
  for (int i = 0; i < 64; ++i) u[i] = own[63 - i];
}
LAMINA_EXPORT_KERNEL(crowded)
)";

TEST(Architecture, KnowsTheSharedMemoryOfEach) {
  const ir::Target target = OrDie(ParseArchitecture("sm_80"));
  EXPECT_TRUE(target.is_gpu());
  EXPECT_EQ(target.compute_capability, 80);
  EXPECT_EQ(target.shared_bytes, 166912);
  EXPECT_EQ(OrDie(ParseArchitecture("sm_90")).shared_bytes, 232448);
  for (const char* name : {"", "sm_91", "h100"}) {
    EXPECT_THAT(ParseArchitecture(name), IsUserError("--arch", "sm_90"));
  }
}

using Nvrtc = RuntimeTest;

TEST_F(Nvrtc, ReportsEachKernelsResourcesAndCachesThem) {
  SetVariable("LAMINA_CACHE_DIR", folder());
  for (const int architecture : {80, 90}) {
    const Cubin cold =
        OrDie(CompileCubin(DeviceSource(kKernels), architecture));
    const Cubin warm =
        OrDie(CompileCubin(DeviceSource(kKernels), architecture));
    EXPECT_FALSE(cold.from_cache);
    EXPECT_TRUE(warm.from_cache);
    EXPECT_TRUE(cold.image.starts_with("\177ELF"));
    EXPECT_TRUE(cold.image == warm.image);
    for (const auto& resources : {cold.resources, warm.resources}) {
      ASSERT_EQ(resources.size(), 3);
      EXPECT_THAT(resources.at("plain"),
                  FieldsAre(AllOf(Ge(2), Le(16)), 0, 0, 0));
      EXPECT_THAT(resources.at("indexed"), FieldsAre(Gt(0), 0, 400, 1024));
      EXPECT_THAT(resources.at("crowded"), FieldsAre(32, Gt(0), Gt(0), 0));
    }
  }
}

TEST_F(Nvrtc, ExplainsItsFailures) {
  EXPECT_THAT(CompileCubin("int value = undeclared;", 90),
              IsFault("undeclared"));
  EXPECT_THAT(CompileCubin("", 35), IsUserError("sm_35", "--arch", "sm_90"));
  for (const std::string& path :
       {folder() + "/none.so", Write("bad.so", "?")}) {
    SetVariable("LAMINA_NVRTC", path);
    EXPECT_THAT(CompileCubin("", 90), IsUserError(path, "CUDA_HOME"));
  }
}

// After each test, no rule has been broken and nothing has leaked.
class Driver : public RuntimeTest {
 protected:
  Driver() {
    const std::string library = EnvironmentVariable("FAKE_DRIVER");
    SetVariable("LAMINA_CUDA_DRIVER", library);
    void* entry = dlsym(dlopen(library.c_str(), RTLD_NOW), "GetFakeDriver");
    CHECK(entry != nullptr) << "FAKE_DRIVER must name libfake_driver.so";
    fake_ = reinterpret_cast<decltype(&GetFakeDriver)>(entry)();
    *fake_ = {};
  }

  void TearDown() override {
    EXPECT_THAT(fake().violations, IsEmpty());
    EXPECT_EQ(fake().live_objects, 0);
    // Every thread has the context that it came with.
    EXPECT_EQ(fake().pushed_contexts, 0);
  }

  FakeDriver& fake() { return *fake_; }

 private:
  FakeDriver* fake_;
};

LoadedProgram Load(const std::shared_ptr<const Gpu>& gpu) {
  return OrDie(LoadForCuda(HandWritten({"plain", "indexed"}),
                           DeviceSource(kKernels), gpu));
}

absl::StatusOr<std::unique_ptr<Simulation>> Start(
    const ir::Bindings& bindings) {
  LAMINA_ASSIGN_OR_RETURN(const auto gpu, Gpu::Open());
  return Load(gpu).Start(bindings, {});
}

std::unique_ptr<Device> BareDevice() {
  return OrDie(CudaDevices(OrDie(Gpu::Open()), "\177ELF", {})());
}

absl::Status Launch(const Launching& launch, int steps = 1) {
  LAMINA_ASSIGN_OR_RETURN(const auto run, Start(Bind(1, 1, launch)));
  return run->Advance(0, steps);
}

TEST_F(Driver, DescribesTheCard) {
  const auto gpu = OrDie(Gpu::Open());
  EXPECT_EQ(gpu->name(), "Fake GPU");
  EXPECT_EQ(gpu->target().compute_capability, 90);
  EXPECT_EQ(gpu->target().shared_bytes, 227 << 10);
  EXPECT_THAT(gpu->FreeBytes(), IsOkAndHolds(fake().free_bytes));
  EXPECT_THAT(gpu->MeasureCopyBandwidth(1000),
              IsOkAndHolds(DoubleNear(FakeDriver::kCopyBytesPerSecond, 1e4)));
}

TEST_F(Driver, DealsTheCardsOutToLocalRanks) {
  fake().device_count = 4;
  for (const int local_rank : {0, 3, 6}) {
    OrDie(Gpu::Open(local_rank));
    EXPECT_EQ(fake().ordinal, local_rank % 4);
  }
}

TEST_F(Driver, GivesEachThreadTheCardWhoseTurnItIs) {
  fake().device_count = 4;
  const LoadedProgram program = Load(OrDie(Gpu::OpenAll({3, 1})));
  std::vector<std::jthread> threads;
  for (const int turn : {0, 1, 2}) {
    threads.emplace_back([&program, turn] {
      const Gpu::Turn own(turn);
      EXPECT_THAT(OrDie(program.Start(Bind(2, 2), {}))->Advance(0, 5), IsOk());
    });
  }
  threads.clear();
  EXPECT_THAT(fake().kernels_run, ElementsAre(Pair(1, 5), Pair(3, 10)));
  EXPECT_EQ(fake().calls["cuModuleLoadData"], 2);
}

TEST_F(Driver, RefusesCardsThatAreMissingOrUnlike) {
  fake().device_count = 2;
  EXPECT_THAT(Gpu::OpenAll({0, 2}), IsUserError("no GPU number 2", "0 to 1"));
  fake().capabilities[1] = 80;
  EXPECT_THAT(Gpu::OpenAll({0, 1}), IsUserError("GPU 1 is sm_80", "one kind"));
}

TEST_F(Driver, GetsPtxForACardThatIsNewerThanNvrtc) {
  fake().capabilities[0] = 150;
  EXPECT_THAT(Launch({}), IsOk());
  EXPECT_EQ(OrDie(CompileCubin(DeviceSource(kKernels), 150)).resources.size(),
            3);
}

TEST_F(Driver, ReusesTheModuleAndTheMemoryOfAnEarlierRun) {
  const LoadedProgram program = Load(OrDie(Gpu::Open()));
  const auto use = [&] {
    const auto run = OrDie(program.Start(Bind(2, 2), {}));
    EXPECT_THAT(Get(*run, "u"), Each(0));
    Set(*run, "u", {1, 2, 3, 4});
  };
  use();
  fake().calls.clear();
  use();
  for (const char* name : {"cuModuleLoadData", "cuMemAlloc", "cuMemFree",
                           "cuMemHostAlloc", "cuMemFreeHost"})
    EXPECT_EQ(fake().calls[name], 0) << name;
  EXPECT_EQ(fake().pageable_copies, 0);
}

TEST_F(Driver, FreesWhatItKeptWhenMemoryIsShort) {
  const auto device = BareDevice();
  ASSERT_THAT(device->Release(OrDie(device->Allocate(100))), IsOk());
  EXPECT_THAT(device->AvailableBytes(), IsOkAndHolds(fake().free_bytes + 100));
  fake().failures["cuMemAlloc"] = CUDA_ERROR_OUT_OF_MEMORY;
  EXPECT_TRUE(absl::IsResourceExhausted(device->Allocate(200).status()));
  EXPECT_EQ(fake().calls["cuMemFree"], 1);
  EXPECT_EQ(fake().calls["cuMemAlloc"], 3);
}

TEST_F(Driver, KeepsPinnedMemoryUntilItMustGrow) {
  const auto device = BareDevice();
  for (const int bytes : {100, 50, 100, 200})
    OrDie(device->PinnedMemory(bytes));
  EXPECT_EQ(fake().calls["cuMemHostAlloc"], 2);
}

TEST_F(Driver, UploadsFromOneBufferWhileTheOtherIsFilled) {
  const auto device = BareDevice();
  char* const memory = static_cast<char*>(OrDie(device->Allocate(4)));
  for (int i = 0; i < 4; ++i) {
    char* const staged = OrDie(device->NextStagingBuffer(1));
    EXPECT_EQ(fake().host_waits, std::max(i - 1, 0));
    *staged = "abcd"[i];
    ASSERT_THAT(device->UploadStaged(memory + i, staged, 1), IsOk());
  }
  std::string back(4, ' ');
  ASSERT_THAT(device->Download(back.data(), memory, 4), IsOk());
  EXPECT_EQ(back, "abcd");
}

TEST_F(Driver, OrdersTheCopiesAsideWithTheKernels) {
  const auto device = BareDevice();
  char* const memory = static_cast<char*>(OrDie(device->Allocate(2)));
  char* const pinned = OrDie(device->PinnedMemory(2));
  char* const staged = OrDie(device->NextStagingBuffer(1));
  *staged = 'a';
  ASSERT_THAT(device->UploadStaged(memory, staged, 1), IsOk());
  ASSERT_THAT(device->DownloadAside(pinned, memory, 1), IsOk());
  EXPECT_EQ(fake().host_waits, 0);
  ASSERT_THAT(device->WaitAside(), IsOk());
  EXPECT_EQ(pinned[0], 'a');
  ASSERT_THAT(device->UploadAside(memory + 1, pinned, 1), IsOk());
  ASSERT_THAT(device->Download(pinned + 1, memory + 1, 1), IsOk());
  EXPECT_EQ(pinned[1], 'a');
}

TEST_F(Driver, HandsOverASnapshotWhileLaterStepsRun) {
  const auto run = OrDie(Start(Bind(2, 2)));
  Set(*run, "u", {1, 2, 3, 4});
  std::vector<float> seen;
  const auto take = [&] {
    EXPECT_EQ(fake().calls["cuLaunchKernel"], 3);
    EXPECT_THAT(fake().kernels_run, IsEmpty());
    seen = Get(*run, "u");
    return absl::OkStatus();
  };
  ASSERT_THAT(run->TakeSnapshot("u", take), IsOkAndHolds(true));
  Set(*run, "u", {5, 6, 7, 8});
  ASSERT_THAT(run->Advance(0, 3), IsOk());
  EXPECT_THAT(seen, ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(Get(*run, "u"), ElementsAre(5, 6, 7, 8));
}

TEST_F(Driver, StartsTheTimeLoopAsGraphsOnlyWhenAskedTo) {
  ASSERT_THAT(Launch({}, 1000), IsOk());
  EXPECT_EQ(fake().calls["cuStreamBeginCapture"], 0);
  SetVariable("LAMINA_CUDA_GRAPHS", "1");
  ASSERT_THAT(Launch({}, 1000), IsOk());
  EXPECT_EQ(fake().calls["cuGraphLaunch"], 8);
  EXPECT_EQ(fake().calls["cuGraphInstantiateWithFlags"], 2);
  fake().failures["cuGraphExecUpdate"] = CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
  ASSERT_THAT(Launch({}, 1000), IsOk());
  EXPECT_EQ(fake().kernels_run[0], 3000);
}

TEST_F(Driver, NamesEmulateWhenThereIsNoGpu) {
  fake().device_count = 0;
  EXPECT_THAT(Gpu::Open(), IsUserError("no CUDA GPU", "--emulate"));
  fake().failures["cuInit"] = CUDA_ERROR_NO_DEVICE;
  EXPECT_THAT(Gpu::Open(), IsUserError("no CUDA GPU", "--emulate"));
  SetVariable("LAMINA_CUDA_DRIVER", folder() + "/libcuda.so.1");
  EXPECT_THAT(Gpu::Open(), IsUserError("driver was not found", "--emulate"));
}

TEST_F(Driver, SaysWhenItIsTooOld) {
  fake().version = 11080;
  EXPECT_THAT(Gpu::Open(), IsUserError("too old", "525"));
  fake().version = 12040;
  fake().failures["cuModuleLoadData"] = CUDA_ERROR_INVALID_IMAGE;
  EXPECT_THAT(Launch({}), IsUserError("CUDA 12.4", "too old", "LAMINA_NVRTC"));
}

TEST_F(Driver, GivesBothSizesWhenMemoryIsShort) {
  EXPECT_THAT(Start(Bind(1024, 1023)),
              IsUserError("4 MiB of GPU memory", "only 1 MiB"));
  EXPECT_EQ(fake().calls["cuMemAlloc"], 0);
  fake().failures["cuMemAlloc"] = CUDA_ERROR_OUT_OF_MEMORY;
  EXPECT_THAT(Start(Bind(16, 15)), IsUserError("1 KiB of GPU memory", "1 MiB"));
}

TEST_F(Driver, ZeroesMemoryAndKeepsThePadding) {
  const auto run = OrDie(Start(Bind(2, 2)));
  EXPECT_THAT(Get(*run, "all"), Each(0));
  Set(*run, "all", {9, 9, 8, 9, 9});
  Set(*run, "u", {1, 2, 3, 4});
  EXPECT_THAT(Get(*run, "all"), ElementsAre(1, 2, 8, 3, 4));
}

TEST_F(Driver, WorksFromAnotherThread) {
  auto run = OrDie(Start(Bind(1, 1)));
  std::thread([&] { EXPECT_THAT(run->Advance(0, 2), IsOk()); }).join();
  std::thread([&] { run.reset(); }).join();
}

TEST_F(Driver, AsksOnceForLargeSharedMemory) {
  EXPECT_THAT(Launch({.shared_bytes = 48 << 10}), IsOk());
  EXPECT_EQ(fake().calls["cuFuncSetAttribute"], 0);
  EXPECT_THAT(Launch({.shared_bytes = 227 << 10}, 10), IsOk());
  EXPECT_EQ(fake().calls["cuFuncSetAttribute"], 1);
}

TEST_F(Driver, DoesNotLaunchPastTheLimitsOrOnAnEmptyGrid) {
  EXPECT_THAT(Launch({.blocks = {1, 1, 65536}}),
              IsUserError("'plain'", "65535"));
  EXPECT_THAT(Launch({.blocks = {4294967297, 1, 1}}), IsUserError("blocks"));
  EXPECT_THAT(Launch({.threads = {32, 16, 1}}), IsUserError("at most 256"));
  EXPECT_THAT(Launch({.shared_bytes = 228 << 10}),
              IsUserError("shared memory"));
  EXPECT_THAT(Launch({.blocks = {0, 1, 1}}), IsOk());
  EXPECT_EQ(fake().calls["cuLaunchKernel"], 0);
}

TEST_F(Driver, TimesASampleOfTheTimeLoopWithoutWaiting) {
  const auto run = OrDie(Start(Bind(1, 1, {.kernel = 1, .in_prepare = true})));
  ASSERT_THAT(run->Prepare(), IsOk());
  EXPECT_THAT(run->KernelTimes(), IsEmpty());
  fake().calls.clear();
  ASSERT_THAT(run->Advance(0, 1000), IsOk());
  EXPECT_EQ(fake().calls["cuLaunchKernel"], 1000);
  EXPECT_EQ(fake().calls["cuStreamSynchronize"], 1);
  EXPECT_LE(fake().calls["cuEventRecord"], 125);
  EXPECT_LE(fake().calls["cuEventCreate"], 16);
  EXPECT_THAT(run->KernelTimes(),
              ElementsAre(FieldsAre(
                  "indexed", DoubleNear(FakeDriver::kKernelMilliseconds, 1e-6),
                  ::testing::_, 0)));
}

TEST_F(Driver, ReportsAKernelsFault) {
  const auto run = OrDie(Start(Bind(1, 1)));
  fake().failures["cuStreamSynchronize"] = CUDA_ERROR_ILLEGAL_ADDRESS;
  EXPECT_THAT(run->Advance(0, 1), IsFault("ILLEGAL_ADDRESS"));
}

TEST_F(Driver, ChecksEveryCall) {
  const auto use_everything = [this](bool graphs) -> absl::Status {
    SetVariable("LAMINA_CUDA_GRAPHS", graphs ? "1" : "0");
    LAMINA_ASSIGN_OR_RETURN(const auto run,
                            Start(Bind(2, 2, {.shared_bytes = 100 << 10})));
    LAMINA_RETURN_IF_ERROR(
        run->Write("u", 0, [](const auto&) { return absl::OkStatus(); }));
    LAMINA_RETURN_IF_ERROR(run->Advance(0, 1));
    return run->Advance(1, 2);
  };
  ASSERT_THAT(use_everything(false), IsOk());
  ASSERT_THAT(use_everything(true), IsOk());
  std::map<std::string, int> used = fake().calls;
  // A destructor has no one to tell.
  for (const char* name :
       {"cuDevicePrimaryCtxRelease", "cuEventDestroy", "cuGraphDestroy",
        "cuGraphExecDestroy", "cuMemFree", "cuMemFreeHost", "cuModuleUnload",
        "cuStreamDestroy"}) {
    EXPECT_EQ(used.erase(name), 1) << name;
  }
  // To fail in a pop would leave this thread in the context.
  used.erase("cuCtxPopCurrent");
  EXPECT_GE(used.size(), 28);
  for (const auto& [name, count] : used) {
    fake().failures = {{name, CUDA_ERROR_UNKNOWN}};
    EXPECT_FALSE(use_everything(false).ok() && use_everything(true).ok())
        << name;
    EXPECT_EQ(fake().live_objects, 0) << name;
  }
}

}  // namespace
}  // namespace lamina::runtime
