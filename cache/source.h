#ifndef LAMINA_CACHE_SOURCE_H_
#define LAMINA_CACHE_SOURCE_H_

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/plan.h"
#include "ir/scalar_type.h"

namespace lamina::cache {

// What a cache copies: an array, one time level of a field, or another cache.
struct Source {
  // How a cache that is itself a source was placed.
  struct Placement {
    int level = 0;
    int depth = 0;  // Loops outside one active block.
    ir::MemorySpace location = ir::MemorySpace::kPrivate;
    std::optional<int64_t> budget = {};
  };

  std::string name;
  int level = 0;  // In time.
  ir::ScalarType type = ir::ScalarType::kFloat32;
  std::vector<ir::Index> extents = {};
  ir::Layout layout = {};
  bool has_gaps = false;  // Rows are not adjacent in memory.
  bool written = false;   // By this kernel.
  bool input = false;     // May be double-buffered.
  std::optional<Placement> cache = {};
  bool backward = false;  // As in ir::Plan.

  bool Matches(ir::Expr read) const {
    return read.op() == ir::Op::kRead && read.name() == name &&
           read.level() == level;
  }

  // As a plan spells it.
  std::string Spelling() const {
    std::string text = name;
    for (int i = 0; i < std::abs(level); ++i)
      text += (level > 0) != backward ? ".forward" : ".backward";
    return text;
  }
};

}  // namespace lamina::cache

#endif  // LAMINA_CACHE_SOURCE_H_
