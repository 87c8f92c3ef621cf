// A real GPU, reached through the CUDA driver.
#ifndef LAMINA_RUNTIME_CUDA_GPU_H_
#define LAMINA_RUNTIME_CUDA_GPU_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/target.h"

namespace lamina::runtime {

class CudaContext;
class MemoryPool;

// Holds the primary context, which is slow to make: open it once and share it.
class Gpu {
 public:
  // The visible GPUs are dealt out in turn. With no driver or no GPU, a user
  // error that names --emulate. LAMINA_CUDA_DRIVER names another driver
  // library.
  static absl::StatusOr<std::shared_ptr<const Gpu>> Open(int turn = 0);
  // The first of the GPUs with these numbers, which are all of one kind. The
  // others become its peers.
  static absl::StatusOr<std::shared_ptr<const Gpu>> OpenAll(
      const std::vector<int>& numbers);

  // While it lives, simulations that this thread starts go to that member of a
  // GPU and its peers.
  class Turn {
   public:
    explicit Turn(int member);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    int earlier_;
  };

  explicit Gpu(std::unique_ptr<CudaContext> context,
               std::vector<std::shared_ptr<const Gpu>> peers = {});
  ~Gpu();

  // Itself and its peers.
  int members() const { return 1 + static_cast<int>(peers_.size()); }
  static std::shared_ptr<const Gpu> MemberInTurn(
      const std::shared_ptr<const Gpu>& first);

  const std::string& name() const { return name_; }
  // `cores` is the number of multiprocessors.
  const ir::Target& target() const { return target_; }
  int driver_version() const;  // 13000 for CUDA 13.0.
  const CudaContext& context() const { return *context_; }

  MemoryPool& pool() const { return *pool_; }

  // With what the pool holds.
  absl::StatusOr<int64_t> FreeBytes() const;

  // The median rate of device-to-device copies of `bytes`, in bytes read plus
  // bytes written a second.
  absl::StatusOr<double> MeasureCopyBandwidth(int64_t bytes = 1 << 30) const;

 private:
  std::shared_ptr<const CudaContext> context_;
  std::shared_ptr<MemoryPool> pool_;
  std::vector<std::shared_ptr<const Gpu>> peers_;
  std::string name_;
  ir::Target target_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_GPU_H_
