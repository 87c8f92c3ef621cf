#ifndef LAMINA_FRONTEND_SUBSCRIPTS_H_
#define LAMINA_FRONTEND_SUBSCRIPTS_H_

#include "absl/status/statusor.h"
#include "frontend/scope.h"
#include "frontend/syntax.h"
#include "frontend/term.h"

namespace lamina::frontend {

// An array's element, `A[i, 2*j]`, or an offset on the grid, `u[x+1, y]`.
absl::StatusOr<const Term*> ResolveSubscript(const Syntax& node, Scope& scope);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_SUBSCRIPTS_H_
