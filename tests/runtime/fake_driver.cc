#include "tests/runtime/fake_driver.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cuda.h"

namespace lamina::runtime {
namespace {

constexpr int kDefaultSharedBytes = 48 << 10;
constexpr int kMostSharedBytes = 227 << 10;
constexpr uintptr_t kContext = 1;

struct Function {
  CUmodule module = nullptr;
  int shared_bytes = kDefaultSharedBytes;
};

struct Event {
  bool recorded = false;
  std::optional<double> reached;  // In milliseconds.
};

FakeDriver fake;
bool initialized = false;
int retained = 0;
thread_local CUcontext current = nullptr;
// Handles and addresses are never reused, and the host cannot follow them.
uintptr_t next_handle = uintptr_t{1} << 60;
std::map<CUdeviceptr, std::vector<char>> memory;
std::set<CUmodule> modules;
std::set<CUstream> streams;
std::map<CUfunction, Function> functions;
std::map<CUevent, Event> events;
std::deque<std::function<void()>> queue;
double clock_milliseconds = 0;

template <typename Handle>
Handle NewHandle() {
  return std::bit_cast<Handle>(next_handle += uintptr_t{1} << 32);
}

// Null unless all the bytes are in one live allocation.
char* Find(CUdeviceptr address, size_t bytes) {
  const auto after = memory.upper_bound(address);
  if (after == memory.begin()) return nullptr;
  auto& [start, data] = *std::prev(after);
  return address - start + bytes <= data.size() ? &data[address - start]
                                                : nullptr;
}

void RunQueue(size_t leave) {
  for (; queue.size() > leave; queue.pop_front()) queue.front()();
}

CUresult Enqueue(std::function<void()> work) {
  queue.push_back(std::move(work));
  RunQueue(FakeDriver::kQueueLength);
  return CUDA_SUCCESS;
}

#define REQUIRE(rule)                                                   \
  if (!(rule)) {                                                        \
    fake.violations.push_back(std::string(__func__) + " needs " #rule); \
    return CUDA_ERROR_INVALID_VALUE;                                    \
  }
#define ENTER(rule)                                           \
  ++fake.calls[std::string("cu") + __func__];                 \
  REQUIRE(rule)                                               \
  if (fake.failures.contains(std::string("cu") + __func__)) { \
    return fake.failures[std::string("cu") + __func__];       \
  }

bool InContext() { return retained > 0 && current != nullptr; }

// What a call that makes or ends an object gives.
CUresult Count(int change) {
  fake.live_objects += change;
  return CUDA_SUCCESS;
}

CUresult Init(unsigned flags) {
  ENTER(flags == 0)
  initialized = true;
  return CUDA_SUCCESS;
}

CUresult DriverGetVersion(int* version) {
  ENTER(version != nullptr)
  *version = fake.version;
  return CUDA_SUCCESS;
}

CUresult GetErrorName(CUresult result, const char** name) {
  *name = result == CUDA_ERROR_ILLEGAL_ADDRESS ? "ILLEGAL_ADDRESS" : "OTHER";
  return CUDA_SUCCESS;
}

CUresult GetErrorString(CUresult /*result*/, const char** words) {
  *words = "a staged failure";
  return CUDA_SUCCESS;
}

CUresult DeviceGetCount(int* count) {
  ENTER(initialized)
  *count = fake.device_count;
  return CUDA_SUCCESS;
}

CUresult DeviceGet(CUdevice* device, int ordinal) {
  ENTER(initialized && ordinal < fake.device_count)
  *device = 7;
  fake.ordinal = ordinal;
  return CUDA_SUCCESS;
}

CUresult DeviceGetName(char* name, int length, CUdevice device) {
  ENTER(device == 7)
  std::snprintf(name, length, "Fake GPU");
  return CUDA_SUCCESS;
}

CUresult DeviceGetAttribute(int* value, CUdevice_attribute attribute,
                            CUdevice device) {
  const std::map<CUdevice_attribute, int> values = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, kMostSharedBytes},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 2147483647},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64}};
  ENTER(device == 7 && values.contains(attribute))
  *value = values.at(attribute);
  return CUDA_SUCCESS;
}

CUresult DevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  ENTER(device == 7)
  ++retained;
  *context = std::bit_cast<CUcontext>(kContext);
  return Count(1);
}

CUresult DevicePrimaryCtxRelease(CUdevice device) {
  ENTER(device == 7 && retained > 0)
  if (--retained == 0) current = nullptr;
  return Count(-1);
}

CUresult CtxSetCurrent(CUcontext context) {
  ENTER(retained > 0 && std::bit_cast<uintptr_t>(context) == kContext)
  current = context;
  return CUDA_SUCCESS;
}

CUresult ModuleLoadData(CUmodule* module, const void* image) {
  ENTER(InContext() && std::memcmp(image, "\177ELF", 4) == 0)
  modules.insert(*module = NewHandle<CUmodule>());
  return Count(1);
}

