#include "runtime/compiled_simulation.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"
#include "runtime/device.h"
#include "runtime/exchanger.h"
#include "runtime/gaps.h"
#include "runtime/host/host_memory.h"
#include "runtime/host/machine.h"
#include "runtime/host/memory_check.h"
#include "runtime/host/system.h"
#include "runtime/lamina_abi.h"
#include "runtime/shared_launches.h"
#include "runtime/simulation.h"
#include "runtime/step/step.h"
#include "runtime/step/table.h"
#include "runtime/step/thread_team.h"

namespace lamina::runtime {
namespace {

// The bytes from a buffer's first element to the end of its last.
int64_t SpanBytes(const lamina_buffer& buffer) {
  int64_t last = 0;
  for (int axis = 0; axis < buffer.rank; ++axis) {
    if (buffer.extent[axis] == 0) return 0;
    last += (StoredExtent(buffer, axis) - 1) * buffer.stride[axis];
  }
  return (last + 1) * buffer.element_bytes;
}

bool HasHoles(const lamina_buffer& buffer) {
  int64_t bytes = buffer.element_bytes;
  for (int axis = 0; axis < buffer.rank; ++axis)
    bytes *= StoredExtent(buffer, axis);
  return bytes != SpanBytes(buffer);
}

// OpenMP's variable, as for the number of threads.
bool PinsThreads() {
  const std::string policy =
      absl::AsciiStrToLower(EnvironmentVariable("OMP_PROC_BIND"));
  return !policy.empty() && policy != "false";
}

// A frame on its way to the host. It is first copied on the device, since later
// steps overwrite it.
struct Snapshot {
  std::string name;
  void* on_device = nullptr;
  int64_t bytes = 0;
  char* on_host = nullptr;
  std::function<absl::Status()> ready;
  bool is_ready = false;
};

// It takes as much pinned memory, and as much more of the GPU's.
constexpr int64_t kMostSnapshotBytes = 256 << 20;

class CompiledSimulation final : public Simulation {
 public:
  CompiledSimulation(std::shared_ptr<const CompiledProgram> program,
                     std::unique_ptr<Device> device, ir::Bindings bindings,
                     const StartOptions& options)
      : program_(std::move(program)),
        table_(program_->table.View(names_, program_->cpu_kernels)),
        threads_(UsableCores(), PinsThreads()),
        device_(std::move(device)),
        exchanger_(options.part, *device_),
        bindings_(std::move(bindings)) {
    std::ranges::copy(options.part.offset, setup_.part_offset);
    std::ranges::copy(options.part.extent, setup_.part_extent);
    for (const std::vector<double>& points : bindings_.coordinates) {
      CHECK_GT(options.axes, 0) << "points need StartOptions::axes";
      point_counts_.push_back(static_cast<int64_t>(points.size()) /
                              options.axes);
      coordinates_.push_back(points.data());
    }
    std::ranges::copy(bindings_.shape, setup_.shape);
    std::ranges::copy(bindings_.spacing, setup_.spacing);
    std::ranges::copy(bindings_.origin, setup_.origin);
    setup_.dt = bindings_.dt;
    setup_.steps = bindings_.steps;
    setup_.threads = table_.header.on_gpu  ? 1
                     : options.threads > 0 ? options.threads
                                           : DetectCpu().cores;
    setup_.parameters = bindings_.parameters.data();
    setup_.point_counts = point_counts_.data();
    setup_.coordinates = coordinates_.data();
  }

  ~CompiledSimulation() override { step::Destroy(state_); }

