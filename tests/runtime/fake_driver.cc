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
#include <mutex>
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
// A device's handle is its number plus this, and its context's is the same.
constexpr int kFirstDevice = 7;

struct Function {
  CUmodule module = nullptr;
  int shared_bytes = kDefaultSharedBytes;
  bool finds_not_finite = false;
};

struct Stream {
  std::deque<std::function<void()>> queue;
  int64_t given = 0;
  int64_t done = 0;
  std::optional<int> captured;  // The launches since a capture began.
};

// The latest recording of an event: it is reached when the stream has done
// `place`.
struct Event {
  CUstream stream = nullptr;
  int64_t place = 0;
  std::optional<double> reached;  // In milliseconds.
};

FakeDriver fake;
std::mutex mutex;
bool initialized = false;
std::map<CUdevice, int> retained;
thread_local std::vector<CUdevice> context_stack;
// Handles and addresses are never reused, and the host cannot follow them.
uintptr_t next_handle = uintptr_t{1} << 60;
std::map<uintptr_t, CUdevice> owners;
std::map<CUdeviceptr, std::vector<char>> memory;
std::map<const char*, std::vector<char>> pinned;
std::set<CUmodule> modules;
std::map<CUstream, Stream> streams;
std::map<CUdevice, CUstream> default_streams;
std::map<CUfunction, Function> functions;
std::map<CUevent, Event> events;
std::map<CUgraph, int> graphs;  // With their launches.
std::map<CUgraphExec, int> executable_graphs;
double clock_milliseconds = 0;

bool InContext() {
  return !context_stack.empty() && retained[context_stack.back()] > 0;
}

// Whether it was made in the context that is current.
template <typename Handle>
bool IsOwn(Handle handle) {
  const auto owner = owners.find(std::bit_cast<uintptr_t>(handle));
  return InContext() && owner != owners.end() &&
         owner->second == context_stack.back();
}

template <typename Handle>
Handle NewHandle() {
  owners[next_handle += uintptr_t{1} << 32] = context_stack.back();
  return std::bit_cast<Handle>(next_handle);
}

// Null unless all the bytes are in one live allocation of this context.
char* Find(CUdeviceptr address, size_t bytes) {
  const auto after = memory.upper_bound(address);
  if (after == memory.begin()) return nullptr;
  auto& [start, data] = *std::prev(after);
  return IsOwn(start) && address - start + bytes <= data.size()
             ? &data[address - start]
             : nullptr;
}

void NoteHostCopy(const void* address, size_t bytes) {
  const auto* first = static_cast<const char*>(address);
  const auto after = pinned.upper_bound(first);
  const bool is_pinned =
      after != pinned.begin() && first - std::prev(after)->first + bytes <=
                                     std::prev(after)->second.size();
  fake.pageable_copies += is_pinned ? 0 : 1;
  fake.host_bytes += bytes;
}

void RunUpTo(CUstream handle, int64_t place) {
  const auto found = streams.find(handle);
  if (found == streams.end()) return;
  for (Stream& stream = found->second; stream.done < place; ++stream.done) {
    stream.queue.front()();
    stream.queue.pop_front();
  }
}

CUresult Enqueue(CUstream handle, std::function<void()> work) {
  Stream& stream = streams.at(handle);
  stream.queue.push_back(std::move(work));
  RunUpTo(handle, ++stream.given - int64_t{FakeDriver::kQueueLength});
  return CUDA_SUCCESS;
}

CUresult EnqueueKernels(CUstream stream, int count) {
  return Enqueue(stream, [count, device = context_stack.back()] {
    clock_milliseconds += count * double{FakeDriver::kKernelMilliseconds};
    fake.kernels_run[device - kFirstDevice] += count;
  });
}

bool IsIdle() {
  return InContext() && std::ranges::all_of(streams, [](const auto& entry) {
           return !IsOwn(entry.first) || entry.second.queue.empty();
         });
}

