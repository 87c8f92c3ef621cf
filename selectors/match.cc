#include "selectors/match.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/stencil.h"
#include "ir/traverse.h"
#include "selectors/mode.h"

namespace lamina::selectors {
namespace {

// The chains of nesting in an expression. Absent once one of them can no longer
// grow into an entry, which keeps the sets small.
using Chains = std::optional<std::set<Entry>>;

bool IsOfKind(const ir::Stencil& stencil, Kind kind) {
  const bool differentiates = stencil.order.value_or(0) > 0;
  switch (kind) {
    case Kind::kStaggered:
      return differentiates && stencil.staggering == ir::Staggering::kStaggered;
    case Kind::kCentered:
      return differentiates && stencil.staggering == ir::Staggering::kCentered;
    case Kind::kInterpolation:
      return stencil.order == 0;
    case Kind::kUntyped:
      break;
  }
  return true;
}

Chains OfOperands(ir::Expr e, const ir::ExprMap<Chains>& known) {
  std::set<Entry> all;
  for (const ir::Expr operand : e.operands()) {
    const Chains& chains = known.at(operand);
    if (!chains) return std::nullopt;
    all.insert(chains->begin(), chains->end());
  }
  return all;
}

Chains Extend(std::set<Entry> inner, const ir::Stencil& stencil,
              const Selector& selector) {
  if (!IsOfKind(stencil, selector.kind)) return std::nullopt;
  const Atom atom = {.axis = stencil.axis,
                     .order = std::max(stencil.order.value_or(0), 1)};
  if (inner.empty()) inner.emplace();
  std::set<Entry> extended;
  for (Entry chain : inner) {
    chain.insert(std::ranges::upper_bound(chain, atom), atom);
    const auto contains_chain = [&chain](const Entry& entry) {
      return std::ranges::includes(entry, chain);
    };
    if (std::ranges::none_of(selector.entries, contains_chain)) {
      return std::nullopt;
    }
    extended.insert(std::move(chain));
  }
  return extended;
}

}  // namespace

ir::ExprSet Matches(const Selector& selector,
                    const std::vector<ir::Expr>& roots) {
  ir::ExprSet matches;
  ir::ExprMap<Chains> known;
  for (const ir::Expr e : ir::PostOrder(roots)) {
    Chains chains = OfOperands(e, known);
    if (chains && e.op() == ir::Op::kStencil) {
      chains = Extend(*std::move(chains), e.stencil(), selector);
      if (chains && std::ranges::includes(selector.entries, *chains)) {
        matches.insert(e);
      }
    }
    known.emplace(e, std::move(chains));
  }
  return matches;
}

}  // namespace lamina::selectors
