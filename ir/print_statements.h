// Lowered functions as text, for people.
//
//   function update_u
//     parallel for x in [0, size.x) step 16
//       lanes xx = x + [0, 16), active in [x, min(size.x, x+16))
//         masked u.forward[xx] = c0*u[xx]
#ifndef LAMINA_IR_PRINT_STATEMENTS_H_
#define LAMINA_IR_PRINT_STATEMENTS_H_

#include <string>

#include "ir/module.h"
#include "ir/statement.h"

namespace lamina::ir {

std::string ToString(const Block& block);
std::string ToString(const Module& module);

}  // namespace lamina::ir

#endif  // LAMINA_IR_PRINT_STATEMENTS_H_
