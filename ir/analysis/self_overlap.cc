#include "ir/analysis/self_overlap.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/stencil.h"
#include "ir/traverse.h"

namespace lamina::ir {
namespace {

// Every combination of one offset from each axis. A chain of stencils is one
// product, however many samples it covers.
using Product = std::array<std::set<int>, kMaxAxes>;
using Footprint = std::set<Product>;

// Past this, a footprint is merged into one product, which can only add
// offsets.
constexpr size_t kMaxProducts = 256;

Footprint Merged(const Footprint& footprint) {
  Product all;
  for (const Product& product : footprint) {
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      all[axis].insert(product[axis].begin(), product[axis].end());
    }
  }
  return {all};
}

Product Spread(Product product, const Stencil& stencil) {
  std::set<int> offsets;
  for (int tap = stencil.first; tap <= stencil.last(); ++tap) {
    if (stencil.weights[tap - stencil.first] == 0) continue;
    for (const int offset : product[stencil.axis]) offsets.insert(offset + tap);
  }
  product[stencil.axis] = std::move(offsets);
  return product;
}

// The offsets at which the equation reads its own target.
Footprint TargetFootprint(const Equation& equation) {
  ExprMap<Footprint> footprints;
  for (const Expr node : PostOrder({equation.value})) {
    Footprint footprint;
    if (node.op() == Op::kRead && node.name() == equation.target.name() &&
        node.level() == equation.target.level()) {
      const Offset offset = node.offset();
      Product product;
      for (int axis = 0; axis < kMaxAxes; ++axis)
        product[axis] = {offset[axis]};
      footprint.insert(std::move(product));
    }
    for (const Expr operand : node.operands()) {
      for (const Product& product : footprints.at(operand)) {
        footprint.insert(node.op() == Op::kStencil
                             ? Spread(product, node.stencil())
                             : product);
      }
    }
    if (footprint.size() > kMaxProducts) footprint = Merged(footprint);
    footprints.emplace(node, std::move(footprint));
  }
  return footprints.at(equation.value);
}

// The worst that a read can do along one axis, from any index of the region.
enum class Landing { kMisses, kOnItself, kOnAnother };

Landing Land(int64_t offset, Interval region, int64_t size, bool half,
             Sides sides) {
  if (sides[0] == Outside::kPeriodic) {
    const int64_t ahead = (offset % size + size) % size;
    offset = std::min(ahead, size - ahead);
  }
  if (offset == 0) return Landing::kOnItself;
  if (std::max(offset, -offset) < region.size()) return Landing::kOnAnother;
  Landing worst = Landing::kMisses;
  for (int64_t i = region.begin; i < region.end; ++i) {
    const auto [index, sign] = ImageOf(i + offset, size, half, sides);
    if (sign == 0 || index < region.begin || index >= region.end) continue;
    worst =
        std::max(worst, index == i ? Landing::kOnItself : Landing::kOnAnother);
  }
  return worst;
}

}  // namespace

std::optional<Offset> FindSelfOverlap(const Equation& equation,
                                      const Program& program,
                                      const Bindings& bindings) {
  const GridBox region = RegionBox(equation.region, program, bindings);
  if (IsEmpty(region)) return std::nullopt;
  const GridBox grid = RegionBox("", program, bindings);
  const Field& field = *Find(program.fields, equation.target.name());
  for (const Product& product : TargetFootprint(equation)) {
    Offset witness = {};
    std::array<Landing, kMaxAxes> worst = {};
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      for (const int offset : product[axis]) {
        const Landing landing =
            Land(offset, region[axis], grid[axis].size(), field.staggered[axis],
                 field.outside[axis]);
        if (landing <= worst[axis]) continue;
        worst[axis] = landing;
        witness[axis] = offset;
      }
    }
    if (std::ranges::min(worst) != Landing::kMisses &&
        std::ranges::max(worst) == Landing::kOnAnother) {
      return witness;
    }
  }
  return std::nullopt;
}

}  // namespace lamina::ir