CUresult ModuleUnload(CUmodule module) {
  ENTER(InContext() && queue.empty() && modules.erase(module) == 1)
  return Count(-1);
}

CUresult ModuleGetFunction(CUfunction* function, CUmodule module,
                           const char* /*name*/) {
  ENTER(InContext() && modules.contains(module))
  functions[*function = NewHandle<CUfunction>()] = {.module = module};
  return CUDA_SUCCESS;
}

bool IsLoaded(CUfunction function) {
  return InContext() && modules.contains(functions[function].module);
}

CUresult FuncGetAttribute(int* value, CUfunction_attribute attribute,
                          CUfunction function) {
  ENTER(IsLoaded(function))
  *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 256 : 0;
  return CUDA_SUCCESS;
}

CUresult FuncSetAttribute(CUfunction function, CUfunction_attribute attribute,
                          int value) {
  ENTER(IsLoaded(function) && value <= kMostSharedBytes)
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
  functions[function].shared_bytes = value;
  return CUDA_SUCCESS;
}

CUresult MemGetInfo(size_t* free, size_t* total) {
  ENTER(InContext())
  *free = fake.free_bytes;
  *total = 2 * fake.free_bytes;
  return CUDA_SUCCESS;
}

CUresult MemAlloc(CUdeviceptr* address, size_t bytes) {
  ENTER(InContext() && bytes > 0)
  memory[*address = NewHandle<CUdeviceptr>()].assign(bytes, 'x');
  return Count(1);
}

CUresult MemFree(CUdeviceptr address) {
  ENTER(InContext() && queue.empty() && memory.erase(address) == 1)
  return Count(-1);
}

CUresult MemHostAlloc(void** address, size_t bytes, unsigned flags) {
  ENTER(InContext() && bytes > 0 && flags == 0)
  *address = new char[bytes];
  return Count(1);
}

CUresult MemFreeHost(void* address) {
  ENTER(InContext() && address != nullptr)
  delete[] static_cast<char*>(address);
  return Count(-1);
}

bool IsOpen(CUstream stream) { return InContext() && streams.contains(stream); }

CUresult MemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes,
                       CUstream stream) {
  ENTER(IsOpen(stream) && Find(to, bytes) != nullptr)
  return Enqueue([=] { std::memset(Find(to, bytes), value, bytes); });
}

CUresult MemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes,
                         CUstream stream) {
  ENTER(IsOpen(stream) && Find(to, bytes) != nullptr)
  return Enqueue([=] { std::memcpy(Find(to, bytes), from, bytes); });
}

CUresult MemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes,
                         CUstream stream) {
  ENTER(IsOpen(stream) && Find(from, bytes) != nullptr)
  return Enqueue([=] { std::memcpy(to, Find(from, bytes), bytes); });
}

CUresult MemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                         CUstream stream) {
  ENTER(IsOpen(stream) && to != from)
  REQUIRE(Find(to, bytes) != nullptr && Find(from, bytes) != nullptr)
  return Enqueue([=] {
    clock_milliseconds += 2e3 * bytes / FakeDriver::kCopyBytesPerSecond;
  });
}

CUresult StreamCreate(CUstream* stream, unsigned flags) {
  ENTER(InContext() && flags <= CU_STREAM_NON_BLOCKING)
  streams.insert(*stream = NewHandle<CUstream>());
  return Count(1);
}

CUresult StreamDestroy(CUstream stream) {
  ENTER(InContext() && streams.erase(stream) == 1)
  return Count(-1);
}

CUresult StreamSynchronize(CUstream stream) {
  RunQueue(0);
  ENTER(IsOpen(stream))
  return CUDA_SUCCESS;
}

CUresult EventCreate(CUevent* event, unsigned flags) {
  ENTER(InContext() && (flags & CU_EVENT_DISABLE_TIMING) == 0)
  events[*event = NewHandle<CUevent>()] = {};
  return Count(1);
}

CUresult EventDestroy(CUevent event) {
  ENTER(InContext() && events.erase(event) == 1)
  return Count(-1);
}

CUresult EventRecord(CUevent event, CUstream stream) {
  ENTER(IsOpen(stream) && events.contains(event))
  events[event] = {.recorded = true};
  return Enqueue([=] { events.at(event).reached = clock_milliseconds; });
}

CUresult EventQuery(CUevent event) {
  ENTER(InContext() && events.contains(event) && events[event].recorded)
  return events[event].reached ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult EventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  ENTER(InContext() && events[start].reached && events[stop].reached)
  *milliseconds = *events[stop].reached - *events[start].reached;
  return CUDA_SUCCESS;
}

