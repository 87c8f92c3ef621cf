#include "api/gradient/source.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/compile.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/options.h"
#include "api/gradient/subject.h"
#include "api/job.h"
#include "api/names.h"
#include "api/program.h"
#include "codegen/codegen.h"
#include "codegen/print_gradient.h"
#include "ir/accesses.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/question.h"
#include "passes/pipeline.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;
using Link = codegen::GradientWiring::Link;

absl::Status Refuse(std::string_view what) {
  return ir::UserError(
      {}, absl::StrCat("generated source cannot differentiate ", what),
      "the C interface can: see lamina_run_differentiate");
}

bool IsRead(const std::string& field, const ir::Program& program) {
  return std::ranges::any_of(
      program.statements, [&field](const ir::Statement& statement) {
        const ir::Expr* value = ir::GridValue(statement);
        return value != nullptr &&
               std::ranges::count(ir::Collect({*value}, ir::Op::kRead), field,
                                  &ir::Expr::name) > 0;
      });
}

absl::Status CheckSupported(const passes::AdjointPrograms& programs,
                            const Subject& subject, const Program& program,
                            const GradientOptions& options) {
  const ir::Program& placed = program.placed();
  if (program.target().is_gpu()) return Refuse("on a GPU");
  if (options.memory || !options.scratch.empty() || options.tape_bits > 0)
    return Refuse("with --memory, --scratch or --tape-bits");
  if (!programs.repeats.empty()) return Refuse("through a repeat");
  if (!placed.series.empty() || !placed.attributes.empty() ||
      std::ranges::any_of(placed.points, ir::Moves))
    return Refuse("with series, attributes or moving points");
  for (const ir::Field& field : placed.fields) {
    const bool is_asked = subject.question.inputs.contains(field.name) ||
                          subject.question.outputs.contains({field.name, 0});
    if (!field.axes.empty() && is_asked)
      return Refuse(absl::StrCat("the profile '", field.name, "'"));
    if (field.save > 0 &&
        (programs.active.contains(field.name) || IsRead(field.name, placed)))
      return Refuse(absl::StrCat("through the frames of '", field.name, "'"));
  }
  for (const ir::PointSet& points : placed.points) {
    if (programs.row_gradients.contains(points.name) &&
        subject.question.UsesDefault(points.name))
      return Refuse(absl::StrCat("through the default of '", points.name, "'"));
  }
  for (const Variable& input : subject.inputs) {
    if (programs.active.contains(input.name)) continue;
    return ir::UserError(
        {}, absl::StrCat("the outputs do not depend on '", input.name, "'"),
        "leave it out of --wrt");
  }
  return absl::OkStatus();
}

std::vector<Link> LinksOf(const ir::Program& derived,
                          const passes::AdjointPrograms& programs) {
  const ir::Program& forward = programs.forward;
  std::vector<Link> links;
  for (const Variable& variable : DeclaredVariables(derived)) {
    const std::string& name = variable.name;
    if (variable.kind == Kind::kPointValues) {
      const passes::Rows& rows = programs.rows.at(name);
      const ir::PointSet* source = ir::Find(forward.points, rows.source);
      using Holds = passes::Rows::Holds;
      links.push_back({name,
                       rows.holds == Holds::kSeed            ? "seed"
                       : rows.holds == Holds::kInitialValues ? "start"
                                                             : "end",
                       rows.source, 0,
                       forward.backward ? -rows.delay : rows.delay,
                       source == nullptr
                           ? -1
                           : static_cast<int>(source - forward.points.data())});
    } else if (&derived == &programs.finish && programs.handed.contains(name)) {
      links.push_back({name, "adjoint", programs.handed.at(name).first,
                       programs.handed.at(name).second});
    } else if (ir::Find(forward.fields, name) != nullptr ||
               ir::Find(forward.arrays, name) != nullptr) {
      links.push_back({name, "start", name});
    }
    for (const auto& [output, seeded] : programs.seeds) {
      if (seeded == name && &derived == &programs.reverse)
        links.push_back({name, "seed", output.first, output.second});
    }
  }
  return links;
}

codegen::GradientWiring WiringOf(const passes::AdjointPrograms& programs,
                                 const Subject& subject) {
  const ir::Program& forward = programs.forward;
  codegen::GradientWiring wiring = {
      .reverse = LinksOf(programs.reverse, programs),
      .finish = LinksOf(programs.finish, programs),
      .backward = forward.backward,
      .real_bytes = ir::Bytes(forward.type)};
  for (const Variable& variable : DeclaredVariables(forward)) {
    if (subject.question.UsesDefault(variable.name))
      wiring.forward.push_back({variable.name, "fallback"});
    for (int level = 0; -level < LevelCount(variable, forward); --level) {
      if (subject.question.given.contains({variable.name, level}))
        wiring.forward.push_back({variable.name, "input", "", level});
    }
  }
  for (const Variable& output : subject.outputs)
    wiring.seeds.push_back({output.name, "seed", "", output.level});
  for (const passes::Taped& taped : programs.tape)
    wiring.tape.emplace_back(taped.name, taped.period);
  for (const Variable& input : subject.inputs) {
    if (input.kind == Kind::kPointValues)
      wiring.gradients.push_back({input.name, 0,
                                  programs.row_gradients.at(input.name),
                                  /*in_reverse=*/true});
    for (auto [at, end] =
             programs.gradients.equal_range({input.name, input.level});
         at != end; ++at)
      wiring.gradients.push_back({input.name, input.level, at->second, false,
                                  input.kind == Kind::kParameter});
  }
  return wiring;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> WriteGradientSource(
    const Program& program, Job job, const GradientOptions& options,
    std::string_view name, std::string_view folder,
    const std::vector<std::string>& inputs) {
  // In generated code each default is a plain number, and points can move.
  job.followed.clear();
  LAMINA_ASSIGN_OR_RETURN(Subject subject, FindSubject(program, job, options));
  passes::Question& question = subject.question;
  question.near_end = passes::Question().near_end;
  for (const Variable& variable : DeclaredVariables(program.placed())) {
    if (!question.inputs.contains(variable.name) &&
        question.UsesDefault(variable.name))
      continue;
    for (int level = 0; -level < LevelCount(variable, program.placed());
         --level)
      question.given.emplace(variable.name, level);
  }
  LAMINA_ASSIGN_OR_RETURN(passes::AdjointPrograms programs,
                          Derive(program, question));
  // Values pass between the programs as bytes.
  programs.finish.type = programs.reverse.type;
  LAMINA_RETURN_IF_ERROR(CheckSupported(programs, subject, program, options));
  LAMINA_RETURN_IF_ERROR(
      CheckAdjoint(programs, program, subject, job).status());
  std::vector<codegen::File> files =
      codegen::GenerateGradientFiles(WiringOf(programs, subject), name);
  for (const auto& [derived, suffix] :
       {std::pair{&programs.forward, "_forward"},
        {&programs.reverse, "_reverse"},
        {&programs.finish, "_finish"}}) {
    LAMINA_ASSIGN_OR_RETURN(const passes::Compilation compilation,
                            Compile(program.With(*derived),
                                    derived == &programs.forward
                                        ? job
                                        : DerivedJob(*derived, programs, job)));
    std::ranges::move(
        codegen::GenerateFiles(compilation.module, absl::StrCat(name, suffix)),
        std::back_inserter(files));
  }
  return WriteFiles(files, folder, inputs);
}

}  // namespace lamina::api
