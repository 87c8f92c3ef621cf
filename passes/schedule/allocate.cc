#include "passes/schedule/allocate.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/module.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"

namespace lamina::passes {
namespace {

using ir::Index;

// Elements at each end of a padded allocation, which idle vector lanes may
// read.
constexpr int kSlack = 128;

// A GPU never fetches padding, so there 16-bit rows start on a line too. A CPU
// would pay for it in every wider array, and needs only aligned vectors.
int LineElements(const ir::Module& module) {
  int bytes = Bytes(module.program.type);
  if (!module.target.is_gpu()) return 64 / bytes;
  for (const ir::Field& field : module.program.fields) {
    if (field.storage) bytes = Bytes(*field.storage);
  }
  return 128 / bytes;
}

Index Padded(const ir::Module& module, int axis) {
  return ir::GridSize(axis) + PaddingBefore(module, axis) +
         module.halo.after[axis];
}

// A stencil reads many rows and planes at once. Strides of many whole pages
// would put them all in one set of the cache.
std::vector<Index> DefineGridStrides(ir::Module& module) {
  const int axes = module.program.grid.axes;
  const int line = LineElements(module);
  std::vector<Index> strides(axes, 1);
  for (int axis = axes - 2; axis >= 0; --axis) {
    Index lines = CeilDiv(Padded(module, axis + 1) * strides[axis + 1], line);
    lines = lines + 1 - Min(Mod(lines, axis == axes - 2 ? 16 : 2), 1);
    const std::string name = absl::StrCat("stride.", ir::kAxisNames[axis]);
    module.strides.push_back({name, lines * line, line});
    strides[axis] = Index::Variable(name);
  }
  return strides;
}

ir::Allocation AllocatePadded(const ir::Buffer& buffer,
                              const std::vector<int>& axes,
                              const std::vector<Index>& strides,
                              const ir::Module& module) {
  ir::Allocation allocation = {.buffer = buffer, .origin = kSlack};
  for (int i = 0; i < axes.size(); ++i) {
    allocation.extents.push_back(ir::GridSize(axes[i]));
    allocation.storage.axes.push_back({.stride = strides[i]});
    const Index before = module.halo.before[axes[i]];
    allocation.origin =
        allocation.origin + (i + 1 < axes.size()
                                 ? before * strides[i]
                                 : RoundUp(before, LineElements(module)));
  }
  allocation.storage.elements =
      allocation.origin +
      (allocation.extents.front() + module.halo.after[axes.front()]) *
          strides.front() +
      kSlack;
  return allocation;
}

ir::Allocation AllocateDense(const ir::Buffer& buffer, ir::Module& module) {
  ir::Allocation allocation = {.buffer = buffer, .extents = buffer.shape};
  const int rank = static_cast<int>(buffer.shape.size());
  ir::Storage& storage = allocation.storage;
  storage.axes.resize(rank);
  const bool given = buffer.layout.kind == ir::Layout::Kind::kStrides;
  storage.elements = 1;
  for (int i = 0; i < rank; ++i) {
    const int axis =
        buffer.layout.kind == ir::Layout::Kind::kLastMajor ? i : rank - 1 - i;
    const Index stride = given ? buffer.layout.strides[axis] : storage.elements;
    storage.axes[axis].stride = stride;
    storage.elements = storage.elements + stride * (buffer.shape[axis] - 1);
  }
  // A named stride is 64 bits wide, where a GPU's constants and indices are
  // not.
  const bool small = storage.elements.IsConstant() &&
                     storage.elements.constant() < int64_t{1} << 31;
  for (int axis = 0;
       axis < rank && !small && buffer.role != ir::Buffer::Role::kPointTable;
       ++axis) {
    Index& stride = storage.axes[axis].stride;
    if (stride == 1) continue;
    const std::string name = absl::StrCat(buffer.name, ".stride", axis);
    module.strides.push_back({name, stride});
    stride = Index::Variable(name);
  }
  return allocation;
}

}  // namespace

void AllocateBuffers(const std::vector<ir::Buffer>& buffers,
                     ir::Module& module) {
  const std::vector<Index> strides = DefineGridStrides(module);
  std::vector<int> axes = {0, 1, 2};
  axes.resize(strides.size());
  for (const ir::Buffer& buffer : buffers) {
    module.allocations.push_back(
        buffer.on_grid() ? AllocatePadded(buffer, axes, strides, module)
        : buffer.role == ir::Buffer::Role::kProfile
            ? AllocatePadded(buffer, {buffer.axis}, {1}, module)
            : AllocateDense(buffer, module));
  }
}

int64_t PaddingBefore(const ir::Module& module, int axis) {
  const Index halo = module.halo.before[axis];
  const bool rounds =
      module.target.is_gpu() && axis + 1 == module.program.grid.axes;
  return RoundUp(halo,
                 rounds ? ir::kTensorRowBytes / Bytes(module.program.type) : 1)
      .constant();
}

std::string PointerName(const ir::Buffer& buffer, int level) {
  const int64_t slot = ir::Mod(level, buffer.slots).constant();
  if (slot == 0) return buffer.name;
  if (slot == 1) return buffer.name + ".forward";
  const int64_t back = buffer.slots - slot;
  return absl::StrCat(buffer.name, ".backward",
                      back > 1 ? absl::StrCat(back) : "");
}

}  // namespace lamina::passes
