// Moves a sample of a field's oldest level to the start of the step, if nothing
// that it passes matters to it. That level can then be overwritten.
//
//   v.forward = v + p.dx;  sample rec = v
//       --->   sample rec = v;  v.forward = v + p.dx
#ifndef LAMINA_PASSES_STAGES_SAMPLE_EARLY_H_
#define LAMINA_PASSES_STAGES_SAMPLE_EARLY_H_

#include "ir/program.h"
#include "ir/stage.h"

namespace lamina::passes {

ir::StagedProgram SampleEarly(ir::StagedProgram staged,
                              const ir::Program& program);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_SAMPLE_EARLY_H_
