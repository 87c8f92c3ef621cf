// Memory and launches on a GPU.
inline int default_threads() { return 1; }

inline bool use_default_host(lamina_host& host) {
#ifdef __CUDACC__
  host.allocate = [](void*, int64_t bytes) -> void* {
    void* memory = nullptr;
    if (cudaMalloc(&memory, bytes) != cudaSuccess) return nullptr;
    if (cudaMemset(memory, 0, bytes) == cudaSuccess) return memory;
    cudaFree(memory);
    return nullptr;
  };
  host.release = [](void*, void* memory, int64_t) { cudaFree(memory); };
  host.upload = [](void*, void* to, const void* from, int64_t bytes) -> int {
    return cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice);
  };
  host.download = [](void*, void* to, const void* from, int64_t bytes) -> int {
    return cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost);
  };
  host.launch = [](void*, int32_t kernel, const int64_t* blocks, const int32_t* threads, int32_t shared_bytes,
                   void** arguments) -> int {
    if (shared_bytes > 48 << 10) {
      const int status = cudaFuncSetAttribute(kKernels[kernel], cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
      if (status != cudaSuccess) return status;
    }
    return cudaLaunchKernel(kKernels[kernel], dim3(blocks[0], blocks[1], blocks[2]),
                            dim3(threads[0], threads[1], threads[2]), arguments, shared_bytes, nullptr);
  };
#endif
  return host.launch != nullptr;
}

inline int upload(const lamina_host& host, void* to, const void* from, i64 bytes) {
  return host.upload(host.context, to, from, bytes) == 0 ? LAMINA_OK : LAMINA_HOST_FAILED;
}

inline int download(const lamina_host& host, void* to, const void* from, i64 bytes) {
  return host.download(host.context, to, from, bytes) == 0 ? LAMINA_OK : LAMINA_HOST_FAILED;
}

inline void touch_pages(void*, i64, int) {}

struct launch_shape {
  int64_t blocks[3];
  int32_t threads[3];
  int32_t shared_bytes;
};

template <typename... Arguments>
int launch(const lamina_host& host, int kernel, const launch_shape& shape, Arguments... arguments) {
  void* addresses[] = {(void*)&arguments..., nullptr};
  const int failed = host.launch(host.context, kernel, shape.blocks, shape.threads, shape.shared_bytes, addresses);
  return failed ? LAMINA_HOST_FAILED : LAMINA_OK;
}

// In code for several processes, the last kernel but one copies boxes.
inline int copy_box(const lamina_host& host, const strided_box& from, const strided_box& to, int element_bytes, int) {
  const i64 count = from.extent[0] * from.extent[1] * from.extent[2];
  return launch(host, kKernelCount - 2, {{(count + 255) / 256, 1, 1}, {256, 1, 1}, 0}, from.data, from.stride[0], from.stride[1], to.data,
                to.stride[0], to.stride[1], count, from.extent[1], from.extent[2], element_bytes);
}

// The last kernel looks through the values, and reports in `flag`.
inline int scan(const lamina_host& host, const void* data, i64 count, int element_bytes, unsigned long long exponents,
                void* flag, int) {
  const int stride = imax(element_bytes / 4, 1);
  if (element_bytes == 2) count /= 2;
  int found = 0;
  const bool failed =
      upload(host, flag, &found, sizeof found) ||
      launch(host, kKernelCount - 1, {{count / 4096 + 1, 1, 1}, {256, 1, 1}, 0}, data, count, stride,
             unsigned(exponents >> 32), flag) ||
      host.download(host.context, &found, flag, sizeof found);
  return failed ? LAMINA_HOST_FAILED : found ? LAMINA_NOT_FINITE : LAMINA_OK;
}
