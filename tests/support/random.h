// Seeded choices that are the same with every compiler and standard library.
#ifndef LAMINA_TESTS_SUPPORT_RANDOM_H_
#define LAMINA_TESTS_SUPPORT_RANDOM_H_

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace lamina::testing {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // Both ends are included.
  int Between(int low, int high) {
    return low + static_cast<int>(engine_() % (high - low + 1));
  }
  bool Percent(int chance) { return Between(0, 99) < chance; }

  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[engine_() % choices.size()];
  }
  int Number(const std::vector<int>& choices) { return Pick(choices); }
  std::string Word(std::initializer_list<const char*> choices) {
    return Pick<const char*>(choices);
  }
  // The text of a number from low / 100 to high / 100.
  std::string Hundredths(int low, int high) {
    return absl::StrCat(Between(low, high) / 100.0);
  }

 private:
  std::mt19937_64 engine_;
};

// Unlike a call's arguments, a braced list is evaluated from left to right, so
// its parts may make random choices.
inline std::string Concat(std::initializer_list<std::string> parts) {
  return absl::StrJoin(parts, "");
}

// "(a,)" or "(a, b)".
template <typename T>
std::string Tuple(const std::vector<T>& items) {
  return absl::StrCat("(", absl::StrJoin(items, ", "),
                      items.size() == 1 ? ",)" : ")");
}

}  // namespace lamina::testing

#endif  // LAMINA_TESTS_SUPPORT_RANDOM_H_
