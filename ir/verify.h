#ifndef LAMINA_IR_VERIFY_H_
#define LAMINA_IR_VERIFY_H_

#include "absl/status/status.h"
#include "ir/program.h"

namespace lamina::ir {

// Checks the invariants that ir/program.h states. A failure is an internal
// error: a fault in whatever built the program, not in the user's text.
absl::Status Verify(const Program& program);

}  // namespace lamina::ir

#endif  // LAMINA_IR_VERIFY_H_
