// Stores what does not change in time, where reading it costs less than
// computing it from the fields.
//
//   u.forward = sin(a)*u*b   --->   prepare: k0 = sin(a)*b;  step: k0*u
#ifndef LAMINA_PASSES_STAGES_HOIST_INVARIANTS_H_
#define LAMINA_PASSES_STAGES_HOIST_INVARIANTS_H_

#include "ir/name_supply.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/target.h"

namespace lamina::passes {

ir::StagedProgram HoistInvariants(ir::StagedProgram staged,
                                  const ir::Program& program,
                                  const ir::Target& target,
                                  ir::NameSupply& names);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_HOIST_INVARIANTS_H_
