#include "ir/analysis/evaluate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/log/log.h"
#include "absl/numeric/int128.h"
#include "ir/analysis/arithmetic.h"
#include "ir/bindings.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/traverse.h"

namespace lamina::ir {
namespace {

constexpr int64_t kLargest = int64_t{1} << 62;

int64_t Saturate(absl::int128 value) {
  return static_cast<int64_t>(
      std::clamp<absl::int128>(value, -kLargest, kLargest));
}

int64_t ToWhole(double value) {
  constexpr auto kLimit = static_cast<double>(kLargest);
  if (std::isnan(value)) return 0;
  return static_cast<int64_t>(std::clamp(value, -kLimit, kLimit));
}

double ParameterValue(std::string_view name, const Program& program,
                      const Bindings& bindings) {
  const Parameter* parameter = Find(program.parameters, name);
  CHECK(parameter != nullptr) << name << " is not a parameter";
  return bindings.parameters.at(parameter - program.parameters.data());
}

double SymbolValue(Expr symbol, const Program& program,
                   const Bindings& bindings) {
  if (symbol == TimeStep()) return bindings.dt;
  for (int axis = 0; axis < program.grid.axes; ++axis) {
    if (symbol == Spacing(axis)) return bindings.spacing[axis];
    if (symbol == Origin(axis)) return bindings.origin[axis];
  }
  return ParameterValue(symbol.name(), program, bindings);
}

int64_t AtomValue(const Atom& atom, const Program& program,
                  const Bindings& bindings) {
  if (atom.kind == Atom::Kind::kVariable) {
    return ToWhole(ParameterValue(atom.name, program, bindings));
  }
  const int64_t a = EvaluateIndex(atom.operands.front(), program, bindings);
  const int64_t b = EvaluateIndex(atom.operands.back(), program, bindings);
  switch (atom.kind) {
    case Atom::Kind::kMin:
      return std::min(a, b);
    case Atom::Kind::kMax:
      return std::max(a, b);
    case Atom::Kind::kProduct:
      return Saturate(absl::int128(a) * b);
    case Atom::Kind::kFloorDiv:
      return FloorDiv(a, b).constant();
    case Atom::Kind::kMod:
      return Mod(a, b).constant();
    default:
      LOG(FATAL) << atom.text << " has no value outside generated code";
  }
}

}  // namespace

Bindings DefaultBindings(const Program& program) {
  Bindings bindings = {.shape = program.grid.shape,
                       .spacing = program.grid.spacing,
                       .origin = program.grid.origin,
                       .dt = program.dt,
                       .steps = program.steps};
  for (const Parameter& parameter : program.parameters) {
    bindings.parameters.push_back(parameter.value);
  }
  for (const PointSet& points : program.points) {
    bindings.coordinates.push_back(PointCoordinates(points, program, bindings));
  }
  return bindings;
}

Evaluator::Evaluator(const std::vector<Expr>& roots, const Program& program,
                     const Bindings& bindings) {
  ExprMap<int> places = {{Time(), kMaxAxes}};
  for (const Expr e : PostOrder(roots)) {
    const auto axis = std::ranges::find(kAxisNames, e.name());
    if (e.op() == Op::kSymbol && axis != kAxisNames.end()) {
      places[e] = static_cast<int>(axis - kAxisNames.begin());
      axes_ = std::max(axes_, places[e] + 1);
    }
    if (!places.emplace(e, static_cast<int>(values_.size())).second) continue;
    double& value = values_.emplace_back();
    if (e.IsConstant()) {
      value = e.value();
    } else if (e.op() == Op::kSymbol) {
      value = SymbolValue(e, program, bindings);
    } else if (e.op() == Op::kIndexValue) {
      value = static_cast<double>(
          EvaluateIndex(e.subscripts()[0], program, bindings));
    } else {
      operations_.push_back({e.op(), places.at(e), {}});
      for (size_t i = 0; i < e.operands().size(); ++i)
        operations_.back().operands[i] = places.at(e.operands()[i]);
    }
  }
  for (const Expr root : roots) roots_.push_back(places.at(root));
}

void Evaluator::At(double t, const double* position, double* results) {
  std::copy_n(position, axes_, values_.begin());
  values_[kMaxAxes] = t;
  for (const auto& [op, result, operands] : operations_) {
    values_[result] = Arithmetic(op, values_[operands[0]], values_[operands[1]],
                                 values_[operands[2]]);
  }
  for (const int root : roots_) *results++ = values_[root];
}

double Evaluate(Expr e, const Program& program, const Bindings& bindings,
                double t) {
  if (e.IsConstant()) return e.value();
  double result = 0;
  Evaluator({e}, program, bindings).At(t, bindings.origin.data(), &result);
  return result;
}

int64_t EvaluateIndex(const Index& index, const Program& program,
                      const Bindings& bindings) {
  absl::int128 sum = index.constant();
  for (const auto& [atom, coefficient] : index.terms()) {
    sum += Saturate(absl::int128(coefficient) *
                    AtomValue(*atom, program, bindings));
  }
  return Saturate(sum);
}

AffineForm Linearize(const Index& index,
                     const std::vector<std::string>& variables,
                     const Program& program, const Bindings& bindings) {
  IndexMap point;
  for (const std::string& variable : variables) point[variable] = 0;
  const Index at_zero = Substitute(index, point);
  AffineForm form = {.constant = EvaluateIndex(at_zero, program, bindings)};
  for (const std::string& variable : variables) {
    point[variable] = 1;
    form.coefficients.push_back(
        EvaluateIndex(Substitute(index, point) - at_zero, program, bindings));
    point[variable] = 0;
  }
  return form;
}

std::vector<double> PointCoordinates(const PointSet& points,
                                     const Program& program,
                                     const Bindings& bindings) {
  std::vector<double> coordinates(points.at.size());
  Evaluator(points.at, program, bindings).At(0, nullptr, coordinates.data());
  return coordinates;
}

std::vector<double> PointPath(const PointSet& points, const Program& program,
                              const Bindings& bindings) {
  const int64_t steps = std::max<int64_t>(bindings.steps, 1);
  std::vector<double> path(steps * points.at.size());
  Evaluator at(points.at, program, bindings);
  for (int64_t step = 0; step < steps; ++step)
    at.At(static_cast<double>(step) * bindings.dt, nullptr,
          path.data() + step * points.at.size());
  return path;
}

std::span<const double> PositionsAt(int points, int64_t step,
                                    const Bindings& bindings) {
  const std::span all = AllPositions(points, bindings);
  const int64_t size = std::ssize(bindings.coordinates[points]);
  if (size == 0) return {};
  return all.subspan(
      size * std::clamp<int64_t>(step, 0, std::ssize(all) / size - 1), size);
}

const std::vector<double>& AllPositions(int points, const Bindings& bindings) {
  const auto path = bindings.paths.find(points);
  return path != bindings.paths.end() ? path->second
                                      : bindings.coordinates[points];
}

void EvaluateAtPoints(Evaluator& value, int points, int64_t step,
                      const Program& program, const Bindings& bindings,
                      double* results) {
  const std::span positions = PositionsAt(points, step, bindings);
  for (size_t i = 0; i < positions.size(); i += program.grid.axes)
    value.At(static_cast<double>(step) * bindings.dt, &positions[i], results++);
}

std::array<int64_t, 2> Padding(int axis, const Program& program,
                               const Bindings& bindings) {
  const auto& [before, after] = program.grid.pad[axis];
  return {ToWhole(Evaluate(before, program, bindings)),
          ToWhole(Evaluate(after, program, bindings))};
}

int64_t PaddedSize(int axis, const Program& program, const Bindings& bindings) {
  const auto [before, after] = Padding(axis, program, bindings);
  return Saturate(absl::int128(before) + bindings.shape[axis] + after);
}

GridBox RegionBox(std::string_view region, const Program& program,
                  const Bindings& bindings) {
  const Region whole;
  const Region* found = region.empty() ? &whole : Find(program.regions, region);
  CHECK(found != nullptr) << region << " is not a region";
  GridBox box;
  for (int axis = 0; axis < program.grid.axes; ++axis) {
    const int64_t size = PaddedSize(axis, program, bindings);
    const auto resolve = [&](const std::optional<Expr>& bound, int64_t absent) {
      if (!bound) return absent;
      const int64_t value = ToWhole(Evaluate(*bound, program, bindings));
      return std::clamp<int64_t>(value < 0 ? value + size : value, 0, size);
    };
    const int64_t begin = resolve(found->bounds[axis].begin, 0);
    box[axis] = {
        .begin = begin,
        .end = std::max(begin, resolve(found->bounds[axis].end, size))};
  }
  return box;
}

std::vector<GridBox> StoredBoxes(const Field& field, const Program& program,
                                 const Bindings& bindings) {
  std::vector<GridBox> boxes;
  boxes.reserve(field.regions.size());
  for (const std::string& region : field.regions)
    boxes.push_back(RegionBox(region, program, bindings));
  if (boxes.empty()) boxes.push_back(RegionBox("", program, bindings));
  return boxes;
}

std::vector<int64_t> ArrayShape(const Array& array, const Program& program,
                                const Bindings& bindings) {
  std::vector<int64_t> shape;
  shape.reserve(array.shape.size());
  for (const Index& extent : array.shape) {
    shape.push_back(EvaluateIndex(extent, program, bindings));
  }
  return shape;
}

Nest DefaultNest(const Array& array) {
  Nest nest = {.name = array.name, .where = array.where};
  std::vector<Index> subscripts;
  for (const Index& extent : array.shape) {
    const std::string index = "dim." + std::to_string(subscripts.size());
    nest.loops.push_back({.index = index, .extent = extent});
    subscripts.push_back(Index::Variable(index));
  }
  nest.body.push_back({.target = Read(array.name, 0, std::move(subscripts)),
                       .value = array.initial,
                       .where = array.where});
  return nest;
}

}  // namespace lamina::ir
