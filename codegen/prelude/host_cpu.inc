// Memory and threads on a CPU.
inline int default_threads() { return omp_get_max_threads(); }

inline bool use_default_host(lamina_host& host) {
  host.allocate = [](void*, int64_t bytes) -> void* {
    char* const block = (char*)__builtin_calloc(bytes + 256, 1);
    if (block == nullptr) return nullptr;
    char** const aligned = (char**)((uintptr_t(block) + 256) & ~uintptr_t{255});
    aligned[-1] = block;
    return aligned;
  };
  host.release = [](void*, void* memory, int64_t) { __builtin_free(((char**)memory)[-1]); };
  return true;
}

inline int upload(const lamina_host&, void* to, const void* from, i64 bytes) {
  __builtin_memcpy(to, from, bytes);
  return LAMINA_OK;
}

inline int download(const lamina_host& host, void* to, const void* from, i64 bytes) { return upload(host, to, from, bytes); }

inline int copy_box(const lamina_host&, const strided_box& from, const strided_box& to, int element_bytes, [[maybe_unused]] int threads) {
  const i64 bytes = from.extent[2] * element_bytes;
#pragma omp parallel for collapse(2) num_threads(from.extent[0] * from.extent[1] * bytes < (1 << 18) ? 1 : threads)
  for (i64 i = 0; i < from.extent[0]; ++i) {
    for (i64 j = 0; j < from.extent[1]; ++j) {
      __builtin_memcpy(to.data + i * to.stride[0] + j * to.stride[1], from.data + i * from.stride[0] + j * from.stride[1], bytes);
    }
  }
  return LAMINA_OK;
}

// Takes the page faults before the time loop, and spreads the pages over the
// threads' memory.
inline void touch_pages(void* memory, i64 bytes, [[maybe_unused]] int threads) {
#pragma omp parallel for num_threads(bytes < (1 << 22) ? 1 : threads)
  for (i64 i = 0; i < bytes; i += 4096) ((volatile char*)memory)[i] = 0;
}

inline int scan(const lamina_host&, const void* data, i64 count, int element_bytes, unsigned long long exponents, void*,
                [[maybe_unused]] int threads) {
  // The exponent is all ones just when adding one to it reaches the sign bit.
  const unsigned long long ones = exponents & ~(exponents << 1);
  const i64 words = count * element_bytes / 8;
  unsigned long long carried = 0;
#pragma omp parallel for simd reduction(| : carried) num_threads(words < (1 << 16) ? 1 : threads)
  for (i64 i = 0; i < words; ++i) carried |= (((const unsigned long long*)data)[i] & exponents) + ones;
  // Only fields have 16 bits, and they end in padding.
  const bool odd_one = element_bytes == 4 && count % 2 != 0 && !__builtin_isfinite(((const float*)data)[count - 1]);
  return (carried & exponents << 1 & ~exponents) != 0 || odd_one ? LAMINA_NOT_FINITE : LAMINA_OK;
}

// Threads cost a few microseconds to start, which little work does not repay.
inline int threads_for(double operations, int threads) { return operations < 4e5 ? 1 : threads; }

struct stopwatch {
  double& seconds;
  const double start = omp_get_wtime();
  ~stopwatch() { seconds += omp_get_wtime() - start; }
};
