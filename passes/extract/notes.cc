#include "passes/extract/notes.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/cluster.h"
#include "ir/expr.h"
#include "passes/extract/aliases.h"
#include "passes/extract/candidates.h"
#include "passes/extract/choose.h"
#include "passes/extract/context.h"
#include "passes/extract/cost_model.h"

namespace lamina::passes {
namespace {

std::string Counted(int count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string Took(const std::string& name, const Alias& alias, int taps) {
  return absl::StrCat(
      "took ", name,
      alias.role == Role::kSelected
          ? ", a selected stencil"
          : ", a linear combination that is cheaper to store whole",
      "; the consumer reads it at ", taps == kMaxTaps ? "no fewer than " : "",
      Counted(taps, "point"));
}

}  // namespace

std::vector<std::string> DescribePass(const PassOutcome& outcome,
                                      const ExtractionContext& context) {
  const AliasGraph& graph = outcome.graph;
  std::vector<bool> stored(graph.aliases.size());
  for (const ir::Temporary& temporary : outcome.temporaries) {
    stored[graph.uses.at(temporary.value).alias] = true;
  }
  const std::vector<AliasCost> costs = CostAliases(graph, stored, context);
  int selected_left = 0;
  int others_left = 0;
  for (size_t i = 0; i < costs.size(); ++i) {
    const Alias& alias = graph.aliases[i];
    if (alias.example.op() != ir::Op::kStencil || stored[i] ||
        costs[i].taps == 0) {
      continue;
    }
    if (alias.role == Role::kSelected) ++selected_left;
    if (alias.role == Role::kOther &&
        !outcome.selected.contains(alias.example)) {
      ++others_left;
    }
  }

  std::vector<std::string> notes;
  for (const ir::Temporary& temporary : outcome.temporaries) {
    const int alias = graph.uses.at(temporary.value).alias;
    notes.push_back(
        Took(temporary.name, graph.aliases[alias], costs[alias].taps));
  }
  if (selected_left > 0) {
    notes.push_back(absl::StrCat(
        "left ", Counted(selected_left, "stencil"),
        outcome.goal == Goal::kGain
            ? ": computing in place costs less than a store and a reload"
            : " that would relieve the consumer less"));
  }
  for (const std::string& field : outcome.obstacles) {
    notes.push_back(absl::StrCat(
        "left what reads '", field,
        "', which is not eligible: an earlier equation of the cluster writes "
        "that field, so hoisting would break a dependence"));
  }
  if (notes.empty()) return {"no candidates"};
  if (others_left > 0) {
    notes.push_back(absl::StrCat(
        "left ", Counted(others_left, "stencil"),
        outcome.has_selector ? " that this pass does not select"
                             : " that this pass does not reach, since it looks "
                               "at innermost ones only"));
  }
  return notes;
}

}  // namespace lamina::passes
