// The host's sequences: kernels, and the actions between them.
#ifndef LAMINA_CODEGEN_PRINT_STEP_H_
#define LAMINA_CODEGEN_PRINT_STEP_H_

#include <string>
#include <vector>

#include "codegen/print_expr.h"
#include "codegen/writer.h"
#include "ir/module.h"

namespace lamina::codegen {

// The place of a buffer in Module::allocations.
int BufferNumber(const ir::Module& module, const std::string& name);

// Defines run_default, run_step and run_prepare, after the kernels' launchers.
void PrintSequences(const ir::Module& module,
                    const std::vector<std::string>& kernels, ExprPrinter& print,
                    Writer& out);

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_PRINT_STEP_H_
