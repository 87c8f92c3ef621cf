// The CUDA kernel that runs the parts of a merged launch.
#ifndef LAMINA_CODEGEN_PRINT_MERGED_LAUNCH_H_
#define LAMINA_CODEGEN_PRINT_MERGED_LAUNCH_H_

#include <string>
#include <vector>

#include "codegen/print_kernel.h"
#include "codegen/writer.h"
#include "ir/module.h"

namespace lamina::codegen {

// A function as it was printed.
struct Callee {
  std::string symbol;
  std::vector<Variable> arguments;
};

// `callees` has each of the module's functions.
void PrintMergedLaunch(const ir::MergedLaunch& launch,
                       const std::string& symbol,
                       const std::vector<Callee>& callees, Writer& out);

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_PRINT_MERGED_LAUNCH_H_
