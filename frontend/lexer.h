// Splits text into tokens.
#ifndef LAMINA_FRONTEND_LEXER_H_
#define LAMINA_FRONTEND_LEXER_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/location.h"

namespace lamina::frontend {

struct Token {
  enum class Kind { kName, kNumber, kString, kSymbol, kEndOfLine, kEndOfFile };
  Kind kind = Kind::kEndOfFile;
  std::string_view text = {};  // A string's includes its quotes.
  ir::Location where = {};
  double number = 0;
};

// The tokens point into `text`. Their brackets are balanced, no line ends
// inside round or square ones, and the last token is kEndOfFile.
absl::StatusOr<std::vector<Token>> Tokenize(std::string_view text);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_LEXER_H_