#define REQUIRE(rule)                                                   \
  if (!(rule)) {                                                        \
    fake.violations.push_back(std::string(__func__) + " needs " #rule); \
    return CUDA_ERROR_INVALID_VALUE;                                    \
  }
#define ENTER(rule)                                           \
  const std::scoped_lock lock(mutex);                         \
  ++fake.calls[std::string("cu") + __func__];                 \
  REQUIRE(rule)                                               \
  if (fake.failures.contains(std::string("cu") + __func__)) { \
    return fake.failures[std::string("cu") + __func__];       \
  }

bool IsDevice(CUdevice device) {
  return device >= kFirstDevice && device < kFirstDevice + fake.device_count;
}

int Capability(CUdevice device) {
  const auto found = fake.capabilities.find(device - kFirstDevice);
  return found == fake.capabilities.end() ? 90 : found->second;
}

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
  *device = kFirstDevice + ordinal;
  fake.ordinal = ordinal;
  return CUDA_SUCCESS;
}

CUresult DeviceGetName(char* name, int length, CUdevice device) {
  ENTER(IsDevice(device))
  std::snprintf(name, length, "Fake GPU");
  return CUDA_SUCCESS;
}

CUresult DeviceGetAttribute(int* value, CUdevice_attribute attribute,
                            CUdevice device) {
  const std::map<CUdevice_attribute, int> values = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, Capability(device) / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, Capability(device) % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, kMostSharedBytes},
      {CU_DEVICE_ATTRIBUTE_MAX_PITCH, fake.most_pitch},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 2147483647},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64}};
  ENTER(IsDevice(device) && values.contains(attribute))
  *value = values.at(attribute);
  return CUDA_SUCCESS;
}

CUresult DevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  ENTER(IsDevice(device))
  ++retained[device];
  *context = std::bit_cast<CUcontext>(static_cast<uintptr_t>(device));
  return Count(1);
}

CUresult DevicePrimaryCtxRelease(CUdevice device) {
  ENTER(retained[device] > 0)
  --retained[device];
  return Count(-1);
}

CUresult CtxPushCurrent(CUcontext context) {
  const auto device = static_cast<CUdevice>(std::bit_cast<uintptr_t>(context));
  ENTER(retained[device] > 0)
  context_stack.push_back(device);
  ++fake.pushed_contexts;
  return CUDA_SUCCESS;
}

CUresult CtxPopCurrent(CUcontext* context) {
  ENTER(!context_stack.empty())
  *context =
      std::bit_cast<CUcontext>(static_cast<uintptr_t>(context_stack.back()));
  context_stack.pop_back();
  --fake.pushed_contexts;
  return CUDA_SUCCESS;
}

// It is an error while any of the context's streams is being captured.
CUresult CtxSynchronize() {
  ENTER(InContext())
  for (auto& [handle, stream] : streams) {
    if (!IsOwn(handle)) continue;
    REQUIRE(!stream.captured)
    RunUpTo(handle, stream.given);
  }
  ++fake.host_waits;
  return CUDA_SUCCESS;
}

// Machine code is for one kind of GPU, and PTX for that and any later one.
bool CanRun(const char* image) {
  const int capability = Capability(context_stack.back());
  if (std::string_view(image).starts_with("\177ELF")) return capability <= 121;
  constexpr char kTarget[] = ".target sm_";
  const char* target = std::strstr(image, kTarget);
  return target != nullptr &&
         std::stoi(target + std::strlen(kTarget)) <= capability;
}

CUresult ModuleLoadData(CUmodule* module, const void* image) {
  ENTER(InContext() && CanRun(static_cast<const char*>(image)))
  modules.insert(*module = NewHandle<CUmodule>());
  return Count(1);
}

CUresult ModuleUnload(CUmodule module) {
  ENTER(IsOwn(module) && IsIdle() && modules.erase(module) == 1)
  return Count(-1);
}

CUresult ModuleGetFunction(CUfunction* function, CUmodule module,
                           const char* name) {
  ENTER(IsOwn(module) && modules.contains(module))
  functions[*function = NewHandle<CUfunction>()] = {
      .module = module,
      .finds_not_finite = std::string_view(name).ends_with("_find_not_finite")};
  return CUDA_SUCCESS;
}

bool IsLoaded(CUfunction function) {
  return IsOwn(function) && modules.contains(functions[function].module);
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
  ENTER(IsOwn(address) && IsIdle() && memory.erase(address) == 1)
  return Count(-1);
}

