#ifndef LAMINA_RUNTIME_EMULATOR_BLOCK_RUNNER_H_
#define LAMINA_RUNTIME_EMULATOR_BLOCK_RUNNER_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "runtime/device.h"
#include "runtime/emulator/emulator_abi.h"
#include "runtime/host/host_device.h"
#include "runtime/host/host_memory.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {

// Runs the threads of one block, each as far as its next barrier before the
// next one starts. That is as far apart as a GPU may let them drift, so a
// missing barrier gives wrong numbers in one order or the other.
class BlockRunner {
 public:
  BlockRunner(const HostDevice& global, HostMemory shared, bool reverse_order,
              LoadObserver on_load);
  ~BlockRunner();

  absl::Status Run(const lamina_emulated_kernel& kernel,
                   const KernelLaunch& launch, const std::array<int, 3>& block);

 private:
  struct Worker;

  // Outside the fibers.
  void RunThreads();
  void Resume(Worker& worker);
  void CheckBarrier();

  // Inside them.
  void Work();
  void Barrier(int line);
  void CheckAccess(const void* address, int bytes);
  void CopyAsync(void* shared, const void* global, int bytes);
  void WaitCopies(int pending);
  void CopyTensor(char* shared, int bytes, const lamina_tensor& tensor,
                  const int* first);
  void WaitTensors();
  void NoteLoad(const void* address, int bytes) const;
  void Require(bool holds, int bytes, const char* problem);

  bool InShared(const void* address, int bytes) const;

  const HostDevice& global_;
  const LoadObserver on_load_;
  const HostMemory shared_;
  const bool reverse_order_;
  lamina_emulator view_;
  std::vector<std::unique_ptr<Worker>> workers_;

  // The block that is running.
  const lamina_emulated_kernel* kernel_ = nullptr;
  const KernelLaunch* launch_ = nullptr;
  Worker* running_ = nullptr;
  int threads_ = 0;
  int started_ = 0;
  int finished_ = 0;
  std::string fault_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_EMULATOR_BLOCK_RUNNER_H_
