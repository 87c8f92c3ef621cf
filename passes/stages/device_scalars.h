// Has a GPU finish its reductions itself, compute the scalars that depend on
// them, and decide when to stop. Ranks must meet on the host, so they do not.
//
//   reduce e               --->   lanes[j] += totals[32*i + j]   over i
//   stop if e < 1                 e[step] = e.on-device = the sum of lanes
//   u = u*c0, with c0 = 1/e       stop.flag = step + 1, if e.on-device < 1
//                                 c0.on-device = 1/e.on-device
//                                 u = u*c0
#ifndef LAMINA_PASSES_STAGES_DEVICE_SCALARS_H_
#define LAMINA_PASSES_STAGES_DEVICE_SCALARS_H_

#include "ir/program.h"
#include "ir/stage.h"
#include "ir/target.h"

namespace lamina::passes {

ir::StagedProgram KeepScalarsOnDevice(ir::StagedProgram staged,
                                      const ir::Program& program,
                                      const ir::Target& target);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_DEVICE_SCALARS_H_
