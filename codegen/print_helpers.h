// The kernels that runtime/step launches on a GPU for its own needs.
#ifndef LAMINA_CODEGEN_PRINT_HELPERS_H_
#define LAMINA_CODEGEN_PRINT_HELPERS_H_

#include <string>
#include <string_view>
#include <vector>

#include "codegen/writer.h"
#include "ir/module.h"

namespace lamina::codegen {

struct Helper {
  std::string name;       // Of the function that `text` defines.
  std::string_view text;  // From the prelude.
  std::string_view parameters;
};

// In the order of step::Helper.
std::vector<Helper> HelpersOf(const ir::Module& module);

void PrintHelper(const Helper& helper, const std::string& symbol, Writer& out);

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_PRINT_HELPERS_H_
