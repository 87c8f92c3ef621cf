// Turns the IR's names into identifiers that are distinct and safe in C++ and
// CUDA, changing them as little as it can: `u.forward` is `u_forward`, and
// `int` is `int_`.
#ifndef LAMINA_CODEGEN_NAMES_H_
#define LAMINA_CODEGEN_NAMES_H_

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace lamina::codegen {

class Names {
 public:
  // The IR keeps these apart: one name may be used in each.
  enum class Space { kMemory, kInteger, kReal };

  // The same identifier every time. The first to ask has the first choice.
  const std::string& Of(Space space, const std::string& name);

 private:
  std::map<std::pair<Space, std::string>, std::string> identifiers_;
  std::set<std::string> taken_;
};

// Letters, digits and single underscores, starting with a letter.
std::string Identifier(std::string_view name);

// `text` as a string literal.
std::string Quoted(std::string_view text);

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_NAMES_H_
