// One time step: its statements in order, its repeats, and its time levels.
#ifndef LAMINA_RUNTIME_INTERPRETER_STEP_H_
#define LAMINA_RUNTIME_INTERPRETER_STEP_H_

#include <functional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "runtime/interpreter/state.h"

namespace lamina::runtime::interpreter {

// Gives whether `stop` made it the last. `poll` follows each pass of a repeat.
absl::StatusOr<bool> RunStep(State& state,
                             const std::function<absl::Status()>& poll);

}  // namespace lamina::runtime::interpreter

#endif  // LAMINA_RUNTIME_INTERPRETER_STEP_H_
