#include "ir/name_supply.h"

#include <string>
#include <variant>

#include "ir/program.h"

namespace lamina::ir {

namespace {

template <typename Visit>
void ForEachName(const Program& program, const Visit& visit) {
  const auto each = [&](const auto& declarations) {
    for (const auto& declaration : declarations) visit(declaration.name);
  };
  for (const std::string& name : program.lets) visit(name);
  each(program.parameters);
  each(program.fields);
  each(program.points);
  each(program.regions);
  each(program.arrays);
  each(program.reductions);
  each(program.series);
  each(program.attributes);
  for (const Statement& statement : program.statements) {
    if (const auto* nest = std::get_if<Nest>(&statement)) {
      visit(nest->name);
      for (const Nest::Loop& loop : nest->loops) visit(loop.index);
    }
  }
}

}  // namespace

bool Declares(const Program& program, const std::string& name) {
  bool found = false;
  ForEachName(program, [&](const std::string& own) { found |= own == name; });
  return found;
}

NameSupply::NameSupply(const Program& program) {
  ForEachName(program,
              [this](const std::string& name) { declared_.insert(name); });
}

std::string NameSupply::Next(const std::string& prefix) {
  while (true) {
    std::string name = prefix + std::to_string(counters_[prefix]++);
    if (!declared_.contains(name)) return name;
  }
}

}  // namespace lamina::ir
