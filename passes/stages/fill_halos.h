// Fills the halos of edge and periodic fields before they are read, unless they
// are known to be up to date. Halos of zeros are never written.
//
//   out = u.dx   --->   u[x] = u[x % size.x] over [-1, 0) and [size.x, size.x +
//   1)
//                       out = u.dx
#ifndef LAMINA_PASSES_STAGES_FILL_HALOS_H_
#define LAMINA_PASSES_STAGES_FILL_HALOS_H_

#include "ir/program.h"
#include "ir/stage.h"

namespace lamina::passes {

ir::StagedProgram FillHalos(ir::StagedProgram staged,
                            const ir::Program& program);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_FILL_HALOS_H_
