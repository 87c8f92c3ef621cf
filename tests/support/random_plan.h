// Random programs with random plans, for property tests.

#ifndef LAMINA_TESTS_SUPPORT_RANDOM_PLAN_H_
#define LAMINA_TESTS_SUPPORT_RANDOM_PLAN_H_

#include <cstdint>
#include <string>

#include "api/options.h"

namespace lamina::testing {

// Directives are proposed one at a time, and kept if the compiler takes them.
struct PlannedText {
  std::string program;
  std::string plan;
  int proposed = 0;
  int accepted = 0;
  bool lossy = false;  // A cache rounds an input to 16 bits.
};

// Some of each are large enough for a CPU to use several threads.
PlannedText RandomPlannedNest(uint64_t seed, const api::Options& options);
PlannedText RandomPlannedStencil(uint64_t seed, const api::Options& options);

}  // namespace lamina::testing

#endif  // LAMINA_TESTS_SUPPORT_RANDOM_PLAN_H_
