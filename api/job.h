// Everything that one run takes, checked against the program.
#ifndef LAMINA_API_JOB_H_
#define LAMINA_API_JOB_H_

#include <vector>

#include "absl/status/statusor.h"
#include "api/input.h"
#include "api/names.h"
#include "api/options.h"
#include "api/program.h"
#include "ir/bindings.h"

namespace lamina::api {

struct BoundInput {
  Variable variable;
  Input input;
};

struct Job {
  ir::Bindings bindings = {};
  int threads = 1;
  std::vector<BoundInput> inputs = {};

  // The input for exactly this variable and level, or null.
  const Input* InputFor(const Variable& variable) const;
};

// Where the settings are silent, field inputs decide the shape, and array
// inputs the parameters in their shapes. Of the inputs' values it reads only
// the coordinates.
absl::StatusOr<Job> Bind(const Program& program, const Settings& settings = {},
                         const std::vector<Input>& inputs = {});

}  // namespace lamina::api

#endif  // LAMINA_API_JOB_H_
