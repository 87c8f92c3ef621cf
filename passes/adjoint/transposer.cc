#include "passes/adjoint/transposer.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ir/accesses.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/choose_tape.h"
#include "passes/adjoint/gather.h"
#include "passes/adjoint/pull_back.h"
#include "passes/adjoint/versions.h"

namespace lamina::passes::adjoint {

using ir::Expr;

std::vector<Contribution> Contributions(const std::vector<Flow>& flows,
                                        int64_t every) {
  std::vector<Contribution> all;
  all.reserve(flows.size());
  for (const Flow& flow : flows)
    all.push_back({flow.leaf, {flow.adjoint, every}, flow.coefficient});
  return all;
}

Expr Transposer::Declare(const std::string& stem, const ir::Field& like,
                         int repeat) {
  const Expr read = gatherer.Declare(stem, like, repeat < 0 ? 1 : 0);
  if (repeat < 0) levelled.insert(read.name());
  return read;
}

Site Transposer::SiteOf(const VersionedStatement& at, const Domain& domain) {
  return {.recall =
              [this, &at, domain](Expr value, bool beyond) {
                return tape.Recall(value, at, domain, beyond);
              },
          .leaves = Leaves::kWithCoefficients,
          .partial = !domain.Regions().empty()};
}

const std::string& Transposer::RowsOf(const Rows& wanted) {
  std::string& name = rows[{wanted.source, wanted.holds, wanted.delay}];
  if (!name.empty()) return name;
  const ir::PointSet* source =
      ir::Find(primal.points, ir::OwnerOf(wanted.source));
  ir::PointSet points = source == nullptr ? ir::PointSet{} : *source;
  points.name = wanted.source +
                (wanted.holds == Rows::Holds::kSeed ? "_adjoint" : "_values");
  std::ranges::replace(points.name, '.', '_');
  // The run gives the coordinates.
  points.at.assign(scope.axes(), Expr());
  name = scope.Add(std::move(points));
  result.rows[name] = wanted;
  return name;
}

Expr Transposer::SumOf(const std::string& name) {
  const auto [entry, added] = sums.try_emplace(name);
  if (added)
    entry->second =
        gatherer.Declare(name + "_gradient", AsGridField(name, primal), 0);
  return entry->second;
}

const std::string& Transposer::ArrayOf(const std::string& name) {
  std::string& adjoint = arrays[name];
  if (!adjoint.empty()) return adjoint;
  const ir::Array* source = ir::Find(primal.arrays, name);
  ir::Array array = {.name = name + "_adjoint",
                     .shape = {1},
                     .type = ir::ScalarType::kFloat64};
  if (source != nullptr) {
    array.shape = source->shape;
    array.type = source->type;
    array.where = source->where;
  }
  return adjoint = scope.Add(std::move(array));
}

void Transposer::Accumulate(const std::vector<Contribution>& contributions,
                            Statements& out) {
  struct Group {
    Expr target;
    ir::Field like;
    std::vector<Term> terms = {};
  };
  std::map<std::string, Group> by_name;
  for (const auto& [leaf, term, coefficient] : contributions) {
    Group sum;
    if (coefficient) {
      auto found = std::ranges::find(coefficient_sums, leaf,
                                     &std::pair<Expr, Expr>::first);
      if (found == coefficient_sums.end())
        found = coefficient_sums.emplace(found, leaf,
                                         gatherer.Declare("sum", {}, 0));
      sum.target = found->second;
    } else {
      sum = {SumOf(leaf.name()), AsGridField(leaf.name(), primal)};
    }
    by_name.try_emplace(sum.target.name(), sum)
        .first->second.terms.push_back(term);
  }
  for (const auto& [name, sum] : by_name)
    gatherer.Gather({sum.target, /*adds=*/true}, sum.like, sum.terms, out);
}

}  // namespace lamina::passes::adjoint
