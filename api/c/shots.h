// What a run needs to be a survey.
#ifndef LAMINA_API_C_SHOTS_H_
#define LAMINA_API_C_SHOTS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/c/destination.h"
#include "api/c/lamina.h"
#include "api/c/operator.h"
#include "api/execution.h"
#include "api/input.h"
#include "api/outputs/economies.h"
#include "api/outputs/selection.h"
#include "api/report/summary.h"
#include "api/run/lent_array.h"
#include "api/survey/shot_inputs.h"
#include "api/survey/survey.h"
#include "api/survey/tally.h"
#include "runtime/lamina_abi.h"

namespace lamina::api::c {

// A name such as "seed:rec[3]", without its role and its shot.
std::string PlainName(std::string_view name);

// lamina.h describes its methods.
class Shots {
 public:
  // `op` must outlive it.
  Shots(const Operator& op, SurveyPlan plan, const Economies& economies)
      : op_(op), plan_(std::move(plan)), economies_(economies) {}

  // The caller may change it until the survey is open.
  SurveyPlan& plan() { return plan_; }
  bool is_open() const { return survey_ || ended_; }

  absl::Status AddInput(std::string_view name, Input input);

  absl::StatusOr<lamina_array> Shape(std::string_view name);
  absl::Status AddOutput(std::string_view name, const LentArray& array);
  absl::StatusOr<std::string> RunOne(int64_t shot,
                                     const std::vector<std::string>& outputs,
                                     const Execution::Observer& observer);
  absl::Status Accept(std::string_view results);
  absl::Status Finish(const Execution::Observer& observer);
  // Lets go of the inputs, and of the folder that work is kept in.
  void End();
  absl::StatusOr<std::string> Report(std::string_view kind);

 private:
  struct Output {
    Product product;
    std::optional<int64_t> shot;
    Selection selection;
  };

  absl::Status Open();
  absl::Status Start();
  absl::StatusOr<Output> Describe(std::string_view name);
  absl::Status Deliver(int64_t shot, int product, const lamina_buffer& part);
  absl::StatusOr<std::string> Explain(bool json);

  const Operator& fitted() const { return fitted_ ? *fitted_ : op_; }

  const Operator& op_;
  std::shared_ptr<const Operator> fitted_;  // If the shots need other periods.
  SurveyPlan plan_;
  const Economies& economies_;
  std::optional<Survey> survey_;
  // By product and shot. Those for all the shots have Tally::kSum.
  std::multimap<std::pair<int, int64_t>, Destination> buffers_;
  std::mutex checking_;  // Threads deliver shots at once.
  std::unique_ptr<Tally> tally_;
  bool ended_ = false;
  std::vector<absl::Status> warnings_;
  std::optional<Summary> summary_;
};

}  // namespace lamina::api::c

#endif  // LAMINA_API_C_SHOTS_H_
