// A parsed `cire-mode` string.
#ifndef LAMINA_SELECTORS_MODE_H_
#define LAMINA_SELECTORS_MODE_H_

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/location.h"

namespace lamina::selectors {

// One stencil of a nest. Order 1 is the bare axis, which also stands for an
// interpolation and for a stencil of unknown order.
struct Atom {
  int axis = 0;
  int order = 1;
  auto operator<=>(const Atom&) const = default;
};

// A nest of stencils in any order, such as `xy2`. Sorted.
using Entry = std::vector<Atom>;

enum class Kind { kUntyped, kStaggered, kCentered, kInterpolation };

struct Selector {
  std::vector<Entry> entries = {};  // Sorted and distinct.
  Kind kind = Kind::kUntyped;
};

struct Pass {
  enum class Type { kSelector, kAny, kAutomatic, kUnsplit };
  Type type = Type::kSelector;
  Selector selector = {};             // Empty for a preset.
  std::optional<int> threshold = {};  // In registers.
  ir::Location where = {};            // Within the mode string.
};

// At least one pass. A kUnsplit pass, `1pass`, is always alone.
struct Mode {
  std::vector<Pass> passes = {};
};

// The suffix that names a kind; empty for kUntyped.
std::string_view Name(Kind kind);
// The word that names a preset; empty for kSelector.
std::string_view Name(Pass::Type type);

// Canonical spellings.
std::string ToString(const Pass& pass);
std::string ToString(const Mode& mode);

}  // namespace lamina::selectors

#endif  // LAMINA_SELECTORS_MODE_H_
