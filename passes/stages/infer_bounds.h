// Grows each computed buffer's box to what its readers need, and sizes halos.
//
//   r0 = p.dx;  out = r0.dx, at order 8
//       --->   r0 over [-4, size.x + 4);  r0 reaches 4 and p reaches 8
#ifndef LAMINA_PASSES_STAGES_INFER_BOUNDS_H_
#define LAMINA_PASSES_STAGES_INFER_BOUNDS_H_

#include "ir/stage.h"

namespace lamina::passes {

ir::StagedProgram InferBounds(ir::StagedProgram staged);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_INFER_BOUNDS_H_
