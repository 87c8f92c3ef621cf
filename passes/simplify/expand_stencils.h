// Writes stencils out as sums of shifted operands, and reorders nothing.
//
//   (a*u).dx   --->   (0.5*(a[x+1]*u[x+1]) - 0.5*(a[x-1]*u[x-1])) / h_x
#ifndef LAMINA_PASSES_SIMPLIFY_EXPAND_STENCILS_H_
#define LAMINA_PASSES_SIMPLIFY_EXPAND_STENCILS_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "ir/expr.h"
#include "ir/traverse.h"

namespace lamina::passes {

std::vector<ir::Expr> ExpandStencils(const std::vector<ir::Expr>& roots);

// At how many offsets the expansion would compute each node of `roots`. Gives
// up, quickly, if that would make more than about `limit` nodes.
std::optional<ir::ExprMap<int>> CountCopies(
    const std::vector<ir::Expr>& roots,
    int64_t limit = std::numeric_limits<int64_t>::max());

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_SIMPLIFY_EXPAND_STENCILS_H_
