#include "api/c/gpu_arrays.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/c/arguments.h"
#include "api/c/guard.h"
#include "api/c/lamina.h"
#include "api/run/buffers.h"
#include "api/run/lent_array.h"
#include "io/array.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"
#include "runtime/cuda/gpu_memory.h"
#include "runtime/lamina_abi.h"

namespace lamina::api::c {

absl::StatusOr<LentArray> OnGpu(const lamina_buffer& buffer, int gpu,
                                void* stream, std::string_view name) {
  LAMINA_ASSIGN_OR_RETURN(auto memory, runtime::GpuMemory::Of(gpu));
  LAMINA_ASSIGN_OR_RETURN(const bool holds, memory->Holds(buffer.data));
  if (!holds && io::ElementCount(Extents(buffer)) > 0) {
    return ir::UserError({},
                         absl::StrCat("the array for '", name,
                                      "' is not in the memory of GPU ", gpu),
                         "give the driver's number of the GPU that it lies on");
  }
  LAMINA_RETURN_IF_ERROR(memory->WaitFor(stream));
  return LentArray{buffer, std::move(memory)};
}

}  // namespace lamina::api::c

namespace api = lamina::api;
using lamina::runtime::GpuMemory;

// NOLINTNEXTLINE(readability-identifier-naming): it is a C name.
struct lamina_gpu_memory {
  std::shared_ptr<GpuMemory> gpu;
  void* data = nullptr;
};

lamina_error* lamina_gpu_allocate(int32_t gpu, size_t bytes, void** data,
                                  lamina_gpu_memory** memory) {
  if (memory != nullptr) *memory = nullptr;
  return api::c::Guard(
      {static_cast<void*>(data), static_cast<void*>(memory)}, {},
      [&]() -> absl::Status {
        auto made = std::make_unique<lamina_gpu_memory>();
        LAMINA_ASSIGN_OR_RETURN(made->gpu, GpuMemory::Of(gpu));
        constexpr size_t kMostBytes = std::numeric_limits<int64_t>::max();
        LAMINA_ASSIGN_OR_RETURN(
            made->data, made->gpu->Allocate(
                            static_cast<int64_t>(std::min(bytes, kMostBytes))));
        *data = made->data;
        *memory = made.release();
        return absl::OkStatus();
      });
}

void lamina_gpu_free(lamina_gpu_memory* memory) {
  // It fails only if the GPU has a fault, which the next run will report.
  if (memory != nullptr) memory->gpu->Free(memory->data).IgnoreError();
  delete memory;
}

lamina_error* lamina_gpu_read(const lamina_array* array, int32_t gpu,
                              void* stream, void* values) {
  return api::c::Guard({array, values}, {}, [&]() -> absl::Status {
    constexpr std::string_view kName = "lamina_gpu_read";
    LAMINA_ASSIGN_OR_RETURN(
        const lamina_buffer buffer,
        api::c::ToBuffer(*array, kName, /*takes_float16=*/true));
    LAMINA_ASSIGN_OR_RETURN(const api::LentArray from,
                            api::c::OnGpu(buffer, gpu, stream, kName));
    const lamina_buffer to =
        api::DenseBuffer(values, buffer.element_bytes, api::Extents(buffer));
    // The host reorders faster than the driver, but only floats and doubles.
    return buffer.element_bytes == 2
               ? from.gpu->Copy(buffer, to, GpuMemory::Direction::kToHost)
               : from.CopyTo(to);
  });
}
