// Puts a barrier wherever a block's threads could read shared memory that has
// not all arrived, or overwrite what one of them is still reading.
//
//   for k                          for k
//     shared: overwrite, arrive A    barrier
//     A[...] = ...          --->     A[...] = ...
//     shared: read A                 barrier
//     C[...] += A[...]               C[...] += A[...]
#ifndef LAMINA_PASSES_LOWER_PLACE_BARRIERS_H_
#define LAMINA_PASSES_LOWER_PLACE_BARRIERS_H_

#include "ir/module.h"

namespace lamina::passes {

// No ir::SharedUse is left.
ir::Function PlaceBarriers(ir::Function function);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_LOWER_PLACE_BARRIERS_H_
