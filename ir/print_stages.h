// Stages as text, for people. A node that is used twice is printed once.
//
//   stage update_u: grid float32, x in [0, size.x), cluster 0
//     # u.forward = u + a*u.dx
//     u@1[x] = u[x] + c0*(u[x+1] - u[x-1])
#ifndef LAMINA_IR_PRINT_STAGES_H_
#define LAMINA_IR_PRINT_STAGES_H_

#include <string>

#include "ir/stage.h"

namespace lamina::ir {

std::string ToString(const Action& action);
std::string ToString(const Stage& stage);
std::string ToString(const StagedProgram& staged);

}  // namespace lamina::ir

#endif  // LAMINA_IR_PRINT_STAGES_H_
