// Leaves expressions in symbols alone to the host.
//
//   u*(dt/h_x) + sin(t)   --->   c0 = dt/h_x;  c1 = sin(t);  u*c0 + c1
#ifndef LAMINA_PASSES_STAGES_HOIST_SCALARS_H_
#define LAMINA_PASSES_STAGES_HOIST_SCALARS_H_

#include "ir/name_supply.h"
#include "ir/stage.h"

namespace lamina::passes {

ir::StagedProgram HoistScalars(ir::StagedProgram staged, ir::NameSupply& names);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_HOIST_SCALARS_H_