  absl::Status Create(Communicator* world, const CompiledSimulation* lender) {
    const double needed = step::BytesNeeded(table_, setup_);
    if (device_->lends_memory())
      LAMINA_RETURN_IF_ERROR(CheckHostMemory(needed, world));
    const auto refusal = [&](std::string_view shortage) {
      return ir::UserError(
          {},
          absl::StrCat("the run needs ", FormatBytes(needed), " of ",
                       device_->memory_name(), ", but ", shortage),
          "use a smaller shape, float32, or fewer points or steps; or stop "
          "other programs that hold memory");
    };
    std::string available;
    if (!device_->lends_memory()) {
      LAMINA_ASSIGN_OR_RETURN(const int64_t bytes, device_->AvailableBytes());
      available = FormatBytes(static_cast<double>(bytes));
      if (!(needed <= static_cast<double>(bytes)))
        return refusal(absl::StrCat("only ", available, " is available"));
    }
    if (SharedLaunches* const all = SharedLaunches::OfThisThread();
        all != nullptr && program_->sharing_code) {
      LAMINA_ASSIGN_OR_RETURN(const DeviceCode code, program_->sharing_code());
      LAMINA_ASSIGN_OR_RETURN(queue_,
                              all->Open(program_, code.make_device, *device_));
    }
    int result = step::Create(table_, setup_, host_, threads_.team(), &state_,
                              lender != nullptr ? lender->state_ : nullptr);
    for (const auto& [points, path] : bindings_.paths) {
      if (result == LAMINA_OK && !path.empty())
        result = step::MovePoints(
            state_, points, path.data(),
            std::ssize(path) / std::ssize(bindings_.coordinates[points]));
    }
    if (result == LAMINA_OK) step::WatchPasses(state_, OnPass, this);
    const absl::Status status = Outcome(result, "create its arrays");
    if (!absl::IsResourceExhausted(status)) return status;
    return refusal(device_->lends_memory()
                       ? "it could not be allocated (see `ulimit -v` and `-d`)"
                       : "it could not be allocated, though " + available +
                             " seemed available");
  }

  absl::Status Write(const std::string& name, int level,
                     const Visitor& fill) override {
    return Lend(name, level, fill, /*writes=*/true);
  }

  absl::Status Read(const std::string& name, int level,
                    const Visitor& take) override {
    return Lend(name, level, take, /*writes=*/false);
  }

  absl::StatusOr<std::optional<lamina_buffer>> BufferOnGpu(
      int gpu, const std::string& name, int level, bool writes) override {
    if (!device_->IsGpu(gpu) || table_.header.distributed) return std::nullopt;
    LAMINA_ASSIGN_OR_RETURN(const lamina_buffer buffer,
                            Find(name, level, writes));
    LAMINA_RETURN_IF_ERROR(device_->Wait());
    return buffer;
  }

  absl::Status FillDefault(const std::string& name) override {
    return Outcome(step::FillDefault(state_, name.c_str()),
                   absl::StrCat("fill '", name, "'"));
  }

  absl::Status Prepare() override {
    LAMINA_RETURN_IF_ERROR(
        Outcome(step::Prepare(state_, &setup_), "prepare the run"));
    // Or the first Advance would be charged for this work.
    return device_->Wait();
  }

  absl::Status Advance(int64_t first, int64_t last) override {
    device_->SetTiming(true);
    const int result = step::Advance(state_, first, last);
    Note(FinishSharedLaunches());
    device_->SetTiming(false);
    const bool stopped = result == LAMINA_STOPPED;
    set_stopped_at(stopped ? std::optional(step::LastStep(state_))
                           : std::nullopt);
    LAMINA_RETURN_IF_ERROR(
        Outcome(stopped ? LAMINA_OK : result,
                absl::StrCat("run steps ", first, " to ", last)));
    LAMINA_RETURN_IF_ERROR(ReadSnapshot());
    return device_->Wait();
  }

  absl::StatusOr<bool> IsFinite(const std::string& name) override {
    const int result = step::CheckFinite(state_, name.c_str());
    LAMINA_RETURN_IF_ERROR(
        Outcome(result == LAMINA_NOT_FINITE ? LAMINA_OK : result,
                absl::StrCat("check '", name, "'")));
    return result == LAMINA_OK;
  }

  std::vector<KernelTime> KernelTimes() override {
    const double* const own = step::KernelSkippedPoints(state_);
    std::vector<double> skipped(own, own + table_.header.kernel_count);
    if (const auto& world = exchanger_.part().world;
        world && table_.header.skips)
      Note(world->Reduce(skipped, LAMINA_SUM));
    std::vector<KernelTime> times;
    for (int kernel = 0; kernel < table_.header.kernel_count; ++kernel) {
      const double seconds =
          step::KernelSeconds(state_)[kernel] + DeviceSeconds(kernel);
      if (seconds == 0 && skipped[kernel] == 0) continue;
      times.push_back({program_->kernel_names[kernel], seconds,
                       step::KernelPasses(state_)[kernel], skipped[kernel]});
    }
    return times;
  }

