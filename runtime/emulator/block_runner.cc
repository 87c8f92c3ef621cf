#include "runtime/emulator/block_runner.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "runtime/device.h"
#include "runtime/emulator/emulator_abi.h"
#include "runtime/emulator/fiber.h"
#include "runtime/emulator/tensor_map.h"
#include "runtime/host/host_device.h"
#include "runtime/host/host_memory.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {
namespace {

// Bytes of this value are a NaN as float and as double.
constexpr int kPoison = 0xff;
constexpr int kNotWaiting = -1;

struct PendingCopy {
  void* to;
  const void* from;
  int bytes;
  int64_t group;
};

struct PendingBox {
  char* to;
  int bytes;
  std::vector<TensorRow> rows;
};

BlockRunner& Self(void* context) { return *static_cast<BlockRunner*>(context); }

}  // namespace

// Runs threads one after another until one waits at a barrier, so a kernel with
// no barrier needs only one fiber.
struct BlockRunner::Worker {
  explicit Worker(BlockRunner& runner) : fiber([&runner] { runner.Work(); }) {}

  Fiber fiber;
  std::array<int, 3> thread = {};
  int barrier_line = kNotWaiting;
  std::vector<PendingCopy> copies;
  int64_t committed_groups = 0;
  std::vector<PendingBox> boxes;
};

BlockRunner::BlockRunner(const HostDevice& global, HostMemory shared,
                         bool reverse_order, LoadObserver on_load)
    : global_(global),
      on_load_(std::move(on_load)),
      shared_(std::move(shared)),
      reverse_order_(reverse_order),
      view_{.shared = shared_.data(),
            .reversed = reverse_order,
            .context = this} {
  view_.barrier = [](void* context, int line) { Self(context).Barrier(line); };
  view_.check_access = [](void* context, const void* address, int bytes) {
    Self(context).CheckAccess(address, bytes);
  };
  view_.copy_async = [](void* context, void* to, const void* from, int bytes) {
    Self(context).CopyAsync(to, from, bytes);
  };
  view_.commit_copies = [](void* context) {
    ++Self(context).running_->committed_groups;
  };
  view_.wait_copies = [](void* context, int pending) {
    Self(context).WaitCopies(pending);
  };
  view_.copy_tensor = [](void* context, void* to, int bytes, const void* map,
                         const int* first) {
    Self(context).CopyTensor(static_cast<char*>(to), bytes,
                             *static_cast<const lamina_tensor*>(map), first);
  };
  view_.wait_tensors = [](void* context) { Self(context).WaitTensors(); };
  if (!on_load_) return;
  view_.note_load = [](void* context, const void* address, int bytes) {
    Self(context).NoteLoad(address, bytes);
  };
}

BlockRunner::~BlockRunner() = default;

absl::Status BlockRunner::Run(const lamina_emulated_kernel& kernel,
                              const KernelLaunch& launch,
                              const std::array<int, 3>& block) {
  kernel_ = &kernel;
  launch_ = &launch;
  threads_ = launch.threads[0] * launch.threads[1] * launch.threads[2];
  started_ = finished_ = 0;
  std::ranges::copy(block, view_.block);
  std::memset(shared_.data(), kPoison, launch.shared_bytes);
  RunThreads();
  if (fault_.empty()) return absl::OkStatus();
  workers_.clear();  // They are stuck inside the kernel.
  return absl::InternalError(absl::StrCat("block (", absl::StrJoin(block, ", "),
                                          "): ", std::exchange(fault_, "")));
}

void BlockRunner::RunThreads() {
  for (int next = 0; started_ < threads_ && fault_.empty(); ++next) {
    if (next == workers_.size()) {
      workers_.push_back(std::make_unique<Worker>(*this));
    }
    Resume(*workers_[next]);
  }
  while (finished_ < threads_ && fault_.empty()) {
    CheckBarrier();
    for (int next = 0; next < threads_ && fault_.empty(); ++next) {
      Resume(*workers_[next]);
    }
  }
}

void BlockRunner::Resume(Worker& worker) {
  running_ = &worker;
  std::ranges::copy(worker.thread, view_.thread);
  worker.fiber.Resume();
}

