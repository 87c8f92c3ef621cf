// The host's side of a program: its sizes and scalars, its buffers, and the
// order of its kernels.
#ifndef LAMINA_CODEGEN_PRINT_HOST_H_
#define LAMINA_CODEGEN_PRINT_HOST_H_

#include <string>
#include <vector>

#include "codegen/writer.h"
#include "ir/module.h"

namespace lamina::codegen {

// Defines `kProgram`, a lamina_program, given the kernels' symbols.
void PrintHost(const ir::Module& module,
               const std::vector<std::string>& kernels, Writer& out);

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_PRINT_HOST_H_
