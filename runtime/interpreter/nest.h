// Runs a loop nest one iteration at a time, in the order written.
#ifndef LAMINA_RUNTIME_INTERPRETER_NEST_H_
#define LAMINA_RUNTIME_INTERPRETER_NEST_H_

#include "ir/program.h"
#include "runtime/interpreter/state.h"

namespace lamina::runtime::interpreter {

void Run(const ir::Nest& nest, State& state);

}  // namespace lamina::runtime::interpreter

#endif  // LAMINA_RUNTIME_INTERPRETER_NEST_H_
