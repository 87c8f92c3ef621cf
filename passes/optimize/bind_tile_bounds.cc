#include "passes/optimize/bind_tile_bounds.h"

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/module.h"
#include "ir/stage.h"
#include "ir/statement.h"
#include "ir/time_tiles.h"

namespace lamina::passes {
namespace {

using ir::Atom;
using ir::Index;

// The integers that the host has before it works out a launch.
std::set<std::string> KnownToHost(const ir::Module& module) {
  std::set<std::string> known;
  for (const ir::Binding& binding : module.bindings) known.insert(binding.name);
  for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
    for (const ir::Range& range : {ir::TileRange(axis), ir::PieceRange(axis)})
      known.insert({ToString(range.begin), ToString(range.end)});
  }
  return known;
}

// Empty unless it is a bound of the tile that the host can work out.
std::string NameOfBound(const Atom& atom, const std::set<std::string>& known) {
  bool is_known =
      atom.kind == Atom::Kind::kMin || atom.kind == Atom::Kind::kMax;
  ForEachAtom(Index(&atom), [&](const Atom& part) {
    is_known &=
        part.kind != Atom::Kind::kLookup &&
        (part.kind != Atom::Kind::kVariable || known.contains(part.name));
  });
  for (int axis = 0; is_known && axis < ir::kMaxAxes; ++axis) {
    const auto [begin, end] = ir::TileRange(axis);
    const std::string name(ir::kAxisNames[axis]);
    if (Index(&atom).Uses(ToString(end))) return name + ".end";
    if (Index(&atom).Uses(ToString(begin))) return name + ".begin";
  }
  return "";
}

}  // namespace

ir::Function BindTileBounds(ir::Function function, const ir::Module& module) {
  if (!module.target.has_thread_blocks()) return function;
  const std::set<std::string> known = KnownToHost(module);
  const auto bind = [&](const Atom& atom) -> std::optional<Index> {
    std::string name = NameOfBound(atom, known);
    if (name.empty()) return std::nullopt;
    const Index value(&atom);
    while (function.launch_integers.emplace(name, value).first->second != value)
      name += "'";
    return Index::Variable(name);
  };
  function.body = MapIndices(std::move(function.body), [&](const Index& index) {
    return ReplaceAtoms(index, bind);
  });
  return function;
}

}  // namespace lamina::passes
