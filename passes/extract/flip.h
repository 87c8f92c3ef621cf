// Reorders nested stencils that commute, so that the `preferred` axes are
// innermost. Among equals x goes innermost, then y, then z.
//
//   (2*u.dx).dy   --- y preferred --->   (2*u.dy).dx
//
// Two stencils change places only if all that lies between them is factors that
// are constant along both their axes.
#ifndef LAMINA_PASSES_EXTRACT_FLIP_H_
#define LAMINA_PASSES_EXTRACT_FLIP_H_

#include <bitset>
#include <vector>

#include "ir/expr.h"
#include "ir/program.h"

namespace lamina::passes {

std::vector<ir::Equation> FlipStencils(std::vector<ir::Equation> equations,
                                       std::bitset<ir::kMaxAxes> preferred);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_FLIP_H_
