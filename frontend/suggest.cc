#include "frontend/suggest.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "frontend/limits.h"

namespace lamina::frontend {
namespace {

// Insertions, deletions, changes and swaps of neighbours, ignoring case.
size_t EditDistance(std::string_view first, std::string_view second) {
  const std::string a = absl::AsciiStrToLower(first);
  const std::string b = absl::AsciiStrToLower(second);
  std::vector cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] =
          std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                    cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string Suggest(std::string_view word, const Words& candidates,
                    std::string_view fallback) {
  std::string remedy(fallback);
  if (word.size() > kMaxNameLength) return remedy;
  size_t too_far = std::min<size_t>(word.size() / 3, 3) + 1;
  for (const std::string_view candidate : candidates) {
    const size_t distance = EditDistance(word, candidate);
    if (distance < too_far) {
      too_far = distance;
      remedy = absl::StrCat("did you mean '", candidate, "'?");
    }
  }
  return remedy;
}

std::string SuggestOrList(std::string_view word, const Words& candidates,
                          std::string_view plural) {
  return Suggest(word, candidates,
                 candidates.empty() ? absl::StrCat("there are no ", plural)
                                    : absl::StrCat("the ", plural, " are ",
                                                   Enumerate(candidates)));
}

std::string Enumerate(const Words& words) {
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) {
    if (i > 0) text += i + 1 == words.size() ? " and " : ", ";
    text += words[i];
  }
  return text;
}

std::string Quote(std::string_view text) {
  return absl::StrCat("'", text.substr(0, kMaxNameLength),
                      text.size() > kMaxNameLength ? "...'" : "'");
}

}  // namespace lamina::frontend
