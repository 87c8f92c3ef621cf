#include "passes/adjoint/activity.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "ir/accesses.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/traverse.h"
#include "passes/adjoint/differentiate.h"
#include "passes/adjoint/question.h"

namespace lamina::passes::adjoint {
namespace {

using ir::Expr;
using ir::Op;
using Names = std::set<std::string>;
using Edges = std::map<std::string, Names>;

// For each name, those that its values are computed from.
Edges Sources(const ir::Program& program, const Question& question) {
  Edges sources;
  const auto add = [&](const std::string& target, Expr value) {
    ir::ExprSet seen;
    for (std::vector<Expr> open = {value}; !open.empty();) {
      const Expr e = open.back();
      open.pop_back();
      if (!seen.insert(e).second) continue;
      if (e.op() == Op::kRead || e.op() == Op::kSymbol)
        sources[target].insert(e.name());
      std::ranges::copy(SmoothOperands(e), std::back_inserter(open));
    }
  };
  const auto add_defaults = [&](const auto& declarations) {
    for (const auto& one : declarations) {
      if (question.UsesDefault(one.name)) add(one.name, one.initial);
    }
  };
  add_defaults(program.fields);
  add_defaults(program.points);
  add_defaults(program.arrays);
  add_defaults(program.series);
  add_defaults(program.attributes);
  for (const ir::Statement& statement : program.statements) {
    if (const Expr* target = ir::GridTarget(statement))
      add(target->name(), *ir::GridValue(statement));
    if (const auto* s = std::get_if<ir::Sample>(&statement))
      add(s->points, s->value);
    if (const auto* s = std::get_if<ir::Reduce>(&statement))
      add(s->name, s->value);
    if (const auto* nest = std::get_if<ir::Nest>(&statement)) {
      for (const ir::Nest::Update& s : nest->body)
        add(s.target.name(), s.value);
    }
  }
  return sources;
}

Names Reached(Names from, Edges& edges) {
  for (std::vector<std::string> open(from.begin(), from.end());
       !open.empty();) {
    const Names& next = edges[open.back()];
    open.pop_back();
    for (const std::string& name : next) {
      if (from.insert(name).second) open.push_back(name);
    }
  }
  return from;
}

}  // namespace

Activity::Activity(const ir::Program& program, const Question& question) {
  Edges sources = Sources(program, question), users;
  for (const auto& [target, names] : sources) {
    for (const std::string& name : names) users[name].insert(target);
  }
  Names outputs;
  for (const auto& [name, level] : question.outputs) outputs.insert(name);
  std::ranges::set_intersection(Reached(question.inputs, users),
                                Reached(outputs, sources),
                                std::inserter(active_, active_.end()));

  const Names constant = ir::ConstantFields(program);
  for (const ir::Field& field : program.fields) {
    if (!constant.contains(field.name)) evolving_.insert(field.name);
  }
  for (const ir::Reduction& reduction : program.reductions)
    evolving_.insert(reduction.name);
  for (const ir::Statement& statement : program.statements) {
    if (const auto* nest = std::get_if<ir::Nest>(&statement)) {
      for (const auto& update : nest->body)
        evolving_.insert(update.target.name());
    }
  }
}

Activity::Facts Activity::Of(Expr e) {
  if (const auto found = facts_.find(e); found != facts_.end())
    return found->second;
  const Op op = e.op();
  const bool named = op == Op::kRead || op == Op::kSymbol;
  Facts facts = {
      .active = named && IsActive(e.name()),
      .evolves = named && Evolves(e.name()),
      .timed = e == ir::Time() || ir::IsTabulated(e) || ir::IsPointRead(e),
      .on_grid = !e.subscripts().empty(),
      .divides = op == Op::kDivide && !e.operand(1).IsConstant(),
      .singular = op == Op::kSqrt || op == Op::kLog};
  if (op == Op::kPower) {
    const Expr power = e.operand(1);
    facts.singular =
        !power.IsConstant() || power.value() != std::floor(power.value());
    facts.divides = power.IsConstant() && power.value() < 0;
  }
  for (const Expr operand : SmoothOperands(e))
    facts.active |= Of(operand).active;
  for (const Expr operand : e.operands()) {
    const Facts inner = Of(operand);
    facts.evolves |= inner.evolves;
    facts.timed |= inner.timed;
    facts.on_grid |= inner.on_grid;
    facts.divides |= inner.divides;
    facts.singular |= inner.singular;
  }
  return facts_[e] = facts;
}

}  // namespace lamina::passes::adjoint
