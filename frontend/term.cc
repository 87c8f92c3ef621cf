#include "frontend/term.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "frontend/limits.h"
#include "frontend/suggest.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/location.h"

namespace lamina::frontend {
namespace {

// In the order of the bits of Uses.
constexpr std::array<std::string_view, 13> kUseNames = {
    "parameters", "spacings",    "dt",        "t",      "coordinates",
    "fields",     "derivatives", "points",    "arrays", "loop indices",
    "reductions", "series",      "attributes"};

void NotePoints(const Term* points, Term& term) {
  if (points == nullptr) return;
  if (term.points[0] == nullptr) {
    term.points[0] = points;
  } else if (term.points[1] == nullptr &&
             term.points[0]->value != points->value) {
    term.points[1] = points;
  }
}

}  // namespace

const Term* Terms::Add(Term term) {
  Term& added = terms_.emplace_back(std::move(term));
  if (added.uses == kUsesPoints) added.points[0] = &added;
  for (const Term* operand : added.operands) {
    added.uses |= operand->uses;
    added.has_frames |= operand->has_frames;
    added.every = CommonPeriod(added.every, operand->every);
    added.fields.Append(operand->fields);
    added.depth = std::max(added.depth, operand->depth + 1);
    for (const Term* points : operand->points) NotePoints(points, added);
  }
  if (added.stencil && added.stencil->order) {
    added.fields.Enclose(added.stencil->axis);
  }
  return &added;
}

const Term* Terms::Value(ir::Expr value, Uses uses, ir::Location where) {
  return Add({.where = where, .value = value, .uses = uses});
}

const Term* Terms::Operation(ir::Op op, std::vector<const Term*> operands,
                             ir::Location where) {
  return Add({.kind = Term::Kind::kOperation,
              .operands = std::move(operands),
              .where = where,
              .op = op});
}

absl::Status Terms::CheckLimits(const Term& term) const {
  if (term.depth > kMaxDepth) return TooDeep(term.where);
  if (terms_.size() <= kMaxTerms) return absl::OkStatus();
  return ir::UserError(
      term.where,
      absl::StrCat("the program has more than ", kMaxTerms, " terms"),
      "name repeated parts with let, and give long lists in files");
}

int64_t CommonPeriod(int64_t a, int64_t b) {
  // Past the limit on steps, only step 0 is a multiple.
  return std::min(std::lcm(a, b), kMaxWhole);
}

const Term& FirstUse(const Term& term, Uses uses) {
  const Term* part = &term;
  while (true) {
    const auto inner = std::ranges::find_if(
        part->operands,
        [uses](const Term* t) { return (t->uses & uses) != 0; });
    if (inner == part->operands.end()) return *part;
    part = *inner;
  }
}

absl::Status RequireOnly(const Term& term, Uses allowed,
                         std::string_view what) {
  if ((term.uses & ~allowed) == 0) return absl::OkStatus();
  const Term& part = FirstUse(term, ~allowed);
  const int use = std::countr_zero(part.uses & ~allowed);
  Words names = {"numbers"};
  for (int bit = 0; bit < kUseNames.size(); ++bit) {
    if ((allowed >> bit & 1) != 0) names.push_back(kUseNames[bit]);
  }
  std::string remedy = "it may use only " + Enumerate(names);
  if (allowed == 0) remedy += ", and names for them made with let";
  if (part.uses == kUsesPoints) remedy = "points are read only by inject";
  if (part.uses == kUsesAttribute)
    remedy =
        "an attribute is read only by inject and sample, and outside their "
        "derivatives";
  if (part.uses == kUsesField && (allowed & kUsesReduction) != 0)
    remedy = "make it one number first, as in reduce peak = max(abs(u))";
  if (part.uses == kUsesArray) remedy = "arrays are read only inside a nest";
  return ir::UserError(
      part.where, absl::StrCat(what, " cannot use ", kUseNames[use]), remedy);
}

absl::Status TooDeep(ir::Location where) {
  return ir::UserError(
      where,
      absl::StrCat("the expression is more than ", kMaxDepth,
                   " operations deep once its lets are substituted"),
      "group a long sum in round brackets, or store a part in a field");
}

}  // namespace lamina::frontend
