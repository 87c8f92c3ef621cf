#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/arguments.h"
#include "frontend/defaults.h"
#include "frontend/limits.h"
#include "frontend/lower.h"
#include "frontend/resolve.h"
#include "frontend/scope.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/spellings.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"

namespace lamina::frontend {
namespace {

using ir::Expr;
using Kind = Syntax::Kind;

absl::Status Repeated(const SyntaxStatement& statement) {
  return ir::UserError(statement.where,
                       absl::StrCat("the program already has a ",
                                    statement.head->child(0).text, "(...)"),
                       "keep one of them");
}

// A value for each axis, from a tuple or from one value for them all.
absl::StatusOr<std::vector<const Syntax*>> PerAxis(const Syntax* node,
                                                   std::string_view what,
                                                   int axes) {
  if (node == nullptr) return std::vector<const Syntax*>{};
  if (node->kind != Kind::kSequence) return std::vector(axes, node);
  if (node->children.size() != axes) return WrongCount(*node, what, axes);
  return node->children;
}

// Keeps a default that has been read, for runs that change what it depends on.
absl::Status Keep(const Syntax* node, Default::Of of, int index, Scope& scope) {
  if (node == nullptr) return absl::OkStatus();
  Default kept = {.of = of, .index = index, .where = node->where};
  LAMINA_ASSIGN_OR_RETURN(kept.value,
                          Expression(*node, kUsesSettings, kept.what(), scope));
  kept.late = scope.IsEstimated(kept.value);
  if (kept.late && of == Default::Of::kParameter)
    scope.MarkEstimated(ir::Symbol(scope.program().parameters[index].name));
  if (!kept.value.IsConstant()) scope.defaults().push_back(kept);
  return absl::OkStatus();
}

// Gives `dt` or `steps` its default, and keeps that.
absl::Status SetTime(Default setting, Scope& scope) {
  ir::Program& program = scope.program();
  ir::Bindings bindings = ir::DefaultBindings(program);
  setting.late = scope.IsEstimated(setting.value);
  const absl::Status status = setting.Apply(program, bindings);
  // An estimate may be absurd where the run's value will not be.
  if (!status.ok() && !setting.late) return status;
  program.dt = bindings.dt;
  program.steps = bindings.steps;
  if (setting.late && setting.of == Default::Of::kDt)
    scope.MarkEstimated(ir::TimeStep());
  if (!setting.value.IsConstant()) scope.defaults().push_back(setting);
  return absl::OkStatus();
}

absl::Status ReadPadding(const Syntax& node, Scope& scope, ir::Grid& grid) {
  constexpr std::string_view kWhat = "the padding";
  LAMINA_ASSIGN_OR_RETURN(const SideValues given,
                          EachSide(node, "pad={x: 40, z: (0, 40)}", grid.axes));
  for (int axis = 0; axis < grid.axes; ++axis) {
    for (int side = 0; side < 2 && given[axis][side] != nullptr; ++side) {
      const Syntax& cells = *given[axis][side];
      LAMINA_RETURN_IF_ERROR(
          Whole(cells, kUsesParameter, kWhat, 0, kMaxWhole, scope).status());
      LAMINA_ASSIGN_OR_RETURN(grid.pad[axis][side],
                              Expression(cells, kUsesParameter, kWhat, scope));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Expr>> Bound(const Syntax& node, Scope& scope) {
  if (node.IsName("None")) return std::nullopt;
  constexpr std::string_view kWhat = "a region's bound";
  LAMINA_ASSIGN_OR_RETURN(const Expr bound,
                          Expression(node, kUsesParameter, kWhat, scope));
  if (!bound.IsConstant()) {
    LAMINA_RETURN_IF_ERROR(Number(node, kUsesParameter, kWhat, scope).status());
    return bound;
  }
  LAMINA_ASSIGN_OR_RETURN(const int64_t whole,
                          Whole(node, 0, kWhat, -kMaxWhole, kMaxWhole, scope));
  return ir::Constant(whole);
}

}  // namespace

absl::Status LowerGrid(const SyntaxStatement& statement, Scope& scope) {
  if (scope.axes() > 0) return Repeated(statement);
  LAMINA_ASSIGN_OR_RETURN(
      const Arguments arguments,
      Arguments::Match(*statement.head, {"grid",
                                         {"shape", "spacing", "origin",
                                          "space_order", "dtype", "pad"},
                                         1}));
  const std::vector<const Syntax*> shape = Items(*arguments["shape"]);
  if (shape.empty() || shape.size() > ir::kMaxAxes) {
    return ir::UserError(arguments["shape"]->where,
                         absl::StrCat("the shape has ", shape.size(), " axes"),
                         "a grid has one, two or three");
  }
  ir::Grid grid = {.axes = static_cast<int>(shape.size()),
                   .where = statement.where};
  LAMINA_ASSIGN_OR_RETURN(const auto spacing,
                          PerAxis(arguments["spacing"], "spacing", grid.axes));
  LAMINA_ASSIGN_OR_RETURN(const auto origin,
                          PerAxis(arguments["origin"], "origin", grid.axes));
  for (int axis = 0; axis < grid.axes; ++axis) {
    LAMINA_ASSIGN_OR_RETURN(grid.shape[axis],
                            Whole(*shape[axis], kUsesParameter,
                                  "the size of an axis", 1, kMaxWhole, scope));
    LAMINA_RETURN_IF_ERROR(Keep(shape[axis], Default::Of::kShape, axis, scope));
    if (!spacing.empty()) {
      LAMINA_ASSIGN_OR_RETURN(
          grid.spacing[axis],
          Positive(*spacing[axis], kUsesParameter, "the spacing", scope));
      LAMINA_RETURN_IF_ERROR(
          Keep(spacing[axis], Default::Of::kSpacing, axis, scope));
    }
    if (!origin.empty()) {
      LAMINA_ASSIGN_OR_RETURN(
          grid.origin[axis],
          Number(*origin[axis], kUsesParameter, "the origin", scope));
      LAMINA_RETURN_IF_ERROR(
          Keep(origin[axis], Default::Of::kOrigin, axis, scope));
    }
  }
  if (const Syntax* order = arguments["space_order"]) {
    LAMINA_ASSIGN_OR_RETURN(grid.space_order,
                            Accuracy(*order, "space_order", scope));
  }
  if (const Syntax* dtype = arguments["dtype"]) {
    LAMINA_ASSIGN_OR_RETURN(scope.program().type, FloatType(*dtype));
  }
  if (const Syntax* pad = arguments["pad"])
    LAMINA_RETURN_IF_ERROR(ReadPadding(*pad, scope, grid));
  scope.program().grid = grid;
  return absl::OkStatus();
}

absl::Status LowerTime(const SyntaxStatement& statement, Scope& scope) {
  ir::Program& program = scope.program();
  if (program.has_time) return Repeated(statement);
  LAMINA_ASSIGN_OR_RETURN(
      const Arguments arguments,
      Arguments::Match(*statement.head,
                       {"time", {"dt", "steps", "direction", "duration"}}));
  if (const Syntax* direction = arguments["direction"]) {
    LAMINA_ASSIGN_OR_RETURN(program.backward,
                            Enumerator<bool>(*direction, "direction",
                                             Words{"forward", "backward"}));
    if (program.backward && !program.statements.empty()) {
      return ir::UserError(direction->where,
                           "the direction comes after the first equation",
                           "move time(...) above it");
    }
  }
  if (const Syntax* dt = arguments["dt"]) {
    LAMINA_ASSIGN_OR_RETURN(
        const Expr value,
        Expression(*dt, kUsesParameter | kUsesSpacing, "dt", scope));
    LAMINA_RETURN_IF_ERROR(SetTime(
        {.of = Default::Of::kDt, .value = value, .where = dt->where}, scope));
  }
  program.has_time = true;
  const Syntax* duration = arguments["duration"];
  const Syntax* length = duration != nullptr ? duration : arguments["steps"];
  if (length == nullptr) return absl::OkStatus();
  if (duration != nullptr && arguments["steps"] != nullptr) {
    return ir::UserError(duration->where, "time has both steps and a duration",
                         "keep one of them");
  }
  Default steps = {.of = Default::Of::kSteps, .where = length->where};
  LAMINA_ASSIGN_OR_RETURN(
      steps.value, Expression(*length, kUsesSettings,
                              duration ? "the duration" : "steps", scope));
  if (duration != nullptr) {
    if (steps.value.IsConstant()) {
      LAMINA_RETURN_IF_ERROR(
          Positive(*duration, kUsesSettings, "the duration", scope).status());
    }
    steps.value = steps.value / ir::TimeStep();
    steps.take = Default::Take::kCeil;
  }
  return SetTime(steps, scope);
}

absl::Status LowerParam(const SyntaxStatement& statement, Scope& scope) {
  // Before time(...), `dt` has no default yet.
  const Uses allowed =
      scope.program().has_time ? kUsesSettings : kUsesSettings & ~kUsesTimeStep;
  ir::Parameter parameter;
  LAMINA_ASSIGN_OR_RETURN(
      parameter.value,
      Number(*statement.value, allowed, "a parameter's default", scope));
  std::vector<ir::Parameter>& parameters = scope.program().parameters;
  const int first = static_cast<int>(parameters.size());
  LAMINA_RETURN_IF_ERROR(DeclareAll(statement, Meaning::Kind::kParameter,
                                    parameter, parameters, scope));
  for (int i = first; i < parameters.size(); ++i) {
    LAMINA_RETURN_IF_ERROR(
        Keep(statement.value, Default::Of::kParameter, i, scope));
  }
  return absl::OkStatus();
}

absl::Status LowerLet(const SyntaxStatement& statement, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(*statement.value, scope));
  const Syntax& name = *statement.names[0];
  if (scope.in_nest()) return scope.DeclareLocal(name, {.term = term});
  scope.program().lets.emplace_back(name.text);
  return scope.Declare(name, {.term = term});
}

absl::Status LowerSeries(const SyntaxStatement& statement, Scope& scope) {
  LAMINA_RETURN_IF_ERROR(
      Arguments::Match(*statement.head, {"series"}).status());
  ir::Series series;
  if (statement.value != nullptr) {
    LAMINA_ASSIGN_OR_RETURN(
        series.initial, Expression(*statement.value, kUsesSettings | kUsesTime,
                                   "the default of a series", scope));
  }
  return DeclareAll(statement, Meaning::Kind::kSeries, series,
                    scope.program().series, scope);
}

absl::Status LowerRegion(const SyntaxStatement& statement, Scope& scope) {
  if (scope.axes() == 0) return MissingAxis(statement.where, 0, 0);
  LAMINA_ASSIGN_OR_RETURN(
      const Arguments arguments,
      Arguments::Match(*statement.head, {"region", {"x", "y", "z"}}));
  ir::Region region;
  for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
    const Syntax* pair = arguments[ir::kAxisNames[axis]];
    if (pair == nullptr) continue;
    if (axis >= scope.axes())
      return MissingAxis(pair->where, axis, scope.axes());
    if (Items(*pair).size() != 2) {
      return ir::UserError(pair->where, "an axis of a region takes two bounds",
                           "write them as in x=(1, -1) or x=(-1, None)");
    }
    auto& [begin, end] = region.bounds[axis];
    LAMINA_ASSIGN_OR_RETURN(begin, Bound(pair->child(0), scope));
    LAMINA_ASSIGN_OR_RETURN(end, Bound(pair->child(1), scope));
  }
  return DeclareAll(statement, Meaning::Kind::kRegion, region,
                    scope.program().regions, scope);
}

}  // namespace lamina::frontend