CUresult MemHostAlloc(void** address, size_t bytes, unsigned flags) {
  ENTER(InContext() && bytes > 0 && flags == 0)
  std::vector<char> block(bytes, 'x');
  *address = block.data();
  pinned[static_cast<char*>(*address)] = std::move(block);
  return Count(1);
}

CUresult MemFreeHost(void* address) {
  ENTER(IsIdle() && pinned.erase(static_cast<char*>(address)) == 1)
  return Count(-1);
}

// It answers for any GPU's memory, and refuses memory that it does not know.
CUresult PointerGetAttribute(void* value, CUpointer_attribute attribute,
                             CUdeviceptr address) {
  ENTER(InContext() && attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
  const auto after = memory.upper_bound(address);
  if (after == memory.begin()) return CUDA_ERROR_INVALID_VALUE;
  const auto& [start, data] = *std::prev(after);
  if (address - start >= data.size()) return CUDA_ERROR_INVALID_VALUE;
  *static_cast<int*>(value) = owners[start] - kFirstDevice;
  return CUDA_SUCCESS;
}

// Two handles stand for the current context's default stream.
CUstream OrDefault(CUstream stream) {
  const std::scoped_lock lock(mutex);
  if (!InContext() || (stream != nullptr && stream != CU_STREAM_LEGACY))
    return stream;
  CUstream& own = default_streams[context_stack.back()];
  if (own == nullptr) streams[own = NewHandle<CUstream>()] = {};
  return own;
}

bool Exists(CUstream stream) {
  return IsOwn(stream) && streams.contains(stream);
}

// A wait would break a capture, and a copy would become part of the graph.
bool IsOpen(CUstream stream) {
  return Exists(stream) && !streams[stream].captured;
}

CUresult MemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes,
                       CUstream stream) {
  ENTER(IsOpen(stream) && Find(to, bytes) != nullptr)
  return Enqueue(stream,
                 [=, at = Find(to, bytes)] { std::memset(at, value, bytes); });
}

CUresult EnqueueCopy(CUstream stream, void* to, const void* from,
                     size_t bytes) {
  return Enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

CUresult MemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes,
                         CUstream stream) {
  ENTER(IsOpen(stream) && Find(to, bytes) != nullptr)
  NoteHostCopy(from, bytes);
  return EnqueueCopy(stream, Find(to, bytes), from, bytes);
}

CUresult MemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes,
                         CUstream stream) {
  ENTER(IsOpen(stream) && Find(from, bytes) != nullptr)
  NoteHostCopy(to, bytes);
  return EnqueueCopy(stream, to, Find(from, bytes), bytes);
}

CUresult MemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                         CUstream stream) {
  ENTER(IsOpen(stream) && (to >= from + bytes || from >= to + bytes))
  REQUIRE(Find(to, bytes) != nullptr && Find(from, bytes) != nullptr)
  EnqueueCopy(stream, Find(to, bytes), Find(from, bytes), bytes);
  return Enqueue(stream, [=] {
    clock_milliseconds += 2e3 * bytes / FakeDriver::kCopyBytesPerSecond;
  });
}

// One end of a 3D copy. Null unless it keeps the rules.
char* FindEnd(const CUDA_MEMCPY3D& copy, CUmemorytype type, const void* host,
              CUdeviceptr device, size_t pitch, size_t height) {
  if (pitch < copy.WidthInBytes || pitch > fake.most_pitch ||
      height < copy.Height)
    return nullptr;
  const size_t span =
      ((copy.Depth - 1) * height + copy.Height - 1) * pitch + copy.WidthInBytes;
  if (type == CU_MEMORYTYPE_DEVICE) return Find(device, span);
  NoteHostCopy(host, span);
  return type == CU_MEMORYTYPE_HOST
             ? static_cast<char*>(const_cast<void*>(host))
             : nullptr;
}

