// Wording shared by the front end's messages.
#ifndef LAMINA_FRONTEND_SUGGEST_H_
#define LAMINA_FRONTEND_SUGGEST_H_

#include <string>
#include <string_view>
#include <vector>

namespace lamina::frontend {

using Words = std::vector<std::string_view>;

// "did you mean 'X'?" for the candidate closest to `word` if one is close, and
// otherwise `fallback`.
std::string Suggest(std::string_view word, const Words& candidates,
                    std::string_view fallback);

// "did you mean ..." or "the PLURAL are a, b and c".
std::string SuggestOrList(std::string_view word, const Words& candidates,
                          std::string_view plural);

// "a, b and c".
std::string Enumerate(const Words& words);

// 'text', cut short if it is long.
std::string Quote(std::string_view text);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_SUGGEST_H_
