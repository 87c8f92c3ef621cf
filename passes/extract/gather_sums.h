// Brings together the candidates among a sum's terms, so that they form one
// compound candidate wherever they were written.
//
//   u.dx + w - v.dy   --- x|y --->   (u.dx - v.dy) + w
#ifndef LAMINA_PASSES_EXTRACT_GATHER_SUMS_H_
#define LAMINA_PASSES_EXTRACT_GATHER_SUMS_H_

#include <vector>

#include "ir/program.h"
#include "passes/extract/candidates.h"

namespace lamina::passes {

std::vector<ir::Equation> GatherSums(std::vector<ir::Equation> equations,
                                     const Candidates& candidates);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_GATHER_SUMS_H_
