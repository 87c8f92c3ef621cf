#include "passes/adjoint/gather.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/analysis/bounds.h"
#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/stencil.h"
#include "ir/traverse.h"
#include "passes/adjoint/declarations.h"

namespace lamina::passes::adjoint {
namespace {

using ir::Expr;
using ir::Op;
using ir::Outside;

Expr Plus(Expr a, Expr b) {
  return b.op() == Op::kNegate ? a - b.operand(0) : a + b;
}

std::vector<Expr> Summands(Expr sum) {
  std::vector<Expr> summands;
  for (; sum.op() == Op::kAdd || sum.op() == Op::kSubtract;
       sum = sum.operand(0))
    summands.push_back(sum.op() == Op::kAdd ? sum.operand(1) : -sum.operand(1));
  summands.push_back(sum);
  return summands;
}

}  // namespace

std::vector<ir::Offset> Directions(int axes) {
  std::vector<ir::Offset> directions = {{}};
  for (int axis = 0; axis < axes; ++axis) {
    for (ir::Offset direction : std::vector(directions)) {
      for (const int sign : {-1, 1}) {
        direction[axis] = sign;
        directions.push_back(direction);
      }
    }
  }
  return directions;
}

ir::Field AsGridField(const std::string& name, const ir::Program& program) {
  const ir::Field* declared = ir::Find(program.fields, name);
  if (declared == nullptr) return {.name = name, .outside = Outside::kEdge};
  ir::Field field = *declared;
  for (int axis = 0; !field.axes.empty() && axis < ir::kMaxAxes; ++axis) {
    if (std::ranges::count(field.axes, axis) == 0)
      field.outside.axes[axis] = {Outside::kEdge, Outside::kEdge};
  }
  field.axes.clear();
  return field;
}

Expr Gatherer::Declare(const std::string& stem, const ir::Field& like,
                       int level) {
  const Expr read = scope_.Add(ir::Field{.name = stem,
                                         .staggered = like.staggered,
                                         .space_order = like.space_order,
                                         .where = like.where,
                                         .regions = like.regions},
                               level);
  adjoints_.insert(read.name());
  return read;
}

std::optional<int> Gatherer::SizeBelow(int axis, int size) {
  shapes_.least[axis] =
      std::max(shapes_.least[axis], std::min(size, shape_[axis]));
  if (shape_[axis] >= size) return std::nullopt;
  return shapes_.most[axis] = shape_[axis];
}

void Gatherer::Gather(const Sum& sum, const ir::Field& primal,
                      const std::vector<Term>& terms,
                      std::vector<ir::Statement>& out) {
  const Expr target = sum.target;
  std::map<int64_t, Expr> sums = {{sum.every, Expr()}};
  for (const Term& term : terms) {
    if (term.points.empty())
      sums[term.every] = Plus(sums[term.every], term.value);
  }
  for (const auto& [every, value] : sums)
    GatherDense({target, sum.adds || every > sum.every, every, sum.factor},
                primal, value, out);
  for (const Term& term : terms) {
    if (term.points.empty()) continue;
    out.emplace_back(ir::Inject{target, term.value * sum.factor, term.points,
                                primal.where, term.every, term.taps});
  }
}

void Gatherer::GatherDense(const Sum& into, const ir::Field& primal, Expr sum,
                           std::vector<ir::Statement>& out) {
  const auto& [target, adds, every, factor] = into;
  if (adds && sum.Is(0)) return;
  // What lies beyond is stored first, so that the sweep can overwrite a level.
  std::vector<ir::Equation> folds;
  for (const Direction& direction : Directions(scope_.axes())) {
    if (direction == Direction{}) continue;
    std::ranges::move(Fold(into, primal, sum, direction, out),
                      std::back_inserter(folds));
  }
  sum = sum * factor;
  out.emplace_back(ir::Equation{target, adds ? Plus(target, sum) : sum, "",
                                primal.where, every});
  out.insert(out.end(), folds.begin(), folds.end());
}

// Along one axis: what lies beyond is stored on some planes inside the domain,
// and then added to others.
struct Gatherer::Route {
  std::array<int, 2> stored, landing;
  int outward = 0, offset = 0;  // The shifts before and after the store.
  std::optional<ir::Stencil> sum_before = {}, sum_after = {};
  ir::Sides outside = {};  // Of the store.
  int sign = 1;
};

std::vector<Gatherer::Route> Gatherer::Routes(const ir::Field& primal, int axis,
                                              int direction, int cells) {
  const bool after = direction > 0;
  const Outside rule = primal.outside[axis][after ? 1 : 0];
  // How far from the end a mirror's image of the nearest sample beyond it lies.
  const int first = 1 + (primal.staggered[axis] ? direction : 0);
  if (const std::optional<int> size = SizeBelow(
          axis, ir::MirrorSign(rule) == 0 ? cells : cells + first + 1)) {
    // On so short an axis, each plane adds up all that is read from it.
    const int start = after ? *size : -cells;
    std::map<int, std::vector<double>> weights;
    for (int i = 0; i < cells; ++i) {
      const ir::Image image = ir::ImageOf(
          start + i, *size, primal.staggered[axis], primal.outside[axis]);
      weights.try_emplace(static_cast<int>(image.index), cells)
          .first->second[i] = image.sign;
    }
    std::vector<Route> routes;
    routes.reserve(weights.size());
    for (const auto& [plane, own] : weights) {
      routes.push_back(
          {.stored = {plane, plane + 1},
           .landing = {plane, plane + 1},
           .sum_before = ir::Stencil{
               .axis = axis, .first = start - plane, .weights = own}});
    }
    return routes;
  }
  const auto from_end = [after](int near, int far) {
    return after ? std::array{-far, -near} : std::array{near, far};
  };
  Route route = {from_end(0, cells), from_end(0, 1), direction * cells};
  if (rule == Outside::kEdge) {
    route.sum_after = {.axis = axis,
                       .first = after ? 1 - cells : 0,
                       .weights = std::vector<double>(cells, 1)};
  } else if (rule == Outside::kPeriodic) {
    route.outside = {rule, rule};
    route.landing = after ? std::array{0, cells} : std::array{-cells, 0};
    route.offset = -route.outward;
  } else {
    route.outside[after ? 1 : 0] = Outside::kEven;
    route.landing = from_end(first, first + cells);
    route.offset = direction * (cells + first - 1);
    route.sign = ir::MirrorSign(rule);
  }
  return {route};
}

std::vector<ir::Equation> Gatherer::Fold(const Sum& into,
                                         const ir::Field& primal, Expr sum,
                                         const Direction& direction,
                                         std::vector<ir::Statement>& out) {
  const Expr target = into.target;
  const int64_t every = into.every;
  const int axes = scope_.axes();
  const auto rule_of = [&](int axis) {
    return primal.outside[axis][direction[axis] > 0 ? 1 : 0];
  };
  for (int axis = 0; axis < axes; ++axis) {
    if (direction[axis] != 0 && rule_of(axis) == Outside::kZero) return {};
  }
  // A summand is zero farther out than it reads adjoints back in.
  Expr beyond;
  ir::Offset depth = {};
  for (const Expr summand : Summands(sum)) {
    ir::Halo halo;
    for (const auto& [key, reach] : ir::ReadReach({summand})) {
      if (IsAdjoint(key.first)) halo = ir::Union(halo, reach);
    }
    ir::Offset own = depth;
    bool reaches = true;
    for (int axis = 0; axis < axes; ++axis) {
      if (direction[axis] == 0) continue;
      const int cells = (direction[axis] < 0 ? halo.after : halo.before)[axis];
      reaches &= cells > 0;
      own[axis] = std::max(own[axis], cells);
    }
    if (!reaches) continue;
    beyond = Plus(beyond, summand);
    depth = own;
  }
  if (beyond.Is(0)) return {};

  // Every choice of one route for each axis.
  std::vector<std::vector<Route>> choices = {{}};
  for (int axis = 0; axis < axes; ++axis) {
    const std::vector<Route> routes =
        direction[axis] == 0
            ? std::vector<Route>(1)
            : Routes(primal, axis, direction[axis], depth[axis]);
    for (const std::vector<Route>& earlier : std::exchange(choices, {})) {
      for (const Route& route : routes)
        choices.emplace_back(earlier).push_back(route);
    }
  }
  std::vector<ir::Equation> folds;
  for (const std::vector<Route>& routes : choices) {
    ir::Field store = {.name = primal.name + "_beyond", .where = primal.where};
    Declarations::Slab stored = {}, landing = {};
    ir::Offset outward = {}, offset = {};
    Expr value = beyond;
    int sign = 1;
    for (int axis = 0; axis < axes; ++axis) {
      const Route& route = routes[axis];
      stored[axis] = route.stored;
      landing[axis] = route.landing;
      outward[axis] = route.outward;
      offset[axis] = route.offset;
      store.outside.axes[axis] = route.outside;
      sign *= route.sign;
      if (route.sum_before) value = ir::Apply(*route.sum_before, value);
    }
    store.regions = {scope_.Add(stored)};
    const Expr read = scope_.Add(store);
    out.emplace_back(
        ir::Equation{read, ir::Shift(value, outward), "", primal.where, every});
    Expr image = ir::Shift(read, offset);
    for (const Route& route : routes) {
      if (route.sum_after) image = ir::Apply(*route.sum_after, image);
    }
    image = image * into.factor;
    folds.push_back({target, sign > 0 ? target + image : target - image,
                     scope_.Add(landing), primal.where, every});
  }
  return folds;
}

void Gatherer::Release(const Sum& sum, const ir::Field& primal,
                       std::vector<ir::Statement>& out) {
  const Expr target = sum.target;
  for (int axis = scope_.axes() - 1; axis >= 0; --axis) {
    const auto set = [&](int begin, Expr value) {
      Declarations::Slab plane = {};
      plane[axis] = {begin, begin + 1};
      out.emplace_back(ir::Equation{target, value, scope_.Add(plane),
                                    primal.where, sum.every});
    };
    const bool half = primal.staggered[axis];
    for (const int side : {1, 0}) {
      const Outside rule = primal.outside[axis][side];
      if (!ir::HoldsEndSample(rule, side, half)) continue;
      if (half) {
        ir::Offset next = {};
        next[axis] = 1;
        set(-2, target + ir::Constant(ir::MirrorSign(rule)) *
                             ir::Shift(target, next));
      }
      set(-side, Expr());
    }
  }
}

}  // namespace lamina::passes::adjoint
