// Everything of a module but its kernels' code, for runtime/step to walk.
#ifndef LAMINA_CODEGEN_MAKE_TABLE_H_
#define LAMINA_CODEGEN_MAKE_TABLE_H_

#include "ir/module.h"
#include "runtime/step/owned_table.h"

namespace lamina::codegen {

// One that is `embedded` in a user's program refuses a run that changes a
// parameter which an `every` or a `save` follows. On a GPU it skips zeros only
// if asked, since the user may count on steps that never wait.
step::OwnedTable MakeTable(const ir::Module& module, bool embedded = false);

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_MAKE_TABLE_H_
