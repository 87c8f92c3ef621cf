#include "passes/adjoint/declarations.h"

#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/accesses.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/traverse.h"

namespace lamina::passes {

std::string Declarations::Name(const std::string& stem) {
  std::string name = stem;
  for (int number = 2; !taken_.insert(name).second; ++number)
    name = absl::StrCat(stem, number);
  return name;
}

ir::Expr Declarations::Add(ir::Field field, int level) {
  field.name = Name(field.name);
  return ir::FieldRead(program_.fields.emplace_back(std::move(field)),
                       program_.grid, level);
}

std::string Declarations::Add(ir::PointSet points) {
  points.name = Name(points.name);
  return program_.points.emplace_back(std::move(points)).name;
}

std::string Declarations::Add(ir::Array array) {
  array.name = Name(array.name);
  return program_.arrays.emplace_back(std::move(array)).name;
}

std::string Declarations::Add(ir::Reduction reduction) {
  reduction.name = Name(reduction.name);
  return program_.reductions.emplace_back(std::move(reduction)).name;
}

std::string Declarations::Add(const Slab& slab) {
  for (const auto& [earlier, name] : slabs_) {
    if (earlier == slab) return name;
  }
  ir::Region region = {.name = Name("rim")};
  for (int axis = 0; axis < axes(); ++axis) {
    const auto [begin, end] = slab[axis];
    if (begin != 0) region.bounds[axis].begin = ir::Constant(begin);
    if (end != 0) region.bounds[axis].end = ir::Constant(end);
  }
  program_.regions.push_back(region);
  return slabs_.emplace_back(slab, region.name).second;
}

ir::Program Declarations::With(std::vector<ir::Statement> statements,
                               std::set<std::string> kept) const {
  std::vector<ir::Expr> roots;
  for (ir::Statement& statement : statements) {
    for (const ir::Expr* e : ExpressionsOf(statement)) roots.push_back(*e);
    std::visit(
        [&kept](const auto& s) {
          if constexpr (requires { s.points; }) kept.insert(s.points);
          if constexpr (requires { s.name; }) kept.insert(s.name);
        },
        statement);
  }
  for (const ir::Expr e : ir::PostOrder(roots)) {
    if (e.op() == ir::Op::kRead || ir::IsTabulated(e)) kept.insert(e.name());
  }
  ir::Program program = program_;
  program.statements = std::move(statements);
  program.plans.clear();
  const auto prune = [&kept](auto& declarations) {
    std::erase_if(declarations, [&kept](const auto& one) {
      return !kept.contains(one.name);
    });
    for (auto& one : declarations) {
      if constexpr (requires { one.initial; }) one.initial = {};
    }
  };
  prune(program.fields);
  prune(program.points);
  prune(program.arrays);
  prune(program.reductions);
  prune(program.series);
  prune(program.attributes);
  return program;
}

std::vector<ir::Expr*> ExpressionsOf(ir::Statement& statement) {
  std::vector<ir::Expr*> all;
  const auto add = [&all](auto& s) {
    if constexpr (requires { s.target; }) all.push_back(&s.target);
    if constexpr (requires { s.value; }) all.push_back(&s.value);
  };
  std::visit(add, statement);
  if (auto* nest = std::get_if<ir::Nest>(&statement)) {
    for (ir::Nest::Update& update : nest->body) add(update);
  }
  return all;
}

}  // namespace lamina::passes
