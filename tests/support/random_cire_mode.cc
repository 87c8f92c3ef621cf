#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "tests/support/random.h"
#include "tests/support/random_program.h"

namespace lamina::testing {
namespace {

std::string Threshold(Random& random) {
  return random.Word({"", "", ":24", ":64", ":200"});
}

std::string Selector(Random& random) {
  std::vector<std::string> entries;
  // Often every axis, so that many passes find something.
  if (random.Percent(50)) entries = {"z", "x", "y"};
  if (random.Percent(20)) entries.emplace_back("x2|y2|z2");
  for (int i = random.Between(entries.empty() ? 1 : 0, 3); i > 0; --i) {
    std::string& entry = entries.emplace_back();
    for (int atoms = random.Number({1, 1, 2, 2, 3}); atoms > 0; --atoms) {
      entry += Concat({random.Word({"x", "y", "z"}),
                       random.Word({"", "", "", "", "1", "2"})});
    }
  }
  return absl::StrJoin(entries, "|") +
         (random.Percent(50) ? random.Word({":stag", ":center", ":interp"})
                             : Threshold(random));
}

std::string Mode(Random& random, bool gpu) {
  if (random.Percent(10)) return "1pass" + Threshold(random);
  std::vector<std::string> passes;
  for (int i = random.Between(1, 4); i > 0; --i) {
    const int roll = random.Between(0, 99);
    if (roll < 15) {
      passes.push_back("any" + Threshold(random));
    } else if (roll < 22 && gpu) {
      passes.push_back("automatic" + Threshold(random));
    } else {
      passes.push_back(Selector(random));
    }
  }
  return absl::StrJoin(passes, random.Word({",", ",", ", "}));
}

}  // namespace

std::string RandomCireMode(uint64_t seed, bool gpu) {
  Random random(seed);
  return Mode(random, gpu);
}

std::vector<std::string> RandomCireModes(uint64_t seed, bool gpu) {
  Random random(seed);
  std::vector<std::string> modes(random.Between(1, 3));
  for (std::string& mode : modes) mode = Mode(random, gpu);
  return modes;
}

}  // namespace lamina::testing
