#include "runtime/emulator/tensor_map.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "runtime/host/host_device.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {

absl::Status CheckTensor(const lamina_tensor& tensor,
                         const HostDevice& global) {
  bool aligned = reinterpret_cast<uintptr_t>(tensor.data) % 16 == 0 &&
                 tensor.box[0] * tensor.element_bytes % 16 == 0;
  bool in_range = true;
  uint64_t bytes = tensor.extent[0] * tensor.element_bytes;
  for (int axis = 0; axis < 3; ++axis) {
    in_range &= tensor.box[axis] >= 1 && tensor.box[axis] <= 256 &&
                tensor.extent[axis] >= 1 &&
                tensor.extent[axis] <= uint64_t{1} << 32;
    if (axis == 0) continue;
    const uint64_t stride = tensor.stride_bytes[axis - 1];
    aligned &= stride % 16 == 0;
    in_range &= stride >= bytes && stride < uint64_t{1} << 40;
    bytes += (tensor.extent[axis] - 1) * stride;
  }
  if (!aligned) return absl::InternalError("a tensor map is misaligned");
  if (!in_range)
    return absl::InternalError(
        "a tensor map's box, extent or stride is out of range");
  if (!global.Owns(tensor.data, static_cast<int64_t>(bytes)))
    return absl::InternalError("a tensor map falls outside every allocation");
  return absl::OkStatus();
}

std::vector<TensorRow> RowsOfBox(const lamina_tensor& tensor,
                                 const int* first) {
  const auto begin = [&](int axis) { return std::max(first[axis], 0); };
  const auto end = [&](int axis) {
    return static_cast<int>(
        std::min<int64_t>(int64_t{first[axis]} + tensor.box[axis],
                          static_cast<int64_t>(tensor.extent[axis])));
  };
  const int element = tensor.element_bytes;
  std::vector<TensorRow> rows;
  for (int k = begin(2); k < end(2) && begin(0) < end(0); ++k) {
    for (int j = begin(1); j < end(1); ++j) {
      const int row =
          (k - first[2]) * static_cast<int>(tensor.box[1]) + j - first[1];
      rows.push_back(
          {static_cast<const char*>(tensor.data) + k * tensor.stride_bytes[1] +
               j * tensor.stride_bytes[0] + int64_t{begin(0)} * element,
           (row * static_cast<int>(tensor.box[0]) + begin(0) - first[0]) *
               element,
           (end(0) - begin(0)) * element});
    }
  }
  return rows;
}

}  // namespace lamina::runtime
