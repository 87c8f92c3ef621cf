#ifndef LAMINA_IR_ANALYSIS_CHECK_MIRRORS_H_
#define LAMINA_IR_ANALYSIS_CHECK_MIRRORS_H_

#include "absl/status/status.h"
#include "ir/bindings.h"
#include "ir/program.h"

namespace lamina::ir {

// Refuses an axis so short that a read through a mirror would pass its far end.
absl::Status CheckMirrors(const Program& program, const Bindings& bindings);

}  // namespace lamina::ir

#endif  // LAMINA_IR_ANALYSIS_CHECK_MIRRORS_H_
