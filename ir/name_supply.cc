#include "ir/name_supply.h"

#include <string>
#include <variant>

#include "ir/program.h"

namespace lamina::ir {

NameSupply::NameSupply(const Program& program)
    : declared_(program.lets.begin(), program.lets.end()) {
  const auto declare = [this](const auto& declarations) {
    for (const auto& declaration : declarations) {
      declared_.insert(declaration.name);
    }
  };
  declare(program.parameters);
  declare(program.fields);
  declare(program.points);
  declare(program.regions);
  declare(program.arrays);
  declare(program.reductions);
  for (const Statement& statement : program.statements) {
    if (const auto* nest = std::get_if<Nest>(&statement)) {
      declared_.insert(nest->name);
      for (const Nest::Loop& loop : nest->loops) declared_.insert(loop.index);
    }
  }
}

std::string NameSupply::Next(const std::string& prefix) {
  while (true) {
    std::string name = prefix + std::to_string(counters_[prefix]++);
    if (!declared_.contains(name)) return name;
  }
}

}  // namespace lamina::ir
