#include "runtime/interpreter/box_expression.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "ir/analysis/arithmetic.h"
#include "ir/analysis/bounds.h"
#include "ir/analysis/evaluate.h"
#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/stencil.h"
#include "ir/traverse.h"
#include "runtime/interpreter/state.h"

namespace lamina::runtime::interpreter {
namespace {

using ir::Expr;
using ir::GridBox;
using ir::Op;

// An operation's operands, the first repeated in place of those that it lacks.
using Operands = std::array<const Block*, 3>;

GridBox Grown(GridBox box, const ir::OffsetBox& offsets) {
  for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
    box[axis].begin += offsets.lowest[axis];
    box[axis].end += offsets.highest[axis];
  }
  return box;
}

Block Zeros(const GridBox& box) {
  const int64_t plane = box[1].size() * box[2].size();
  return {.first = {box[0].begin, box[1].begin, box[2].begin},
          .strides = {plane, box[2].size(), 1},
          .values = std::vector<double>(box[0].size() * plane)};
}

// The first index of each row of `box` along `axis`.
GridBox RowStarts(GridBox box, int axis) {
  box[axis].end = box[axis].begin + 1;
  return box;
}

Block ReadField(Expr read, const GridBox& box, const State& state) {
  const ir::Field& declared = *ir::Find(state.program.fields, read.name());
  const Variable& field = state.variables.at(read.name());
  const std::vector<double>& samples = field.at(read.level());
  const ir::Offset offset = read.offset();
  Block result = Zeros(box);
  double* next = result.values.data();
  ForEachIndex(box, [&](GridIndex index) {
    int sign = 1;
    for (size_t i = 0; i < field.axes.size(); ++i) {
      const int axis = field.axes[i];
      const ir::Image image =
          ir::ImageOf(index[axis] + offset[axis], field.shape[i],
                      declared.staggered[axis], declared.outside[axis]);
      index[axis] = image.index;
      sign *= image.sign;
    }
    *next++ = sign == 0 ? 0 : sign * samples[Position(field, index)];
  });
  return result;
}

Block Coordinates(Expr coordinate, const GridBox& box, const State& state) {
  const int axis = coordinate.axis();
  const auto [before, after] = ir::Padding(axis, state.program, state.bindings);
  const int64_t offset = coordinate.offset()[axis] - before;
  const auto last = static_cast<double>(state.bindings.shape[axis] - 1);
  const auto depth = [](double cells, int64_t pad) {
    return pad == 0 ? 0
                    : std::clamp(cells / static_cast<double>(pad), 0.0, 1.0);
  };
  const bool is_depth = ir::IsPadDepth(coordinate);
  Block result = Zeros(box);
  ForEachIndex(box, [&](const GridIndex& index) {
    const double cells =
        static_cast<double>(index[axis] + offset) + coordinate.value();
    // A statement of its own, so that no compiler fuses it with the sum.
    const double distance = cells * state.bindings.spacing[axis];
    result.values[result.Position(index)] =
        is_depth ? depth(-cells, before) + depth(cells - last, after)
                 : state.bindings.origin[axis] + distance;
  });
  return result;
}

Block ApplyStencil(const ir::Stencil& stencil, const Block& operand,
                   const GridBox& box, const State& state) {
  const int last_axis = state.program.grid.axes - 1;
  const int64_t length = box[last_axis].size();
  const int64_t stride = operand.strides[last_axis];
  const double divisor =
      std::pow(state.bindings.spacing[stencil.axis], stencil.order.value_or(0));
  // From the ends inward, so that the taps of a symmetric field cancel in
  // pairs.
  std::vector<std::pair<int, double>> taps;
  double sum = 0;
  double size = 0;
  for (int k = 0; k < stencil.weights.size(); ++k) {
    const int tap = k % 2 == 0 ? stencil.first + k / 2 : stencil.last() - k / 2;
    const double weight = stencil.weights[tap - stencil.first];
    if (weight != 0) taps.emplace_back(tap, weight);
    sum += weight;
    size += std::abs(weight);
  }
  // Differences from the innermost tap make a constant's derivative exactly 0.
  const bool differences = std::abs(sum) <= 1e-15 * size;
  Block result = Zeros(box);
  ForEachIndex(RowStarts(box, last_axis), [&](const GridIndex& start) {
    double* row = &result.values[result.Position(start)];
    const auto row_at = [&](int tap) {
      GridIndex moved = start;
      moved[stencil.axis] += tap;
      return &operand.values[operand.Position(moved)];
    };
    for (const auto& [tap, weight] : taps) {
      const double* values = row_at(tap);
      const double* base = row_at(taps.back().first);
      for (int64_t i = 0; i < length; ++i)
        row[i] += weight *
                  (values[i * stride] - (differences ? base[i * stride] : 0));
    }
    for (int64_t i = 0; i < length; ++i) row[i] /= divisor;
  });
  return result;
}

Block ApplyArithmetic(Op op, const Operands& operands, const GridBox& box,
                      const State& state) {
  const int last_axis = state.program.grid.axes - 1;
  const int64_t length = box[last_axis].size();
  Block result = Zeros(box);
  ForEachIndex(RowStarts(box, last_axis), [&](const GridIndex& start) {
    double* row = &result.values[result.Position(start)];
    std::array<const double*, 3> rows = {};
    std::array<int64_t, 3> strides = {};
    for (size_t k = 0; k < operands.size(); ++k) {
      rows[k] = &operands[k]->values[operands[k]->Position(start)];
      strides[k] = operands[k]->strides[last_axis];
    }
    ir::WithArithmetic(op, [&](auto f) {
      for (int64_t i = 0; i < length; ++i) {
        row[i] = f(rows[0][i * strides[0]], rows[1][i * strides[1]],
                   rows[2][i * strides[2]]);
      }
    });
  });
  return result;
}

Block Compute(Expr e, const Operands& operands, const GridBox& box,
              const State& state) {
  switch (e.op()) {
    case Op::kRead:
      return ReadField(e, box, state);
    case Op::kCoordinate:
      return Coordinates(e, box, state);
    case Op::kStencil:
      return ApplyStencil(e.stencil(), *operands[0], box, state);
    default:
      return ApplyArithmetic(e.op(), operands, box, state);
  }
}

double ComputeUniform(Expr e, const Operands& operands, const State& state,
                      int64_t point) {
  if (e.op() == Op::kRead) {
    const Variable& points = state.variables.at(e.name());
    const bool is_attribute = points.shape.size() == 1;
    return points.at(0).at(is_attribute ? point
                                        : state.step * points.shape[1] + point);
  }
  if (e.operands().empty()) return state.Scalar(e);
  return ir::Arithmetic(e.op(), operands[0]->values[0], operands[1]->values[0],
                        operands[2]->values[0]);
}

}  // namespace

