// The operations that kernels are written in. The same kernel text compiles
// for a GPU and, with LAMINA_EMULATE, for the emulator on the host.
//
//   LAMINA_KERNEL(256, 1) twice(float* x) { x[lamina_thread_x()] *= 2; }
//   LAMINA_EXPORT_KERNEL(twice)
#ifndef LAMINA_CODEGEN_PRELUDE_DEVICE_OPS_H_
#define LAMINA_CODEGEN_PRELUDE_DEVICE_OPS_H_

#ifndef LAMINA_EMULATE

#define LAMINA_DEVICE __device__ __forceinline__
#define LAMINA_KERNEL(max_threads, min_blocks) \
  extern "C" __global__ void __launch_bounds__(max_threads, min_blocks)
#define LAMINA_EXPORT_KERNEL(name)
#define LAMINA_MATH(name) name

LAMINA_DEVICE int lamina_thread_x() { return threadIdx.x; }
LAMINA_DEVICE int lamina_thread_y() { return threadIdx.y; }
LAMINA_DEVICE int lamina_thread_z() { return threadIdx.z; }
LAMINA_DEVICE int lamina_block_x() { return blockIdx.x; }
LAMINA_DEVICE int lamina_block_y() { return blockIdx.y; }
LAMINA_DEVICE int lamina_block_z() { return blockIdx.z; }

LAMINA_DEVICE char* lamina_shared_memory() {
  extern __shared__ __align__(128) char lamina_shared_bytes[];
  return lamina_shared_bytes;
}

LAMINA_DEVICE void lamina_barrier() { __syncthreads(); }

template <typename T>
LAMINA_DEVICE void lamina_add_to(T* sum, T term) {
  atomicAdd(sum, term);
}

// Adds one, and gives the count before.
LAMINA_DEVICE int lamina_count(unsigned* counter) { return atomicAdd(counter, 1u); }

// Most calls change nothing, and a read is much cheaper than an atomic.
LAMINA_DEVICE void lamina_raise(int* most, int value) {
  if (*static_cast<volatile int*>(most) < value) atomicMax(most, value);
}

// Other blocks see what this one has stored before they see what follows.
LAMINA_DEVICE void lamina_fence() { __threadfence(); }

// What was stored before the counter got there can then be read.
LAMINA_DEVICE void lamina_await(const volatile unsigned* counter, unsigned count) {
  while (*counter < count) __nanosleep(20);
  __threadfence();
}

// Which of so many blocks the one that started `turn`-th stands for.
LAMINA_DEVICE int lamina_place_among(int turn, int) { return turn; }

// These are never fused or approximated, whatever the compiler's flags.
LAMINA_DEVICE float lamina_multiply(float a, float b) { return __fmul_rn(a, b); }
LAMINA_DEVICE double lamina_multiply(double a, double b) { return __dmul_rn(a, b); }
LAMINA_DEVICE float lamina_divide(float a, float b) { return __fdiv_rn(a, b); }
LAMINA_DEVICE float lamina_root(float a) { return __fsqrt_rn(a); }
LAMINA_DEVICE double lamina_root(double a) { return __dsqrt_rn(a); }

LAMINA_DEVICE void lamina_check_access(const void*, int) {}
LAMINA_DEVICE void lamina_note_load(const void*, int) {}

// Starts a copy, which joins the group that the next commit closes. Both
// addresses are multiples of kBytes.
template <int kBytes>
LAMINA_DEVICE void lamina_copy_async(void* shared, const void* global) {
  static_assert(kBytes == 4 || kBytes == 8 || kBytes == 16, "bad copy size");
#if __CUDA_ARCH__ >= 800
  const unsigned to = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  if constexpr (kBytes == 16) {  // The only size that can bypass L1.
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                 :
                 : "r"(to), "l"(__cvta_generic_to_global(global))
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                 :
                 : "r"(to), "l"(__cvta_generic_to_global(global)), "n"(kBytes)
                 : "memory");
  }
#else
  struct alignas(kBytes) Piece {
    char bytes[kBytes];
  };
  *static_cast<Piece*>(shared) = *static_cast<const Piece*>(global);
#endif
}

LAMINA_DEVICE void lamina_commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" : : : "memory");
#endif
}

// Waits for all but this thread's newest kPending groups. Other threads see
// the data after the next barrier.
template <int kPending>
LAMINA_DEVICE void lamina_wait_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" : : "n"(kPending) : "memory");
#endif
}

LAMINA_DEVICE void lamina_prefetch(const void* global) {
  asm volatile("prefetch.global.L2 [%0];"
               :
               : "l"(__cvta_generic_to_global(global)));
}

#else  // The emulator puts runtime/emulator/emulator_abi.h before this text.

#define LAMINA_DEVICE inline __attribute__((always_inline))
#define LAMINA_MATH(name) __builtin_##name

// __COUNTER__ carries a kernel's bound to the export that follows it.
template <int kCounter>
constexpr int lamina_max_threads = 0;
#define LAMINA_KERNEL(max_threads, min_blocks)                   \
  template <>                                                    \
  constexpr int lamina_max_threads<__COUNTER__> = (max_threads); \
  static void
