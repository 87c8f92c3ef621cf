// Gives each sweep a form for the core of the grid, where the depth into the
// padding and the fields of the layers are zero. See ir/cut.h.
//
//   u.dx2 + psi.dx - pad_x*u   --->   where(edge.x, u.dx2 + psi.dx - pad_x*u,
//                                           u.dx2)
#ifndef LAMINA_PASSES_STAGES_CUT_SWEEPS_H_
#define LAMINA_PASSES_STAGES_CUT_SWEEPS_H_

#include "ir/program.h"
#include "ir/stage.h"

namespace lamina::passes {

ir::StagedProgram CutSweeps(ir::StagedProgram staged,
                            const ir::Program& program);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_CUT_SWEEPS_H_