int64_t Position(const Variable& field, const GridIndex& index) {
  int64_t position = 0;
  for (size_t i = 0; i < field.axes.size(); ++i) {
    position = position * field.shape[i] + index[field.axes[i]];
  }
  return position;
}

BoxExpression::BoxExpression(Expr root) {
  const ir::ExprMap<ir::OffsetBox> needed = ir::NeededOffsets({root});
  ir::ExprMap<size_t> numbers;
  for (const Expr e : ir::PostOrder({root})) {
    // What is only under weights of zero is never computed.
    if (!needed.contains(e)) continue;
    Node node = {.expr = e,
                 .needed = needed.at(e),
                 .uniform = e.op() != Op::kStencil && e.subscripts().empty()};
    for (const Expr operand : e.operands()) {
      if (!needed.contains(operand)) continue;
      node.operands.push_back(numbers.at(operand));
      Node& used = nodes_[node.operands.back()];
      used.last_user = nodes_.size();
      node.uniform &= used.uniform;
    }
    numbers.emplace(e, nodes_.size());
    nodes_.push_back(std::move(node));
  }
}

Block BoxExpression::Evaluate(const GridBox& box, const State& state,
                              int64_t point) const {
  std::vector<Block> blocks(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    Operands operands = {};
    operands.fill(&blocks[node.operands.empty() ? i : node.operands[0]]);
    for (size_t k = 1; k < node.operands.size(); ++k) {
      operands[k] = &blocks[node.operands[k]];
    }
    if (node.uniform) {
      blocks[i].values = {ComputeUniform(node.expr, operands, state, point)};
    } else {
      blocks[i] = Compute(node.expr, operands, Grown(box, node.needed), state);
    }
    for (const size_t operand : node.operands) {
      if (nodes_[operand].last_user == i) blocks[operand] = {};
    }
  }
  return std::move(blocks.back());
}

double BoxExpression::PeakBytes(const GridBox& box) const {
  std::vector<double> bytes(nodes_.size(), sizeof(double));
  double held = 0;
  double peak = 0;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (!nodes_[i].uniform) {
      for (const ir::Interval& side : Grown(box, nodes_[i].needed)) {
        bytes[i] *= static_cast<double>(side.size());
      }
    }
    held += bytes[i];
    peak = std::max(peak, held);
    for (const size_t operand : nodes_[i].operands) {
      if (nodes_[operand].last_user == i) {
        held -= std::exchange(bytes[operand], 0);
      }
    }
  }
  return peak;
}

}  // namespace lamina::runtime::interpreter
