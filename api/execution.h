// One run of an executable: its storage, its time loop and its results.
#ifndef LAMINA_API_EXECUTION_H_
#define LAMINA_API_EXECUTION_H_

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/executable.h"
#include "api/job.h"
#include "api/names.h"
#include "api/report/summary.h"
#include "api/run/frames.h"
#include "api/run/growth_check.h"
#include "api/run/storage.h"
#include "io/array.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::api {

struct Progress {
  int64_t done = 0;
  int64_t steps = 0;
  double seconds = 0;
};

// With several processes, every one makes the same calls. Each is lent its own
// part of a field, and the buffer's `offset` says where that lies.
class Execution {
 public:
  // Is called between chunks of steps. Returning false cancels the run.
  using Observer = std::function<bool(const Progress&)>;
  // Is lent each frame of a field with `save=` once, in no fixed order.
  using FrameSink = std::function<absl::Status(const Variable&, int64_t frame,
                                               const lamina_buffer&)>;
  // Is offered each frame first, while that is in the storage. If it takes the
  // frame from there and gives true, the sink does not get it.
  using FrameTaker =
      std::function<absl::StatusOr<bool>(const Variable&, int64_t frame)>;

  // May replace or add to a variable's values, before later defaults read them.
  using Filler = std::function<absl::Status(const Variable&, Storage&)>;

  // Follows a run, for its derivative. Steps are counted from the run's start.
  class Recorder {
   public:
    virtual ~Recorder() = default;
    // Gives how many of `count` steps may run at once.
    virtual absl::StatusOr<int64_t> BeforeSteps(int64_t done,
                                                int64_t count) = 0;
    virtual absl::Status AfterSteps(int64_t before, int64_t done) = 0;
    virtual bool Wants(const Variable& /*frames*/) const { return false; }
    // The frame has its axis.
    virtual absl::Status TakeFrame(const Variable& /*frames*/,
                                   const lamina_buffer& /*frame*/) {
      return absl::OkStatus();
    }
    virtual absl::Status Ended() { return absl::OkStatus(); }
  };

  // Allocates, loads the inputs, fills in the defaults and prepares the loop.
  // A `lender` is a run on a CPU with the same grid, parameters and constant
  // fields, which this one then shares and must not outlive.
  static absl::StatusOr<Execution> Start(const Executable& executable,
                                         const Job& job,
                                         const Filler& filler = {},
                                         const Execution* lender = nullptr);

  // Runs the steps that are left. Values that stop being finite are a user
  // error. After a Cancelled status another call carries on, unless the run
  // was cancelled inside a repeat. `caller_sink` gets the frames of the
  // `wanted` fields, or of all.
  absl::StatusOr<Summary> Finish(
      const Observer& observer = {}, const FrameSink& caller_sink = {},
      const std::function<bool(const Variable&)>& wanted = {},
      const FrameTaker& taker = {});

  // Like OutputShape, but `stop` leaves a forward run only the rows and frames
  // that it reached.
  std::vector<int64_t> Shape(const Variable& variable) const;

  // `name` is like `u`, `u.backward`, `rec` or `rec.coordinates`. Of a field
  // with `save=`, these two give the frame that is in memory.
  absl::StatusOr<io::Array> Read(std::string_view name);
  // Lends the values, with no copy unless they are stored in 16 bits or on
  // regions. They may be wider than `variable.type`.
  absl::Status Visit(const Variable& variable,
                     const runtime::Simulation::Visitor& take);

  // A coefficient out of range, a field that is finite but blowing up, or the
  // first value that is not finite in a job that does not check for those.
  const std::vector<absl::Status>& warnings() const { return warnings_; }

  // For stepping with no checks, as a timer does. Finish knows nothing of it.
  runtime::Simulation& simulation() { return storage_.simulation(); }

  Storage& storage() { return storage_; }

  void set_recorder(Recorder* recorder) { recorder_ = recorder; }
  int64_t steps_done() const { return timing_.steps; }
  // The steps that gathers, frames and reductions cover so far.
  int64_t Rows() const;
  // After Finish: runs steps again, from a state that the caller has restored.
  // It gives out no frames. If `poll` returns false, it is cancelled.
  absl::Status Replay(int64_t from, int64_t to,
                      const std::function<bool()>& poll);

 private:
  explicit Execution(Storage storage) : storage_(std::move(storage)) {}

  const ir::Program& placed() const { return storage_.placed(); }
  const Job& job() const { return storage_.job(); }
  // Where the run stands between two steps, after `done` of them.
  int64_t Boundary(int64_t done) const;
  // The steps in one pass of a loop that is tiled in time, or else 1.
  int64_t StepsPerPass() const;
  absl::Status Check(bool with_rows);
  // Runs at most `count` steps, and no further than the next frame.
  absl::StatusOr<int64_t> Advance(int64_t count, const FrameSink& sink);
  absl::Status Emit(const FrameStream& stream, int64_t frame,
                    const FrameSink& sink);
  absl::Status EmitFramesNotRun(const FrameSink& sink);
  absl::StatusOr<Summary> Summarize();

  Storage storage_;
  std::vector<FrameStream> frames_;
  GrowthCheck growth_;
  std::vector<absl::Status> warnings_;
  int64_t finite_until_ = 0;  // Steps that were done at the last check.
  bool inside_a_step_ = false;
  double first_check_seconds_ = 0;
  Timing timing_;
  Recorder* recorder_ = nullptr;
  FrameTaker taker_;  // During Finish.
  absl::Status not_finite_;
};

}  // namespace lamina::api

#endif  // LAMINA_API_EXECUTION_H_
