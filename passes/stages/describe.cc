#include "passes/stages/describe.h"

#include <cstddef>
#include <string>

#include "ir/expr.h"
#include "ir/print.h"
#include "ir/program.h"
#include "ir/stage.h"

namespace lamina::passes {

std::string Describe(ir::Expr e, const ir::Program& program) {
  constexpr size_t kLongestText = 400;
  const std::string text = ir::ToSource(e, program);
  return text.size() <= kLongestText ? text
                                     : text.substr(0, kLongestText) + " ...";
}

std::string Describe(const ir::Assignment& output, const ir::Program& program) {
  return Describe(output.target, program) + " = " +
         Describe(output.value, program);
}

}  // namespace lamina::passes
