// Has the host work out where a launch's tile begins and ends. A GPU reads its
// arguments for nothing, but keeps what it derives from them in registers.
//
//   if y < min(size.y, tile.end.y)    --->    if y < y.end
#ifndef LAMINA_PASSES_OPTIMIZE_BIND_TILE_BOUNDS_H_
#define LAMINA_PASSES_OPTIMIZE_BIND_TILE_BOUNDS_H_

#include "ir/module.h"

namespace lamina::passes {

ir::Function BindTileBounds(ir::Function function, const ir::Module& module);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_OPTIMIZE_BIND_TILE_BOUNDS_H_
