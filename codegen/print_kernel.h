// One function of a module as a C++ function or a CUDA kernel.
#ifndef LAMINA_CODEGEN_PRINT_KERNEL_H_
#define LAMINA_CODEGEN_PRINT_KERNEL_H_

#include <string>
#include <vector>

#include "codegen/writer.h"
#include "ir/module.h"

namespace lamina::codegen {

struct Variable {
  std::string type;
  std::string name;
};

// Gives the arguments that the host passes. A function that shares a launch is
// no kernel itself, and takes the number of its block after them.
std::vector<Variable> PrintKernel(int function, const std::string& symbol,
                                  const ir::Module& module, Writer& out);

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_PRINT_KERNEL_H_
