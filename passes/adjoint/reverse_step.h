// The transpose of one step. Each value that a field takes has an adjoint,
// which is gathered in one statement from all that read the value. Readers in
// later steps have run already, so they stand as older time levels:
//
//   u.forward = 2*u - u.backward + c*u.dx2
//   --->   U.forward = 2*U - U.backward + (c*U).dx2
//
// If an equation divides by a constant field, as `solve` does, the adjoint is
// kept divided by it too. That saves a sweep and an array:
//
//   u.forward = (u + u.dx2)/m   --->   U.forward = (U + U.dx2)/m
#ifndef LAMINA_PASSES_ADJOINT_REVERSE_STEP_H_
#define LAMINA_PASSES_ADJOINT_REVERSE_STEP_H_

#include <cstddef>
#include <map>
#include <vector>

#include "ir/analysis/bounds.h"
#include "passes/adjoint/gather.h"
#include "passes/adjoint/transposer.h"

namespace lamina::passes::adjoint {

struct ReversedStep {
  Statements statements;
  // The adjoint of each level between two steps, from the levels up to 0.
  std::map<ir::ReadKey, std::vector<Term>> between;
  // What replaces the nest at each place of the forward run.
  std::map<size_t, Statements> nests;
};

ReversedStep ReverseStep(Transposer& t);

}  // namespace lamina::passes::adjoint

#endif  // LAMINA_PASSES_ADJOINT_REVERSE_STEP_H_
