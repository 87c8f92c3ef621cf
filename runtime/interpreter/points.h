// Statements that move values between off-grid points and the grid.
#ifndef LAMINA_RUNTIME_INTERPRETER_POINTS_H_
#define LAMINA_RUNTIME_INTERPRETER_POINTS_H_

#include "ir/program.h"
#include "runtime/interpreter/state.h"

namespace lamina::runtime::interpreter {

// The most samples around a point along one axis.
inline constexpr int kSincTaps = 8;

void Run(const ir::Inject& inject, State& state);
void Run(const ir::Sample& sample, State& state);

}  // namespace lamina::runtime::interpreter

#endif  // LAMINA_RUNTIME_INTERPRETER_POINTS_H_
