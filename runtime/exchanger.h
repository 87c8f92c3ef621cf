// Carries a program's halo messages between processes.
#ifndef LAMINA_RUNTIME_EXCHANGER_H_
#define LAMINA_RUNTIME_EXCHANGER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "runtime/communicator.h"
#include "runtime/device.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {

// A GPU's messages go through pinned host memory, on a stream of their own.
// LAMINA_MPI_DEVICE_POINTERS=1 gives MPI their addresses on the GPU instead.
class Exchanger {
 public:
  Exchanger(Part part, Device& device);

  const Part& part() const { return part_; }

  absl::Status Begin(std::span<const lamina_message> messages);
  absl::Status End();

 private:
  struct Upload {
    void* device;
    const void* host;
    int64_t bytes;
  };

  absl::Status BeginThroughHost(std::span<const lamina_message> messages);

  Part part_;
  Device& device_;
  const bool is_direct_;
  std::vector<Communicator::Message> sends_;
  std::vector<Upload> uploads_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_EXCHANGER_H_