CUresult Memcpy3DAsync(const CUDA_MEMCPY3D* given, CUstream stream) {
  const CUDA_MEMCPY3D c = *given;
  ENTER(IsOpen(stream) && std::min({c.WidthInBytes, c.Height, c.Depth}) > 0)
  REQUIRE(c.srcLOD == 0 && c.dstLOD == 0 && !c.reserved0 && !c.reserved1)
  // The driver allows these, but nothing here uses them.
  REQUIRE((c.srcXInBytes | c.srcY | c.srcZ | c.dstXInBytes | c.dstY | c.dstZ) ==
          0)
  const char* from = FindEnd(c, c.srcMemoryType, c.srcHost, c.srcDevice,
                             c.srcPitch, c.srcHeight);
  char* to = FindEnd(c, c.dstMemoryType, c.dstHost, c.dstDevice, c.dstPitch,
                     c.dstHeight);
  REQUIRE(from != nullptr && to != nullptr)
  return Enqueue(stream, [=] {
    for (size_t z = 0; z < c.Depth; ++z) {
      for (size_t y = 0; y < c.Height; ++y)
        std::memcpy(to + (z * c.dstHeight + y) * c.dstPitch,
                    from + (z * c.srcHeight + y) * c.srcPitch, c.WidthInBytes);
    }
  });
}

CUresult StreamCreate(CUstream* stream, unsigned flags) {
  ENTER(InContext() && flags <= CU_STREAM_NON_BLOCKING)
  streams[*stream = NewHandle<CUstream>()] = {};
  return Count(1);
}

CUresult StreamDestroy(CUstream stream) {
  ENTER(IsOpen(stream))
  streams.erase(stream);
  return Count(-1);
}

CUresult StreamSynchronize(CUstream stream) {
  stream = OrDefault(stream);
  {
    // A fault is reported once the work has run.
    const std::scoped_lock before(mutex);
    if (IsOpen(stream)) RunUpTo(stream, streams[stream].given);
  }
  ENTER(IsOpen(stream))
  ++fake.host_waits;
  return CUDA_SUCCESS;
}

CUresult EventCreate(CUevent* event, unsigned flags) {
  ENTER(InContext() && (flags & CU_EVENT_DISABLE_TIMING) == 0)
  events[*event = NewHandle<CUevent>()] = {};
  return Count(1);
}

CUresult EventDestroy(CUevent event) {
  ENTER(IsOwn(event) && events.erase(event) == 1)
  return Count(-1);
}

CUresult EventRecord(CUevent event, CUstream stream) {
  ENTER(IsOpen(stream) && IsOwn(event) && events.contains(event))
  const int64_t place = streams[stream].given + 1;
  events[event] = {stream, place};
  return Enqueue(stream, [=] {
    const auto found = events.find(event);
    if (found != events.end() && found->second.place == place)
      found->second.reached = clock_milliseconds;
  });
}

// The driver takes an event that was never recorded as reached.
bool IsRecorded(CUevent event) {
  return IsOwn(event) && events.contains(event) &&
         events[event].stream != nullptr;
}

CUresult EventQuery(CUevent event) {
  ENTER(IsRecorded(event))
  return events[event].reached ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult EventSynchronize(CUevent event) {
  ENTER(IsRecorded(event))
  fake.host_waits += events[event].reached ? 0 : 1;
  RunUpTo(events[event].stream, events[event].place);
  return CUDA_SUCCESS;
}

CUresult StreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  stream = OrDefault(stream);
  ENTER(IsOpen(stream) && IsRecorded(event) && flags == 0)
  return Enqueue(stream,
                 [now = events[event]] { RunUpTo(now.stream, now.place); });
}

CUresult EventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  ENTER(InContext() && events[start].reached && events[stop].reached)
  *milliseconds = *events[stop].reached - *events[start].reached;
  return CUDA_SUCCESS;
}

// As find_not_finite does, for floats and doubles.
void EnqueueScan(CUstream stream, void** arguments) {
  const auto count = *static_cast<int64_t*>(arguments[1]);
  const int stride = *static_cast<int*>(arguments[2]);
  const auto exponent = *static_cast<uint32_t*>(arguments[3]);
  const auto* words = reinterpret_cast<uint32_t*>(
      Find(*static_cast<CUdeviceptr*>(arguments[0]), 4 * count * stride));
  char* found = Find(*static_cast<CUdeviceptr*>(arguments[4]), 4);
  Enqueue(stream, [=] {
    for (int64_t i = 1; i <= count; ++i)
      *found |= (words[i * stride - 1] & exponent) == exponent ? 1 : 0;
  });
}

