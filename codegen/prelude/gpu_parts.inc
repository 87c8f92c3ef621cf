// Deals the blocks of one launch out to several functions, in phases. A phase
// starts when all the blocks before it have finished.
//
// The hardware starts blocks in any order, so each draws its number from a
// counter. It then waits only for blocks that are already running.
struct lamina_parts {
  unsigned* const counters = nullptr;  // Of the blocks that have started, and finished.
  int block = lamina_block_x();
  int dealt = 0;
  int block_of_part = 0;

  // For a single phase.
  LAMINA_DEVICE lamina_parts() {}

  LAMINA_DEVICE explicit lamina_parts(unsigned* both) : counters(both) {
    int* const drawn = reinterpret_cast<int*>(lamina_shared_memory());
    if (lamina_thread_x() == 0) *drawn = lamina_count(&counters[0]);
    lamina_barrier();
    block = *drawn;
  }

  LAMINA_DEVICE void begin_phase(int blocks) {
    if (block < dealt || block >= dealt + blocks) return;
    block = dealt + lamina_place_among(block - dealt, blocks);
    if (dealt == 0) return;
    if (lamina_thread_x() == 0) lamina_await(&counters[1], dealt);
    lamina_barrier();
  }

  LAMINA_DEVICE bool is_in_next(int blocks) {
    block_of_part = block - dealt;
    dealt += blocks;
    return block_of_part >= 0 && block_of_part < blocks;
  }

  // The last block leaves the counters ready for the next launch.
  LAMINA_DEVICE void finish() {
    lamina_barrier();
    if (lamina_thread_x() != 0) return;
    lamina_fence();
    if (lamina_count(&counters[1]) + 1 == dealt) counters[0] = counters[1] = 0;
  }
};