#define LAMINA_EXPORT_KERNEL(name)                                   \
  extern "C" const lamina_emulated_kernel lamina_emulated_##name = { \
      lamina_max_threads<__COUNTER__ - 1>,                           \
      [](const lamina_emulator* emulator, void** arguments) {        \
        lamina_running = emulator;                                   \
        lamina_unpack(name, arguments);                              \
      }};

static thread_local const lamina_emulator* lamina_running;

template <typename... Arguments>
static void lamina_unpack(void (*kernel)(Arguments...), void** arguments) {
  // Unlike a call's arguments, a braced list is evaluated from left to right.
  struct Call {
    Call(void (*function)(Arguments...), Arguments... values) {
      function(values...);
    }
  };
  Call{kernel, *static_cast<Arguments*>(*arguments++)...};
}

LAMINA_DEVICE int lamina_thread_x() { return lamina_running->thread[0]; }
LAMINA_DEVICE int lamina_thread_y() { return lamina_running->thread[1]; }
LAMINA_DEVICE int lamina_thread_z() { return lamina_running->thread[2]; }
LAMINA_DEVICE int lamina_block_x() { return lamina_running->block[0]; }
LAMINA_DEVICE int lamina_block_y() { return lamina_running->block[1]; }
LAMINA_DEVICE int lamina_block_z() { return lamina_running->block[2]; }

LAMINA_DEVICE char* lamina_shared_memory() { return lamina_running->shared; }

LAMINA_DEVICE void lamina_barrier(int line = __builtin_LINE()) {
  lamina_running->barrier(lamina_running->context, line);
}

LAMINA_DEVICE void lamina_check_access(const void* address, int bytes) {
  lamina_running->check_access(lamina_running->context, address, bytes);
}

LAMINA_DEVICE void lamina_note_load(const void* address, int bytes) {
  if (lamina_running->note_load == nullptr) return;
  lamina_running->note_load(lamina_running->context, address, bytes);
}

template <typename T>
LAMINA_DEVICE void lamina_add_to(T* sum, T term) {
  lamina_check_access(sum, sizeof(T));
  *sum += term;
}

template <int kBytes>
LAMINA_DEVICE void lamina_copy_async(void* shared, const void* global) {
  static_assert(kBytes == 4 || kBytes == 8 || kBytes == 16, "bad copy size");
  lamina_running->copy_async(lamina_running->context, shared, global, kBytes);
}

LAMINA_DEVICE void lamina_commit_copies() {
  lamina_running->commit_copies(lamina_running->context);
}

template <int kPending>
LAMINA_DEVICE void lamina_wait_copies() {
  lamina_running->wait_copies(lamina_running->context, kPending);
}

LAMINA_DEVICE void lamina_prefetch(const void*) {}

LAMINA_DEVICE int lamina_count(unsigned* counter) { return (*counter)++; }
LAMINA_DEVICE void lamina_raise(int* most, int value) { *most = *most < value ? value : *most; }
LAMINA_DEVICE void lamina_fence() {}

// One block runs at a time, so this one would wait for ever.
LAMINA_DEVICE void lamina_await(const unsigned* counter, unsigned count) {
  if (*counter < count) lamina_check_access(nullptr, sizeof *counter);
}

LAMINA_DEVICE int lamina_place_among(int turn, int blocks) {
  return lamina_running->reversed ? blocks - 1 - turn : turn;
}

LAMINA_DEVICE float lamina_root(float a) { return __builtin_sqrtf(a); }
LAMINA_DEVICE double lamina_root(double a) { return __builtin_sqrt(a); }

#endif  // LAMINA_EMULATE

#define LAMINA_OVERLOADS(T, f)                                               \
  LAMINA_DEVICE T lamina_sin(T x) { return LAMINA_MATH(sin##f)(x); }         \
  LAMINA_DEVICE T lamina_cos(T x) { return LAMINA_MATH(cos##f)(x); }         \
  LAMINA_DEVICE T lamina_tan(T x) { return LAMINA_MATH(tan##f)(x); }         \
  LAMINA_DEVICE T lamina_exp(T x) { return LAMINA_MATH(exp##f)(x); }         \
  LAMINA_DEVICE T lamina_log(T x) { return LAMINA_MATH(log##f)(x); }         \
  LAMINA_DEVICE T lamina_sqrt(T x) { return LAMINA_MATH(sqrt##f)(x); }       \
  LAMINA_DEVICE T lamina_tanh(T x) { return LAMINA_MATH(tanh##f)(x); }       \
  LAMINA_DEVICE T lamina_abs(T x) { return LAMINA_MATH(fabs##f)(x); }        \
  LAMINA_DEVICE T lamina_pow(T x, T y) { return LAMINA_MATH(pow##f)(x, y); } \
  LAMINA_DEVICE void lamina_atomic_add(T* sum, T term) {                     \
    lamina_add_to(sum, term);                                                \
  }
LAMINA_OVERLOADS(float, f)
LAMINA_OVERLOADS(double, )
#undef LAMINA_OVERLOADS
#undef LAMINA_MATH

#endif  // LAMINA_CODEGEN_PRELUDE_DEVICE_OPS_H_
