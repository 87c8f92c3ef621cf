// Lines for a stage's description, cut short if they are very long.
#ifndef LAMINA_PASSES_STAGES_DESCRIBE_H_
#define LAMINA_PASSES_STAGES_DESCRIBE_H_

#include <string>

#include "ir/expr.h"
#include "ir/program.h"
#include "ir/stage.h"

namespace lamina::passes {

std::string Describe(ir::Expr e, const ir::Program& program);
// "TARGET = VALUE"
std::string Describe(const ir::Assignment& output, const ir::Program& program);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_DESCRIBE_H_
