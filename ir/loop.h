// The loops that a plan gives a stage.
#ifndef LAMINA_IR_LOOP_H_
#define LAMINA_IR_LOOP_H_

#include <cstdint>
#include <string>

#include "ir/index.h"
#include "ir/location.h"
#include "ir/plan.h"

namespace lamina::ir {

enum class LoopKind { kSerial, kParallel, kUnrolled, kVector, kBound };

// for (index = range.begin; index < range.end; index += step)
//
// Indices are absolute. The loops of one dimension come in order of decreasing
// step, each covering one step of the one before, and the last has step 1 and
// is the dimension's value.
struct Loop {
  std::string index;
  int dimension = 0;  // Its place in the stage's box.
  Range range = {};
  int64_t step = 1;
  // The most that the range spans; 0 if that is known only at run time.
  int64_t span = 0;
  LoopKind kind = LoopKind::kSerial;
  GpuAxis axis = GpuAxis::kBlockX;  // For kBound.
  Location where = {};  // Of the directive that last placed or marked it.
  // If above 0, `step` is only a bound. The real one is a multiple of this,
  // chosen at run time and named by StepName.
  int64_t granule = 0;

  bool is_thread() const {
    return kind == LoopKind::kBound && axis >= GpuAxis::kThreadX;
  }
  // The most iterations; 0 if that is known only at run time.
  int64_t trips() const { return (span + step - 1) / step; }
};

inline std::string StepName(const std::string& index) {
  return index + ".step";
}

}  // namespace lamina::ir

#endif  // LAMINA_IR_LOOP_H_
