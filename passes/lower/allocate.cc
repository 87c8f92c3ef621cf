#include "passes/lower/allocate.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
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
  if (!module.target.needs_aligned_vectors()) return 64 / bytes;
  for (const ir::Field& field : module.program.fields) {
    if (field.storage) bytes = Bytes(*field.storage);
  }
  return 128 / bytes;
}

// The field's regions in their order along `axis`, for any large shape.
std::vector<const ir::Region*> SortedRegions(const ir::Buffer& buffer, int axis,
                                             const ir::Program& program) {
  ir::Bindings large = ir::DefaultBindings(program);
  large.shape.fill(int64_t{1} << 40);
  std::vector<const ir::Region*> regions;
  regions.reserve(buffer.regions.size());
  for (const std::string& name : buffer.regions)
    regions.push_back(ir::Find(program.regions, name));
  std::ranges::stable_sort(regions, {}, [&](const ir::Region* region) {
    return ir::RegionBox(region->name, program, large)[axis].begin;
  });
  return regions;
}

// Fields with the same regions share their gaps and strides.
std::string LayoutPrefix(const ir::Buffer& buffer) {
  if (!buffer.on_grid()) return buffer.name + ".";
  return buffer.regions.empty()
             ? ""
             : absl::StrCat("on.", absl::StrJoin(buffer.regions, "."), ".");
}

int GapMargin(const ir::Module& module, int axis) {
  return std::max(module.halo.before[axis], module.halo.after[axis]);
}

// One before each region and one after the last, but for those that are always
// empty. Whatever the regions' real order, a gap overlaps none of them.
std::vector<ir::Gap> DefineGaps(const ir::Buffer& buffer, int axis,
                                ir::Module& module) {
  if (buffer.regions.empty()) return {};
  const auto regions = SortedRegions(buffer, axis, module.program);
  const int lanes = ir::VectorLanes(module.target, module.program.type);
  const int zeros = GapMargin(module, axis);
  const int unit =
      axis + 1 == module.program.grid.axes ? LineElements(module) : 1;
  // What goes to another process is stored whole.
  const int margin = module.target.distributed ? zeros : 0;
  std::vector<ir::Gap> gaps;
  for (size_t i = 0;
       i <= regions.size() && gaps.size() < ir::Gap::kMostOnAnAxis; ++i) {
    ir::Range range = {margin, ir::GridSize(axis) - margin};
    bool always_empty = false;
    for (size_t k = 0; k < regions.size(); ++k) {
      const auto& [begin, end] = regions[k]->bounds[axis];
      const ir::Range bounds = ir::RegionRange(regions[k]->name, axis);
      always_empty |= k < i ? !end : !begin || begin->Is(0);
      if (k < i) {
        range.begin = Max(range.begin, bounds.end);
      } else {
        range.end = Min(range.end, bounds.begin);
      }
    }
    if (always_empty) continue;
    const std::string name =
        absl::StrCat(LayoutPrefix(buffer), ir::kAxisNames[axis], i);
    const ir::Gap& gap = gaps.emplace_back(
        Index::Variable("gap-at." + name),
        Index::Variable(absl::StrCat(ir::Gap::kPrefix, name)));
    if (ir::Find(module.bindings, ToString(gap.begin)) != nullptr) continue;
    module.bindings.push_back({ToString(gap.begin),
                               RoundUp(range.begin + zeros, unit), unit,
                               /*wide=*/true});
    module.bindings.push_back(
        {ToString(gap.size),
         RoundDown(Max(range.end - lanes - zeros - gap.begin, 0), unit), unit,
         /*wide=*/true});
  }
  return gaps;
}

// A stencil reads many rows and planes at
// once, and strides of many whole pages would put them in one set of the cache.
ir::Allocation AllocatePadded(const ir::Buffer& buffer,
                              const std::vector<int>& axes,
                              ir::Module& module) {
  const int rank = static_cast<int>(axes.size());
  const int line = LineElements(module);
  ir::Allocation allocation = {
      .buffer = buffer, .extents = std::vector<Index>(rank), .origin = kSlack};
  allocation.storage.axes.resize(rank);
  Index stride = 1;
  for (int i = rank - 1; i >= 0; --i) {
    const int axis = axes[i];
    ir::Storage::Axis& stored = allocation.storage.axes[i];
    stored = {.stride = stride,
              .gaps = DefineGaps(buffer, axis, module),
              .gap_margin = GapMargin(module, axis)};
    Index size = allocation.extents[i] = ir::GridSize(axis);
    for (const ir::Gap& gap : stored.gaps) size = size - gap.size;
    const Index before = module.halo.before[axis];
    allocation.origin =
        allocation.origin +
        (i + 1 < rank ? before * stride : RoundUp(before, line));
    size = size + module.halo.after[axis];
    if (i == 0) {
      allocation.storage.elements = allocation.origin + size * stride + kSlack;
      break;
    }
    Index lines = CeilDiv((size + PaddingBefore(module, axis)) * stride, line);
    lines = lines + 1 - Min(Mod(lines, i + 1 == rank ? 16 : 2), 1);
    const std::string name = absl::StrCat(LayoutPrefix(buffer), "stride.",
                                          ir::kAxisNames[axes[i - 1]]);
    if (ir::Find(module.bindings, name) == nullptr)
      module.bindings.push_back({name, lines * line, line, /*wide=*/true});
    stride = Index::Variable(name);
  }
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
    module.bindings.push_back({name, stride, 1, /*wide=*/true});
    stride = Index::Variable(name);
  }
  return allocation;
}

}  // namespace

void AllocateBuffers(const std::vector<ir::Buffer>& buffers,
                     ir::Module& module) {
  std::vector<int> axes = {0, 1, 2};
  axes.resize(module.program.grid.axes);
  for (const ir::Buffer& buffer : buffers) {
    module.allocations.push_back(
        buffer.on_grid()       ? AllocatePadded(buffer, axes, module)
        : !buffer.axes.empty() ? AllocatePadded(buffer, buffer.axes, module)
                               : AllocateDense(buffer, module));
  }
}

int64_t PaddingBefore(const ir::Module& module, int axis) {
  const Index halo = module.halo.before[axis];
  const bool rounds =
      module.target.has_tensor_copies() && axis + 1 == module.program.grid.axes;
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
