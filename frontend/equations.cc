#include <cstdint>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/dipoles.h"
#include "frontend/lower.h"
#include "frontend/reach.h"
#include "frontend/resolve.h"
#include "frontend/scope.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/print.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"

namespace lamina::frontend {
namespace {

using ir::Expr;

struct Target {
  const Term* term;
  Expr read;
  ir::Lattice lattice;
};

std::string_view HowToWrite(const Term& term) {
  if (term.uses == kUsesPoints) return "write points with `sample NAME = ...`";
  if (term.uses == kUsesSeries || term.uses == kUsesAttribute)
    return "it takes its values from its default, or from --in";
  if (term.uses == kUsesArray) return "write an array inside a nest";
  if (term.kind == Term::Kind::kOffset) {
    return "move the offset to the right-hand side, and use a region for a "
           "part of the grid";
  }
  return "write to a field, as in f = ... or u.forward = solve(..., u.forward)";
}

absl::StatusOr<Target> ResolveTarget(const Syntax& node, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(node, scope));
  const Term* field = NamedField(*term);
  if (field == nullptr) {
    return ir::UserError(node.where,
                         "only a field, at its own point, can be written here",
                         HowToWrite(*term));
  }
  const ir::Lattice lattice = scope.program().fields[field->number].staggered;
  LAMINA_ASSIGN_OR_RETURN(const Expr read,
                          scope.placer().Place(*term, lattice));
  if (read.level() < 0) {
    return ir::UserError(node.where, "an earlier time level cannot be written",
                         scope.program().backward
                             ? "time runs backward: write to .backward"
                             : "time runs forward: write to .forward, or "
                               "declare time(..., direction=backward)");
  }
  if (!scope.program().fields[field->number].axes.empty()) {
    return ir::UserError(node.where, "a field with axes= is a fixed profile",
                         "give it a default or an input, or leave out axes=");
  }
  return Target{term, read, lattice};
}

absl::Status WrongOperation(const SyntaxStatement& statement,
                            std::string_view remedy) {
  return ir::UserError(statement.operation_where,
                       absl::StrCat(statement.keyword, " does not take ",
                                    Quote(statement.operation)),
                       remedy);
}

// Refuses a `sample +=` that does not continue a row.
absl::Status CheckFollows(const ir::Sample& sample,
                          const SyntaxStatement& statement, Scope& scope) {
  const std::vector<ir::Statement>& earlier = scope.program().statements;
  const auto* first =
      earlier.empty() ? nullptr : std::get_if<ir::Sample>(&earlier.back());
  if (first == nullptr || first->points != sample.points) {
    return ir::UserError(
        statement.operation_where,
        absl::StrCat("there is no sample of ", Quote(sample.points),
                     " just before this to add to"),
        "write = for the first term, and put the others directly after it");
  }
  if (first->every == sample.every) return absl::OkStatus();
  return ir::UserError(
      statement.value->where,
      "this has values at other steps than the sample that it adds to",
      "give the fields of both the same save=");
}

// A part of a sum that would be sampled on half cells if it stood alone, and
// that the sum moves to the nodes. A stencil reaches those with no average.
const Term* AveragedSummand(const Term& sampled) {
  if (sampled.fields.Common() != ir::Lattice{}) return nullptr;
  std::vector<std::pair<const Term*, bool>> parts = {{&sampled, false}};
  std::set<std::pair<const Term*, bool>> seen;
  while (!parts.empty()) {
    const auto [part, in_sum] = parts.back();
    parts.pop_back();
    if (!seen.emplace(part, in_sum).second) continue;
    if (in_sum && part->fields.Common() != ir::Lattice{} &&
        (part->uses & kUsesStencil) == 0)
      return part;
    const bool sum = part->op == ir::Op::kAdd || part->op == ir::Op::kSubtract;
    if (!sum && part->op != ir::Op::kMultiply && part->op != ir::Op::kDivide &&
        part->op != ir::Op::kNegate && part->kind != Term::Kind::kTimeShift)
      continue;
    for (const Term* operand : std::views::reverse(part->operands))
      parts.emplace_back(operand, in_sum || sum);
  }
  return nullptr;
}

}  // namespace

absl::Status LowerEquation(const SyntaxStatement& statement, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Target target,
                          ResolveTarget(*statement.head, scope));
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(*statement.value, scope));
  LAMINA_RETURN_IF_ERROR(RequireOnly(*term, kUsesGrid, "a grid equation"));
  if (statement.operation != "=") {
    term = Arithmetic(statement.operation.substr(0, 1), target.term, term,
                      statement.where, scope.terms());
  }
  ir::Equation equation = {
      .target = target.read,
      .where = statement.where,
      .every = CommonPeriod(target.term->every, term->every)};
  if (statement.period != nullptr) {
    LAMINA_ASSIGN_OR_RETURN(
        const int64_t period,
        StepsBetween(*statement.period, "the count of every", scope));
    equation.every = CommonPeriod(equation.every, period);
  }
  LAMINA_ASSIGN_OR_RETURN(equation.value,
                          scope.placer().Place(*term, target.lattice));
  Evaluation evaluation = {equation.value, statement.value->where};
  if (statement.region != nullptr) {
    LAMINA_ASSIGN_OR_RETURN(
        const int region,
        scope.Expect(*statement.region, Meaning::Kind::kRegion));
    evaluation.region = &scope.program().regions[region];
    equation.region = evaluation.region->name;
  } else {
    // Whether a region overlaps what it reads is known only at run time.
    evaluation.overwritten = target.read;
  }
  LAMINA_RETURN_IF_ERROR(CheckReach(evaluation, scope));
  scope.program().statements.emplace_back(equation);
  return absl::OkStatus();
}

