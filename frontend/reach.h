// Checks on how far a placed expression reads from its point.
#ifndef LAMINA_FRONTEND_REACH_H_
#define LAMINA_FRONTEND_REACH_H_

#include <optional>

#include "absl/status/status.h"
#include "frontend/scope.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/program.h"

namespace lamina::frontend {

struct Evaluation {
  ir::Expr value;
  ir::Location where;
  const ir::Region* region = nullptr;  // Null: the whole grid.
  // A read that `value` must not make at any other point.
  std::optional<ir::Expr> overwritten = {};
};

// Refuses a value that reaches too far, that reads at other points what is
// being overwritten, or that is infinite where it is needed beyond the domain:
//
//   (p.dx/rho).dx   --->   the divisor is zero outside the domain
absl::Status CheckReach(const Evaluation& evaluation, Scope& scope);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_REACH_H_
