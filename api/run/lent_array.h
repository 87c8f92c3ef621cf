// A caller's array, in the host's memory or in a GPU's.
#ifndef LAMINA_API_RUN_LENT_ARRAY_H_
#define LAMINA_API_RUN_LENT_ARRAY_H_

#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "io/array.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {
class GpuMemory;
}  // namespace lamina::runtime

namespace lamina::api {

struct LentArray {
  // Is lent host memory: the array's own, or a copy if it is on a GPU.
  using Visitor = absl::FunctionRef<absl::Status(const lamina_buffer&)>;

  // Crops it to a box of its own indices.
  LentArray Cut(const io::Box& box) const;

  absl::Status Read(Visitor take) const;
  // `fill` must set every element.
  absl::Status Write(Visitor fill) const;

  // These convert from and to host memory of either type, with any strides.
  absl::Status CopyTo(const lamina_buffer& to) const;
  absl::Status CopyFrom(const lamina_buffer& from) const;

  lamina_buffer buffer = {};
  std::shared_ptr<runtime::GpuMemory> gpu = {};  // Null on the host.
};

}  // namespace lamina::api

#endif  // LAMINA_API_RUN_LENT_ARRAY_H_
