// One run of an executable: its storage, its time loop and its results.
#ifndef LAMINA_API_EXECUTION_H_
#define LAMINA_API_EXECUTION_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/executable.h"
#include "api/job.h"
#include "api/names.h"
#include "api/summary.h"
#include "io/array.h"
#include "runtime/simulation.h"

namespace lamina::api {

struct Progress {
  int64_t done = 0;
  int64_t steps = 0;
  double seconds = 0;
};

class Execution {
 public:
  // Is called between chunks of steps. Returning false cancels the run.
  using Observer = std::function<bool(const Progress&)>;

  // Allocates, loads the inputs, fills in the defaults and prepares the loop.
  static absl::StatusOr<Execution> Start(const Executable& executable,
                                         const Job& job);

  // Runs the steps that are left. Values that stop being finite are a user
  // error. After a Cancelled status, another call carries on.
  absl::StatusOr<Summary> Finish(const Observer& observer = {});

  // `name` is like `u`, `u.backward`, `rec` or `rec.coordinates`.
  absl::StatusOr<io::Array> Read(std::string_view name);
  // Lends the values, with no copy unless they are stored in 16 bits. They may
  // be wider than `variable.type`.
  absl::Status Visit(const Variable& variable,
                     const runtime::Simulation::Visitor& take);

  // For stepping with no checks, as a timer does. Finish knows nothing of it.
  runtime::Simulation& simulation() { return *simulation_; }

 private:
  Execution(Executable executable, Job job)
      : executable_(std::move(executable)), job_(std::move(job)) {}

  const ir::Program& placed() const { return executable_.program().placed(); }
  absl::Status Fill(const Variable& variable);
  absl::Status CheckHalfConstants();
  absl::StatusOr<bool> IsFinite(const Variable& variable);
  absl::Status CheckFinite(bool with_points);
  absl::Status NotFinite(const Variable& variable);

  Executable executable_;
  Job job_;
  std::unique_ptr<runtime::Simulation> simulation_;
  int64_t done_ = 0;
  int64_t finite_until_ = 0;  // Steps that were done at the last check.
  double first_check_seconds_ = 0;
  Timing timing_;
};

}  // namespace lamina::api

#endif  // LAMINA_API_EXECUTION_H_
