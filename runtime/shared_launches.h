// Lets small simulations on one GPU, each run by a thread of its own, share the
// launches of their time loops.
//
// A thread holds its launches back until it has many, or needs their results.
// Once every thread is at that point, launches of the same kernel become one,
// with a row of a table for each. See
// codegen/prelude/gpu_shared_launches.inc.
#ifndef LAMINA_RUNTIME_SHARED_LAUNCHES_H_
#define LAMINA_RUNTIME_SHARED_LAUNCHES_H_

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "runtime/device.h"

namespace lamina::runtime {

class SharedLaunches {
  struct Runner;

 public:
  // Each of so many threads must come to be a Member, and then leave.
  explicit SharedLaunches(int threads) : members_(threads) {}

  // While it lives, the simulations that this thread starts take part.
  class Member {
   public:
    explicit Member(SharedLaunches& all);
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;
    ~Member();

   private:
    SharedLaunches& all_;
  };
  // Null unless this thread is a member.
  static SharedLaunches* OfThisThread();

  // One simulation's launches.
  class Queue {
   public:
    Queue(SharedLaunches& all, Runner& runner, Device& own)
        : all_(all), runner_(runner), own_(own) {}

    // The launch has one block along y, and `count` arguments of 8 bytes each.
    absl::Status Add(const KernelLaunch& launch, int count);
    // Waits until all have run. Call it before any other use of the
    // simulation's device.
    absl::Status Finish();
    // The time of the launches that it had a part in.
    double KernelSeconds(int kernel) const;

   private:
    friend class SharedLaunches;
    struct Held {
      KernelLaunch launch;
      std::vector<uint64_t> row;
    };

    SharedLaunches& all_;
    Runner& runner_;
    Device& own_;
    std::vector<Held> held_;
    size_t next_ = 0;  // The first that has not been started.
    bool is_running_ = false;
    std::map<int, int64_t> launches_;  // By kernel.
  };

  // `make_device` gives a device with the kernels of `program`, compiled to
  // share their launches.
  absl::StatusOr<std::unique_ptr<Queue>> Open(
      std::shared_ptr<const void> program, const DeviceFactory& make_device,
      Device& own);

 private:
  // Runs one program's shared launches.
  struct Runner {
    std::unique_ptr<Device> device;
    uint64_t* table = nullptr;  // On the device.
    int64_t table_bytes = 0;
    std::map<int, int64_t> launches;  // By kernel.

    absl::Status Upload(const std::vector<uint64_t>& rows);
  };

  absl::Status Submit(Queue& queue, bool finishes);
  // These two are called with the lock held.
  void StartIfAllWait();
  static absl::Status Start(const std::vector<Queue*>& queues);

  std::mutex mutex_;
  std::condition_variable started_;
  int members_;
  std::vector<Queue*> waiting_;
  std::map<std::shared_ptr<const void>, Runner> runners_;
  absl::Status failure_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_SHARED_LAUNCHES_H_
