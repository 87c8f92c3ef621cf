// What a run needs for a derivative, in either mode.
#ifndef LAMINA_API_C_DERIVATIVE_H_
#define LAMINA_API_C_DERIVATIVE_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/c/operator.h"
#include "api/execution.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/objective.h"
#include "api/gradient/options.h"
#include "api/gradient/pullback.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/run/lent_array.h"

namespace lamina::api::c {

// A name such as "seed:rec", as its role and the rest. A plain name has no
// role.
std::pair<std::string_view, std::string> SplitRole(std::string_view name);

class Derivative {
 public:
  // `op` must outlive it.
  Derivative(const Operator& op, GradientOptions options)
      : op_(op), options_(std::move(options)) {}

  const GradientOptions& options() const { return options_; }
  Pullback* pullback() const { return pullback_.get(); }

  // `values` is named for its output or input.
  absl::Status Add(std::string_view role, const Input& values, const Job& job);
  absl::Status AddGradient(const Variable& input, const LentArray& array);

  // Compiles and allocates. It is in forward mode if it has been given changes.
  absl::StatusOr<Execution*> Start(const Job& job,
                                   std::vector<absl::Status>& warnings);
  // The variable of that run which holds an output's change, unless that is
  // zero.
  absl::StatusOr<std::optional<Variable>> ChangeOf(
      const Variable& output) const;
  absl::Status Pull(const Execution::Observer& observer);
  void Withdraw() {
    objective_ = {};
    gradients_.clear();
  }

 private:
  const Operator& op_;
  GradientOptions options_;
  Objective objective_;
  std::vector<Input> changes_;
  std::vector<std::pair<Variable, LentArray>> gradients_;
  std::unique_ptr<Pullback> pullback_;
  std::shared_ptr<const Tangent> tangent_;
  std::optional<Execution> pushforward_;
};

}  // namespace lamina::api::c

#endif  // LAMINA_API_C_DERIVATIVE_H_
