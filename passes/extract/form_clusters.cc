#include "passes/extract/form_clusters.h"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "ir/cluster.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/traverse.h"

namespace lamina::passes {
namespace {

using Level = std::pair<std::string, int>;  // A field and one time level.

// The box of offsets at which a node is evaluated; both ends are included.
struct Reach {
  ir::Offset low = {};
  ir::Offset high = {};
};

bool ReadsOwnPoint(ir::Expr read, const Reach& reach) {
  if (reach.low != reach.high) return false;
  const std::vector<ir::Index>& subscripts = read.subscripts();
  if (subscripts.size() > ir::kMaxAxes) return false;
  for (size_t axis = 0; axis < subscripts.size(); ++axis) {
    if (subscripts[axis] + reach.low[axis] !=
        ir::Index::Variable(ir::kAxisNames[axis])) {
      return false;
    }
  }
  return true;
}

std::set<Level> ReadAtAnOffset(ir::Expr value) {
  std::set<Level> levels;
  ir::ExprMap<Reach> reaches = {{value, {}}};
  const std::vector<ir::Expr> order = ir::PostOrder({value});
  for (const ir::Expr e : std::views::reverse(order)) {
    Reach reach = reaches.at(e);
    if (e.op() == ir::Op::kRead && !ReadsOwnPoint(e, reach)) {
      levels.emplace(e.name(), e.level());
    } else if (e.op() == ir::Op::kStencil) {
      reach.low[e.axis()] += e.stencil().first;
      reach.high[e.axis()] += e.stencil().last();
    }
    for (const ir::Expr operand : e.operands()) {
      Reach& hull = reaches.try_emplace(operand, reach).first->second;
      for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
        hull.low[axis] = std::min(hull.low[axis], reach.low[axis]);
        hull.high[axis] = std::max(hull.high[axis], reach.high[axis]);
      }
    }
  }
  return levels;
}

class Clusterer {
 public:
  explicit Clusterer(const std::vector<ir::Field>& fields) : fields_(fields) {}

  void operator()(const ir::Equation& equation) {
    const Level target = {equation.target.name(), equation.target.level()};
    std::set<Level> reads = ReadAtAnOffset(equation.value);
    if (!CanJoin(equation, target, reads)) {
      statements_.emplace_back(ir::Cluster{});
      written_.clear();
      read_at_an_offset_.clear();
    }
    std::get<ir::Cluster>(statements_.back()).equations.push_back(equation);
    written_.insert(target);
    read_at_an_offset_.merge(reads);
  }

  void operator()(const auto& other) { statements_.emplace_back(other); }

  std::vector<ir::ClusteredStatement> Finish() && {
    return std::move(statements_);
  }

 private:
  // Where and when it runs.
  auto Domain(const ir::Equation& equation) const {
    const ir::Field* field = ir::Find(fields_, equation.target.name());
    return std::tuple(equation.region, equation.every,
                      field ? field->regions : std::vector<std::string>{});
  }

  bool CanJoin(const ir::Equation& equation, const Level& target,
               const std::set<Level>& reads) const {
    if (statements_.empty()) return false;
    const auto* open = std::get_if<ir::Cluster>(&statements_.back());
    return open != nullptr &&
           Domain(open->equations.front()) == Domain(equation) &&
           !read_at_an_offset_.contains(target) &&
           std::ranges::none_of(reads, [this](const Level& level) {
             return written_.contains(level);
           });
  }

  const std::vector<ir::Field>& fields_;
  std::vector<ir::ClusteredStatement> statements_;
  // Of the last cluster.
  std::set<Level> written_;
  std::set<Level> read_at_an_offset_;
};

}  // namespace

std::vector<ir::ClusteredStatement> FormClusters(
    const std::vector<ir::Statement>& statements,
    const std::vector<ir::Field>& fields) {
  Clusterer clusterer(fields);
  for (const ir::Statement& statement : statements) {
    std::visit(clusterer, statement);
  }
  return std::move(clusterer).Finish();
}

}  // namespace lamina::passes
