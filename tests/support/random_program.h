// Random valid inputs for property tests. A seed gives the same text
// everywhere.
#ifndef LAMINA_TESTS_SUPPORT_RANDOM_PROGRAM_H_
#define LAMINA_TESTS_SUPPORT_RANDOM_PROGRAM_H_

#include <cstdint>
#include <string>
#include <vector>

namespace lamina::testing {

// A small grid program that needs no input files. Its values are well
// conditioned on a scale of 1, but a tiny field can come out near zero: judge
// an error against the larger of 1 and the field's largest value.
std::string RandomProgram(uint64_t seed);

// One `cire-mode` string. Only with `gpu` may it use `automatic`.
std::string RandomCireMode(uint64_t seed, bool gpu);

// One to three of them: a tuple, which may be longer than the clusters.
std::vector<std::string> RandomCireModes(uint64_t seed, bool gpu);

// A program of one affine nest, which may have dependences.
struct NestProgram {
  struct Index {
    std::string name;
    int extent = 1;
    bool run_time = false;  // The extent is a parameter.
  };
  struct Array {
    std::string name;
    int rank = 1;
    bool written = false;  // Otherwise it is `input` or `const`.
  };
  std::string text;  // A plan may be appended.
  std::string name;
  std::vector<Index> indices;
  std::vector<Array> arrays;  // The nest touches each of them.
};
NestProgram RandomNest(uint64_t seed);

}  // namespace lamina::testing

#endif  // LAMINA_TESTS_SUPPORT_RANDOM_PROGRAM_H_