  // Ranks need the pinned memory for their messages.
  absl::StatusOr<bool> TakeSnapshot(
      const std::string& name,
      const std::function<absl::Status()>& ready) override {
    if (!table_.header.on_gpu || table_.header.distributed) return false;
    LAMINA_RETURN_IF_ERROR(ReadSnapshot());
    LAMINA_ASSIGN_OR_RETURN(const lamina_buffer buffer,
                            Find(name, 0, /*writes=*/false));
    const int64_t bytes = SpanBytes(buffer);
    if (bytes == 0 || bytes > kMostSnapshotBytes) return false;
    if (snapshot_.on_device == nullptr) {
      const absl::StatusOr<void*> memory = device_->Allocate(bytes);
      if (absl::IsResourceExhausted(memory.status())) return false;
      LAMINA_ASSIGN_OR_RETURN(snapshot_.on_device, memory);
      snapshot_.bytes = bytes;
    }
    if (bytes > snapshot_.bytes) return false;
    LAMINA_ASSIGN_OR_RETURN(snapshot_.on_host, device_->PinnedMemory(bytes));
    LAMINA_RETURN_IF_ERROR(
        device_->Copy(snapshot_.on_device, buffer.data, bytes));
    LAMINA_RETURN_IF_ERROR(
        device_->DownloadAside(snapshot_.on_host, snapshot_.on_device, bytes));
    snapshot_.name = name;
    snapshot_.ready = ready;
    return true;
  }

  absl::Status ReadSnapshot() override {
    const auto ready = std::exchange(snapshot_.ready, nullptr);
    if (!ready) return absl::OkStatus();
    LAMINA_RETURN_IF_ERROR(device_->WaitAside());
    snapshot_.is_ready = true;
    const absl::Cleanup end = [this] { snapshot_.is_ready = false; };
    return ready();
  }

  void KeepOnlyConstants() override { step::KeepOnlyConstants(state_); }

  bool Borrows(const std::string& name) override {
    return step::IsBorrowed(state_, name.c_str());
  }

  int64_t CheckpointBytes() override { return step::CheckpointBytes(state_); }

  absl::Status Save(char* checkpoint) override {
    return Outcome(step::Save(state_, checkpoint), "save a checkpoint");
  }

  absl::Status Restore(const char* checkpoint) override {
    return Outcome(step::Restore(state_, checkpoint), "restore a checkpoint");
  }

  int64_t FrameBytes(const std::string& name) override {
    return step::FrameBytes(state_, name.c_str());
  }

  absl::Status LendFrames(const std::string& name, char* frames, int64_t first,
                          bool stale) override {
    return Outcome(step::LendFrames(state_, name.c_str(), frames, first, stale),
                   "borrow a tape");
  }

  absl::StatusOr<char*> ReserveFrames(int64_t bytes) override {
    if (frames_ != nullptr)
      LAMINA_RETURN_IF_ERROR(device_->Release(std::exchange(frames_, nullptr)));
    if (bytes > 0) {
      LAMINA_ASSIGN_OR_RETURN(frames_, device_->Allocate(bytes));
    }
    return static_cast<char*>(frames_);
  }

  void AdmitFrames(const char* frames, int64_t bytes) override {
    device_->Admit(frames, bytes);
  }

 private:
  // The parts of one launch share its time equally.
  double DeviceSeconds(int kernel) const {
    const auto [begin, end] = table_.kernels[kernel].parts;
    const int leader = program_->table.Leader(kernel);
    const double seconds = queue_ != nullptr ? queue_->KernelSeconds(leader)
                                             : device_->KernelSeconds(leader);
    if (begin == end) return seconds;
    const auto own = std::ranges::count(
        table_.parts + begin, table_.parts + end, kernel, &step::Part::kernel);
    return seconds * static_cast<double>(own) / (end - begin);
  }

  absl::Status FinishSharedLaunches() {
    return queue_ != nullptr ? queue_->Finish() : absl::OkStatus();
  }

  // For work that must follow all the launches so far.
  Device& DeviceInOrder() {
    Note(FinishSharedLaunches());
    return *device_;
  }

