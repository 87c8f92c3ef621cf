// Prints the IR as `.stencil` source that parses again.
//
// Names that `program` does not declare, such as temporaries, print as fields
// with the grid's space_order.
#ifndef LAMINA_IR_PRINT_H_
#define LAMINA_IR_PRINT_H_

#include <string>
#include <vector>

#include "ir/expr.h"
#include "ir/plan.h"
#include "ir/program.h"

namespace lamina::ir {

// One line, such as `c*(u.dx + v[x+1, y]).dy`. A shared subexpression is
// repeated, so text that passes 65536 characters is cut short with "...".
std::string ToSource(Expr e, const Program& program);
std::string ToSource(const Equation& equation, const Program& program);

// One line for each equation, never cut short. If any would be very long, the
// lines start with a `let` for each shared subexpression.
std::vector<std::string> ToSourceLines(const std::vector<Equation>& equations,
                                       const Program& program);

// These may take several lines, and are never cut short. Only a program's text
// ends with a newline.
std::string ToSource(const Statement& statement, const Program& program);
std::string ToSource(const Directive& directive);
std::string ToSource(const Plan& plan);
std::string ToSource(const Program& program);

}  // namespace lamina::ir

#endif  // LAMINA_IR_PRINT_H_
