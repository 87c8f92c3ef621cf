// Turns small whole and half powers into products and square roots. Powers of
// scalars stay.
//
//   u**3 + v**-0.5   --->   u*u*u + 1/sqrt(v)
#ifndef LAMINA_PASSES_SIMPLIFY_LOWER_POWERS_H_
#define LAMINA_PASSES_SIMPLIFY_LOWER_POWERS_H_

#include <vector>

#include "ir/expr.h"

namespace lamina::passes {

std::vector<ir::Expr> LowerPowers(std::vector<ir::Expr> roots);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_SIMPLIFY_LOWER_POWERS_H_
