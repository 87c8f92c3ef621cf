#include "ir/accesses.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/traverse.h"

namespace lamina::ir {
namespace {

template <typename Use>
bool HasUse(const std::string& points, const Program& program) {
  return std::ranges::any_of(program.statements, [&](const Statement& s) {
    const Use* use = std::get_if<Use>(&s);
    return use != nullptr && use->points == points;
  });
}

}  // namespace

bool IsInjected(const std::string& points, const Program& program) {
  return HasUse<Inject>(points, program);
}

bool IsSampled(const std::string& points, const Program& program) {
  return HasUse<Sample>(points, program);
}

const Expr* GridTarget(const Statement& statement) {
  if (const auto* s = std::get_if<Equation>(&statement)) return &s->target;
  if (const auto* s = std::get_if<Inject>(&statement)) return &s->target;
  return nullptr;
}

const Expr* GridValue(const Statement& statement) {
  if (const auto* s = std::get_if<Equation>(&statement)) return &s->value;
  if (const auto* s = std::get_if<Inject>(&statement)) return &s->value;
  if (const auto* s = std::get_if<Sample>(&statement)) return &s->value;
  if (const auto* s = std::get_if<Reduce>(&statement)) return &s->value;
  return nullptr;
}

int PlaceOfPoints(std::string_view name, const Program& program) {
  return static_cast<int>(Find(program.points, name) - program.points.data());
}

bool Moves(const PointSet& points) {
  return std::ranges::count(Collect(points.at, Op::kSymbol), Time()) > 0;
}

bool CanStop(const Program& program) {
  return std::ranges::any_of(program.statements, [](const Statement& s) {
    return std::holds_alternative<Stop>(s);
  });
}

std::set<std::string> ConstantFields(const Program& program) {
  std::set<std::string> names;
  for (const Field& field : program.fields) {
    if (field.time_order == 0 && field.save == 0) names.insert(field.name);
  }
  for (const Statement& statement : program.statements) {
    if (const Expr* target = GridTarget(statement)) names.erase(target->name());
  }
  return names;
}

size_t EndOfRepeat(const std::vector<Statement>& statements, size_t begin) {
  int depth = 0;
  for (size_t i = begin;; ++i) {
    if (std::holds_alternative<Repeat>(statements.at(i))) ++depth;
    if (std::holds_alternative<EndRepeat>(statements[i]) && --depth == 0)
      return i;
  }
}

std::set<std::string> AdvancedFields(const std::vector<Statement>& statements,
                                     size_t begin, size_t end) {
  std::set<std::string> names;
  for (size_t i = begin; i < end; ++i) {
    const Expr* target = GridTarget(statements[i]);
    if (target != nullptr && target->level() == 1) names.insert(target->name());
  }
  return names;
}

PointTaps TapsOf(const Inject& inject, const Program& program) {
  const Field& field = *Find(program.fields, inject.target.name());
  return inject.taps.value_or(PointTaps{field.staggered, field.outside});
}

std::vector<int> AxesOf(const Field& field, const Grid& grid) {
  if (!field.axes.empty()) return field.axes;
  std::vector<int> axes(grid.axes);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Expr FieldRead(const Field& field, const Grid& grid, int level, Offset offset) {
  std::vector<Index> subscripts;
  for (const int axis : AxesOf(field, grid))
    subscripts.push_back(Index::Variable(kAxisNames[axis]) + offset[axis]);
  return Read(field.name, level, std::move(subscripts));
}

bool HasHeldSamples(const Field& field, const Grid& grid) {
  for (const int axis : AxesOf(field, grid)) {
    for (int side = 0; side < 2; ++side) {
      if (HoldsEndSample(field.outside[axis][side], side,
                         field.staggered[axis]))
        return true;
    }
  }
  return false;
}

}  // namespace lamina::ir
