#include "passes/adjoint/choose_tape.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/accesses.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/traverse.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/declarations.h"
#include "passes/adjoint/gather.h"
#include "passes/adjoint/pull_back.h"
#include "passes/adjoint/versions.h"
#include "passes/extract/min_cut.h"

namespace lamina::passes::adjoint {
namespace {

using ir::Expr;
using ir::Op;

constexpr int kSource = 0, kSink = 1;

// Regions are usually thin layers.
int64_t CostOf(const std::vector<std::string>& regions) {
  return regions.empty() ? 4 : 1;
}

}  // namespace

// Each value that could be taped is an edge from its vertex to the next one.
class TapeChooser::Cut {
 public:
  Cut(TapeChooser& owner, std::vector<Taped>& tape)
      : owner_(owner), tape_(tape) {}

  void Require(const Need& need, int64_t period) {
    std::vector<int> inputs;
    if (need.beyond) {
      inputs = FieldsUnder(need.value, need, period);
    } else if (const std::optional<int> vertex =
                   Vertex(need.value, need, period)) {
      inputs = {*vertex};
    }
    for (const int vertex : inputs)
      edges_.push_back({vertex + 1, kSink, kUncuttable});
  }

  void Solve() { on_source_side_ = MinCut(vertices_, edges_, kSource, kSink); }

  // The need's value, from the tape. Needs must come in the program's order.
  Expr Rebuilt(Expr e, const Need& need, int64_t period) {
    if (need.beyond) return FromFields(e, need, period);
    const std::optional<int> vertex = Vertex(e, need, period);
    if (!vertex) return e;
    if (const auto found = rebuilt_.find(*vertex); found != rebuilt_.end())
      return found->second;
    if (on_source_side_[*vertex]) {
      const ir::Field field = {.regions = need.domain.Regions()};
      return rebuilt_[*vertex] =
                 Write(e, field, need.domain.region, need, period);
    }
    if (e.op() == Op::kRead || e.op() == Op::kStencil)
      return rebuilt_[*vertex] = FromFields(e, need, period);
    std::vector<Expr> operands;
    for (const Expr operand : e.operands())
      operands.push_back(Rebuilt(operand, need, period));
    return rebuilt_[*vertex] = ir::WithOperands(e, std::move(operands));
  }

  std::multimap<size_t, ir::Equation> TakeEquations() {
    return std::move(equations_);
  }

 private:
  bool Evolves(Expr read) const {
    return read.op() == Op::kRead && owner_.plain_names_.contains(read.name());
  }

  ir::Field FieldOf(Expr read) const {
    return AsGridField(owner_.plain_names_.at(read.name()),
                       owner_.scope_.program());
  }

  int AddValue(int64_t cost, const std::vector<int>& inputs) {
    const int vertex = std::exchange(vertices_, vertices_ + 2);
    edges_.push_back({vertex, vertex + 1, cost});
    for (const int input : inputs)
      edges_.push_back({input + 1, vertex, kUncuttable});
    return vertex;
  }

  // A field that is taped as it is can be read at any offset.
  int WholeField(Expr read, const Need& need, int64_t period) {
    const auto [entry, added] =
        fields_.try_emplace({read.name(), read.level(), need.repeat, period});
    if (added) {
      entry->second = AddValue(CostOf(FieldOf(read).regions), {});
      edges_.push_back({kSource, entry->second, kUncuttable});
    }
    return entry->second;
  }

  std::vector<int> FieldsUnder(Expr e, const Need& need, int64_t period) {
    std::vector<int> fields;
    for (const Expr read : ir::Collect({e}, Op::kRead)) {
      if (Evolves(read)) fields.push_back(WholeField(read, need, period));
    }
    return fields;
  }

  // Nothing, if the adjoint can compute it with no tape.
  std::optional<int> Vertex(Expr e, const Need& need, int64_t period) {
    auto& known = values_[{need.domain, need.repeat, period}];
    if (const auto found = known.find(e); found != known.end())
      return found->second;
    std::vector<int> inputs;
    bool of_points = ir::IsPointRead(e);
    if (e.op() == Op::kRead || e.op() == Op::kStencil) {
      inputs = FieldsUnder(e, need, period);
      for (const Expr read : ir::Collect({e}, Op::kRead))
        of_points |= ir::IsPointRead(read);
    } else {
      for (const Expr operand : e.operands()) {
        if (const auto input = Vertex(operand, need, period))
          inputs.push_back(*input);
        of_points |= of_points_.contains(operand);
      }
    }
    if (of_points) of_points_.insert(e);
    if (inputs.empty()) return known[e] = std::nullopt;
    return known[e] = AddValue(
               of_points ? kUncuttable : CostOf(need.domain.Regions()), inputs);
  }

