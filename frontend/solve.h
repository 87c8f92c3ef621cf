#ifndef LAMINA_FRONTEND_SOLVE_H_
#define LAMINA_FRONTEND_SOLVE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/program.h"

namespace lamina::frontend {

// The value of the read `target` that makes an expression zero. `nodes` is the
// expression's ir::PostOrder. No product is expanded.
//
//   m*(u.forward - u)/dt - f   --->   (m*(u/dt) + f)/(m*(1/dt))
absl::StatusOr<ir::Expr> Solve(const std::vector<ir::Expr>& nodes,
                               ir::Expr target, ir::Location where,
                               const ir::Program& program);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_SOLVE_H_