  absl::Status Launch(const KernelLaunch& launch) {
    const bool is_shared = queue_ != nullptr &&
                           launch.kernel < table_.header.kernel_count &&
                           table_.kernels[launch.kernel].in_step;
    return is_shared ? queue_->Add(launch,
                                   program_->table.ArgumentCount(launch.kernel))
                     : DeviceInOrder().Launch(launch);
  }

  absl::StatusOr<lamina_buffer> Find(const std::string& name, int level,
                                     bool writes) {
    lamina_buffer buffer = {};
    const auto find = writes ? step::FindBuffer : step::PeekBuffer;
    LAMINA_RETURN_IF_ERROR(
        Outcome(find(state_, name.c_str(), level, &buffer),
                absl::StrCat("find level ", level, " of '", name, "'")));
    return buffer;
  }

  absl::Status Lend(const std::string& name, int level, const Visitor& visit,
                    bool writes) {
    LAMINA_ASSIGN_OR_RETURN(const lamina_buffer buffer,
                            Find(name, level, writes));
    const int64_t bytes = SpanBytes(buffer);
    if (device_->lends_memory() || bytes == 0)
      return VisitWithoutGaps(buffer, visit, writes);

    if (!writes && level == 0 && snapshot_.is_ready && name == snapshot_.name)
      return VisitCopy(buffer, snapshot_.on_host, visit, writes);

    // A visitor may itself read a buffer, which must not take this one's place.
    const bool is_nested = std::exchange(is_lending_, true);
    const absl::Cleanup end = [&] { is_lending_ = is_nested; };
    char* staged = nullptr;
    if (!is_nested) {
      LAMINA_ASSIGN_OR_RETURN(staged, device_->NextStagingBuffer(bytes));
    }
    std::optional<HostMemory> pageable;
    if (staged == nullptr) {
      LAMINA_ASSIGN_OR_RETURN(pageable, HostMemory::Allocate(bytes));
    }
    char* const copy = pageable ? pageable->data() : staged;
    // The holes hold halos, which a write must bring back unchanged.
    if (!writes || HasHoles(buffer))
      LAMINA_RETURN_IF_ERROR(device_->Download(copy, buffer.data, bytes));
    LAMINA_RETURN_IF_ERROR(VisitCopy(buffer, copy, visit, writes));
    if (!writes) return absl::OkStatus();
    return pageable ? device_->Upload(buffer.data, copy, bytes)
                    : device_->UploadStaged(buffer.data, copy, bytes);
  }

  static absl::Status VisitCopy(lamina_buffer buffer, char* copy,
                                const Visitor& visit, bool writes) {
    buffer.data = copy;
    std::ranges::fill(buffer.halo_before, 0);
    std::ranges::fill(buffer.halo_after, 0);
    return VisitWithoutGaps(buffer, visit, writes);
  }

  // The status of a call into the program. A callback's failure comes first,
  // since it knows the cause.
  absl::Status Outcome(int result, std::string_view action) {
    LAMINA_RETURN_IF_ERROR(std::exchange(failure_, absl::OkStatus()));
    if (result == LAMINA_OK) return absl::OkStatus();
    const std::string failed = absl::StrCat("the program could not ", action);
    if (result == LAMINA_BAD_ARGUMENT) {
      return ir::UserError({}, failed,
                           "check the names, levels, sizes and steps, and that "
                           "every point lies inside the grid");
    }
    if (result == LAMINA_NO_MEMORY) {
      return absl::ResourceExhaustedError(failed + ": out of memory");
    }
    return absl::InternalError(absl::StrCat(failed, ": result ", result));
  }

  // Keeps a callback's first failure, and gives its result.
  int Note(const absl::Status& status) {
    failure_.Update(status);
    return status.ok() ? 0 : 1;
  }

  static CompiledSimulation& Self(void* context) {
    return *static_cast<CompiledSimulation*>(context);
  }

  static void* OnAllocate(void* context, int64_t bytes) {
    const absl::StatusOr<void*> memory = Self(context).device_->Allocate(bytes);
    Self(context).Note(memory.status());
    return memory.value_or(nullptr);
  }

  static void OnRelease(void* context, void* memory, int64_t /*bytes*/) {
    if (memory == nullptr) return;
    Self(context).Note(Self(context).device_->Release(memory));
  }

  static int OnUpload(void* context, void* to, const void* from,
                      int64_t bytes) {
    if (bytes == 0) return 0;
    return Self(context).Note(
        Self(context).DeviceInOrder().Upload(to, from, bytes));
  }

