// Gives a forward run back to its adjoint, from the last step to the first.
// What the tape does not hold is run again from a checkpoint.
#ifndef LAMINA_API_GRADIENT_HISTORY_H_
#define LAMINA_API_GRADIENT_HISTORY_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/execution.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/options.h"
#include "api/gradient/page_pool.h"
#include "api/gradient/pass_tape.h"
#include "api/gradient/subject.h"
#include "api/gradient/tape.h"
#include "api/gradient/tape_plan.h"
#include "api/job.h"
#include "api/report/summary.h"
#include "io/array.h"
#include "runtime/host/host_memory.h"
#include "runtime/simulation.h"

namespace lamina::api {

// Steps are counted from the start of the forward run, in its direction.
class History {
 public:
  // The arguments must outlive it.
  History(const Adjoint& adjoint, const GradientOptions& options)
      : adjoint_(adjoint), options_(options), passes_(adjoint.programs) {}
  History(const History&) = delete;
  History& operator=(const History&) = delete;
  ~History();

  // Allocates nothing.
  absl::Status Plan(const Subject& subject, const Job& job);
  // `forward` has not taken a step, and must outlive it.
  absl::Status Attach(Execution& forward);

  // Around each chunk of the forward run. The first gives how many steps it may
  // have.
  absl::StatusOr<int64_t> BeforeSteps(int64_t done, int64_t count);
  absl::Status AfterSteps(int64_t before, int64_t done);
  // The forward run has ended.
  absl::Status Close();

  void StartReverse(runtime::Simulation& reverse);
  // Readies the tape for at most `count` of the steps before `done`, and gives
  // how many. While steps are run again, `poll` can cancel.
  absl::StatusOr<int64_t> Recall(int64_t done, int64_t count,
                                 runtime::Simulation& reverse,
                                 const std::function<bool()>& poll);
  // Frees what can be recomputed.
  absl::Status EndReverse();

  int64_t steps() const { return plan_.steps; }
  // The numbers of the steps from one count to another.
  Steps Numbers(int64_t from, int64_t to) const;
  // With the steps that the latest reverse run took again.
  TapeSummary summary() const;

 private:
  struct Checkpoint {
    int64_t leaf;
    runtime::HostMemory state;
  };

  absl::Status Allocate();
  int64_t StartOf(int64_t leaf) const;
  // Decides where the next sweep saves and tapes.
  void Aim(int64_t from_leaf, int64_t target_leaf);
  absl::Status Save(int64_t leaf);
  absl::Status Recompute(int64_t leaf, const std::function<bool()>& poll);

  const Adjoint& adjoint_;
  const GradientOptions& options_;
  Execution* forward_ = nullptr;
  Footprint footprint_;
  Budget budget_;
  TapePlan plan_;
  // The first sweep only finds how many steps and passes there are.
  bool scouting_ = false;
  std::optional<PagePool::Pages> spare_;
  std::optional<Tape> tape_;
  PassTape passes_;
  std::vector<Checkpoint> checkpoints_;  // The first `saved_` are in use.
  int64_t saved_ = 0;
  // What the point sets start with, if a step reads what it then replaces.
  std::map<std::string, io::Array> rows_;
  std::vector<int64_t> to_save_;  // Leaves, in descending order.
  std::optional<int64_t> target_, taped_, playing_;
  int64_t recomputed_ = 0;
};

}  // namespace lamina::api

#endif  // LAMINA_API_GRADIENT_HISTORY_H_
