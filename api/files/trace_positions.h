// The positions in trace headers, for comparing with those of a run.
#ifndef LAMINA_API_FILES_TRACE_POSITIONS_H_
#define LAMINA_API_FILES_TRACE_POSITIONS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "api/input.h"

namespace lamina::api {

// Points by axes. It fails if the headers state none.
absl::StatusOr<std::vector<double>> StatedPositions(const Input& traces,
                                                    int axes);

// Whether the coordinates are the same, as far as a header can tell.
bool AgreeAsHeaders(absl::Span<const double> a, absl::Span<const double> b);

}  // namespace lamina::api

#endif  // LAMINA_API_FILES_TRACE_POSITIONS_H_
