// Prints a module as C++ and CUDA.
#ifndef LAMINA_CODEGEN_CODEGEN_H_
#define LAMINA_CODEGEN_CODEGEN_H_

#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "runtime/step/owned_table.h"

namespace lamina::codegen {

// For compiling at run time.
struct Source {
  std::string host;    // Exports `lamina_kernels`. Empty for a GPU.
  std::string device;  // Empty for a CPU.
  // The symbol of each of the module's functions, as in kernel_names. A CUDA
  // program has one more at the end, which looks for values that are not
  // finite. Of the functions that share a launch, only the leader's is
  // exported.
  std::vector<std::string> kernels;
  step::OwnedTable table;

  // Differs between any two sources that would run differently.
  std::string Text() const;
};
Source Generate(const ir::Module& module);

// For building without Lamina.
struct File {
  std::string name;
  std::string text;
};
// STEM.h, which declares `const lamina_program* STEM_program(void)`, and
// STEM.cc or STEM.cu. STEM is `name` made into an identifier.
std::vector<File> GenerateFiles(const ir::Module& module,
                                std::string_view name);

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_CODEGEN_H_
