// How far grid expressions reach, with their stencils still whole. A tap whose
// weight is zero reads nothing. Time is linear in the size of the DAG.
#ifndef LAMINA_IR_ANALYSIS_BOUNDS_H_
#define LAMINA_IR_ANALYSIS_BOUNDS_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/stage.h"
#include "ir/traverse.h"

namespace lamina::ir {

// The smallest box that holds some offsets. Both ends are included.
struct OffsetBox {
  Offset lowest = {};
  Offset highest = {};
  bool operator==(const OffsetBox&) const = default;
};

// For each node that `roots` need at one point, the offsets from that point at
// which the node is evaluated. A read's own subscripts are not counted.
ExprMap<OffsetBox> NeededOffsets(const std::vector<Expr>& roots);

// A name and a time level.
using ReadKey = std::pair<std::string, int>;

// How far from the point of evaluation `roots` read each name and level. No
// side is negative.
//
//   (b * p.dx).dx + p[x, y+1] at order 2:   b: x 1..1    p: x 2..2, y 0..1
std::map<ReadKey, Halo> ReadReach(const std::vector<Expr>& roots);

// The smallest halo that holds both.
Halo Union(const Halo& a, const Halo& b);

}  // namespace lamina::ir

#endif  // LAMINA_IR_ANALYSIS_BOUNDS_H_
