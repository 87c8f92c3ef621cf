// Reverse mode: three ordinary programs that give the gradient together.
//
//   u.forward = 2*u - u.backward + c**2*u.laplace;   sample rec = u
//
//   forward   tape = u.laplace, and the program as it was
//   reverse   A.forward = 2*A - A.backward + (c**2*A).laplace
//             inject A.forward += seed;   S += A.forward*tape
//   finish    gradient = 2*c*S
#ifndef LAMINA_PASSES_ADJOINT_ADJOINT_H_
#define LAMINA_PASSES_ADJOINT_ADJOINT_H_

#include "ir/program.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/question.h"

namespace lamina::passes {

AdjointPrograms MakeAdjoint(const ir::Program& program,
                            const Question& question);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_ADJOINT_ADJOINT_H_
