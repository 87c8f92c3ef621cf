#include "api/run/non_finite_scope.h"

#include <utility>

#include "absl/status/status.h"

namespace lamina::api {
namespace {

thread_local NonFiniteScope* innermost = nullptr;

}  // namespace

NonFiniteScope::NonFiniteScope() : outer_(std::exchange(innermost, this)) {}

NonFiniteScope::~NonFiniteScope() { innermost = outer_; }

absl::Status NonFiniteScope::Report(absl::Status error) {
  if (innermost == nullptr || !absl::IsInvalidArgument(error)) return error;
  innermost->first_.Update(std::move(error));
  return absl::OkStatus();
}

}  // namespace lamina::api
