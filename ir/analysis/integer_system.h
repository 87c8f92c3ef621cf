// Systems of linear constraints on integers.
#ifndef LAMINA_IR_ANALYSIS_INTEGER_SYSTEM_H_
#define LAMINA_IR_ANALYSIS_INTEGER_SYSTEM_H_

#include <cstdint>
#include <vector>

namespace lamina::ir {

// The rows of a system have one length. Each is a constant followed by a
// coefficient for each unknown.
struct IntegerSystem {
  using Row = std::vector<int64_t>;
  std::vector<Row> zero = {};
  std::vector<Row> not_negative = {};
};

// False only if the system surely has no solution. Equations are solved exactly
// and inequalities by Fourier-Motzkin elimination with integer rounding, which
// can miss a gap, and gives up on huge numbers or very many rows.
bool MayHaveSolution(IntegerSystem system);

}  // namespace lamina::ir

#endif  // LAMINA_IR_ANALYSIS_INTEGER_SYSTEM_H_