  static int OnDownload(void* context, void* to, const void* from,
                        int64_t bytes) {
    if (bytes == 0) return 0;
    return Self(context).Note(
        Self(context).DeviceInOrder().Download(to, from, bytes));
  }

  static int OnLaunch(void* context, int32_t kernel, const int64_t blocks[3],
                      const int32_t threads[3], int32_t shared_bytes,
                      void** arguments) {
    CompiledSimulation& self = Self(context);
    CHECK(kernel >= 0 && kernel < self.program_->kernel_names.size());
    if (!self.failure_.ok()) return 1;
    if (blocks[0] <= 0 || blocks[1] <= 0 || blocks[2] <= 0) return 0;
    return self.Note(
        self.Launch({.kernel = kernel,
                     .blocks = {blocks[0], blocks[1], blocks[2]},
                     .threads = {threads[0], threads[1], threads[2]},
                     .shared_bytes = shared_bytes,
                     .arguments = arguments}));
  }

  static int OnEncodeTensorMap(void* context, const lamina_tensor* tensor,
                               void* map) {
    return Self(context).Note(
        Self(context).device_->EncodeTensorMap(*tensor, map));
  }

  static int OnPoll(void* context) {
    return Self(context).Note(Self(context).Poll());
  }

  static int OnPass(void* context, int repeat, int64_t pass, bool after) {
    if (Self(context).has_watcher())
      Self(context).Note(Self(context).FinishSharedLaunches());
    const absl::StatusOr<bool> last =
        Self(context).NotePass(repeat, pass, after);
    if (Self(context).Note(last.status()) != 0) return LAMINA_HOST_FAILED;
    return *last ? LAMINA_STOPPED : LAMINA_OK;
  }

  static int OnBeginExchange(void* context, const lamina_message* messages,
                             int32_t count) {
    return Self(context).Note(
        Self(context).exchanger_.Begin({messages, static_cast<size_t>(count)}));
  }

  static int OnEndExchange(void* context) {
    return Self(context).Note(Self(context).exchanger_.End());
  }

  static int OnReduce(void* context, double* values, int64_t count,
                      int32_t op) {
    return Self(context).Note(Self(context).exchanger_.part().world->Reduce(
        {values, static_cast<size_t>(count)},
        static_cast<lamina_reduction>(op)));
  }

  const std::shared_ptr<const CompiledProgram> program_;
  std::vector<const char*> names_;
  const step::Table table_;
  step::ThreadTeam threads_;
  const std::unique_ptr<Device> device_;
  std::unique_ptr<SharedLaunches::Queue> queue_;
  Exchanger exchanger_;
  const ir::Bindings bindings_;
  const lamina_host host_ = {.context = this,
                             .allocate = OnAllocate,
                             .release = OnRelease,
                             .upload = OnUpload,
                             .download = OnDownload,
                             .launch = OnLaunch,
                             .encode_tensor_map = OnEncodeTensorMap,
                             .poll = OnPoll,
                             .begin_exchange = OnBeginExchange,
                             .end_exchange = OnEndExchange,
                             .reduce = OnReduce};
  std::vector<int64_t> point_counts_;
  std::vector<const double*> coordinates_;
  lamina_setup setup_ = {};
  lamina_state* state_ = nullptr;
  void* frames_ = nullptr;  // From ReserveFrames.
  absl::Status failure_;
  bool is_lending_ = false;
  Snapshot snapshot_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Simulation>> StartSimulation(
    std::shared_ptr<const CompiledProgram> program,
    std::unique_ptr<Device> device, const ir::Bindings& bindings,
    const StartOptions& options) {
  if (options.threads < 0 || options.threads > kMaxThreads) {
    return ir::UserError(
        {}, absl::StrCat("cannot run on ", options.threads, " threads"),
        absl::StrCat("give --threads a number from 1 to ", kMaxThreads));
  }
  auto simulation = std::make_unique<CompiledSimulation>(
      std::move(program), std::move(device), bindings, options);
  LAMINA_RETURN_IF_ERROR(simulation->Create(
      options.part.world.get(),
      dynamic_cast<const CompiledSimulation*>(options.lender)));
  return simulation;
}

}  // namespace lamina::runtime
