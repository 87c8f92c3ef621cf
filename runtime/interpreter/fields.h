// Equations and reductions over the grid.
#ifndef LAMINA_RUNTIME_INTERPRETER_FIELDS_H_
#define LAMINA_RUNTIME_INTERPRETER_FIELDS_H_

#include "ir/program.h"
#include "runtime/interpreter/state.h"

namespace lamina::runtime::interpreter {

void Run(const ir::Equation& equation, State& state);
void Run(const ir::Reduce& reduce, State& state);

// Gives every level up to 0 the field's default.
void FillField(const ir::Field& field, State& state);

// Sets the samples that a mirror decides. Whatever writes a level calls it.
void HoldEndSamples(const ir::Field& field, int level, State& state);

// Zeroes a level outside the field's regions.
void ClearOutsideRegions(const ir::Field& field, int level, State& state);

}  // namespace lamina::runtime::interpreter

#endif  // LAMINA_RUNTIME_INTERPRETER_FIELDS_H_
