// The definition of the language: a placed program, evaluated as it stands.
//
// All storage and arithmetic are float64 whatever the program's dtype, except
// that an array holds only values of its own type.
#ifndef LAMINA_RUNTIME_INTERPRETER_INTERPRETER_H_
#define LAMINA_RUNTIME_INTERPRETER_INTERPRETER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "ir/bindings.h"
#include "ir/program.h"
#include "runtime/simulation.h"

namespace lamina::runtime {

// The most memory that Interpret and its run would hold, for bindings that
// ir::CheckBindings accepts. A double, since it may be absurd.
double InterpreterBytes(const ir::Program& program,
                        const ir::Bindings& bindings);

// A simulation whose storage is all zero, or what ir::CheckBindings refuses. It
// keeps its own copies of both arguments.
absl::StatusOr<std::unique_ptr<Simulation>> Interpret(
    const ir::Program& program, const ir::Bindings& bindings);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_INTERPRETER_INTERPRETER_H_
