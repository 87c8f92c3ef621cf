#include "api/gradient/subject.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/gradient/options.h"
#include "api/job.h"
#include "api/names.h"
#include "api/program.h"
#include "frontend/defaults.h"
#include "frontend/suggest.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"
#include "passes/adjoint/declarations.h"
#include "passes/adjoint/differentiate.h"

namespace lamina::api {
namespace {

using ir::Expr;
using Kind = Variable::Kind;
using Of = frontend::Default::Of;

constexpr int64_t kMostEvery = 1 << 20;

// For each parameter that a run cannot vary smoothly, what it sets.
std::map<std::string, std::string> Roles(const Program& program,
                                         const Job& job) {
  const ir::Program& placed = program.placed();
  std::map<std::string, std::string> roles;
  const auto in_value = [&](Expr value, std::string_view role) {
    for (const Expr symbol : ir::Collect({value}, ir::Op::kSymbol))
      roles.try_emplace(symbol.name(), role);
  };
  const auto in_index = [&](const ir::Index& index, std::string_view role) {
    ir::ForEachAtom(index, [&](const ir::Atom& atom) {
      roles.try_emplace(atom.name, role);
    });
  };
  const auto in_subscripts = [&](Expr value) {
    for (const Expr e : ir::PostOrder({value})) {
      for (const ir::Index& subscript : e.subscripts())
        in_index(subscript, "a subscript");
    }
  };
  for (const frontend::Default& value : job.followed) {
    if (value.of != Of::kParameter) in_value(value.value, value.what());
  }
  for (const frontend::Period& period : program.periods())
    in_value(period.value, period.what);
  for (const auto& [before, after] : placed.grid.pad)
    in_value(before + after, "the padding");
  for (const ir::Region& region : placed.regions) {
    for (const auto& [begin, end] : region.bounds)
      in_value(begin.value_or(Expr()) + end.value_or(Expr()),
               absl::StrCat("the region '", region.name, "'"));
  }
  for (Variable points : DeclaredVariables(placed)) {
    if (std::exchange(points.kind, Kind::kCoordinates) != Kind::kPointValues ||
        job.InputFor(points) != nullptr)
      continue;
    for (const Expr at : placed.points[points.index].at)
      in_value(at, absl::StrCat("a position of '", points.name, "'"));
  }
  for (const ir::Array& array : placed.arrays) {
    for (const ir::Index& size : array.shape)
      in_index(size, absl::StrCat("the size of '", array.name, "'"));
    in_subscripts(array.initial);
  }
  for (ir::Statement statement : placed.statements) {
    if (const auto* repeat = std::get_if<ir::Repeat>(&statement))
      in_value(repeat->count, "the count of a repeat");
    const auto* nest = std::get_if<ir::Nest>(&statement);
    if (nest == nullptr) continue;
    for (const ir::Nest::Loop& loop : nest->loops)
      in_index(loop.extent, "the size of a loop");
    for (const Expr* e : passes::ExpressionsOf(statement)) in_subscripts(*e);
  }
  return roles;
}

// Adds it, and those whose defaults follow it.
absl::Status AddParameter(const Variable& input, const Program& program,
                          const Job& job, std::set<std::string>& names) {
  const ir::Program& placed = program.placed();
  std::set<std::string> moved = {input.name};
  for (const frontend::Default& value : job.followed) {
    const auto moves = [&moved](Expr symbol) {
      return moved.contains(symbol.name());
    };
    if (value.of == Of::kParameter &&
        std::ranges::any_of(ir::Collect({value.value}, ir::Op::kSymbol), moves))
      moved.insert(placed.parameters[value.index].name);
  }
  for (const auto& [name, role] : Roles(program, job)) {
    if (!moved.contains(name)) continue;
    return ir::UserError(
        placed.parameters[input.index].where,
        absl::StrCat(
            "cannot differentiate with respect to '", input.name,
            "', which sets ", role,
            name == input.name ? "" : absl::StrCat(" through '", name, "'")),
        "give its other uses a parameter of their own, and ask for that one");
  }
  names.merge(moved);
  return absl::OkStatus();
}

absl::Status CheckOptions(const GradientOptions& options) {
  if (options.wrt.empty()) {
    return ir::UserError({},
                         "there is nothing to differentiate with respect to",
                         "name an input or a parameter with --wrt");
  }
  if (options.every < 1 || options.every > kMostEvery) {
    return ir::UserError(
        {}, absl::StrCat("--every cannot be ", options.every),
        absl::StrCat("give a number of steps from 1 to ", kMostEvery));
  }
  if (options.tape_bits != 0 && options.tape_bits != 8 &&
      options.tape_bits != 16) {
    return ir::UserError(
        {}, absl::StrCat("--tape-bits cannot be ", options.tape_bits),
        "give 16 or 8, or leave it out for an exact gradient");
  }
  return absl::OkStatus();
}

bool IsNearEnd(const ir::Program& program, const ir::Bindings& bindings,
               const std::string& points, int axis, int side, int cells) {
  const std::vector<double>& at =
      ir::AllPositions(ir::PlaceOfPoints(points, program), bindings);
  const auto pad = static_cast<double>(ir::Padding(axis, program, bindings)[0]);
  const auto last =
      static_cast<double>(ir::PaddedSize(axis, program, bindings) - 1);
  for (size_t i = axis; i < at.size(); i += program.grid.axes) {
    const double index =
        pad + (at[i] - bindings.origin[axis]) / bindings.spacing[axis];
    if ((side == 0 ? index : last - index) <= cells) return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> UsualOutputs(const ir::Program& program) {
  const std::vector<Variable> written = WrittenVariables(program);
  std::vector<std::string> names;
  for (const std::optional<Kind> kind :
       {std::optional(Kind::kPointValues), {Kind::kReduction}, {}}) {
    for (const Variable& variable : written) {
      if (!kind || variable.kind == kind) names.push_back(variable.name);
    }
    if (!names.empty()) break;
  }
  return names;
}

absl::StatusOr<Variable> FindInput(std::string_view name,
                                   const ir::Program& program) {
  if (const absl::StatusOr<int> index = FindParameter(name, program);
      index.ok())
    return Variable{.kind = Kind::kParameter,
                    .name = std::string(name),
                    .index = *index,
                    .type = ir::ScalarType::kFloat64};
  const std::string cannot =
      absl::StrCat("cannot differentiate with respect to '", name, "'");
  absl::StatusOr<Variable> variable = FindVariable(name, program);
  if (variable.ok() && (variable->kind == Kind::kCoordinates ||
                        variable->kind == Kind::kReduction)) {
    return ir::UserError(
        {},
        absl::StrCat(cannot, variable->kind == Kind::kReduction
                                 ? ", which is a reduction"
                                 : ", which sets positions"),
        "name a field, an array, a parameter, or a point set's values");
  }
  if (variable.ok() || name.find('.') != std::string_view::npos ||
      std::ranges::count(program.lets, name) > 0)
    return variable;
  std::vector<std::string> known;
  for (const Variable& one : DeclaredVariables(program))
    known.push_back(one.name);
  for (const ir::Parameter& one : program.parameters) known.push_back(one.name);
  return ir::UserError(
      {},
      absl::StrCat(cannot,
                   ", which is no field, array, point set or parameter"),
      frontend::SuggestOrList(name, {known.begin(), known.end()}, "choices"));
}

absl::StatusOr<Subject> FindSubject(const Program& program, const Job& job,
                                    const GradientOptions& options) {
  LAMINA_RETURN_IF_ERROR(CheckOptions(options));
  const ir::Program& placed = program.placed();
  Subject subject;
  passes::Question& question = subject.question;
  for (const std::string& name : options.wrt) {
    LAMINA_ASSIGN_OR_RETURN(const Variable input, FindInput(name, placed));
    if (std::ranges::count(subject.inputs, input) > 0) continue;
    subject.inputs.push_back(input);
    question.inputs.insert(input.name);
    if (input.kind == Kind::kParameter)
      LAMINA_RETURN_IF_ERROR(
          AddParameter(input, program, job, question.inputs));
  }
  for (const std::string& name : options.of) {
    LAMINA_ASSIGN_OR_RETURN(const Variable output, FindVariable(name, placed));
    if (output.kind != Kind::kCoordinates && !output.is_table() &&
        question.outputs.emplace(output.name, output.level).second)
      subject.outputs.push_back(output);
  }
  for (const BoundInput& bound : job.inputs) {
    if (bound.variable.kind != Kind::kCoordinates &&
        !FirstDefaultRow(bound.variable, placed, job))
      question.given.emplace(bound.variable.name, bound.variable.level);
  }
  question.every = options.every;
  for (int axis = 0; axis < placed.grid.axes; ++axis)
    question.shape[axis] = static_cast<int>(std::min<int64_t>(
        ir::PaddedSize(axis, placed, job.bindings), question.shape[axis]));
  question.near_end = [placed, bindings = job.bindings](
                          const std::string& points, int axis, int side,
                          int cells) {
    return IsNearEnd(placed, bindings, points, axis, side, cells);
  };
  return subject;
}

std::vector<int64_t> GradientShape(const Variable& input,
                                   const ir::Program& program, const Job& job) {
  if (input.kind == Kind::kParameter) return {};
  Variable source = input;
  if (job.InputFor(source) == nullptr) source.level = 0;
  if (job.given_shapes.contains(input.name))
    return job.given_shapes.at(input.name);
  const Input* given = job.InputFor(source);
  return given == nullptr ? OutputShape(input, program, job) : given->shape();
}

std::optional<int64_t> FirstDefaultRow(const Variable& variable,
                                       const ir::Program& program,
                                       const Job& job) {
  const Input* input = job.InputFor(variable);
  if (input == nullptr) return 0;
  const bool resumes = variable.has_rows() || variable.kind == Kind::kFrames;
  if (!resumes || input->shape().front() >=
                      ShapeOf(variable, program, job.bindings).front())
    return std::nullopt;
  return input->shape().front();
}

std::vector<int> LevelsFilledBy(const Variable& input,
                                const ir::Program& program, const Job& job) {
  std::vector<int> levels = {input.level};
  for (Variable older = input;
       input.level == 0 && -(--older.level) < LevelCount(input, program);) {
    if (job.InputFor(older) == nullptr) levels.push_back(older.level);
  }
  return levels;
}

Expr SlopeOf(Expr value, const std::string& parameter) {
  return passes::Differentiate(value, [symbol = ir::Symbol(parameter)](Expr e) {
    return e == symbol ? std::optional(ir::Constant(1)) : std::nullopt;
  });
}

std::string Spelling(const Variable& variable, const ir::Program& program) {
  std::string name = variable.name;
  for (int level = variable.level; level < 0; ++level)
    name += program.backward ? ".forward" : ".backward";
  return name;
}

}  // namespace lamina::api
