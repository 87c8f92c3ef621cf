// Numbers the stages whose names are taken. A nest keeps its own.
//
//   update_u, update_u   --->   update_u, update_u_2
#ifndef LAMINA_PASSES_STAGES_NAME_STAGES_H_
#define LAMINA_PASSES_STAGES_NAME_STAGES_H_

#include "ir/stage.h"

namespace lamina::passes {

ir::StagedProgram MakeNamesUnique(ir::StagedProgram staged);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_NAME_STAGES_H_