CUresult LaunchKernel(CUfunction function, unsigned blocks_x, unsigned blocks_y,
                      unsigned blocks_z, unsigned x, unsigned y, unsigned z,
                      unsigned shared_bytes, CUstream stream, void** arguments,
                      void** extra) {
  ENTER(IsLoaded(function) && IsOpen(stream) && extra == nullptr)
  REQUIRE(std::min({blocks_x, blocks_y, blocks_z, x, y, z}) > 0)
  REQUIRE(std::max(blocks_y, blocks_z) <= 65535 && x * y * z <= 256)
  REQUIRE(shared_bytes <= functions[function].shared_bytes)
  REQUIRE(Find(*static_cast<CUdeviceptr*>(arguments[0]), 1) != nullptr)
  return Enqueue([] { clock_milliseconds += FakeDriver::kKernelMilliseconds; });
}

CUresult TensorMapEncodeTiled(
    CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* data,
    const cuuint64_t* extents, const cuuint64_t* strides, const cuuint32_t* box,
    const cuuint32_t* steps, CUtensorMapInterleave interleave,
    CUtensorMapSwizzle swizzle, CUtensorMapL2promotion /*promotion*/,
    CUtensorMapFloatOOBfill fill) {
  ENTER(InContext() && std::bit_cast<uintptr_t>(map) % 64 == 0)
  REQUIRE(type == CU_TENSOR_MAP_DATA_TYPE_FLOAT32 ||
          type == CU_TENSOR_MAP_DATA_TYPE_FLOAT64)
  REQUIRE(interleave == CU_TENSOR_MAP_INTERLEAVE_NONE &&
          swizzle == CU_TENSOR_MAP_SWIZZLE_NONE &&
          fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)
  const auto address = std::bit_cast<CUdeviceptr>(data);
  const size_t element = type == CU_TENSOR_MAP_DATA_TYPE_FLOAT32 ? 4 : 8;
  REQUIRE(rank >= 1 && rank <= 5 && address % 16 == 0 &&
          box[0] * element % 16 == 0)
  size_t bytes = extents[0] * element;
  for (cuuint32_t axis = 0; axis < rank; ++axis) {
    REQUIRE(extents[axis] >= 1 && extents[axis] <= uint64_t{1} << 32)
    REQUIRE(box[axis] >= 1 && box[axis] <= 256 && steps[axis] == 1)
    if (axis == 0) continue;
    const cuuint64_t stride = strides[axis - 1];
    REQUIRE(stride % 16 == 0 && stride >= bytes && stride < uint64_t{1} << 40)
    bytes += (extents[axis] - 1) * stride;
  }
  REQUIRE(Find(address, bytes) != nullptr)
  return CUDA_SUCCESS;
}

void* Lookup(std::string_view name) {
// The cast checks each function against the real header.
#define ENTRY(name)                                                     \
  {                                                                     \
    "cu" #name,                                                         \
        reinterpret_cast<void*>(static_cast<decltype(&cu##name)>(name)) \
  }
  const std::map<std::string_view, void*> table = {
      ENTRY(CtxSetCurrent),
      ENTRY(DeviceGet),
      ENTRY(DeviceGetAttribute),
      ENTRY(DeviceGetCount),
      ENTRY(DeviceGetName),
      ENTRY(DevicePrimaryCtxRelease),
      ENTRY(DevicePrimaryCtxRetain),
      ENTRY(DriverGetVersion),
      ENTRY(EventCreate),
      ENTRY(EventDestroy),
      ENTRY(EventElapsedTime),
      ENTRY(EventQuery),
      ENTRY(EventRecord),
      ENTRY(FuncGetAttribute),
      ENTRY(FuncSetAttribute),
      ENTRY(GetErrorName),
      ENTRY(GetErrorString),
      ENTRY(Init),
      ENTRY(LaunchKernel),
      ENTRY(MemAlloc),
      ENTRY(MemFree),
      ENTRY(MemFreeHost),
      ENTRY(MemGetInfo),
      ENTRY(MemHostAlloc),
      ENTRY(MemcpyDtoDAsync),
      ENTRY(MemcpyDtoHAsync),
      ENTRY(MemcpyHtoDAsync),
      ENTRY(MemsetD8Async),
      ENTRY(ModuleGetFunction),
      ENTRY(ModuleLoadData),
      ENTRY(ModuleUnload),
      ENTRY(StreamCreate),
      ENTRY(StreamDestroy),
      ENTRY(StreamSynchronize),
      ENTRY(TensorMapEncodeTiled)};
  return table.contains(name) ? table.at(name) : nullptr;
}

}  // namespace
}  // namespace lamina::runtime

lamina::runtime::FakeDriver* GetFakeDriver() { return &lamina::runtime::fake; }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
CUresult cuGetProcAddress_v2(const char* symbol, void** address, int version,
                             cuuint64_t /*flags*/,
                             CUdriverProcAddressQueryResult* /*found*/) {
  if (version > GetFakeDriver()->version) return CUDA_ERROR_INVALID_VALUE;
  *address = lamina::runtime::Lookup(symbol);
  return CUDA_SUCCESS;
}
