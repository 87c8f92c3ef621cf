// The inputs and outputs of a derivative, checked against a job.
#ifndef LAMINA_API_GRADIENT_SUBJECT_H_
#define LAMINA_API_GRADIENT_SUBJECT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "api/gradient/options.h"
#include "api/job.h"
#include "api/names.h"
#include "api/program.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "passes/adjoint/question.h"

namespace lamina::api {

struct Subject {
  std::vector<Variable> inputs = {};
  std::vector<Variable> outputs = {};
  // Its inputs also hold the parameters whose defaults follow those above.
  passes::Question question = {};
};

// Refuses what has no derivative.
absl::StatusOr<Subject> FindSubject(const Program& program, const Job& job,
                                    const GradientOptions& options);

// The point sets that are sampled, or failing those the reductions, or all that
// is written.
std::vector<std::string> UsualOutputs(const ir::Program& program);

// A variable or a parameter.
absl::StatusOr<Variable> FindInput(std::string_view name,
                                   const ir::Program& program);

// That of the input as it was given, or else that of an output.
std::vector<int64_t> GradientShape(const Variable& input,
                                   const ir::Program& program, const Job& job);

// The first row or frame that comes from the default, if any does. A resumed
// run's input may have only the early ones.
std::optional<int64_t> FirstDefaultRow(const Variable& variable,
                                       const ir::Program& program,
                                       const Job& job);

// The levels whose values come from this one's input or default.
std::vector<int> LevelsFilledBy(const Variable& input,
                                const ir::Program& program, const Job& job);

// The derivative of a scalar by a parameter.
ir::Expr SlopeOf(ir::Expr value, const std::string& parameter);

// `u.backward` for level -1 of `u`.
std::string Spelling(const Variable& variable, const ir::Program& program);

}  // namespace lamina::api

#endif  // LAMINA_API_GRADIENT_SUBJECT_H_
