// The emulator's tensor maps, and the rules that CUDA sets for them.
#ifndef LAMINA_RUNTIME_EMULATOR_TENSOR_MAP_H_
#define LAMINA_RUNTIME_EMULATOR_TENSOR_MAP_H_

#include <vector>

#include "absl/status/status.h"
#include "runtime/host/host_device.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {

// The emulator's map is the description itself.
absl::Status CheckTensor(const lamina_tensor& tensor, const HostDevice& global);

// The part of one row of a box that lies inside the tensor. A copy sets the
// rest of the box to zero.
struct TensorRow {
  const char* from;
  int offset;  // In bytes, into the box.
  int bytes;
};
std::vector<TensorRow> RowsOfBox(const lamina_tensor& tensor, const int* first);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_EMULATOR_TENSOR_MAP_H_
