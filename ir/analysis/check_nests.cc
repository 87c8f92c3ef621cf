#include "ir/analysis/check_nests.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/analysis/check_bindings.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/location.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"

namespace lamina::ir {
namespace {

absl::Status CheckWhole(const Index& index, Location where,
                        const Program& program, const Bindings& bindings) {
  for (size_t i = 0; i < program.parameters.size(); ++i) {
    const std::string& name = program.parameters[i].name;
    const double value = bindings.parameters[i];
    if (value == std::floor(value) && std::abs(value) <= kMaxExtent) continue;
    if (!index.Uses(name)) continue;
    return UserError(
        where,
        absl::StrFormat(
            "parameter '%s' is used as a size or a subscript, but is %.15g",
            name, value),
        absl::StrFormat("set it to a whole number of at most %d", kMaxExtent));
  }
  return absl::OkStatus();
}

// Each stride must clear all that the smaller ones span.
absl::Status CheckStrides(const Array& array,
                          const std::vector<int64_t>& shape) {
  const std::vector<int64_t>& strides = array.layout.strides;
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] > 1) axes.emplace_back(strides.at(i), shape[i]);
  }
  std::ranges::sort(axes);
  absl::int128 span = 1;
  for (const auto& [stride, extent] : axes) {
    if (stride < span) {
      return UserError(
          array.where,
          absl::StrFormat(
              "the strides (%s) of array '%s' overlap at shape (%s)",
              absl::StrJoin(strides, ", "), array.name,
              absl::StrJoin(shape, ", ")),
          absl::StrFormat("raise the stride %d to at least %d, or use "
                          "FIRST_MAJOR or LAST_MAJOR",
                          stride, span));
    }
    span += absl::int128(stride) * (extent - 1);
  }
  return absl::OkStatus();
}

absl::Status CheckArray(const Array& array, const Program& program,
                        const Bindings& bindings) {
  for (const Index& extent : array.shape) {
    LAMINA_RETURN_IF_ERROR(CheckWhole(extent, array.where, program, bindings));
  }
  const std::vector<int64_t> shape = ArrayShape(array, program, bindings);
  if (std::ranges::any_of(shape,
                          [](int64_t n) { return n < 1 || n > kMaxExtent; })) {
    return UserError(
        array.where,
        absl::StrFormat("array '%s' has the shape (%s)", array.name,
                        absl::StrJoin(shape, ", ")),
        absl::StrFormat("give each axis a size from 1 to %d", kMaxExtent));
  }
  if (array.layout.kind != Layout::Kind::kStrides) return absl::OkStatus();
  return CheckStrides(array, shape);
}

// A nest's indices and their extents.
struct Iterations {
  std::vector<std::string> indices;
  std::vector<int64_t> extents;
};

absl::Status CheckAccess(Expr access, const Iterations& iterations,
                         Location where, const Program& program,
                         const Bindings& bindings) {
  const std::vector<int64_t> shape =
      ArrayShape(*Find(program.arrays, access.name()), program, bindings);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Index& subscript = access.subscripts()[axis];
    const AffineForm form =
        Linearize(subscript, iterations.indices, program, bindings);
    absl::int128 lowest = form.constant;
    absl::int128 highest = form.constant;
    for (size_t i = 0; i < iterations.extents.size(); ++i) {
      (form.coefficients[i] < 0 ? lowest : highest) +=
          absl::int128(form.coefficients[i]) * (iterations.extents[i] - 1);
    }
    if (lowest >= 0 && highest < shape[axis]) continue;
    return UserError(
        where,
        absl::StrFormat("subscript '%s' is out of bounds: it reaches %d, and "
                        "axis %d of array '%s' runs from 0 to %d",
                        ToString(subscript), lowest < 0 ? lowest : highest,
                        axis, access.name(), shape[axis] - 1),
        "change the subscript, the loop's extent or the array's shape");
  }
  return absl::OkStatus();
}

absl::Status CheckNest(const Nest& nest, const Program& program,
                       const Bindings& bindings) {
  Iterations iterations;
  for (const Nest::Loop& loop : nest.loops) {
    LAMINA_RETURN_IF_ERROR(
        CheckWhole(loop.extent, nest.where, program, bindings));
    const int64_t extent = EvaluateIndex(loop.extent, program, bindings);
    if (extent < 0 || extent > kMaxExtent) {
      return UserError(
          nest.where,
          absl::StrFormat("index '%s' of nest '%s' has the extent %d",
                          loop.index, nest.name, extent),
          absl::StrFormat("give it an extent from 0 to %d", kMaxExtent));
    }
    iterations.indices.push_back(loop.index);
    iterations.extents.push_back(extent);
  }
  const bool runs = std::ranges::count(iterations.extents, 0) == 0;
  for (const Nest::Update& update : nest.body) {
    for (const Expr node : PostOrder({update.target, update.value})) {
      for (const Index& subscript : node.subscripts()) {
        LAMINA_RETURN_IF_ERROR(
            CheckWhole(subscript, update.where, program, bindings));
      }
      if (!runs || node.op() != Op::kRead) continue;
      LAMINA_RETURN_IF_ERROR(
          CheckAccess(node, iterations, update.where, program, bindings));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckNests(const Program& program, const Bindings& bindings) {
  for (const Array& array : program.arrays) {
    LAMINA_RETURN_IF_ERROR(CheckArray(array, program, bindings));
    LAMINA_RETURN_IF_ERROR(CheckNest(DefaultNest(array), program, bindings));
  }
  for (const Statement& statement : program.statements) {
    if (const auto* nest = std::get_if<Nest>(&statement)) {
      LAMINA_RETURN_IF_ERROR(CheckNest(*nest, program, bindings));
    }
  }
  return absl::OkStatus();
}

}  // namespace lamina::ir
