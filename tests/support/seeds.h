// The seeds of a property test, which the environment can widen.
#ifndef LAMINA_TESTS_SUPPORT_SEEDS_H_
#define LAMINA_TESTS_SUPPORT_SEEDS_H_

#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

namespace lamina::testing {

// LAMINA_SEEDS of them, or `usually` many, from LAMINA_FIRST_SEED.
inline std::vector<int> Seeds(int usually) {
  const auto setting = [](const char* variable, int otherwise) {
    const char* value = std::getenv(variable);
    return value == nullptr ? otherwise : std::stoi(value);
  };
  std::vector<int> seeds(setting("LAMINA_SEEDS", usually));
  std::iota(seeds.begin(), seeds.end(), setting("LAMINA_FIRST_SEED", 0));
  return seeds;
}

}  // namespace lamina::testing

#endif  // LAMINA_TESTS_SUPPORT_SEEDS_H_
