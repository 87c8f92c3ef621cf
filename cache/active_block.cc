#include "cache/active_block.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/index.h"
#include "ir/loop.h"

namespace lamina::cache {
namespace {

using ir::Index;

// Values from `low` to `high`, both included, at most `size` of them.
struct Interval {
  Index low, high, size;
};

// The values of each dimension that runs, by the index of its innermost loop.
std::map<std::string, Interval> RunningDimensions(
    const std::vector<ir::Loop>& loops, int depth, bool span_threads) {
  std::map<int, Interval> running;
  std::map<int, std::string> innermost;
  for (int i = 0; i < loops.size(); ++i) {
    const ir::Loop& loop = loops[i];
    innermost[loop.dimension] = loop.index;
    if (i >= depth || (span_threads && loop.is_thread())) {
      running.try_emplace(
          loop.dimension,
          Interval{loop.range.begin, loop.range.end - 1,
                   loop.span > 0 ? loop.span : loop.range.size()});
    }
  }
  std::map<std::string, Interval> intervals;
  for (const auto& [dimension, interval] : running) {
    intervals.emplace(innermost[dimension], interval);
  }
  return intervals;
}

Interval Bound(const Index& subscript,
               const std::map<std::string, Interval>& running) {
  Interval bound = {subscript, subscript, 1};
  for (const auto& [index, values] : running) {
    const int64_t weight = subscript.Coefficient(index);
    const Index variable = Index::Variable(index);
    bound.low = bound.low +
                ((weight > 0 ? values.low : values.high) - variable) * weight;
    bound.high = bound.high +
                 ((weight > 0 ? values.high : values.low) - variable) * weight;
    bound.size = bound.size + (values.size - 1) * std::abs(weight);
  }
  return bound;
}

}  // namespace

std::optional<int64_t> ActiveBlock::Elements() const {
  double elements = 1;
  for (const Index& size : shape) {
    if (!size.IsConstant()) return std::nullopt;
    elements *= static_cast<double>(size.constant());
  }
  return static_cast<int64_t>(std::min(elements, 0x1p53));
}

ActiveBlock FindActiveBlock(const std::vector<Subscripts>& accesses,
                            const std::vector<Index>& extents,
                            const std::vector<ir::Loop>& loops, int depth,
                            bool span_threads) {
  const auto running = RunningDimensions(loops, depth, span_threads);
  ActiveBlock block;
  for (int axis = 0; axis < accesses.front().size(); ++axis) {
    // Accesses that differ by a constant form one group.
    std::map<std::string, std::pair<Index, Index>> groups;
    for (const Subscripts& access : accesses) {
      const Index& subscript = access[axis];
      auto& [least, most] =
          groups
              .try_emplace(ToString(subscript - subscript.constant()),
                           subscript, subscript)
              .first->second;
      least = Min(least, subscript);
      most = Max(most, subscript);
    }
    std::optional<Interval> hull;
    for (const auto& [text, group] : groups) {
      const Index spread = group.second - group.first;
      const Interval bound = Bound(group.first, running);
      hull =
          hull ? Interval{Min(hull->low, bound.low),
                          Max(hull->high, bound.high + spread), extents[axis]}
               : Interval{bound.low, bound.high + spread, bound.size + spread};
    }
    block.ranges.push_back({hull->low, hull->high + 1});
    // Ranges whose ends move together have a size after all.
    const Index size = block.ranges.back().size();
    block.shape.push_back(size.IsConstant() ? size : hull->size);
  }
  return block;
}

Index Trips(const ir::Loop& loop) {
  return loop.span > 0 ? loop.trips() : CeilDiv(loop.range.size(), loop.step);
}

}  // namespace lamina::cache
