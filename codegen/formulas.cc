#include "codegen/formulas.h"

#include <algorithm>
#include <bit>
#include <variant>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/module.h"
#include "ir/stage.h"
#include "ir/time_tiles.h"
#include "ir/traverse.h"
#include "runtime/step/table.h"

namespace lamina::codegen {

using step::Slot;
using F = step::Formula;

Formulas::Formulas(const ir::Module& module, step::OwnedTable& table)
    : table_(table) {
  const ir::Program& program = module.program;
  for (Slot slot = 0; slot < step::kFixedSlots; ++slot)
    Add({}, slot == step::kZero        ? kOnce
            : slot == step::kStepIndex ? kEachStep
                                       : kEachLaunch);
  const auto name = [this](const ir::Index& variable, Slot slot) {
    integers_[ToString(variable)] = slot;
  };
  name(ir::CurrentStep(), step::kStepIndex);
  name(ir::TilePoints().begin, step::kTileBegin + 2);
  name(ir::TilePoints().end, step::kTileEnd + 2);
  name(ir::StepCount(), Apply(F::kSteps, 0));
  reals_[ir::TimeStep()] = Apply(F::kTimeStep, 0);
  reals_[ir::Time()] = Real(ir::IndexValue(ir::CurrentStep()) * ir::TimeStep());
  for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
    name(ir::TileRange(axis).begin, step::kTileBegin + axis);
    name(ir::TileRange(axis).end, step::kTileEnd + axis);
    if (axis >= program.grid.axes) continue;
    name(ir::PieceRange(axis).begin, step::kPieceBegin + axis);
    name(ir::PieceRange(axis).end, step::kPieceEnd + axis);
    name(ir::InnerSize(axis), Apply(F::kShape, axis));
    reals_[ir::Spacing(axis)] = Apply(F::kSpacing, axis);
    reals_[ir::Origin(axis)] = Apply(F::kOrigin, axis);
    if (!module.target.distributed) continue;
    name(ir::PartOffset(axis), Apply(F::kPartOffset, axis));
    name(ir::PartExtent(axis), Apply(F::kPartExtent, axis));
  }
  for (int i = 0; i < program.parameters.size(); ++i)
    reals_[ir::Symbol(program.parameters[i].name)] = Apply(F::kParameter, i);
  for (int i = 0; i < program.points.size(); ++i)
    name(ir::PointCount(program.points[i].name), Apply(F::kPointCount, i));
  for (const ir::Reduction& reduction : program.reductions) {
    // A kernel asks for its arguments by name alone.
    reals_[ir::Symbol(reduction.name)] = reals_[ir::Reduced(reduction.name)] =
        Add({}, kEachStep);
  }
  for (const ir::Series& series : program.series) {
    reals_[ir::Symbol(series.name)] = reals_[ir::Tabulated(series.name)] =
        Add({}, kEachStep);
  }
  for (const ir::Binding& binding : module.bindings) {
    const auto* index = std::get_if<ir::Index>(&binding.value);
    integers_[binding.name] =
        index != nullptr
            ? Integer(*index)
            : Apply(F::kToInteger, Real(std::get<ir::Expr>(binding.value)));
  }
  for (const ir::Scalar& scalar : module.scalars)
    reals_[ir::Symbol(scalar.name)] = Real(scalar.value);
}

Slot Formulas::Add(step::Value value, Often often) {
  table_.values.push_back(value);
  often_.push_back(often);
  return static_cast<Slot>(often_.size()) - 1;
}

Slot Formulas::Constant(step::Value value) {
  const auto [entry, added] =
      constants_.try_emplace(std::bit_cast<uint64_t>(value));
  return added ? entry->second = Add(value, kOnce) : entry->second;
}

Slot Formulas::Apply(F::Op op, int a, int b, int c) {
  const Often often =
      op <= F::kParameter ? kOnce : std::max({often_[a], often_[b], often_[c]});
  const auto [entry, added] = known_[often].try_emplace({op, a, b, c});
  if (added)
    lists_[often].push_back({op, entry->second = Add({}, often), a, b, c});
  return entry->second;
}

Slot Formulas::Integer(const ir::Index& index) {
  Slot sum = Constant({.integer = index.constant()});
  for (const auto& [atom, coefficient] : index.terms()) {
    const Slot term = Atom(*atom);
    sum = sum == step::kZero && coefficient == 1
              ? term
              : Apply(F::kMultiplyAdd, term, Integer(coefficient), sum);
  }
  return sum;
}

Slot Formulas::Atom(const ir::Atom& atom) {
  if (atom.kind == ir::Atom::Kind::kVariable) return integers_.at(atom.name);
  // In the order of the kinds that follow. The host has no lookups.
  constexpr std::array kOps = {F::kMinInteger, F::kMaxInteger, F::kFloorDiv,
                               F::kMod, F::kMultiplyAdd};
  const Slot first = Integer(atom.operands[0]);
  return Apply(kOps.at(static_cast<int>(atom.kind) - 1), first,
               Integer(atom.operands.at(1)));
}

Slot Formulas::Real(ir::Expr e) {
  constexpr int kShift = F::kAdd - static_cast<int>(ir::Op::kAdd);
  static_assert(static_cast<int>(ir::Op::kSelect) + kShift == F::kSelect);
  if (e.IsConstant()) return Constant({.real = e.value()});
  if (e.op() == ir::Op::kIndexValue)
    return Apply(F::kToReal, Integer(e.subscripts()[0]));
  if (e.op() == ir::Op::kSymbol || reals_.contains(e)) return reals_.at(e);
  std::array<Slot, 3> operands = {};
  for (int i = 0; i < e.operands().size(); ++i)
    operands[i] = Real(e.operand(i));
  const auto [a, b, c] = operands;
  const Slot slot =
      Apply(static_cast<F::Op>(static_cast<int>(e.op()) + kShift), a, b, c);
  if (often_[slot] != kEachLaunch) reals_[e] = slot;
  return slot;
}

step::Span Formulas::Flush(Often often) {
  const int begin = static_cast<int>(table_.formulas.size());
  table_.formulas.insert(table_.formulas.end(), lists_[often].begin(),
                         lists_[often].end());
  lists_[often].clear();
  known_[often].clear();
  return {begin, static_cast<int>(table_.formulas.size())};
}

void Formulas::Finish() {
  table_.header.once = Flush(kOnce);
  table_.header.each_step = Flush(kEachStep);
  table_.header.value_count = static_cast<int>(often_.size());
}

}  // namespace lamina::codegen
