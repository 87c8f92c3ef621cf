#include "api/gradient/explain.h"

#include <cstddef>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/compile.h"
#include "api/explain.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/footprint.h"
#include "api/gradient/options.h"
#include "api/gradient/subject.h"
#include "api/gradient/tape_plan.h"
#include "api/job.h"
#include "api/names.h"
#include "api/program.h"
#include "ir/print.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/pipeline.h"

namespace lamina::api {
namespace {

std::vector<std::string> Lines(const ir::Program& program) {
  std::vector<std::string> lines;
  lines.reserve(program.statements.size());
  for (const ir::Statement& statement : program.statements)
    lines.push_back(ir::ToSource(statement, program));
  return lines;
}

std::vector<std::string> TapedValues(const passes::AdjointPrograms& programs) {
  const ir::Program& forward = programs.forward;
  std::vector<std::string> lines;
  for (const ir::Statement& statement : forward.statements) {
    const auto* equation = std::get_if<ir::Equation>(&statement);
    if (equation != nullptr &&
        ir::Find(programs.tape, equation->target.name()) != nullptr)
      lines.push_back(ir::ToSource(statement, forward));
    const auto* nest = std::get_if<ir::Nest>(&statement);
    for (size_t i = 0; nest != nullptr && i < nest->body.size(); ++i) {
      const ir::Nest::Update& update = nest->body[i];
      if (ir::Find(programs.tape, update.target.name()) != nullptr)
        lines.push_back(ir::ToSource(update.target, forward) + " = " +
                        ir::ToSource(update.value, forward));
    }
  }
  return lines;
}

}  // namespace

absl::StatusOr<Explanation> ExplainGradient(
    const Program& program, Job job, const GradientOptions& options,
    std::vector<absl::Status>& warnings) {
  LAMINA_ASSIGN_OR_RETURN(const Subject subject,
                          FindSubject(program, job, options));
  LAMINA_ASSIGN_OR_RETURN(const passes::AdjointPrograms programs,
                          Derive(program, subject.question));
  warnings = WarnOfZeroGradients(programs, program, subject, job);
  LAMINA_ASSIGN_OR_RETURN(const auto forward,
                          Compile(program.With(programs.forward)));
  LAMINA_ASSIGN_OR_RETURN(const auto reverse,
                          Compile(program.With(programs.reverse)));
  LAMINA_ASSIGN_OR_RETURN(const auto finish,
                          Compile(program.With(programs.finish)));
  const Compilations compiled = {&forward, &reverse, &finish};
  LAMINA_RETURN_IF_ERROR(SettleTopology(program, compiled, job));
  LAMINA_ASSIGN_OR_RETURN(const Budget budget,
                          FindBudget(program, options, /*ranks_on_machine=*/1));
  LAMINA_ASSIGN_OR_RETURN(
      const TapePlan plan,
      PlanTape(job.end_step() - job.bindings.first_step,
               FootprintOf(programs, compiled, subject, job), budget, options));
  LAMINA_ASSIGN_OR_RETURN(
      Explanation backward,
      Explain(program, reverse, DerivedJob(programs.reverse, programs, job)));
  LAMINA_ASSIGN_OR_RETURN(Explanation explanation,
                          Explain(program, forward, job));
  Explanation::Gradient& gradient = explanation.gradient.emplace();
  gradient = {.taped = TapedValues(programs),
              .adjoint = Lines(programs.reverse),
              .finish = Lines(programs.finish),
              .kernels = std::move(backward.kernels),
              .tape = plan.summary,
              .steps = plan.steps,
              .leaf_steps = plan.leaf_steps,
              .memory_bytes = plan.memory_bytes,
              .budget_bytes = budget.device.value_or(budget.memory)};
  for (const Variable& input : subject.inputs)
    gradient.wrt.push_back(Spelling(input, program.placed()));
  for (const Variable& output : subject.outputs)
    gradient.of.push_back(Spelling(output, program.placed()));
  return explanation;
}

}  // namespace lamina::api
