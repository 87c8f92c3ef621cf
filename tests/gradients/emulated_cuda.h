// Enough of the CUDA runtime to run generated .cu files on the host. Device
// memory can be touched only by a copy or a kernel.
#ifndef LAMINA_TESTS_GRADIENTS_EMULATED_CUDA_H_
#define LAMINA_TESTS_GRADIENTS_EMULATED_CUDA_H_

#include <dlfcn.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "runtime/emulator/emulator_abi.h"

// NOLINTBEGIN: these are CUDA's names.
#define LAMINA_EMULATE
enum { cudaSuccess, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
#define cudaFuncSetAttribute(...) cudaSuccess
#define cudaLaunchKernel(function, blocks, threads, arguments, bytes, stream) \
  emulated::Launch(kKernelNames[kernel], blocks, threads, arguments)

struct dim3 {
  dim3(int x, int y, int z) : size{x, y, z} {}
  int size[3];
};

namespace emulated {

constexpr size_t kDeviceBytes = size_t{1} << 32, kStackBytes = 1 << 16;
inline char* const device = static_cast<char*>(
    mmap(nullptr, kDeviceBytes, PROT_NONE,
         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
inline size_t used = 0;

struct Access {
  Access() { mprotect(device, used, PROT_READ | PROT_WRITE); }
  ~Access() { mprotect(device, used, PROT_NONE); }
};

struct Thread {
  ucontext_t context;
  bool done;
};
inline ucontext_t scheduler;
inline lamina_emulator now;
inline Thread* thread;
inline const lamina_emulated_kernel* running;
inline void** running_arguments;

// Each thread in turn runs up to its next barrier.
inline void RunBlock(const dim3& threads) {
  static std::vector<char> stacks(1024 * kStackBytes), shared(1 << 18);
  const auto [x, y, z] = threads.size;
  std::vector<Thread> all(x * y * z);
  now.shared = shared.data();
  now.barrier = [](void*, int) { swapcontext(&thread->context, &scheduler); };
  now.check_access = [](void*, const void*, int) {};
  now.copy_async = [](void*, void* to, const void* from, int bytes) {
    memcpy(to, from, bytes);
  };
  now.commit_copies = [](void*) {};
  now.wait_copies = [](void*, int) {};
  for (Thread& one : all) {
    getcontext(&one.context);
    one.context.uc_stack = {&stacks[(&one - &all[0]) * kStackBytes], 0,
                            kStackBytes};
    one.context.uc_link = &scheduler;
    void (*body)() = [] {
      running->run_thread(&now, running_arguments);
      thread->done = true;
    };
    makecontext(&one.context, body, 0);
  }
  for (bool any = true; any;) {
    any = false;
    for (int i = 0; i < x * y * z; ++i) {
      if ((thread = &all[i])->done) continue;
      any = true;
      now.thread[0] = i % x, now.thread[1] = i / x % y;
      now.thread[2] = i / x / y;
      swapcontext(&scheduler, &thread->context);
    }
  }
}

inline int Launch(const std::string& name, dim3 blocks, dim3 threads,
                  void** arguments) {
  Dl_info self;
  dladdr(&used, &self);
  running = static_cast<const lamina_emulated_kernel*>(dlsym(
      dlopen(self.dli_fname, RTLD_NOW), ("lamina_emulated_" + name).c_str()));
  running_arguments = arguments;
  const Access access;
  const auto [x, y, z] = blocks.size;
  for (int i = 0; i < x * y * z; ++i) {
    now.block[0] = i % x, now.block[1] = i / x % y, now.block[2] = i / x / y;
    RunBlock(threads);
  }
  return cudaSuccess;
}

}  // namespace emulated

inline int cudaMalloc(void** memory, size_t bytes) {
  *memory = emulated::device + emulated::used;
  emulated::used += bytes / 4096 * 4096 + 4096;
  return emulated::used > emulated::kDeviceBytes;
}
inline void cudaFree(void*) {}
inline int cudaMemset(void*, int, size_t) { return cudaSuccess; }  // It is new.
inline int cudaMemcpy(void* to, const void* from, size_t bytes, int) {
  const emulated::Access access;
  memcpy(to, from, bytes);
  return cudaSuccess;
}
// NOLINTEND

#endif  // LAMINA_TESTS_GRADIENTS_EMULATED_CUDA_H_
