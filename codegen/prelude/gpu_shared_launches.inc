// With this defined, one launch serves several simulations. A kernel then takes only a table, with a row for each block along y: that
// simulation's blocks along x and z, and then its arguments.
#ifdef LAMINA_SHARED_LAUNCHES
#ifdef LAMINA_EMULATE
#define LAMINA_READ_TABLE(slot) (*(slot))
#define LAMINA_GLOBAL_POINTER(address) reinterpret_cast<void*>(address)
#else
#define LAMINA_READ_TABLE __ldg
#define LAMINA_GLOBAL_POINTER __cvta_global_to_generic
#endif

template <typename T>
LAMINA_DEVICE T lamina_argument(const unsigned long long* slot, T*) {
  const union { unsigned long long bits; T value; } argument = {LAMINA_READ_TABLE(slot)};
  return argument.value;
}
template <typename T>
LAMINA_DEVICE T* lamina_argument(const unsigned long long* slot, T**) {
  return static_cast<T*>(LAMINA_GLOBAL_POINTER(LAMINA_READ_TABLE(slot)));
}

template <typename... Arguments>
LAMINA_DEVICE void lamina_run_row(void (*kernel)(Arguments...), const unsigned long long* slot) {
  slot += lamina_block_y() * (1 + sizeof...(Arguments));
  const unsigned long long blocks = LAMINA_READ_TABLE(slot);
  if (lamina_block_x() >= int(blocks) || lamina_block_z() >= int(blocks >> 32)) return;
  struct Call {
    LAMINA_DEVICE Call(void (*function)(Arguments...), Arguments... values) { function(values...); }
  };
  Call{kernel, lamina_argument(++slot, static_cast<Arguments*>(nullptr))...};
}
#define lamina_block_y() 0

#undef LAMINA_EXPORT_KERNEL
#ifdef LAMINA_EMULATE
#define LAMINA_EXPORT_KERNEL(name)                                                                            \
  extern "C" const lamina_emulated_kernel lamina_emulated_##name = {                                          \
      lamina_max_threads<__COUNTER__ - 1>, [](const lamina_emulator* emulator, void** arguments) {            \
        lamina_running = emulator;                                                                            \
        lamina_run_row(name, *static_cast<const unsigned long long**>(arguments[0]));                         \
      }};
#else
// A namespace of its own carries a kernel's bounds to the export that follows it.
#define LAMINA_JOIN(a, b) a##b
#define LAMINA_NUMBERED(name, line) LAMINA_JOIN(name, line)
#undef LAMINA_KERNEL
#define LAMINA_KERNEL(max_threads, min_blocks)       \
  namespace LAMINA_NUMBERED(lamina_line, __LINE__) { \
  constexpr int lamina_threads = max_threads;        \
  constexpr int lamina_blocks = min_blocks;          \
  LAMINA_DEVICE void
#define LAMINA_EXPORT_KERNEL(name)                                                                                  \
  LAMINA_DEVICE void lamina_run(const unsigned long long* table) { lamina_run_row(name, table); }                   \
  namespace entry {                                                                                                 \
  extern "C" __global__ void __launch_bounds__(lamina_threads, lamina_blocks)                                       \
      name(const unsigned long long* __restrict__ table) {                                                          \
    lamina_run(table);                                                                                              \
  }                                                                                                                 \
  }                                                                                                                 \
  }
#endif
#endif  // LAMINA_SHARED_LAUNCHES
