// Bulk tensor copies, from sm_90. The block's first thread starts them and
// waits for them, and the others see the data after the next barrier.
struct alignas(128) lamina_tensor_map {
  unsigned long long opaque[16];
};

#ifndef LAMINA_EMULATE
#define LAMINA_TENSOR_MAP const __grid_constant__ lamina_tensor_map

// On sm_120 a copy into a cluster's memory calls a slow routine. The other form is new in CUDA 12.8.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define LAMINA_TENSOR_TARGET "cta"
#else
#define LAMINA_TENSOR_TARGET "cluster"
#endif

LAMINA_DEVICE unsigned lamina_shared_address(const void* p) { return unsigned(__cvta_generic_to_shared(p)); }

// A phase of the barrier ends when its one thread has arrived and every
// expected byte has landed.
LAMINA_DEVICE void lamina_open_tensors(void* barrier) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" : : "r"(lamina_shared_address(barrier)) : "memory");
  asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
}

LAMINA_DEVICE void lamina_copy_tensor(void* barrier, void* to, int bytes, const lamina_tensor_map& map, int i, int j, int k) {
  // The copy goes by another path than the loads that last used its target.
  asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
  asm volatile("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], %1;" : : "r"(lamina_shared_address(barrier)), "r"(bytes) : "memory");
  asm volatile("cp.async.bulk.tensor.3d.shared::" LAMINA_TENSOR_TARGET ".global.tile.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];"
               :
               : "r"(lamina_shared_address(to)), "l"(&map), "r"(i), "r"(j), "r"(k), "r"(lamina_shared_address(barrier))
               : "memory");
}

LAMINA_DEVICE void lamina_wait_tensors(void* barrier) {
  unsigned long long phase;
  asm volatile("mbarrier.arrive.shared::cta.b64 %0, [%1];" : "=l"(phase) : "r"(lamina_shared_address(barrier)) : "memory");
  for (int done = 0; !done;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(lamina_shared_address(barrier)), "l"(phase)
                 : "memory");
  }
}
#else
#define LAMINA_TENSOR_MAP const lamina_tensor_map

LAMINA_DEVICE void lamina_open_tensors(void* barrier) { lamina_check_access(barrier, 8); }

LAMINA_DEVICE void lamina_copy_tensor(void*, void* to, int bytes, const lamina_tensor_map& map, int i, int j, int k) {
  const int first[] = {i, j, k};
  lamina_running->copy_tensor(lamina_running->context, to, bytes, &map, first);
}

LAMINA_DEVICE void lamina_wait_tensors(void*) { lamina_running->wait_tensors(lamina_running->context); }
#endif

struct lamina_tensor_copier {
  void* const barrier;
  const bool leads = (lamina_thread_x() | lamina_thread_y() | lamina_thread_z()) == 0;

  LAMINA_DEVICE explicit lamina_tensor_copier(void* place) : barrier(place) {
    if (leads) lamina_open_tensors(barrier);
  }
  // A block must not end with a copy under way.
  LAMINA_DEVICE ~lamina_tensor_copier() { wait(); }

  // The corner's fastest axis comes first.
  LAMINA_DEVICE void start(void* to, int bytes, const lamina_tensor_map& map, int i, int j = 0, int k = 0) {
    if (leads) lamina_copy_tensor(barrier, to, bytes, map, i, j, k);
  }
  LAMINA_DEVICE void wait() {
    if (leads) lamina_wait_tensors(barrier);
  }
};
