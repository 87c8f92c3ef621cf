#include "runtime/interpreter/state.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/expr.h"
#include "ir/half_float.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/traverse.h"

namespace lamina::runtime::interpreter {

double Variable::Rounded(double value) const {
  if (stored == ir::ScalarType::kFloat32) return static_cast<float>(value);
  if (!IsHalfFloat(stored) || !std::isfinite(value)) return value;
  const int exponent = std::max(std::ilogb(value), 1 - ExponentBias(stored));
  const double spacing = std::ldexp(1.0, exponent - FractionBits(stored));
  const double nearest = std::nearbyint(value / spacing) * spacing;
  return std::ilogb(nearest) > ExponentBias(stored)
             ? std::copysign(std::numeric_limits<double>::infinity(), value)
             : nearest;
}

std::vector<int64_t> Variable::Strides() const {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  }
  return strides;
}

double Variable::Elements() const {
  double elements = 1;
  for (const int64_t extent : shape) elements *= static_cast<double>(extent);
  return elements;
}

Variables DeclareVariables(const ir::Program& program,
                           const ir::Bindings& bindings) {
  Variables variables;
  const int axes = program.grid.axes;
  for (const ir::Field& field : program.fields) {
    Variable& variable = variables[field.name] = {
        .axes = ir::AxesOf(field, program.grid),
        .oldest_level = std::min(0, 1 - field.time_order),
        .newest_level = field.time_order > 0 ? 1 : 0,
        .stored = field.storage.value_or(ir::ScalarType::kFloat64)};
    for (const int axis : variable.axes)
      variable.shape.push_back(ir::PaddedSize(axis, program, bindings));
  }
  for (const ir::Reduction& reduction : program.reductions)
    variables[reduction.name] = {.shape = {bindings.steps}};
  for (size_t i = 0; i < program.points.size(); ++i) {
    const auto count =
        static_cast<int64_t>(bindings.coordinates[i].size() / axes);
    variables[program.points[i].name] = {.shape = {bindings.steps, count}};
  }
  for (const ir::Series& series : program.series)
    variables[series.name] = {.shape = {bindings.steps}};
  for (const ir::Attribute& attribute : program.attributes)
    variables[attribute.name] = {
        .shape = {variables.at(attribute.points).shape[1]}};
  for (const ir::Array& array : program.arrays) {
    variables[array.name] = {.shape = ir::ArrayShape(array, program, bindings),
                             .stored = array.type};
  }
  return variables;
}

double State::Scalar(ir::Expr e) const {
  if (!program.reductions.empty() || !program.series.empty()) {
    e = ir::Rewriter([this](ir::Expr node) {
      if (ir::IsTabulated(node))
        return ir::Constant(variables.at(node.name()).at(0).at(step));
      if (!ir::IsReduced(node)) return node;
      const auto found = reduced.find(node.name());
      return ir::Constant(found == reduced.end() ? 0 : found->second);
    })(e);
  }
  return ir::Evaluate(e, program, bindings,
                      static_cast<double>(step) * bindings.dt);
}

}  // namespace lamina::runtime::interpreter
