// The steps of Bind that match inputs to the program.
#ifndef LAMINA_API_RUN_BIND_INPUTS_H_
#define LAMINA_API_RUN_BIND_INPUTS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "api/input.h"
#include "api/job.h"
#include "api/options.h"
#include "ir/program.h"

namespace lamina::api {

// Parts of messages, such as "2 axes" and "the array for 'u' has shape (3, 4)".
std::string Axes(size_t count);
std::string HasShape(const Input& input);

// Finds what each input is for, and gives it the axes that that needs.
absl::Status ResolveInputs(const std::vector<Input>& inputs,
                           const ir::Program& program, Job& job);

// A field's input has the grid's shape, with its padding or without.
absl::Status TakeGridShape(const Settings& settings, const ir::Program& program,
                           Job& job);

// Checks the shapes of the other inputs, and brings point values to `dt`.
absl::Status FitInputs(const Settings& settings, const ir::Program& program,
                       Job& job);

}  // namespace lamina::api

#endif  // LAMINA_API_RUN_BIND_INPUTS_H_
