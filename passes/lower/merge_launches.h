// Gives the small functions between a GPU's sweeps one launch. Those that end a
// step share it with those that begin the next. Where one needs another's
// results, a new phase starts.
//
//   halo_u, update_u, inject_src, sample_rec, hold_u
//       --->   update_u
//              inject_src and sample_rec, then hold_u, then the next halo_u
#ifndef LAMINA_PASSES_LOWER_MERGE_LAUNCHES_H_
#define LAMINA_PASSES_LOWER_MERGE_LAUNCHES_H_

#include "ir/module.h"

namespace lamina::passes {

void MergeLaunches(ir::Module& module);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_LOWER_MERGE_LAUNCHES_H_
