#include "runtime/interpreter/points.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <string>
#include <vector>

#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "runtime/interpreter/box_expression.h"
#include "runtime/interpreter/fields.h"
#include "runtime/interpreter/state.h"

namespace lamina::runtime::interpreter {
namespace {

constexpr double kKaiserBeta = 4.14;

// The weight of a sample `distance` cells from a point.
double SincWeight(double distance) {
  if (distance == std::floor(distance)) return distance == 0 ? 1 : 0;
  const double angle = std::numbers::pi * distance;
  const double across = 2 * distance / kSincTaps;
  return std::sin(angle) / angle *
         std::cyl_bessel_i(0.0, kKaiserBeta * std::sqrt(1 - across * across)) /
         std::cyl_bessel_i(0.0, kKaiserBeta);
}

// The samples around a point, which may lie beyond the domain.
struct Taps {
  ir::GridBox box = {};
  std::array<std::array<double, kSincTaps>, ir::kMaxAxes> weights = {
      {{1}, {1}, {1}}};

  double Weight(const GridIndex& index) const {
    double weight = 1;
    for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
      weight *= weights[axis][index[axis] - box[axis].begin];
    }
    return weight;
  }
};

Taps TapsAround(const std::string& name, int64_t point,
                const ir::Lattice& lattice, const State& state) {
  const ir::PointSet* points = ir::Find(state.program.points, name);
  const std::span coordinates = ir::PositionsAt(
      ir::PlaceOfPoints(name, state.program), state.step, state.bindings);
  const bool linear = points->interpolation == ir::Interpolation::kLinear;
  const int count = linear ? 2 : kSincTaps;
  const int axes = state.program.grid.axes;
  Taps taps;
  for (int axis = 0; axis < axes; ++axis) {
    const double cells =
        (coordinates[point * axes + axis] - state.bindings.origin[axis]) /
            state.bindings.spacing[axis] -
        (lattice[axis] ? 0.5 : 0.0);
    const int64_t pad = ir::Padding(axis, state.program, state.bindings)[0];
    const int64_t first =
        static_cast<int64_t>(std::floor(cells)) + 1 - count / 2;
    taps.box[axis] = {.begin = pad + first, .end = pad + first + count};
    for (int tap = 0; tap < count; ++tap) {
      const double distance = static_cast<double>(first + tap) - cells;
      taps.weights[axis][tap] =
          linear ? 1 - std::abs(distance) : SincWeight(distance);
    }
  }
  return taps;
}

// The sample that a tap adds to, and what its weight is multiplied by. A point
// acts together with its images, which cancel or double on a mirror.
ir::Image Landing(int64_t tap, int64_t size, bool half, ir::Sides sides) {
  const int before = ir::MirrorSign(sides[0]);
  const int after = ir::MirrorSign(sides[1]);
  if (!half && tap == 0) return {tap, 1 + before};
  if (tap == size - 1)
    return half && after != 0 ? ir::Image{tap - 1, after}
                              : ir::Image{tap, 1 + after};
  std::ranges::replace(sides, ir::Outside::kEdge, ir::Outside::kZero);
  return ir::ImageOf(tap, size, half, sides);
}

// Calls `visit` with each sample that the point's weight goes to, and its
// share. `half` is the lattice of those samples.
template <typename Visit>
void ForEachLanding(const std::string& points, int64_t point,
                    const ir::PointTaps& rule, const ir::Lattice& half,
                    const State& state, const Visit& visit) {
  const Taps taps = TapsAround(points, point, rule.lattice, state);
  ForEachIndex(taps.box, [&](const GridIndex& tap) {
    double weight = taps.Weight(tap);
    GridIndex index = {};
    ir::GridBox sample;
    for (int axis = 0; axis < state.program.grid.axes; ++axis) {
      const ir::Image image = (rule.as_read ? ir::ImageOf : Landing)(
          tap[axis] + rule.offset[axis],
          ir::PaddedSize(axis, state.program, state.bindings), half[axis],
          rule.outside[axis]);
      index[axis] = image.index;
      weight *= image.sign;
      sample[axis] = {.begin = index[axis], .end = index[axis] + 1};
    }
    if (weight != 0) visit(index, sample, weight);
  });
}

}  // namespace

void Run(const ir::Inject& inject, State& state) {
  const ir::Field& field =
      *ir::Find(state.program.fields, inject.target.name());
  Variable& target = state.variables.at(field.name);
  std::vector<double>& samples = target.at(inject.target.level());
  const BoxExpression value(inject.value);
  const int64_t count = state.variables.at(inject.points).shape[1];
  const ir::PointTaps rule = ir::TapsOf(inject, state.program);
  for (int64_t point = 0; point < count; ++point) {
    ForEachLanding(
        inject.points, point, rule,
        rule.as_read ? field.staggered : rule.lattice, state,
        [&](const GridIndex& index, const ir::GridBox& sample, double weight) {
          double& sum = samples[Position(target, index)];
          sum = target.Rounded(
              sum + weight * value.Evaluate(sample, state, point)[index]);
        });
  }
  HoldEndSamples(field, inject.target.level(), state);
}

void Run(const ir::Sample& sample, State& state) {
  Variable& points = state.variables.at(sample.points);
  const BoxExpression value(sample.value);
  const int64_t count = points.shape[1];
  for (int64_t point = 0; point < count; ++point) {
    double& stored = points.at(0).at(state.step * count + point);
    double sum = sample.accumulate ? stored : 0;
    if (sample.taps) {
      ForEachLanding(
          sample.points, point, *sample.taps, sample.taps->lattice, state,
          [&](const GridIndex& index, const ir::GridBox& box, double weight) {
            sum += weight * value.Evaluate(box, state, point)[index];
          });
    } else {
      const Taps taps = TapsAround(sample.points, point, sample.lattice, state);
      const Block values = value.Evaluate(taps.box, state, point);
      ForEachIndex(taps.box, [&](const GridIndex& tap) {
        const double weight = taps.Weight(tap);
        if (weight != 0) sum += weight * values[tap];
      });
    }
    stored = sum;
  }
}

}  // namespace lamina::runtime::interpreter