  Expr FromFields(Expr value, const Need& need, int64_t period) {
    return ir::Rewriter([&](Expr e) {
      if (!Evolves(e)) return e;
      const auto [entry, added] =
          rebuilt_.try_emplace(WholeField(e, need, period));
      if (added) {
        const ir::Field primal = FieldOf(e);
        entry->second = Write(ir::Shift(e, Opposite(e.offset())),
                              {.staggered = primal.staggered,
                               .space_order = primal.space_order,
                               .outside = primal.outside,
                               .regions = primal.regions},
                              "", need, period);
      }
      return ir::Shift(entry->second, e.offset());
    })(value);
  }

  Expr Write(Expr value, ir::Field field, const std::string& region,
             const Need& need, int64_t period) {
    Declarations& scope = owner_.scope_;
    field.name = "tape";
    field.save = period;
    field.taped = true;
    const Expr read = scope.Add(std::move(field));
    tape_.push_back({read.name(), period, need.repeat});
    const Expr plain = ir::Rewriter([&](Expr e) {
      if (!Evolves(e)) return e;
      const std::string& name = owner_.plain_names_.at(e.name());
      return ir::Find(scope.program().fields, name) == nullptr
                 ? ir::Reduced(name)
                 : ir::Read(name, e.level(), e.subscripts());
    })(value);
    equations_.emplace(
        need.place,
        ir::Equation{.target = read,
                     .value = plain,
                     .region = need.domain.stored.empty() ? "" : region,
                     .every = period});
    return read;
  }

  TapeChooser& owner_;
  std::vector<Taped>& tape_;
  int vertices_ = 2;
  std::vector<FlowEdge> edges_;
  std::vector<bool> on_source_side_;
  std::map<std::tuple<std::string, int, int, int64_t>, int> fields_;
  std::map<std::tuple<Domain, int, int64_t>, ir::ExprMap<std::optional<int>>>
      values_;
  ir::ExprSet of_points_;
  std::map<int, Expr> rebuilt_;
  std::multimap<size_t, ir::Equation> equations_;
};

Expr TapeChooser::Recall(Expr value, const VersionedStatement& statement,
                         const Domain& domain, bool beyond) {
  const int axes = scope_.axes();
  value = ir::Rewriter([&](Expr e) {
    const bool read = e.op() == Op::kRead;
    if (!read && !ir::IsReduced(e)) return e;
    const int level = read ? e.level() : 0;
    const auto found = statement.reads.find({e.name(), level});
    if (found == statement.reads.end()) return e;
    const std::string name = absl::StrCat(e.name(), ".", found->second);
    plain_names_[name] = e.name();
    return ir::GridRead(name, level, axes, read ? e.offset() : ir::Offset{});
  })(value);
  const std::string name = absl::StrCat("recalled.", needs_.size());
  needs_[name] = {value, statement.place, statement.repeat, domain, beyond};
  return ir::GridRead(name, 0, axes);
}

std::multimap<size_t, ir::Equation> TapeChooser::Choose(
    std::vector<ir::Statement>& reverse, std::vector<Taped>& tape) {
  // A value is taped only at the steps where something reads it.
  std::map<std::string, int64_t> periods;
  for (ir::Statement& statement : reverse) {
    const int64_t every = std::visit(
        [](const auto& s) -> int64_t {
          if constexpr (requires { s.every; }) return s.every;
          return 1;
        },
        statement);
    for (const Expr* e : ExpressionsOf(statement)) {
      for (const Expr read : ir::Collect({*e}, Op::kRead)) {
        if (IsRecalled(read.name()))
          periods[read.name()] = std::gcd(periods[read.name()], every);
      }
    }
  }
  std::vector<std::pair<std::string, int64_t>> used(periods.begin(),
                                                    periods.end());
  std::ranges::stable_sort(
      used, {}, [this](const auto& use) { return needs_.at(use.first).place; });

  Cut cut(*this, tape);
  for (const auto& [name, period] : used) cut.Require(needs_.at(name), period);
  cut.Solve();
  std::map<std::string, Expr> values;
  for (const auto& [name, period] : used)
    values[name] = cut.Rebuilt(needs_.at(name).value, needs_.at(name), period);
  ir::Rewriter replace([&](Expr e) {
    const bool recalled = e.op() == Op::kRead && IsRecalled(e.name());
    return recalled ? ir::Shift(values.at(e.name()), e.offset()) : e;
  });
  for (ir::Statement& statement : reverse) {
    for (Expr* e : ExpressionsOf(statement)) *e = replace(*e);
  }
  return cut.TakeEquations();
}

}  // namespace lamina::passes::adjoint
