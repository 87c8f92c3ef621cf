#include "runtime/shared_launches.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ir/status_macros.h"
#include "runtime/device.h"

namespace lamina::runtime {
namespace {

// A few milliseconds of work, for which the threads meet once.
constexpr size_t kMostHeld = 256;

thread_local SharedLaunches* joined = nullptr;

// The items whose key is the commonest.
template <typename T, typename Key>
std::vector<T> Majority(const std::vector<T>& items, const Key& key) {
  const auto commonest = key(std::ranges::max(items, {}, [&](const T& item) {
    return std::ranges::count(items, key(item), key);
  }));
  std::vector<T> majority = items;
  std::erase_if(majority,
                [&](const T& item) { return key(item) != commonest; });
  return majority;
}

}  // namespace

SharedLaunches::Member::Member(SharedLaunches& all) : all_(all) {
  joined = &all;
}

SharedLaunches::Member::~Member() {
  joined = nullptr;
  const std::scoped_lock lock(all_.mutex_);
  --all_.members_;
  all_.StartIfAllWait();
}

SharedLaunches* SharedLaunches::OfThisThread() { return joined; }

absl::Status SharedLaunches::Queue::Add(const KernelLaunch& launch, int count) {
  // The launches go to another stream than the simulation's own work.
  if (!std::exchange(is_running_, true)) LAMINA_RETURN_IF_ERROR(own_.Wait());
  std::vector<uint64_t> row(1 + count);
  row[0] = launch.blocks[0] | launch.blocks[2] << 32;
  for (int i = 0; i < count; ++i)
    std::memcpy(&row[1 + i], launch.arguments[i], sizeof(uint64_t));
  held_.push_back({launch, std::move(row)});
  ++launches_[launch.kernel];
  return held_.size() < kMostHeld ? absl::OkStatus()
                                  : all_.Submit(*this, /*finishes=*/false);
}

absl::Status SharedLaunches::Queue::Finish() {
  return std::exchange(is_running_, false)
             ? all_.Submit(*this, /*finishes=*/true)
             : absl::OkStatus();
}

double SharedLaunches::Queue::KernelSeconds(int kernel) const {
  const auto own = launches_.find(kernel);
  if (own == launches_.end()) return 0;
  const std::scoped_lock lock(all_.mutex_);
  return runner_.device->KernelSeconds(kernel) *
         static_cast<double>(own->second) /
         static_cast<double>(std::max<int64_t>(runner_.launches[kernel], 1));
}

absl::StatusOr<std::unique_ptr<SharedLaunches::Queue>> SharedLaunches::Open(
    std::shared_ptr<const void> program, const DeviceFactory& make_device,
    Device& own) {
  const std::scoped_lock lock(mutex_);
  Runner& runner = runners_[std::move(program)];
  if (runner.device == nullptr) {
    LAMINA_ASSIGN_OR_RETURN(runner.device, make_device());
    runner.device->SetTiming(true);
  }
  return std::make_unique<Queue>(*this, runner, own);
}

absl::Status SharedLaunches::Runner::Upload(const std::vector<uint64_t>& rows) {
  const auto bytes = static_cast<int64_t>(rows.size() * sizeof rows[0]);
  if (bytes > table_bytes) {
    if (table != nullptr)
      LAMINA_RETURN_IF_ERROR(device->Release(std::exchange(table, nullptr)));
    LAMINA_ASSIGN_OR_RETURN(void* memory, device->Allocate(2 * bytes));
    table = static_cast<uint64_t*>(memory);
    table_bytes = 2 * bytes;
  }
  LAMINA_ASSIGN_OR_RETURN(char* staged, device->NextStagingBuffer(table_bytes));
  if (staged == nullptr) return device->Upload(table, rows.data(), bytes);
  std::memcpy(staged, rows.data(), bytes);
  return device->UploadStaged(table, staged, bytes);
}

absl::Status SharedLaunches::Submit(Queue& queue, bool finishes) {
  std::unique_lock lock(mutex_);
  if (!queue.held_.empty()) {
    waiting_.push_back(&queue);
    StartIfAllWait();
    started_.wait(lock, [&queue] { return queue.held_.empty(); });
  }
  if (finishes) failure_.Update(queue.runner_.device->Wait());
  return failure_;
}

void SharedLaunches::StartIfAllWait() {
  if (waiting_.empty() || std::ssize(waiting_) < members_) return;
  if (failure_.ok())
    failure_ = Start(Majority(waiting_, [](Queue* q) { return &q->runner_; }));
  std::erase_if(waiting_, [this](Queue* queue) {
    if (failure_.ok() && queue->next_ < queue->held_.size()) return false;
    queue->held_.clear();
    queue->next_ = 0;
    return true;
  });
  started_.notify_all();
}

// It stops once a queue is empty, whose thread may have more to share. A queue
// that is out of step waits until the others come round to its kernel.
absl::Status SharedLaunches::Start(const std::vector<Queue*>& queues) {
  const auto next_kernel = [](Queue* q) {
    return q->held_[q->next_].launch.kernel;
  };
  std::vector<uint64_t> rows;
  std::vector<std::pair<KernelLaunch, size_t>> launches;
  while (std::ranges::all_of(
      queues, [](Queue* q) { return q->next_ < q->held_.size(); })) {
    const std::vector<Queue*> sharers = Majority(queues, next_kernel);
    KernelLaunch whole = sharers[0]->held_[sharers[0]->next_].launch;
    const size_t first_row = rows.size();
    for (Queue* queue : sharers) {
      const Queue::Held& held = queue->held_[queue->next_++];
      rows.insert(rows.end(), held.row.begin(), held.row.end());
      for (int i = 0; i < 3; ++i)
        whole.blocks[i] = std::max(whole.blocks[i], held.launch.blocks[i]);
    }
    whole.blocks[1] = std::ssize(sharers);
    launches.emplace_back(whole, first_row);
  }
  Runner& runner = queues[0]->runner_;
  std::vector<const Device*> owners;
  owners.reserve(queues.size());
  for (const Queue* queue : queues) owners.push_back(&queue->own_);
  runner.device->AdmitMemoryOf(owners);
  LAMINA_RETURN_IF_ERROR(runner.Upload(rows));
  for (auto [launch, first_row] : launches) {
    const uint64_t* table = runner.table + first_row;
    void* arguments[] = {static_cast<void*>(&table)};
    launch.arguments = arguments;
    LAMINA_RETURN_IF_ERROR(runner.device->Launch(launch));
    ++runner.launches[launch.kernel];
  }
  runner.device->AdmitMemoryOf({});
  return absl::OkStatus();
}

}  // namespace lamina::runtime
