// Removes the temporaries, hoisted arrays and profiles that nothing reads.
//
//   r0 = u.dx;  r1 = u.dy;  out = r1.dy   --->   r1 = u.dy;  out = r1.dy
#ifndef LAMINA_PASSES_STAGES_DROP_UNREAD_H_
#define LAMINA_PASSES_STAGES_DROP_UNREAD_H_

#include "ir/stage.h"

namespace lamina::passes {

ir::StagedProgram DropUnread(ir::StagedProgram staged);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_DROP_UNREAD_H_
