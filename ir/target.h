// What the compiler knows of the machine that it generates code for.
#ifndef LAMINA_IR_TARGET_H_
#define LAMINA_IR_TARGET_H_

#include <cstdint>

namespace lamina::ir {

enum class TargetKind { kCpu, kCuda };

struct Target {
  TargetKind kind = TargetKind::kCpu;

  int cores = 1;  // A GPU's are its multiprocessors.

  // CPU.
  int vector_bytes = 16;       // 64 with AVX-512, 32 with AVX2.
  int64_t l2_bytes = 1 << 20;  // Of one core.
  int64_t l3_bytes = 0;        // Of one such cache, which cores may share.

  // CUDA.
  int compute_capability = 90;       // 90 for sm_90.
  int64_t shared_bytes = 227 << 10;  // The most that one block can have.

  // Whether each rank holds only a part of the grid.
  bool distributed = false;

  // For choosing a back end, a model or a default plan. Other passes ask below.
  bool is_gpu() const { return kind == TargetKind::kCuda; }

  // Whether loops can be bound to blocks and threads, which the hardware deals
  // out. Threads then share a kernel's points in no order.
  bool has_thread_blocks() const { return is_gpu(); }
  // Whether caches are in a block's memory or a thread's registers, and so have
  // fixed sizes.
  bool has_shared_memory() const { return is_gpu(); }
  // Whether a vector moves in one instruction only if it is aligned.
  bool needs_aligned_vectors() const { return is_gpu(); }
  bool has_tensor_copies() const { return is_gpu(); }
  bool can_tile_time() const { return !is_gpu(); }
  // Whether starting a kernel, or waiting for one, takes microseconds.
  bool has_costly_launches() const { return is_gpu(); }
  // Whether the host cuts rows only at multiples of the vector's length.
  bool aligns_tiles() const { return !distributed; }
  // Whether the host can learn where fields are zero. It cannot afford to look
  // at each halo that comes to a GPU.
  bool skips_zeros() const { return !(is_gpu() && distributed); }
  // Whether a loop can run out of registers for the addresses of its rows.
  bool has_few_address_registers() const { return !is_gpu(); }
  int widest_access_bytes() const { return is_gpu() ? 16 : vector_bytes; }
};

// The CUDA assembler's figures for one kernel.
struct KernelResources {
  int registers = 0;
  int spill_bytes = 0;
  int stack_bytes = 0;
  int shared_bytes = 0;  // Static only.
};

}  // namespace lamina::ir

#endif  // LAMINA_IR_TARGET_H_
