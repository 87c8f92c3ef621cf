// Gives a GPU's balanced loop the step that fills the card. The host works it
// out for each launch.
//
//   128 planes in chunks of 64, on 16 tiles:  32 blocks
//       --->   chunks of 8:  256 blocks, where 264 can run at once
#ifndef LAMINA_PASSES_LOWER_SIZE_CHUNKS_H_
#define LAMINA_PASSES_LOWER_SIZE_CHUNKS_H_

#include "ir/module.h"
#include "ir/target.h"

namespace lamina::passes {

// The function has its launch's shape and its shared memory.
void SizeChunks(const ir::Target& target, ir::Function& function);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_LOWER_SIZE_CHUNKS_H_
