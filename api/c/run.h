// A run that is described one call at a time.
#ifndef LAMINA_API_C_RUN_H_
#define LAMINA_API_C_RUN_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "api/c/derivative.h"
#include "api/c/lamina.h"
#include "api/c/operator.h"
#include "api/c/shots.h"
#include "api/execution.h"
#include "api/gradient/options.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/options.h"
#include "api/outputs/economies.h"
#include "api/outputs/selection.h"
#include "api/report/summary.h"
#include "api/run/lent_array.h"
#include "api/survey/options.h"
#include "ir/program.h"

namespace lamina::api::c {

// lamina.h describes its methods.
class Run {
 public:
  explicit Run(std::shared_ptr<const Operator> op)
      : compiled_(op), op_(std::move(op)) {}

  const Operator& op() const { return *op_; }

  absl::Status Set(std::string_view key, absl::Span<const double> values);
  absl::Status AddValue(const std::string& name, double value);
  // `name` may have a role, which that of `input` lacks.
  absl::Status AddInput(std::string_view name, absl::StatusOr<Input> input);
  absl::Status Differentiate(GradientOptions options);
  absl::Status Trim(Economies economies);
  absl::Status MakeSurvey(SurveyOptions options);
  absl::StatusOr<Shots*> Survey();

  absl::StatusOr<lamina_array> Shape(std::string_view name);
  absl::Status AddOutput(std::string_view name, const LentArray& array);
  absl::Status Finish(const Execution::Observer& observer);
  absl::Status Pull(const Execution::Observer& observer);
  void Withdraw() {
    if (derivative_) derivative_->Withdraw();
    if (shots_) shots_->End();
  }
  absl::StatusOr<std::string> Report(std::string_view kind);

 private:
  struct Output {
    std::string name;
    Variable variable;
    LentArray array;
    Selection filled;  // The part that gets values.
    bool is_change = false;
  };

  const ir::Program& placed() const { return op_->program.placed(); }
  Settings& settings() { return shots_ ? shots_->plan().settings : settings_; }
  absl::Status CheckUnbound() const;
  absl::Status CheckUnstarted() const;
  absl::Status Bind();
  absl::Status Check();
  absl::Status CheckRole(std::string_view name) const;
  // What an output's name stands for, and its shape.
  absl::StatusOr<Output> Describe(std::string_view name);
  absl::Status CopyEndangeredFrames();
  absl::Status RunToEnd(Execution& execution,
                        const Execution::Observer& observer);
  absl::StatusOr<std::string> Explain(bool json);

  std::shared_ptr<const Operator> compiled_;
  std::shared_ptr<const Operator> op_;  // That, with the run's periods.
  Settings settings_ = {.keep_later_rows = true};
  Economies economies_;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  std::optional<Derivative> derivative_;
  std::optional<Shots> shots_;  // It takes over all that follows.

  // These appear in this order.
  std::optional<Job> job_;
  std::optional<std::vector<absl::Status>> warnings_;
  bool started_ = false;
  std::optional<Summary> summary_;
};

}  // namespace lamina::api::c

#endif  // LAMINA_API_C_RUN_H_
