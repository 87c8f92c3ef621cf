// Equations whose result would depend on the order of their points.
#ifndef LAMINA_IR_ANALYSIS_SELF_OVERLAP_H_
#define LAMINA_IR_ANALYSIS_SELF_OVERLAP_H_

#include <optional>

#include "ir/bindings.h"
#include "ir/expr.h"
#include "ir/program.h"

namespace lamina::ir {

// An offset at which `equation`, at some point of its region, reads a sample
// that it writes at another point, the field's `outside` included.
//
//   p = p[x, y+1] on y=(0, 1): none          on y=(0, 2): (0, 1)
std::optional<Offset> FindSelfOverlap(const Equation& equation,
                                      const Program& program,
                                      const Bindings& bindings);

}  // namespace lamina::ir

#endif  // LAMINA_IR_ANALYSIS_SELF_OVERLAP_H_