absl::Status LowerInject(const SyntaxStatement& statement, Scope& scope) {
  LAMINA_ASSIGN_OR_RETURN(const Target target,
                          ResolveTarget(*statement.head, scope));
  if (statement.operation != "+=" && statement.operation != "-=") {
    return WrongOperation(statement, "it adds to a field: write += or -=");
  }
  if (!ir::Find(scope.program().fields, target.read.name())->regions.empty()) {
    return ir::UserError(statement.head->where,
                         "points cannot be injected into a field with on=",
                         "inject into a field that covers the grid");
  }
  const Syntax& node = *statement.value;
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(node, scope));
  LAMINA_RETURN_IF_ERROR(
      RequireOnly(*term, kUsesGrid | kUsesPoints | kUsesAttribute, "inject"));
  if (term->points[0] == nullptr) {
    return ir::UserError(node.where, "inject names no points",
                         "multiply by the points that give the positions, as "
                         "in src*dt");
  }
  if (term->points[1] != nullptr) {
    return ir::UserError(term->points[1]->where,
                         "inject names a second set of points",
                         "write one inject for each set");
  }
  LAMINA_ASSIGN_OR_RETURN(const Expr value,
                          scope.placer().Place(*term, target.lattice));
  for (const Expr read : ir::Collect({value}, ir::Op::kRead)) {
    if (read.name() == target.read.name() &&
        read.level() == target.read.level()) {
      return ir::UserError(
          node.where,
          absl::StrCat("inject reads ",
                       Quote(ir::ToSource(target.read, scope.program())),
                       " while it adds to it, so the result would depend on "
                       "the order of the points"),
          "read another time level, or copy it to another field first");
    }
  }
  LAMINA_RETURN_IF_ERROR(CheckReach({value, node.where}, scope));
  const ir::Inject inject = {
      .target = target.read,
      .value = statement.operation == "+=" ? value : -value,
      .points = term->points[0]->value.name(),
      .where = statement.where,
      .every = CommonPeriod(target.term->every, term->every)};
  LAMINA_ASSIGN_OR_RETURN(const std::vector<ir::Inject> parts,
                          SplitDipole(inject, node.where, scope.program()));
  if (parts.size() > 1) {
    LAMINA_RETURN_IF_ERROR(scope.placer().Charge(
        parts.size() * ir::PostOrder({value}).size(), node.where));
  }
  for (const ir::Inject& part : parts)
    scope.program().statements.emplace_back(part);
  return absl::OkStatus();
}

absl::Status LowerSample(const SyntaxStatement& statement, Scope& scope) {
  LAMINA_RETURN_IF_ERROR(
      scope.Expect(*statement.head, Meaning::Kind::kPoints).status());
  const bool adds = statement.operation == "+=" || statement.operation == "-=";
  if (statement.operation != "=" && !adds) {
    return WrongOperation(statement, "write =, and += or -= for further terms");
  }
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(*statement.value, scope));
  LAMINA_RETURN_IF_ERROR(
      RequireOnly(*term, kUsesGrid | kUsesAttribute, "sample"));
  for (const Term* points : term->points) {
    if (points == nullptr || points->value.name() == statement.head->text)
      continue;
    return ir::UserError(
        points->where, "this is an attribute of other points",
        absl::StrCat("declare one for ", Quote(statement.head->text)));
  }
  ir::Sample sample = {.points = std::string(statement.head->text),
                       .lattice = term->fields.Common(),
                       .where = statement.where,
                       .every = term->every,
                       .accumulate = adds};
  if (adds) LAMINA_RETURN_IF_ERROR(CheckFollows(sample, statement, scope));
  if (const Term* moved = AveragedSummand(*term)) {
    scope.warnings().push_back(ir::UserError(
        moved->where,
        "this is averaged to the nodes before it is sampled, since the fields "
        "of the sum lie on different lattices",
        absl::StrCat("to sample each where it lies, write sample ",
                     sample.points, " = a and then sample ", sample.points,
                     " += b; to keep the average, write interp(...)")));
  }
  LAMINA_ASSIGN_OR_RETURN(sample.value,
                          scope.placer().Place(*term, sample.lattice));
  LAMINA_RETURN_IF_ERROR(
      CheckReach({sample.value, statement.value->where}, scope));
  if (statement.operation == "-=") sample.value = -sample.value;
  scope.program().statements.emplace_back(sample);
  return absl::OkStatus();
}

}  // namespace lamina::frontend
