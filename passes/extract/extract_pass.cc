#include "passes/extract/extract_pass.h"

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "ir/cluster.h"
#include "ir/expr.h"
#include "ir/name_supply.h"
#include "ir/program.h"
#include "ir/traverse.h"
#include "passes/extract/aliases.h"
#include "passes/extract/candidates.h"
#include "passes/extract/choose.h"
#include "passes/extract/context.h"
#include "passes/extract/gather_sums.h"
#include "passes/extract/notes.h"
#include "selectors/match.h"

namespace lamina::passes {
namespace {

// Replaces each use of a stored alias with a read of its temporary, which is
// named when it is first met.
class Replacer {
 public:
  Replacer(const AliasGraph& graph, const std::vector<bool>& stored, int axes,
           ir::NameSupply& supply)
      : graph_(graph),
        stored_(stored),
        axes_(axes),
        supply_(supply),
        names_(stored.size()) {}

  ir::Expr operator()(ir::Expr e) {
    if (const auto found = done_.find(e); found != done_.end()) {
      return found->second;
    }
    const AliasUse& use = graph_.uses.at(e);
    const ir::Expr result = stored_[use.alias] ? Load(use) : Rebuild(e);
    done_.emplace(e, result);
    return result;
  }

  const std::vector<ir::Temporary>& temporaries() const { return temporaries_; }

 private:
  ir::Expr Load(const AliasUse& use) {
    const ir::Expr value = graph_.aliases[use.alias].example;
    std::string& name = names_[use.alias];
    if (name.empty()) {
      name = supply_.Next("r");
      temporaries_.push_back({.name = name, .value = value});
    }
    ir::Offset offset = use.shift;
    for (size_t axis = 0; axis < offset.size(); ++axis) {
      offset[axis] -= graph_.uses.at(value).shift[axis];
    }
    return ir::GridRead(name, 0, axes_, offset);
  }

  ir::Expr Rebuild(ir::Expr e) {
    std::vector<ir::Expr> operands = e.operands();
    for (ir::Expr& operand : operands) operand = (*this)(operand);
    return ir::WithOperands(e, std::move(operands));
  }

  const AliasGraph& graph_;
  const std::vector<bool>& stored_;
  int axes_;
  ir::NameSupply& supply_;
  std::vector<std::string> names_;
  std::vector<ir::Temporary> temporaries_;
  ir::ExprMap<ir::Expr> done_;
};

}  // namespace

Extraction Extract(const std::vector<ir::Equation>& consumer,
                   const ExtractionRequest& request,
                   const ExtractionContext& context, ir::NameSupply& names) {
  const Selection selection =
      request.selector ? Selection{.stencils = selectors::Matches(
                                       *request.selector, ValuesOf(consumer))}
                       : SelectInnermost(consumer, context);
  std::vector<ir::Equation> equations =
      GatherSums(consumer, FindCandidates(consumer, selection));
  const Candidates candidates = FindCandidates(equations, selection);
  const AliasGraph graph = FindAliases(ValuesOf(equations), candidates.roles);

  std::vector<bool> stored = ChooseTemporaries(graph, request.goal, context);
  if (request.share) {
    stored = KeepCostliest(graph, stored, *request.share, context);
  }
  Replacer replace(graph, stored, context.axes, names);
  for (ir::Equation& equation : equations) {
    equation.value = replace(equation.value);
  }
  if (replace.temporaries().empty()) equations = consumer;
  return {.temporaries = replace.temporaries(),
          .consumer = std::move(equations),
          .notes = DescribePass({.graph = graph,
                                 .temporaries = replace.temporaries(),
                                 .selected = selection.stencils,
                                 .obstacles = candidates.obstacles,
                                 .has_selector = request.selector.has_value(),
                                 .goal = request.goal},
                                context)};
}

}  // namespace lamina::passes
