#include "api/names.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "frontend/suggest.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/program.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

std::string Suggest(std::string_view name,
                    const std::vector<std::string>& known) {
  if (known.empty()) return "the program declares none";
  return frontend::SuggestOrList(name, {known.begin(), known.end()}, "choices");
}

absl::Status UnknownSuffix(std::string_view spelling, const Variable& variable,
                           const ir::Program& program) {
  const std::string& name = variable.name;
  std::string remedy = absl::StrCat("write '", name, "'");
  if (variable.kind == Kind::kPointValues) {
    absl::StrAppend(&remedy, " for its values, or '", name, ".coordinates'");
    for (const ir::Attribute& attribute : program.attributes) {
      if (attribute.points == name)
        absl::StrAppend(&remedy, ", or '", attribute.name, "'");
    }
  } else if (LevelCount(variable, program) > 1) {
    absl::StrAppend(&remedy, " for the newest level, or '", name,
                    program.backward ? ".forward" : ".backward",
                    "' for the one before");
  } else if (variable.kind == Kind::kField) {
    absl::StrAppend(&remedy, ": with time_order=",
                    program.fields[variable.index].time_order,
                    " it keeps one level between steps");
  }
  return ir::UserError(
      {}, absl::StrCat("there is no '", spelling, "' to read or write"),
      remedy);
}

}  // namespace

absl::StatusOr<Variable> FindVariable(std::string_view spelling,
                                      const ir::Program& program) {
  const std::string_view name = spelling.substr(0, spelling.find('.'));
  std::vector<std::string> known;
  const std::vector<Variable> declared = DeclaredVariables(program);
  const auto whole = std::ranges::find(declared, spelling, &Variable::name);
  if (whole != declared.end()) return *whole;
  for (Variable variable : declared) {
    known.push_back(variable.name);
    if (variable.name != name) continue;
    std::string_view suffix = spelling.substr(name.size());
    if (variable.kind == Kind::kPointValues && suffix == ".coordinates") {
      variable.kind = Kind::kCoordinates;
      return variable;
    }
    // `.backward` means the level before in the run's order, whichever that is.
    while (absl::ConsumePrefix(&suffix, ".backward") ||
           (program.backward && absl::ConsumePrefix(&suffix, ".forward")))
      --variable.level;
    if (!suffix.empty() || -variable.level >= LevelCount(variable, program)) {
      return UnknownSuffix(spelling, variable, program);
    }
    return variable;
  }
  std::string remedy = Suggest(name, known);
  if (ir::Find(program.parameters, name) != nullptr) {
    remedy = absl::StrCat("it is a parameter: use --set ", name, "=VALUE");
  } else if (ir::Find(program.parameters, absl::StrCat(name, "_0")) !=
             nullptr) {
    remedy = absl::StrCat("for a list, use --set ", name, "=VALUE,VALUE");
  } else if (std::ranges::count(program.lets, name) > 0) {
    remedy = "a `let` stores nothing: assign it to a field";
  }
  return ir::UserError(
      {}, absl::StrCat("unknown field, array or point set '", name, "'"),
      remedy);
}

absl::StatusOr<int> FindParameter(std::string_view name,
                                  const ir::Program& program) {
  std::vector<std::string> known;
  for (const ir::Parameter& parameter : program.parameters) {
    if (parameter.name == name) return static_cast<int>(known.size());
    known.push_back(parameter.name);
  }
  std::string remedy = Suggest(name, known);
  if (name == "dt" || name == "steps") {
    remedy = absl::StrCat("use --", name);
  } else if (name == "h_x" || name == "h_y" || name == "h_z") {
    remedy = "use --spacing";
  } else if (FindVariable(name, program).ok()) {
    remedy = absl::StrCat("it holds many values: use --in ", name, "=FILE");
  }
  return ir::UserError({}, absl::StrCat("unknown parameter '", name, "'"),
                       remedy);
}

std::vector<Variable> DeclaredVariables(const ir::Program& program) {
  // A default reads only earlier declarations of its own kind.
  std::vector<Variable> variables;
  const auto add = [&](Kind kind, const auto& declarations) {
    for (int i = 0; i < declarations.size(); ++i) {
      variables.push_back({.kind = kind,
                           .name = declarations[i].name,
                           .index = i,
                           .type = kind == Kind::kArray ? program.arrays[i].type
                                                        : program.type});
    }
  };
  add(Kind::kField, program.fields);
  for (Variable& field : variables) {
    if (program.fields[field.index].save > 0) field.kind = Kind::kFrames;
  }
  add(Kind::kArray, program.arrays);
  std::erase_if(variables, [&program](const Variable& variable) {
    return variable.is_field() ? program.fields[variable.index].taped
                               : program.arrays[variable.index].taped;
  });
  add(Kind::kPointValues, program.points);
  add(Kind::kReduction, program.reductions);
  add(Kind::kSeries, program.series);
  add(Kind::kAttribute, program.attributes);
  return variables;
}

std::vector<Variable> WrittenVariables(const ir::Program& program) {
  std::set<std::string> names;
  for (const ir::Statement& statement : program.statements) {
    if (const ir::Expr* target = ir::GridTarget(statement)) {
      names.insert(target->name());
    } else if (const auto* reduce = std::get_if<ir::Reduce>(&statement)) {
      names.insert(reduce->name);
    } else if (const auto* sample = std::get_if<ir::Sample>(&statement)) {
      names.insert(sample->points);
    } else if (const auto* nest = std::get_if<ir::Nest>(&statement)) {
      for (const auto& update : nest->body) {
        names.insert(update.target.name());
      }
    }
  }
  std::vector<Variable> variables = DeclaredVariables(program);
  std::erase_if(variables, [&](const Variable& variable) {
    return !names.contains(variable.name);
  });
  return variables;
}

int PointsOf(const Variable& variable, const ir::Program& program) {
  if (variable.kind != Kind::kAttribute) return variable.index;
  return ir::PlaceOfPoints(program.attributes[variable.index].points, program);
}

int LevelCount(const Variable& variable, const ir::Program& program) {
  if (variable.kind != Kind::kField) return 1;
  return std::max(1, program.fields[variable.index].time_order);
}

std::vector<int64_t> ShapeOf(const Variable& variable,
                             const ir::Program& program,
                             const ir::Bindings& bindings, bool padded) {
  const int axes = program.grid.axes;
  if (variable.is_field()) {
    const ir::Field& field = program.fields[variable.index];
    std::vector<int64_t> shape;
    if (field.save > 0)
      shape.push_back((bindings.steps + field.save - 1) / field.save);
    for (const int axis : ir::AxesOf(field, program.grid)) {
      shape.push_back(padded ? ir::PaddedSize(axis, program, bindings)
                             : bindings.shape[axis]);
    }
    return shape;
  }
  if (variable.kind == Kind::kReduction || variable.kind == Kind::kSeries)
    return {bindings.steps};
  if (variable.kind == Kind::kArray) {
    return ir::ArrayShape(program.arrays[variable.index], program, bindings);
  }
  const int set = PointsOf(variable, program);
  const int64_t points = std::ssize(bindings.coordinates[set]) / axes;
  if (variable.kind == Kind::kAttribute) return {points};
  if (variable.kind != Kind::kCoordinates) return {bindings.steps, points};
  if (bindings.paths.contains(set)) return {bindings.steps, points, axes};
  return {points, axes};
}

}  // namespace lamina::api
