// Everything of a module but its kernels' code, for runtime/step to walk.
#ifndef LAMINA_CODEGEN_MAKE_TABLE_H_
#define LAMINA_CODEGEN_MAKE_TABLE_H_

#include "ir/module.h"
#include "runtime/step/owned_table.h"

namespace lamina::codegen {

// With `checks_periods`, it refuses a run that changes a parameter which an
// `every` or a `save` follows.
step::OwnedTable MakeTable(const ir::Module& module,
                           bool checks_periods = false);

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_MAKE_TABLE_H_