void BlockRunner::CheckBarrier() {
  int line = kNotWaiting;
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker->barrier_line == kNotWaiting) continue;
    if (line != kNotWaiting && worker->barrier_line != line) {
      fault_ = absl::StrCat("divergent barrier: threads wait at line ", line,
                            " and at line ", worker->barrier_line);
      return;
    }
    line = worker->barrier_line;
  }
  if (finished_ > 0) {
    fault_ = absl::StrCat("divergent barrier: ", finished_, " of ", threads_,
                          " threads ended while the rest wait at line ", line);
  }
}

void BlockRunner::Work() {
  Worker& worker = *running_;
  while (started_ < threads_) {
    const int index = reverse_order_ ? threads_ - 1 - started_ : started_;
    ++started_;
    const auto [width, height, depth] = launch_->threads;
    worker.thread = {index % width, index / width % height,
                     index / width / height};
    std::ranges::copy(worker.thread, view_.thread);
    worker.copies.clear();
    worker.committed_groups = 0;
    kernel_->run_thread(&view_, launch_->arguments);
    ++finished_;
  }
}

void BlockRunner::Barrier(int line) {
  Worker& worker = *running_;
  worker.barrier_line = line;
  worker.fiber.Yield();
  worker.barrier_line = kNotWaiting;
}

void BlockRunner::CheckAccess(const void* address, int bytes) {
  Require(reinterpret_cast<uintptr_t>(address) % bytes == 0, bytes,
          "is misaligned");
  Require(
      InShared(address, bytes) || global_.Owns(address, bytes) ||
          Within(address, bytes, running_->fiber.stack(), Fiber::kStackBytes),
      bytes, "is outside shared memory and every allocation");
}

void BlockRunner::CopyAsync(void* shared, const void* global, int bytes) {
  CheckAccess(shared, bytes);
  CheckAccess(global, bytes);
  Require(InShared(shared, bytes) && global_.Owns(global, bytes), bytes,
          "is asynchronous, but not from global to shared memory");
  NoteLoad(global, bytes);
  std::memset(shared, kPoison, bytes);
  running_->copies.push_back(
      {shared, global, bytes, running_->committed_groups});
}

void BlockRunner::WaitCopies(int pending) {
  std::vector<PendingCopy>& copies = running_->copies;
  const int64_t first_pending = running_->committed_groups - pending;
  auto copy = copies.begin();
  for (; copy != copies.end() && copy->group < first_pending; ++copy) {
    std::memcpy(copy->to, copy->from, copy->bytes);
  }
  copies.erase(copies.begin(), copy);
}

void BlockRunner::CopyTensor(char* shared, int bytes,
                             const lamina_tensor& tensor, const int* first) {
  Require(reinterpret_cast<uintptr_t>(shared) % 128 == 0 &&
              first[0] * tensor.element_bytes % 16 == 0,
          bytes, "is misaligned");
  Require(InShared(shared, bytes), bytes, "is outside shared memory");
  Require(bytes == tensor.element_bytes * tensor.box[0] * tensor.box[1] *
                       tensor.box[2],
          bytes, "differs from its box, so its wait would never end");
  std::memset(shared, kPoison, bytes);
  running_->boxes.push_back({shared, bytes, RowsOfBox(tensor, first)});
  for (const TensorRow& row : running_->boxes.back().rows)
    NoteLoad(row.from, row.bytes);
}

void BlockRunner::WaitTensors() {
  for (const PendingBox& box : std::exchange(running_->boxes, {})) {
    std::memset(box.to, 0, box.bytes);
    for (const TensorRow& row : box.rows)
      std::memcpy(box.to + row.offset, row.from, row.bytes);
  }
}

void BlockRunner::NoteLoad(const void* address, int bytes) const {
  if (on_load_ && bytes > 0 && global_.Owns(address, bytes))
    on_load_(launch_->kernel, address, bytes);
}

void BlockRunner::Require(bool holds, int bytes, const char* problem) {
  if (holds) return;
  fault_ = absl::StrCat("an access of ", bytes, " bytes by thread (",
                        absl::StrJoin(running_->thread, ", "), ") ", problem);
  running_->fiber.Yield();  // For good.
}

bool BlockRunner::InShared(const void* address, int bytes) const {
  return Within(address, bytes, shared_.data(), launch_->shared_bytes);
}

}  // namespace lamina::runtime
