// Reads what the CUDA assembler has made of a kernel, for sm_90.
#ifndef LAMINA_TESTS_END_TO_END_MACHINE_CODE_H_
#define LAMINA_TESTS_END_TO_END_MACHINE_CODE_H_

#include <string_view>

namespace lamina::testing {

// How often a thread waits for loads from main memory that it has started since
// its last such wait. Each is a round trip during which it does nothing.
struct RoundTrips {
  int before_a_barrier = 0;
  int after_a_barrier = 0;  // In a stencil's kernel, those of every plane.
  int loads = 0;
};

// Goes through the instructions in their order, and takes no branch.
RoundTrips CountRoundTrips(std::string_view cubin, std::string_view kernel);

}  // namespace lamina::testing

#endif  // LAMINA_TESTS_END_TO_END_MACHINE_CODE_H_
