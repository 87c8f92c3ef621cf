// Counts coordinates from the origin, where index 0 is in the padding or in
// another process's part, and writes out the depth into the padding.
//
//   coordinate_x(x)   --->   coordinate_x(x + first.x)
#ifndef LAMINA_PASSES_STAGES_PLACE_COORDINATES_H_
#define LAMINA_PASSES_STAGES_PLACE_COORDINATES_H_

#include "ir/program.h"
#include "ir/stage.h"
#include "ir/target.h"

namespace lamina::passes {

ir::StagedProgram PlaceCoordinates(ir::StagedProgram staged,
                                   const ir::Program& program,
                                   const ir::Target& target);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_PLACE_COORDINATES_H_
