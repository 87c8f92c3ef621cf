// Copies between a caller's array and a run's storage that stay on one GPU.
// Each gives false if the values must pass through the host instead: to be
// converted, reordered, padded or resampled, or to reach another GPU.
#ifndef LAMINA_API_RUN_DIRECT_COPIES_H_
#define LAMINA_API_RUN_DIRECT_COPIES_H_

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/run/lent_array.h"
#include "io/array.h"
#include "ir/program.h"
#include "runtime/simulation.h"

namespace lamina::api {

// The GPU checks that the newest level is finite, so that level must have the
// same input. If it is not, the host is left to say where.
absl::StatusOr<bool> LoadDirectly(const Input& input, const Variable& variable,
                                  const ir::Program& program,
                                  runtime::Simulation& simulation);

// A part of an output.
struct OutputBox {
  Variable variable;
  io::Box box;
  int64_t rows = 0;  // That a gather or a reduction has so far.
  std::optional<int64_t> frame = {};  // That is in memory, if it has frames.
};

// `array` starts at the corner of the box.
absl::StatusOr<bool> FillDirectly(const LentArray& array, const OutputBox& with,
                                  const ir::Program& program, const Job& job,
                                  runtime::Simulation& simulation);

}  // namespace lamina::api

#endif  // LAMINA_API_RUN_DIRECT_COPIES_H_
