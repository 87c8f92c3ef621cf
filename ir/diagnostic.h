// Faults in what a user gave, as statuses that remember where they are.
#ifndef LAMINA_IR_DIAGNOSTIC_H_
#define LAMINA_IR_DIAGNOSTIC_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "ir/location.h"

namespace lamina::ir {

// An InvalidArgument status whose message is "CAUSE\nnote: REMEDY".
absl::Status UserError(Location where, std::string_view cause,
                       std::string_view remedy);

// Where a status made by UserError points; unknown for any other status.
Location LocationOf(const absl::Status& status);

// "FILE:LINE:COLUMN: SEVERITY: " and the message's first line, then the source
// line with a caret, then the rest of the message. With no known location it is
// "SEVERITY: MESSAGE".
std::string RenderDiagnostic(const absl::Status& status, std::string_view file,
                             std::string_view text,
                             std::string_view severity = "error");

}  // namespace lamina::ir

#endif  // LAMINA_IR_DIAGNOSTIC_H_
