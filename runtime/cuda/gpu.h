// A real GPU, reached through the CUDA driver.
#ifndef LAMINA_RUNTIME_CUDA_GPU_H_
#define LAMINA_RUNTIME_CUDA_GPU_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "ir/target.h"

namespace lamina::runtime {

class CudaContext;

// Holds the primary context, which is slow to make: open it once and share it.
class Gpu {
 public:
  // The visible GPUs are dealt out in turn. With no driver or no GPU, a user
  // error that names
  // --emulate. LAMINA_CUDA_DRIVER names another driver library.
  static absl::StatusOr<std::shared_ptr<const Gpu>> Open(int turn = 0);

  explicit Gpu(std::unique_ptr<CudaContext> context);
  ~Gpu();

  const std::string& name() const { return name_; }
  // `cores` is the number of multiprocessors.
  const ir::Target& target() const { return target_; }
  int driver_version() const;  // 13000 for CUDA 13.0.
  const CudaContext& context() const { return *context_; }

  absl::StatusOr<int64_t> FreeBytes() const;

  // The median rate of device-to-device copies of `bytes`, in bytes read plus
  // bytes written a second.
  absl::StatusOr<double> MeasureCopyBandwidth(int64_t bytes = 1 << 30) const;

 private:
  std::unique_ptr<CudaContext> context_;
  std::string name_;
  ir::Target target_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_GPU_H_