CUresult LaunchKernel(CUfunction function, unsigned blocks_x, unsigned blocks_y,
                      unsigned blocks_z, unsigned x, unsigned y, unsigned z,
                      unsigned shared_bytes, CUstream stream, void** arguments,
                      void** extra) {
  ENTER(IsLoaded(function) && Exists(stream) && extra == nullptr)
  REQUIRE(std::min({blocks_x, blocks_y, blocks_z, x, y, z}) > 0)
  REQUIRE(std::max(blocks_y, blocks_z) <= 65535 && x * y * z <= 256)
  REQUIRE(shared_bytes <= functions[function].shared_bytes)
  REQUIRE(Find(*static_cast<CUdeviceptr*>(arguments[0]), 1) != nullptr)
  if (functions[function].finds_not_finite) EnqueueScan(stream, arguments);
  std::optional<int>& captured = streams[stream].captured;
  if (!captured) return EnqueueKernels(stream, 1);
  ++*captured;
  return CUDA_SUCCESS;
}

// In any other mode, another library's allocation would be refused meanwhile.
CUresult StreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  ENTER(IsOpen(stream) && mode == CU_STREAM_CAPTURE_MODE_RELAXED)
  streams[stream].captured = 0;
  return CUDA_SUCCESS;
}

CUresult StreamEndCapture(CUstream stream, CUgraph* graph) {
  std::optional<int> launches;
  {
    // Even a capture that has failed ends here.
    const std::scoped_lock before(mutex);
    if (Exists(stream)) launches = std::exchange(streams[stream].captured, {});
  }
  ENTER(launches.has_value())
  graphs[*graph = NewHandle<CUgraph>()] = *launches;
  return Count(1);
}

CUresult GraphDestroy(CUgraph graph) {
  ENTER(graphs.erase(graph) == 1)
  return Count(-1);
}

CUresult GraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                   unsigned long long flags) {  // NOLINT
  ENTER(IsOwn(graph) && graphs.contains(graph) && flags == 0)
  executable_graphs[*executable = NewHandle<CUgraphExec>()] = graphs[graph];
  return Count(1);
}

CUresult GraphExecUpdate(CUgraphExec executable, CUgraph graph,
                         CUgraphExecUpdateResultInfo* why) {
  ENTER(executable_graphs.contains(executable) && graphs.contains(graph) &&
        why != nullptr)
  return executable_graphs[executable] == graphs[graph]
             ? CUDA_SUCCESS
             : CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
}

CUresult GraphLaunch(CUgraphExec executable, CUstream stream) {
  ENTER(IsOpen(stream) && IsOwn(executable) &&
        executable_graphs.contains(executable))
  return EnqueueKernels(stream, executable_graphs[executable]);
}

CUresult GraphExecDestroy(CUgraphExec executable) {
  ENTER(executable_graphs.erase(executable) == 1)
  return Count(-1);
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
      ENTRY(CtxPopCurrent),
      ENTRY(CtxPushCurrent),
      ENTRY(CtxSynchronize),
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
      ENTRY(EventSynchronize),
      ENTRY(FuncGetAttribute),
      ENTRY(FuncSetAttribute),
      ENTRY(GetErrorName),
      ENTRY(GetErrorString),
      ENTRY(GraphDestroy),
      ENTRY(GraphExecDestroy),
      ENTRY(GraphExecUpdate),
      ENTRY(GraphInstantiateWithFlags),
      ENTRY(GraphLaunch),
      ENTRY(Init),
      ENTRY(LaunchKernel),
      ENTRY(MemAlloc),
      ENTRY(MemFree),
      ENTRY(MemFreeHost),
      ENTRY(MemGetInfo),
      ENTRY(MemHostAlloc),
      ENTRY(Memcpy3DAsync),
      ENTRY(MemcpyDtoDAsync),
      ENTRY(MemcpyDtoHAsync),
      ENTRY(MemcpyHtoDAsync),
      ENTRY(MemsetD8Async),
      ENTRY(ModuleGetFunction),
      ENTRY(ModuleLoadData),
      ENTRY(ModuleUnload),
      ENTRY(PointerGetAttribute),
      ENTRY(StreamBeginCapture),
      ENTRY(StreamCreate),
      ENTRY(StreamDestroy),
      ENTRY(StreamEndCapture),
      ENTRY(StreamSynchronize),
      ENTRY(StreamWaitEvent),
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
