#include "api/c/derivative.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/execution.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/objective.h"
#include "api/gradient/pullback.h"
#include "api/gradient/pushforward.h"
#include "api/gradient/subject.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/run/buffers.h"
#include "api/run/lent_array.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "runtime/lamina_abi.h"

namespace lamina::api::c {
namespace {

absl::Status CheckListed(const Variable& variable,
                         const std::vector<std::string>& names,
                         std::string_view what, const ir::Program& program) {
  for (const std::string& name : names) {
    const absl::StatusOr<Variable> listed = FindInput(name, program);
    if ((listed.ok() && *listed == variable) || name == variable.name)
      return absl::OkStatus();
  }
  return ir::UserError({},
                       absl::StrCat("'", Spelling(variable, program),
                                    "' is not among this derivative's ", what),
                       "name it when the derivative is asked for");
}

}  // namespace

std::pair<std::string_view, std::string> SplitRole(std::string_view name) {
  const size_t colon = name.find(':');
  if (colon == std::string_view::npos) return {{}, std::string(name)};
  return {name.substr(0, colon), std::string(name.substr(colon + 1))};
}

absl::Status Derivative::Add(std::string_view role, const Input& values,
                             const Job& job) {
  const ir::Program& program = op_.program.placed();
  const bool started = pullback_ || tangent_;
  if (role == "change" && !started) {
    LAMINA_ASSIGN_OR_RETURN(const Variable input,
                            FindInput(values.name(), program));
    LAMINA_RETURN_IF_ERROR(CheckListed(input, options_.wrt, "inputs", program));
    changes_.push_back(values);
    return absl::OkStatus();
  }
  if (role != "seed" && (role != "observed" || started)) {
    return ir::UserError({},
                         absl::StrCat("the run cannot take '", role, ":",
                                      values.name(), "' now"),
                         "give seed:, observed: and change: before it "
                         "finishes, and only seed: after");
  }
  LAMINA_ASSIGN_OR_RETURN(const Variable output,
                          FindVariable(values.name(), program));
  LAMINA_RETURN_IF_ERROR(CheckListed(output, options_.of, "outputs", program));
  return objective_.Add(
      role == "seed" ? Objective::Kind::kSeed : Objective::Kind::kObserved,
      values, program, job);
}

absl::Status Derivative::AddGradient(const Variable& input,
                                     const LentArray& array) {
  LAMINA_RETURN_IF_ERROR(
      CheckListed(input, options_.wrt, "inputs", op_.program.placed()));
  gradients_.emplace_back(input, array);
  return absl::OkStatus();
}

absl::StatusOr<Execution*> Derivative::Start(
    const Job& job, std::vector<absl::Status>& warnings) {
  const Program& program = op_.program;
  LAMINA_ASSIGN_OR_RETURN(Subject subject, FindSubject(program, job, options_));
  if (!changes_.empty()) {
    LAMINA_ASSIGN_OR_RETURN(
        tangent_, op_.derivatives->TangentFor(program, subject.question));
    LAMINA_ASSIGN_OR_RETURN(
        pushforward_, StartTangent(*tangent_, program.placed(), job, changes_));
    return &*pushforward_;
  }
  LAMINA_ASSIGN_OR_RETURN(
      auto adjoint, op_.derivatives->AdjointFor(program, subject.question));
  std::ranges::copy(
      WarnOfZeroGradients(adjoint->programs, program, subject, job),
      std::back_inserter(warnings));
  LAMINA_ASSIGN_OR_RETURN(
      pullback_, Pullback::Start(std::move(adjoint), std::move(subject), job,
                                 options_, std::exchange(objective_, {})));
  return &pullback_->forward();
}

absl::StatusOr<std::optional<Variable>> Derivative::ChangeOf(
    const Variable& output) const {
  if (!tangent_)
    return ir::UserError({}, "the run has no change of an input",
                         "give it change:NAME");
  LAMINA_RETURN_IF_ERROR(
      CheckListed(output, options_.of, "outputs", op_.program.placed()));
  return api::ChangeOf(output, *tangent_);
}

absl::Status Derivative::Pull(const Execution::Observer& observer) {
  const Objective seeds = std::exchange(objective_, {});
  const auto gradients = std::exchange(gradients_, {});
  if (!pullback_)
    return ir::UserError({}, "there is no tape to pull back through",
                         "finish the run first, with no changes");
  const auto put = [&gradients](const Variable& input,
                                const lamina_buffer& part) {
    for (const auto& [wanted, array] : gradients) {
      if (wanted != input) continue;
      if (array.buffer.element_bytes < part.element_bytes)
        LAMINA_RETURN_IF_ERROR(CheckFitsFloat32(part, input.name,
                                                "the array for its gradient",
                                                "give an array of float64"));
      LAMINA_RETURN_IF_ERROR(array.Cut(BoxOf(part)).CopyFrom(part));
    }
    return absl::OkStatus();
  };
  return pullback_->Pull(seeds, put, observer);
}

}  // namespace lamina::api::c
