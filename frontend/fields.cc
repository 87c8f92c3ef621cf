#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/arguments.h"
#include "frontend/limits.h"
#include "frontend/lower.h"
#include "frontend/reach.h"
#include "frontend/scope.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/boundary.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/spellings.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"

namespace lamina::frontend {
namespace {

using ir::Expr;

absl::StatusOr<ir::Lattice> AxisSet(const Syntax& node, int axes) {
  ir::Lattice listed = {};
  for (const Syntax* item : Items(node)) {
    LAMINA_ASSIGN_OR_RETURN(const int axis, Axis(*item, axes));
    if (listed[axis]) {
      return ir::UserError(item->where, "the axis is named twice",
                           "list each axis once");
    }
    listed[axis] = true;
  }
  return listed;
}

absl::StatusOr<ir::ScalarType> StorageType(const Syntax& node) {
  if (node.IsName("float32") || node.IsName("float64")) {
    return ir::UserError(node.where, "storage must be float16 or bfloat16",
                         "leave it out to store the field in the grid's dtype");
  }
  // They are the first two types.
  return Enumerator<ir::ScalarType>(node, "storage",
                                    std::span(ir::kScalarTypeNames).first(2));
}

absl::StatusOr<ir::OutsideRules> OutsideRules(const Syntax& node, int axes) {
  const auto rule = [](const Syntax& name) {
    return Enumerator<ir::Outside>(name, "outside rule", ir::kOutsideNames);
  };
  ir::OutsideRules rules;
  if (node.kind != Syntax::Kind::kDict &&
      node.kind != Syntax::Kind::kSequence) {
    LAMINA_ASSIGN_OR_RETURN(rules, rule(node));
    return rules;
  }
  LAMINA_ASSIGN_OR_RETURN(const SideValues given,
                          EachSide(node, "outside={z: (odd, zero)}", axes));
  for (int axis = 0; axis < axes; ++axis) {
    if (given[axis][0] == nullptr) continue;
    auto& [before, after] = rules.axes[axis];
    LAMINA_ASSIGN_OR_RETURN(before, rule(*given[axis][0]));
    LAMINA_ASSIGN_OR_RETURN(after, rule(*given[axis][1]));
    if ((before == ir::Outside::kPeriodic) == (after == ir::Outside::kPeriodic))
      continue;
    return ir::UserError(given[axis][0]->where,
                         "only one side of this axis is periodic",
                         "make both sides periodic, or neither");
  }
  return rules;
}

absl::Status ReadRegions(const Syntax& node, Scope& scope, ir::Field& field) {
  for (const Syntax* item : Items(node)) {
    LAMINA_RETURN_IF_ERROR(
        scope.Expect(*item, Meaning::Kind::kRegion).status());
    if (std::ranges::count(field.regions, item->text) == 0)
      field.regions.emplace_back(item->text);
  }
  if (!field.regions.empty() && field.regions.size() <= kMaxRegionsOfAField)
    return absl::OkStatus();
  return ir::UserError(node.where,
                       absl::StrCat("a field is stored on 1 to ",
                                    kMaxRegionsOfAField, " regions"),
                       "write them as in on=(left, right)");
}

absl::Status ReadAxes(const Syntax& node, int axes, ir::Field& field) {
  LAMINA_ASSIGN_OR_RETURN(const ir::Lattice listed, AxisSet(node, axes));
  for (int axis = 0; axis < axes; ++axis) {
    if (listed[axis]) field.axes.push_back(axis);
  }
  if (field.axes.empty()) {
    return ir::UserError(node.where, "axes names no axis",
                         "a value that is the same everywhere is a param");
  }
  if (field.axes.size() == axes) field.axes.clear();
  return absl::OkStatus();
}

absl::Status CheckCombination(const ir::Field& field, const Arguments& given) {
  if (field.save > 0 && field.time_order > 0) {
    return ir::UserError(given["save"]->where,
                         "a field with save= has frames, not time levels",
                         "save a copy: declare us(save=1), and write us = u");
  }
  if (!field.axes.empty() &&
      (field.time_order > 0 || field.save > 0 || !field.regions.empty())) {
    return ir::UserError(given["axes"]->where,
                         "a field with axes= is a fixed profile",
                         "leave out time_order, save and on");
  }
  return absl::OkStatus();
}

absl::Status CheckDefault(const ir::Field& field, ir::Location where,
                          const ir::Program& program) {
  for (const Expr e : ir::PostOrder({field.initial})) {
    if (e.op() == ir::Op::kRead && e.level() != 0) {
      return ir::UserError(where,
                           "a field's default cannot use other time levels",
                           "a default fills every level: name the field alone");
    }
    if (e.op() == ir::Op::kRead &&
        ir::Find(program.fields, e.name())->save > 0) {
      return ir::UserError(where,
                           "a field's default cannot use " + Quote(e.name()) +
                               ", which has frames",
                           "read it in a statement, which knows the step");
    }
    for (int axis = 0; !field.axes.empty() && axis < ir::kMaxAxes; ++axis) {
      const auto varies = [axis](const ir::Index& subscript) {
        return subscript.Uses(ir::kAxisNames[axis]);
      };
      if (std::ranges::count(field.axes, axis) > 0 ||
          std::ranges::none_of(e.subscripts(), varies))
        continue;
      return ir::UserError(
          where,
          absl::StrCat("the default varies along ", ir::kAxisNames[axis]),
          "add that axis to axes=, or use only the listed axes");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LowerField(const SyntaxStatement& statement, Scope& scope) {
  if (scope.axes() == 0) return MissingAxis(statement.where, 0, 0);
  LAMINA_ASSIGN_OR_RETURN(
      const Arguments arguments,
      Arguments::Match(*statement.head,
                       {"field",
                        {"time_order", "staggered", "space_order", "outside",
                         "storage", "on", "axes", "average", "save"}}));
  ir::Field field = {.space_order = scope.program().grid.space_order};
  if (const Syntax* order = arguments["time_order"]) {
    LAMINA_ASSIGN_OR_RETURN(field.time_order, Whole(*order, 0, "time_order", 0,
                                                    kMaxTimeOrder, scope));
  }
  if (const Syntax* axes = arguments["staggered"];
      axes != nullptr && !axes->IsName("NODE")) {
    LAMINA_ASSIGN_OR_RETURN(field.staggered, AxisSet(*axes, scope.axes()));
  }
  if (const Syntax* order = arguments["space_order"]) {
    LAMINA_ASSIGN_OR_RETURN(field.space_order,
                            Accuracy(*order, "space_order", scope));
  }
  if (const Syntax* rules = arguments["outside"]) {
    LAMINA_ASSIGN_OR_RETURN(field.outside, OutsideRules(*rules, scope.axes()));
  }
  if (const Syntax* type = arguments["storage"]) {
    LAMINA_ASSIGN_OR_RETURN(field.storage, StorageType(*type));
  }
  if (const Syntax* regions = arguments["on"])
    LAMINA_RETURN_IF_ERROR(ReadRegions(*regions, scope, field));
  if (const Syntax* axes = arguments["axes"])
    LAMINA_RETURN_IF_ERROR(ReadAxes(*axes, scope.axes(), field));
  if (const Syntax* average = arguments["average"]) {
    LAMINA_ASSIGN_OR_RETURN(
        field.harmonic,
        Enumerator<bool>(*average, "average", Words{"arithmetic", "harmonic"}));
  }
  if (const Syntax* save = arguments["save"]) {
    LAMINA_ASSIGN_OR_RETURN(field.save, StepsBetween(*save, "save", scope));
  }
  LAMINA_RETURN_IF_ERROR(CheckCombination(field, arguments));
  if (const Syntax* value = statement.value) {
    LAMINA_ASSIGN_OR_RETURN(
        field.initial,
        Expression(*value, kUsesGrid & ~(kUsesReduction | kUsesSeries),
                   "a field's default", scope, field.staggered));
    LAMINA_RETURN_IF_ERROR(CheckDefault(field, value->where, scope.program()));
    LAMINA_RETURN_IF_ERROR(CheckReach({field.initial, value->where}, scope));
  }
  return DeclareAll(statement, Meaning::Kind::kField, field,
                    scope.program().fields, scope);
}

}  // namespace lamina::frontend
