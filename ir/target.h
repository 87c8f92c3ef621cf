// What the compiler knows of the machine that it generates code for.
#ifndef LAMINA_IR_TARGET_H_
#define LAMINA_IR_TARGET_H_

#include <cstdint>

namespace lamina::ir {

enum class TargetKind { kCpu, kCuda };

struct Target {
  TargetKind kind = TargetKind::kCpu;

  // CPU.
  int vector_bytes = 16;  // 64 with AVX-512, 32 with AVX2.
  int cores = 1;
  int64_t l2_bytes = 1 << 20;  // Of one core.
  int64_t l3_bytes = 0;        // Of one such cache, which cores may share.

  // CUDA.
  int compute_capability = 90;       // 90 for sm_90.
  int64_t shared_bytes = 227 << 10;  // The most that one block can have.

  // Whether each process holds only a part of the grid.
  bool distributed = false;

  bool is_gpu() const { return kind == TargetKind::kCuda; }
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
