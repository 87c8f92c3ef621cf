// Makes "level n+1 starts as a copy of level n" true with as few copies as
// possible, and stores level n+1 over the oldest level where nothing needs that
// any more.
//
//   v.forward = v.forward + p.dx   --->   v.forward = v + p.dx, in one slot
#ifndef LAMINA_PASSES_STAGES_TIME_LEVELS_H_
#define LAMINA_PASSES_STAGES_TIME_LEVELS_H_

#include "ir/program.h"
#include "ir/stage.h"

namespace lamina::passes {

ir::StagedProgram AssignTimeLevels(ir::StagedProgram staged,
                                   const ir::Program& program);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_TIME_LEVELS_H_
