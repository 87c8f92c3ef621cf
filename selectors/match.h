// Decides which stencils a selector matches.
//
// A stencil is judged together with all the stencils inside it. Each chain of
// nesting, from it down to an innermost stencil, must equal some entry, and
// every stencil on the way must be of the selector's kind.
//
//   u.dy.dx            xy matches the whole, y the inner part, x nothing
//   (u.dx + v.dy).dz   xz|yz matches the whole
#ifndef LAMINA_SELECTORS_MATCH_H_
#define LAMINA_SELECTORS_MATCH_H_

#include <vector>

#include "ir/expr.h"
#include "ir/traverse.h"
#include "selectors/mode.h"

namespace lamina::selectors {

// Every stencil under `roots` that matches, even inside another match.
ir::ExprSet Matches(const Selector& selector,
                    const std::vector<ir::Expr>& roots);

}  // namespace lamina::selectors

#endif  // LAMINA_SELECTORS_MATCH_H_
