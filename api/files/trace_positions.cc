#include "api/files/trace_positions.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "api/input.h"
#include "api/run/buffers.h"
#include "io/array.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"

namespace lamina::api {

absl::StatusOr<std::vector<double>> StatedPositions(const Input& traces,
                                                    int axes) {
  LAMINA_ASSIGN_OR_RETURN(const Input table, traces.AsPositions(axes));
  std::vector<double> stated(io::ElementCount(table.shape()));
  LAMINA_RETURN_IF_ERROR(
      table.CopyTo(DenseBuffer(stated.data(), sizeof(double), table.shape()),
                   ir::ScalarType::kFloat64));
  return stated;
}

bool AgreeAsHeaders(absl::Span<const double> a, absl::Span<const double> b) {
  // A header may have been rounded to a whole number.
  constexpr double kTolerance = 0.51;
  return std::ranges::equal(a, b, [](double first, double second) {
    return std::abs(first - second) <= kTolerance;
  });
}

}  // namespace lamina::api
