#include "api/run/lent_array.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "absl/status/status.h"
#include "api/run/buffers.h"
#include "io/array.h"
#include "ir/status_macros.h"
#include "runtime/cuda/gpu_memory.h"
#include "runtime/host/host_memory.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

using Direction = runtime::GpuMemory::Direction;

// Lends host memory that is laid out like `buffer`, but has no holes. The GPU
// then copies long rows, and leaves any reordering to the host.
absl::Status WithPacked(lamina_buffer buffer, LentArray::Visitor use) {
  if (io::ElementCount(Extents(buffer)) == 0) return use(buffer);
  std::vector<int> axes(buffer.rank);
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {},
                    [&](int axis) { return std::abs(buffer.stride[axis]); });
  int64_t count = 1;
  int64_t first = 0;
  for (const int axis : axes) {
    int64_t& stride = buffer.stride[axis];
    if (stride == 0) continue;
    if (stride < 0) first += count * (buffer.extent[axis] - 1);
    stride = stride < 0 ? -count : count;
    count *= buffer.extent[axis];
  }
  LAMINA_ASSIGN_OR_RETURN(
      const runtime::HostMemory memory,
      runtime::HostMemory::Allocate(count * buffer.element_bytes));
  buffer.data = memory.data() + first * buffer.element_bytes;
  return use(buffer);
}

}  // namespace

LentArray LentArray::Cut(const io::Box& box) const {
  return {Part(buffer, box), gpu};
}

absl::Status LentArray::Read(Visitor take) const {
  if (gpu == nullptr) return take(buffer);
  return WithPacked(buffer, [&](const lamina_buffer& copy) {
    LAMINA_RETURN_IF_ERROR(gpu->Copy(buffer, copy, Direction::kToHost));
    return take(copy);
  });
}

absl::Status LentArray::Write(Visitor fill) const {
  if (gpu == nullptr) return fill(buffer);
  return WithPacked(buffer, [&](const lamina_buffer& copy) {
    LAMINA_RETURN_IF_ERROR(fill(copy));
    return gpu->Copy(copy, buffer, Direction::kFromHost);
  });
}

absl::Status LentArray::CopyTo(const lamina_buffer& to) const {
  return Read([&to](const lamina_buffer& from) {
    CopyValues(from, to);
    return absl::OkStatus();
  });
}

absl::Status LentArray::CopyFrom(const lamina_buffer& from) const {
  return Write([&from](const lamina_buffer& to) {
    CopyValues(from, to);
    return absl::OkStatus();
  });
}

}  // namespace lamina::api
