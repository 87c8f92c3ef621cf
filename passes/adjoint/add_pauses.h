// Adds an empty repeat wherever the host must move a value for the adjoint,
// since no statement can. The host is called at each pass of a repeat.
//
//   sample p = u;  inject v += p*p;  sample p = v
//   --->   sample p = u;  inject v += p*p;  repeat 1 {};  sample p = v
//
// There it keeps the row that the injection saw. A nest that reads a reduction
// or a series gets one in front, where its adjoint goes from an array back to
// the grid.
#ifndef LAMINA_PASSES_ADJOINT_ADD_PAUSES_H_
#define LAMINA_PASSES_ADJOINT_ADD_PAUSES_H_

#include <set>
#include <string>

#include "ir/program.h"
#include "passes/adjoint/activity.h"
#include "passes/adjoint/question.h"

namespace lamina::passes::adjoint {

ir::Program AddPauses(ir::Program program, const Question& question);

// The reductions and series whose adjoints the nest's adjoint adds to.
std::set<std::string> ActiveScalars(const ir::Nest& nest, Activity& activity);

}  // namespace lamina::passes::adjoint

#endif  // LAMINA_PASSES_ADJOINT_ADD_PAUSES_H_
