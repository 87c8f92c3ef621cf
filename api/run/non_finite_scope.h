// Lets a run carry on through values that are not finite.
#ifndef LAMINA_API_RUN_NON_FINITE_SCOPE_H_
#define LAMINA_API_RUN_NON_FINITE_SCOPE_H_

#include "absl/status/status.h"

namespace lamina::api {

// While one lives, this thread's inputs and runs report a NaN or an infinity to
// it and carry on. Like a floating-point mode, it belongs to the thread.
class NonFiniteScope {
 public:
  NonFiniteScope();
  ~NonFiniteScope();
  NonFiniteScope(const NonFiniteScope&) = delete;
  NonFiniteScope& operator=(const NonFiniteScope&) = delete;

  // Gives `error` back, unless it is a user error and a scope takes it.
  static absl::Status Report(absl::Status error);

  // The first error that it took, or OK.
  const absl::Status& first() const { return first_; }

 private:
  NonFiniteScope* outer_;
  absl::Status first_;
};

}  // namespace lamina::api

#endif  // LAMINA_API_RUN_NON_FINITE_SCOPE_H_
