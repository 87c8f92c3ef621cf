#include "runtime/gaps.h"

#include <cstdint>
#include <cstring>
#include <optional>

#include "absl/status/status.h"
#include "ir/status_macros.h"
#include "runtime/host/host_memory.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::runtime {
namespace {

constexpr int kMostAxesWithGaps = 3;

std::optional<int64_t> StoredIndex(const lamina_buffer& buffer, int axis,
                                   int64_t index) {
  int64_t stored = index;
  for (int i = 0; i < LAMINA_MAX_GAPS; ++i) {
    const int64_t past = index - buffer.gap_begin[axis][i];
    if (past < 0) continue;
    if (past < buffer.gap_size[axis][i]) return std::nullopt;
    stored -= buffer.gap_size[axis][i];
  }
  return stored;
}

void Copy(const lamina_buffer& stored, const lamina_buffer& whole, bool stores,
          int axis, int64_t stored_at, int64_t whole_at) {
  if (axis == stored.rank) {
    const int bytes = stored.element_bytes;
    char* const a = static_cast<char*>(stored.data) + stored_at * bytes;
    char* const b = static_cast<char*>(whole.data) + whole_at * bytes;
    std::memcpy(stores ? a : b, stores ? b : a, bytes);
    return;
  }
  for (int64_t i = 0; i < stored.extent[axis]; ++i) {
    const std::optional<int64_t> index = StoredIndex(stored, axis, i);
    if (!index) continue;
    Copy(stored, whole, stores, axis + 1,
         stored_at + *index * stored.stride[axis],
         whole_at + i * whole.stride[axis]);
  }
}

}  // namespace

int64_t StoredExtent(const lamina_buffer& buffer, int axis) {
  int64_t extent = buffer.extent[axis];
  for (int i = 0; axis < kMostAxesWithGaps && i < LAMINA_MAX_GAPS; ++i)
    extent -= buffer.gap_size[axis][i];
  return extent;
}

absl::Status VisitWithoutGaps(const lamina_buffer& buffer,
                              const Simulation::Visitor& visit, bool writes) {
  lamina_buffer whole = {.element_bytes = buffer.element_bytes,
                         .rank = buffer.rank};
  int64_t elements = 1;
  bool has_gaps = false;
  for (int axis = buffer.rank - 1; axis >= 0; --axis) {
    has_gaps |= StoredExtent(buffer, axis) < buffer.extent[axis];
    whole.extent[axis] = buffer.extent[axis];
    whole.offset[axis] = buffer.offset[axis];
    whole.stride[axis] = elements;
    elements *= buffer.extent[axis];
  }
  if (!has_gaps) return visit(buffer);
  LAMINA_ASSIGN_OR_RETURN(
      const HostMemory memory,
      HostMemory::Allocate(elements * buffer.element_bytes));
  whole.data = memory.data();
  if (!writes) Copy(buffer, whole, /*stores=*/false, 0, 0, 0);
  LAMINA_RETURN_IF_ERROR(visit(whole));
  if (writes) Copy(buffer, whole, /*stores=*/true, 0, 0, 0);
  return absl::OkStatus();
}

}  // namespace lamina::runtime
