// Divides once by each value.
//
//   a/d + b/d   --->   a*(1/d) + b*(1/d)
#ifndef LAMINA_PASSES_SIMPLIFY_SHARE_RECIPROCALS_H_
#define LAMINA_PASSES_SIMPLIFY_SHARE_RECIPROCALS_H_

#include <vector>

#include "ir/expr.h"

namespace lamina::passes {

std::vector<ir::Expr> ShareReciprocals(std::vector<ir::Expr> roots);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_SIMPLIFY_SHARE_RECIPROCALS_H_
