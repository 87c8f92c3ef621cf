// What the host knows of one run: the setup that the program's text gives, and
// the sizes and scalars that follow from any setup.
#ifndef LAMINA_CODEGEN_PRINT_VALUES_H_
#define LAMINA_CODEGEN_PRINT_VALUES_H_

#include "codegen/print_expr.h"
#include "codegen/writer.h"
#include "ir/module.h"
#include "ir/program.h"

namespace lamina::codegen {

// Defines `kDefaults`.
void PrintDefaultSetup(const ir::Program& program, Writer& out);

// Defines `values`, `bind_values` and `bind_step`. `print` prefixes "v.".
void PrintValues(const ir::Module& module, ExprPrinter& print, Writer& out);

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_PRINT_VALUES_H_
