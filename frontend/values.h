// Reads expressions as numbers, sizes and other values of a restricted kind.
// `what` names the value's role in messages, and `allowed` is what it may use.
#ifndef LAMINA_FRONTEND_VALUES_H_
#define LAMINA_FRONTEND_VALUES_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "frontend/scope.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/plan.h"
#include "ir/program.h"

namespace lamina::frontend {

absl::StatusOr<ir::Expr> Expression(const Syntax& node, Uses allowed,
                                    std::string_view what, Scope& scope,
                                    ir::Lattice location = {});

// The value of `e` with the defaults of the parameters, the spacings and `dt`;
// absent if it needs more than those.
std::optional<double> DefaultValue(ir::Expr e, const ir::Program& program);

// A finite number, by DefaultValue.
absl::StatusOr<double> Number(const Term& term, Uses allowed,
                              std::string_view what, Scope& scope);
absl::StatusOr<double> Number(const Syntax& node, Uses allowed,
                              std::string_view what, Scope& scope);
absl::StatusOr<double> Positive(const Syntax& node, Uses allowed,
                                std::string_view what, Scope& scope);
absl::StatusOr<int64_t> Whole(const Syntax& node, Uses allowed,
                              std::string_view what, int64_t least,
                              int64_t most, Scope& scope);
// An order of accuracy, which is even unless the stencil is one-sided.
absl::StatusOr<int> Accuracy(const Syntax& node, std::string_view what,
                             Scope& scope, bool one_sided = false);

// The count of an `every` or a `save`, for the settings that it is read for.
absl::StatusOr<int64_t> StepsBetween(const Syntax& node, std::string_view what,
                                     Scope& scope);

// `e` with scalars, coordinates and loop indices as variables; absent unless
// its coefficients are whole numbers within the limit.
std::optional<ir::Index> AsAffine(ir::Expr e);
absl::StatusOr<ir::Index> Affine(const Syntax& node, Uses allowed,
                                 std::string_view what, Scope& scope);
// Affine in parameters, and positive if it is a constant.
absl::StatusOr<ir::Index> Size(const Syntax& node, std::string_view what,
                               Scope& scope);

// FIRST_MAJOR, LAST_MAJOR or a tuple of strides.
absl::StatusOr<ir::Layout> LayoutValue(const Syntax& node, Scope& scope);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_VALUES_H_
