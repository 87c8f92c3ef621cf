// Runs single shots of a survey, with their gradients if it has one.
#ifndef LAMINA_API_SURVEY_SHOT_RUNNER_H_
#define LAMINA_API_SURVEY_SHOT_RUNNER_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/executable.h"
#include "api/execution.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/options.h"
#include "api/gradient/subject.h"
#include "api/report/summary.h"
#include "api/survey/parcel.h"
#include "api/survey/survey.h"

namespace lamina::api {

class ShotRunner {
 public:
  // The arguments must outlive it. A survey with a gradient uses `derivatives`,
  // and any other `executable`.
  ShotRunner(const Survey& survey, const Executable* executable,
             Derivatives* derivatives)
      : survey_(survey), executable_(executable), derivatives_(derivatives) {}

  const Survey& survey() const { return survey_; }

  // Compiles a gradient, and decides how many of `shots` this process runs at
  // once. Gives the warnings.
  absl::StatusOr<std::vector<absl::Status>> Prepare(int64_t shots,
                                                    int ranks_on_machine = 1);
  int at_once() const { return at_once_; }
  // Threads take these in turn. There are none on a CPU.
  int gpus() const;
  // Counts what Prepare compiled for shots that share launches.
  void AddCompiling(Summary& summary) const;
  // That of a shot of no steps.
  Summary EmptySummary() const;

  // That many threads may call it together. It puts the shot's products in
  // `sink`, and leaves the caller to finish it there. A gradient's progress
  // counts the steps of both directions.
  absl::StatusOr<Summary> Run(int64_t shot, int threads, ShotSink& sink,
                              const Execution::Observer& observer,
                              ShotReport& report);

 private:
  class Emitter;

  absl::StatusOr<int> ShotsOnOneGpu() const;
  absl::Status CompileToShareLaunches(const Executable& executable);
  absl::StatusOr<std::vector<absl::Status>> PrepareGradient(
      int ranks_on_machine);
  absl::StatusOr<std::shared_ptr<const Adjoint>> AdjointFor(
      const Subject& subject);
  absl::StatusOr<Summary> RunGradient(Shot& shot, Emitter& emitter,
                                      const Execution::Observer& observer,
                                      ShotReport& report);

  const Survey& survey_;
  const Executable* executable_;
  Derivatives* derivatives_;
  int at_once_ = 1;
  double compile_seconds_ = 0;
  bool from_cache_ = true;
  // Lends the model, and what is hoisted from it, to every shot.
  std::optional<Execution> model_;
  GradientOptions gradient_;  // With one shot's share of the memory.
  std::shared_ptr<const Adjoint> first_adjoint_;
  std::mutex compiling_;
};

}  // namespace lamina::api

#endif  // LAMINA_API_SURVEY_SHOT_RUNNER_H_
