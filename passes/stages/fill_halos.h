// Brings halos up to date before they are read, unless they are known to be:
// from the field itself at the ends of the grid, and from the neighbouring
// processes elsewhere. After a write, it restores the samples that a mirror
// decides.
//
//   out = u.dx   --->   u[x] = u[x % size.x]  over [-1, 0) and past the end
//                       out = u.dx
#ifndef LAMINA_PASSES_STAGES_FILL_HALOS_H_
#define LAMINA_PASSES_STAGES_FILL_HALOS_H_

#include "ir/program.h"
#include "ir/stage.h"
#include "ir/target.h"

namespace lamina::passes {

ir::StagedProgram FillHalos(ir::StagedProgram staged,
                            const ir::Program& program,
                            const ir::Target& target);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_FILL_HALOS_H_
