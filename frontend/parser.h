#ifndef LAMINA_FRONTEND_PARSER_H_
#define LAMINA_FRONTEND_PARSER_H_

#include <string_view>

#include "absl/status/status.h"
#include "frontend/syntax.h"

namespace lamina::frontend {

// Fills `tree`. Expressions have Python's grammar.
absl::Status ParseSyntax(std::string_view text, SyntaxTree& tree);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_PARSER_H_
