// Resolves derivatives, time levels, `interp` and `stencil`.
#ifndef LAMINA_FRONTEND_DERIVATIVES_H_
#define LAMINA_FRONTEND_DERIVATIVES_H_

#include "absl/status/statusor.h"
#include "frontend/scope.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "ir/location.h"

namespace lamina::frontend {

// `e.name`, or the call `e.name(...)`.
absl::StatusOr<const Term*> ResolveAttribute(const Syntax& node, Scope& scope);
absl::StatusOr<const Term*> ResolveInterp(const Syntax& call, Scope& scope);
absl::StatusOr<const Term*> ResolveStencil(const Syntax& call, Scope& scope);

// `operand`, `steps` steps later. It must vary in time.
absl::StatusOr<const Term*> ShiftInTime(const Term* operand, int steps,
                                        ir::Location where, Scope& scope);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_DERIVATIVES_H_
