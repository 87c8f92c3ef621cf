// One run of a program, whether interpreted or compiled.
#ifndef LAMINA_RUNTIME_SIMULATION_H_
#define LAMINA_RUNTIME_SIMULATION_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {

struct KernelTime {
  std::string name;
  double seconds = 0;
  int64_t passes = 0;         // How often it ran, if it is inside a repeat.
  double skipped_points = 0;  // On all ranks.
};

// Write the inputs, fill in the other defaults in order of declaration, prepare
// and advance. A name is that of a field, an array, a point set or a reduction.
// Level 0 is the newest and -1 the one before, down to 1 - time_order. A
// field's buffer has no gaps, and covers this process's part of the padded
// grid.
class Simulation {
 public:
  // Is lent host memory for the length of the call.
  using Visitor = std::function<absl::Status(const lamina_buffer&)>;

  virtual ~Simulation() = default;

  // `fill` must set every element.
  virtual absl::Status Write(const std::string& name, int level,
                             const Visitor& fill) = 0;
  virtual absl::Status Read(const std::string& name, int level,
                            const Visitor& take) = 0;
  // The storage itself, with its gaps, if all of it lies on the GPU with this
  // number. No work is using it until the simulation's next call.
  virtual absl::StatusOr<std::optional<lamina_buffer>> BufferOnGpu(
      int /*gpu*/, const std::string& /*name*/, int /*level*/,
      bool /*writes*/) {
    return std::nullopt;
  }
  virtual absl::Status FillDefault(const std::string& name) = 0;
  virtual absl::Status Prepare() = 0;
  // Runs the steps first <= n < last in the program's direction, until one
  // stops the run, and waits for them.
  virtual absl::Status Advance(int64_t first, int64_t last) = 0;
  virtual absl::StatusOr<bool> IsFinite(const std::string& name) = 0;
  // Time in each kernel of the time loop so far; empty if it is not measured.
  // Every rank must call it.
  virtual std::vector<KernelTime> KernelTimes() = 0;

  // Starts to copy the newest level to the host, if that can go on beside later
  // steps. The next Advance or ReadSnapshot then calls `ready`, inside which
  // Read gives the values of now. One snapshot is under way at a time.
  virtual absl::StatusOr<bool> TakeSnapshot(
      const std::string& /*name*/,
      const std::function<absl::Status()>& /*ready*/) {
    return false;
  }
  virtual absl::Status ReadSnapshot() { return absl::OkStatus(); }

  // Frees what steps change. It can then only be a StartOptions::lender.
  virtual void KeepOnlyConstants() {}
  // Whether those values are a lender's, and so must not be written.
  virtual bool Borrows(const std::string& /*name*/) { return false; }

  // A checkpoint is all that later steps depend on, but for the constants and
  // the rows of points.
  virtual int64_t CheckpointBytes() = 0;
  virtual absl::Status Save(char* checkpoint) = 0;
  virtual absl::Status Restore(const char* checkpoint) = 0;

  // As their namesakes in runtime/step/step.h. A frame has no bytes if it can
  // only be copied, by Read and Write.
  virtual int64_t FrameBytes(const std::string& /*name*/) { return 0; }
  virtual absl::Status LendFrames(const std::string& /*name*/, char* /*frames*/,
                                  int64_t /*first*/, bool /*stale*/) {
    return absl::InternalError("this simulation borrows no frames");
  }
  // On a GPU, frames are lent from its memory. This gives some that is zero, in
  // place of what it gave before, and the next lets another simulation use it.
  virtual absl::StatusOr<char*> ReserveFrames(int64_t /*bytes*/) {
    return nullptr;
  }
  virtual void AdmitFrames(const char* /*frames*/, int64_t /*bytes*/) {}
  // Is called before and after each pass, and may read and write fields. True
  // after a pass makes it the last.
  using PassWatcher =
      std::function<absl::StatusOr<bool>(int repeat, int64_t pass, bool after)>;
  void WatchPasses(PassWatcher watcher) { watcher_ = std::move(watcher); }

  // The step at which `stop` ended the last Advance.
  std::optional<int64_t> stopped_at() const { return stopped_at_; }
  // Is called between the passes of a repeat. If it returns false, Advance
  // gives a Cancelled status and the values are those of half a step.
  void SetPoll(std::function<bool()> poll) { poll_ = std::move(poll); }

 protected:
  absl::Status Poll() const {
    return !poll_ || poll_()
               ? absl::OkStatus()
               : absl::CancelledError("cancelled inside a repeat");
  }
  bool has_watcher() const { return static_cast<bool>(watcher_); }
  absl::StatusOr<bool> NotePass(int repeat, int64_t pass, bool after) const {
    return watcher_ ? watcher_(repeat, pass, after) : false;
  }
  void set_stopped_at(std::optional<int64_t> step) { stopped_at_ = step; }

 private:
  std::optional<int64_t> stopped_at_;
  std::function<bool()> poll_;
  PassWatcher watcher_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_SIMULATION_H_
