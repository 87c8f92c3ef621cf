// Early returns for absl::Status and absl::StatusOr.
#ifndef LAMINA_IR_STATUS_MACROS_H_
#define LAMINA_IR_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define LAMINA_RETURN_IF_ERROR(expression)                    \
  do {                                                        \
    if (absl::Status status_ = (expression); !status_.ok()) { \
      return status_;                                         \
    }                                                         \
  } while (false)

#define LAMINA_JOIN_TOKENS(a, b) a##b
#define LAMINA_RESULT_NAME(line) LAMINA_JOIN_TOKENS(result_, line)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` can be a declaration.
#define LAMINA_ASSIGN_OR_RETURN(target, ...)                 \
  auto LAMINA_RESULT_NAME(__LINE__) = (__VA_ARGS__);         \
  if (!LAMINA_RESULT_NAME(__LINE__).ok()) {                  \
    return std::move(LAMINA_RESULT_NAME(__LINE__)).status(); \
  }                                                          \
  target = *std::move(LAMINA_RESULT_NAME(__LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // LAMINA_IR_STATUS_MACROS_H_
