// The part of CheckBindings that concerns arrays and nests.
#ifndef LAMINA_IR_ANALYSIS_CHECK_NESTS_H_
#define LAMINA_IR_ANALYSIS_CHECK_NESTS_H_

#include "absl/status/status.h"
#include "ir/bindings.h"
#include "ir/program.h"

namespace lamina::ir {

absl::Status CheckNests(const Program& program, const Bindings& bindings);

}  // namespace lamina::ir

#endif  // LAMINA_IR_ANALYSIS_CHECK_NESTS_H_
