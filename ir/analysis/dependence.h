// Whether a loop order computes what its stage means.
#ifndef LAMINA_IR_ANALYSIS_DEPENDENCE_H_
#define LAMINA_IR_ANALYSIS_DEPENDENCE_H_

#include <vector>

#include "absl/status/status.h"
#include "ir/loop.h"
#include "ir/stage.h"

namespace lamina::ir {

// A UserError, at the guilty loop, if running `stage` with `loops` (outermost
// first) could reorder two accesses to one element, one of them a write. The
// original order is that of the box. Only a nest can be refused.
//
//   A[i, j] = A[i-1, j+1]     reorder(j, i) and parallelize(i) are refused
//
//  - Updates with `+=` of an array that the nest does not otherwise touch may
//    be reordered, but not shared between threads. A vector loop may carry them
//    if their target leaves its dimension out.
//  - A parallel loop ends before the loop around it goes on. Bound loops never
//    wait for each other, so no dependence may cross one at any level.
//  - An innermost vector loop runs an assignment on all lanes, loads first,
//    before the next. It may carry the dependences that this preserves.
absl::Status CheckDependences(const Stage& stage,
                              const std::vector<Loop>& loops);

}  // namespace lamina::ir

#endif  // LAMINA_IR_ANALYSIS_DEPENDENCE_H_
