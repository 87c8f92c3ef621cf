// Moves the update of a field that is stored in layers into the sweep that
// reads it, if that reads it only at the same point.
//
//   zeta = b*zeta + a*u.dx2 on low, high   --->   z = where(within.low.high,
//   u.forward = u.dx2 + zeta                                b*zeta + a*u.dx2,
//   0)
//                                                 u.forward = u.dx2 + z
//                                                 zeta = z
#ifndef LAMINA_PASSES_STAGES_FUSE_LAYERS_H_
#define LAMINA_PASSES_STAGES_FUSE_LAYERS_H_

#include "ir/program.h"
#include "ir/stage.h"

namespace lamina::passes {

ir::StagedProgram FuseLayers(ir::StagedProgram staged,
                             const ir::Program& program);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_FUSE_LAYERS_H_
