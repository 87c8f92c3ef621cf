// A caller's array that a run fills, with all of an output or with a part.
#ifndef LAMINA_API_C_DESTINATION_H_
#define LAMINA_API_C_DESTINATION_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/execution.h"
#include "api/job.h"
#include "api/names.h"
#include "api/outputs/economies.h"
#include "api/outputs/selection.h"
#include "api/run/lent_array.h"
#include "io/array.h"
#include "ir/program.h"
#include "runtime/lamina_abi.h"

namespace lamina::api::c {

// Refuses what is wrong whatever the sizes.
absl::Status CheckForArrays(const Economies& economies,
                            const ir::Program& program);

// `whole` is the output's shape with no economies.
absl::StatusOr<Selection> SelectForArray(const Economies& economies,
                                         const Variable& variable,
                                         io::Indices whole,
                                         const ir::Program& program,
                                         const Job& job);

class Destination {
 public:
  // `array` starts at the corner of `box`, and may hold float16.
  Destination(std::string name, LentArray array, io::Box box);

  const lamina_buffer& array() const { return array_.buffer; }

  // `part` has an offset within the whole output. The first refuses values that
  // are too large for the array.
  absl::Status Check(const lamina_buffer& part);
  absl::Status Put(const lamina_buffer& part) const;
  // Takes the values from the run's storage, if they need not leave their GPU.
  absl::StatusOr<bool> TakeDirectly(Execution& execution,
                                    const Variable& variable,
                                    std::optional<int64_t> frame = {}) const;

  // If all the values were too small for float16.
  std::optional<absl::Status> warning() const;

 private:
  std::string name_;
  LentArray array_;
  io::Box box_;
  double largest_ = 0;
};

}  // namespace lamina::api::c

#endif  // LAMINA_API_C_DESTINATION_H_
