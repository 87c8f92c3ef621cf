#ifndef LAMINA_TESTS_SUPPORT_PARSE_H_
#define LAMINA_TESTS_SUPPORT_PARSE_H_

#include <string_view>

#include "ir/program.h"

namespace lamina::testing {

// Parses and verifies a program, or ends the process with the diagnostic.
ir::Program ParseOrDie(std::string_view text);

}  // namespace lamina::testing

#endif  // LAMINA_TESTS_SUPPORT_PARSE_H_
