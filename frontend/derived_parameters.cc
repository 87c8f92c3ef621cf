#include "frontend/derived_parameters.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/defaults.h"
#include "frontend/scope.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/accesses.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"

namespace lamina::frontend {
namespace {

using ir::Expr;
using ir::Op;
using Take = Default::Take;

// `e` at the grid's origin, with the defaults of its fields written out.
Expr AtOrigin(Expr e, const ir::Program& program) {
  std::set<std::string> needed;
  const auto note = [&needed](Expr value) {
    for (const Expr read : ir::Collect({value}, Op::kRead))
      needed.insert(read.name());
  };
  note(e);
  for (const ir::Field& field : std::views::reverse(program.fields)) {
    if (needed.contains(field.name)) note(field.initial);
  }
  ir::ExprMap<Expr> defaults;
  ir::Rewriter rewrite([&](Expr node) {
    if (node.op() == Op::kRead) return defaults[ir::Symbol(node.name())];
    if (node.op() == Op::kStencil) return node.operand(0);
    if (node == ir::Time() || ir::IsPadDepth(node)) return Expr();
    if (node.op() != Op::kCoordinate) return node;
    return ir::Constant(program.grid.origin[node.axis()]);
  });
  for (const ir::Field& field : program.fields) {
    if (needed.contains(field.name))
      defaults[ir::Symbol(field.name)] = rewrite(field.initial);
  }
  return rewrite(e);
}

// Whether `e` uses `dt`, itself or through the defaults of its fields.
bool UsesTimeStep(Expr e, const ir::Program& program) {
  std::vector<Expr> pending = {e};
  ir::ExprSet seen;
  while (!pending.empty()) {
    const Expr node = pending.back();
    pending.pop_back();
    if (node == ir::TimeStep()) return true;
    if (!seen.insert(node).second) continue;
    if (node.op() == Op::kRead)
      pending.push_back(ir::Find(program.fields, node.name())->initial);
    pending.insert(pending.end(), node.operands().begin(),
                   node.operands().end());
  }
  return false;
}

absl::StatusOr<const Term*> Declare(Default derived, const std::string& stem,
                                    double value, Uses uses, Scope& scope) {
  ir::Program& program = scope.program();
  const auto earlier =
      std::ranges::find_if(scope.defaults(), [&](const Default& other) {
        return other.of == derived.of && other.take == derived.take &&
               other.value == derived.value;
      });
  if (earlier != scope.defaults().end()) {
    return scope.terms().Value(
        ir::Symbol(program.parameters[earlier->index].name), uses,
        derived.where);
  }
  if (!program.has_time && UsesTimeStep(derived.value, program)) {
    return ir::UserError(derived.where, "this uses dt before dt has a value",
                         "declare time(...) above it");
  }
  const std::string_view name = scope.FreshName(stem);
  derived.index = static_cast<int>(program.parameters.size());
  LAMINA_RETURN_IF_ERROR(scope.Declare(
      {.kind = Syntax::Kind::kName, .text = name, .where = derived.where},
      {Meaning::Kind::kParameter, derived.index}));
  program.parameters.push_back({std::string(name), value, derived.where});
  scope.defaults().push_back(derived);
  if (derived.late) scope.MarkEstimated(ir::Symbol(name));
  return scope.terms().Value(ir::Symbol(name), uses, derived.where);
}

}  // namespace

bool IsFixed(const Term& term) {
  constexpr Uses kFixed =
      kUsesSettings | kUsesCoordinate | kUsesField | kUsesStencil;
  return (term.uses & ~kFixed) == 0 && !term.fields.time_varying() &&
         !term.has_frames;
}

absl::StatusOr<const Term*> ResolveExtreme(Op op, const Term& operand,
                                           ir::Location where, Scope& scope) {
  if ((operand.uses & ~kUsesSettings) == 0) return &operand;
  const std::string_view function = ir::FunctionName(op);
  const ir::Program& program = scope.program();
  LAMINA_ASSIGN_OR_RETURN(
      const Expr e, scope.placer().Place(operand, operand.fields.Common()));
  for (const Expr node : ir::PostOrder({e})) {
    if (!IsPointwise(node, program)) {
      return ir::UserError(
          where,
          absl::StrCat(function,
                       " of the grid cannot take a derivative, an "
                       "average, an offset or a field with on="),
          "use whole fields that lie on one lattice");
    }
  }
  const double estimate =
      DefaultValue(AtOrigin(e, program), program).value_or(1);
  return Declare(
      {.value = e,
       .where = where,
       .take = op == Op::kMin ? Take::kMin : Take::kMax,
       .late = true},
      absl::StrCat(function, "_", e.op() == Op::kRead ? e.name() : "value"),
      std::isfinite(estimate) && estimate != 0 ? estimate : 1, kUsesParameter,
      scope);
}

absl::StatusOr<const Term*> ResolveRounding(std::string_view function,
                                            const Term& operand,
                                            ir::Location where, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const double value,
                          Number(operand, kUsesSettings, function, scope));
  LAMINA_ASSIGN_OR_RETURN(const Expr e, scope.placer().Place(operand));
  const Default rounded = {
      .value = e,
      .where = where,
      .take = function == "ceil" ? Take::kCeil : Take::kFloor,
      .late = scope.IsEstimated(e)};
  const double whole = rounded.Rounded(value);
  if (e.IsConstant()) return scope.terms().Value(ir::Constant(whole), 0, where);
  return Declare(rounded, absl::StrCat(function, "_value"), whole, operand.uses,
                 scope);
}

absl::Status CheckExtremes(Scope& scope) {
  if (std::ranges::none_of(scope.defaults(), &Default::is_extreme))
    return absl::OkStatus();
  const std::set<std::string> fixed = ir::ConstantFields(scope.program());
  for (const Default& value : scope.defaults()) {
    for (const Expr read : ir::Collect({value.value}, Op::kRead)) {
      if (fixed.contains(read.name())) continue;
      return ir::UserError(
          value.where,
          absl::StrCat("a statement writes ", Quote(read.name()),
                       ", so this is not known before the run"),
          absl::StrCat("for its value at each step, write reduce NAME = ",
                       value.take == Take::kMin ? "min" : "max", "(...)"));
    }
  }
  return absl::OkStatus();
}

}  // namespace lamina::frontend
