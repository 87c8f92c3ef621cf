// The maps that bulk tensor copies read through.
struct alignas(128) tensor_map {
  unsigned long long opaque[16];
};

inline int encode_tensor_map(const lamina_host& host, const lamina_tensor& t, tensor_map& map) {
  if (host.encode_tensor_map != nullptr) return host.encode_tensor_map(host.context, &t, &map);
#if defined(__CUDACC__) && CUDART_VERSION >= 12050
  // cuTensorMapEncodeTiled, with its enumerations as numbers, so that nothing links with the driver.
  using encoder = int (*)(void*, int, uint32_t, void*, const uint64_t*, const uint64_t*, const uint32_t*, const uint32_t*, int, int, int, int);
  static const encoder encode = [] {
    void* address = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &address, 12000, cudaEnableDefault);
    return (encoder)address;
  }();
  constexpr int kFloat32 = 7, kFloat64 = 8, kFetch128Bytes = 2;
  const uint32_t steps[] = {1, 1, 1};
  if (encode != nullptr) {
    return encode(&map, t.element_bytes == 4 ? kFloat32 : kFloat64, 3, t.data, t.extent, t.stride_bytes, t.box, steps, 0, 0, kFetch128Bytes, 0);
  }
#endif
  return 1;
}

// `before` and `box` list the slowest axis first, and a map the fastest.
template <int kRank>
int map_tensor(const state& s, int buffer, int level, const i64 (&before)[kRank], const i64 (&box)[kRank], tensor_map& map) {
  const lamina_buffer& view = s.buffers[buffer].view;
  lamina_tensor t = {s.address(buffer, level), view.element_bytes, {1, 1, 1}, {}, {1, 1, 1}};
  for (int i = 0; i < kRank; ++i) {
    const int axis = kRank - 1 - i;
    t.data = (char*)t.data - before[axis] * view.stride[axis] * view.element_bytes;
    t.extent[i] = before[axis] + view.extent[axis] + view.halo_after[axis];
    t.box[i] = uint32_t(box[axis]);
    if (i > 0) t.stride_bytes[i - 1] = view.stride[axis] * view.element_bytes;
  }
  // An axis that the grid lacks still needs a valid stride.
  for (int i = kRank; i < 3; ++i) t.stride_bytes[i - 1] = (t.extent[i - 1] * (i > 1 ? t.stride_bytes[i - 2] : view.element_bytes) + 15) / 16 * 16;
  return encode_tensor_map(s.host, t, map) == 0 ? LAMINA_OK : LAMINA_HOST_FAILED;
}
