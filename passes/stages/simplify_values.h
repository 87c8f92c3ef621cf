// Expands every stencil. In grid stages it also factorises; the others keep the
// order of the source.
//
//   u.dx / m + v / m   --->   (c*(u[x+1] - u[x-1]) + v) / m
#ifndef LAMINA_PASSES_STAGES_SIMPLIFY_VALUES_H_
#define LAMINA_PASSES_STAGES_SIMPLIFY_VALUES_H_

#include "ir/program.h"
#include "ir/stage.h"

namespace lamina::passes {

ir::StagedProgram SimplifyValues(ir::StagedProgram staged,
                                 const ir::Program& program);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_SIMPLIFY_VALUES_H_
