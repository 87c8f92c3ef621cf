// The syntax tree: a program as written, before any name has a meaning.
#ifndef LAMINA_FRONTEND_SYNTAX_H_
#define LAMINA_FRONTEND_SYNTAX_H_

#include <deque>
#include <string_view>
#include <vector>

#include "ir/location.h"

namespace lamina::frontend {

struct Syntax {
  enum class Kind {
    kNumber,
    kName,       // text
    kString,     // 'text'
    kUnary,      // text children[0]
    kBinary,     // children[0] text children[1]
    kAttribute,  // children[0].text
    kCall,       // children[0](children[1], ...)
    kKeyword,    // text=children[0], as an argument.
    kSubscript,  // children[0][children[1], ...]
    kSequence,   // A tuple or a list.
    kDict,       // Keys and values in turn.
  };

  Kind kind = Kind::kNumber;
  std::string_view text = {};
  ir::Location text_where = {};
  std::vector<const Syntax*> children = {};
  ir::Location where = {};  // Of the whole node.
  double number = 0;
  bool parenthesized = false;
  int height = 0;  // A chain of left operands counts once.

  const Syntax& child(int i) const { return *children[i]; }
  bool IsName(std::string_view name) const {
    return kind == Kind::kName && text == name;
  }
};

// [keyword names] [call] [operation value] [on region] [{ body }]
struct SyntaxStatement {
  // The word that starts it, such as "field"; empty for a bare assignment or
  // call.
  std::string_view keyword = {};
  std::vector<const Syntax*> names = {};
  // For a declaration, its last name called with the options, if any.
  // Otherwise the expression that comes first.
  const Syntax* head = nullptr;
  std::string_view operation = {};  // "=", "+=", ... or empty.
  ir::Location operation_where = {};
  const Syntax* value = nullptr;
  const Syntax* region = nullptr;
  std::vector<SyntaxStatement> body = {};
  ir::Location where = {};
};

// It points into the program's text.
struct SyntaxTree {
  std::deque<Syntax> nodes;
  std::vector<SyntaxStatement> statements;
};

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_SYNTAX_H_
