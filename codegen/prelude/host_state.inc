// One field, array or table, with all its time levels.
struct storage {
  const char* name;  // Null if it is the program's own.
  int slots;
  i64 origin;  // Elements before the one at index zero.
  i64 elements;
  lamina_buffer view;
  void* memory[9];
  unsigned long long exponents;  // Their bits, in 8 bytes of values.
  bool in_repeat;                // Then its levels rotate `turns` times, and not once a step.
  i64 turns;

  i64 bytes() const { return imax(elements, 1) * view.element_bytes; }
};

// The part of a padded axis that this process holds.
struct grid_axis {
  i64 size, offset, whole;
  i64 pad[2];

  bool holds(int side) const { return side == 0 ? offset == 0 : offset + size == whole; }
};

struct state {
  lamina_host host;
  values v;
  grid_axis axes[3];
  storage buffers[kBufferCount];
  i64 last_step;
  i64 steps_run;  // The time levels rotate by one slot at each step.
  int threads;
  char* scratch;
  i64 scratch_bytes;  // For each thread.
  double seconds[kKernelCount];
  int64_t passes[kKernelCount];
  box inner;  // What time tiles may cover, or have covered.

  // The exchange that was begun last, and the memory of its messages.
  const struct transfer* transfers;
  int transfer_count;
  bool exchanging;
  char* staging;
  i64 staging_bytes;

  void* address(int buffer, int level) const {
    const storage& b = buffers[buffer];
    return (char*)b.memory[floor_mod((b.in_repeat ? b.turns : steps_run) + level, b.slots)] + b.origin * b.view.element_bytes;
  }
};

inline int poll(const state& s) { return s.host.poll != nullptr && s.host.poll(s.host.context) ? LAMINA_HOST_FAILED : LAMINA_OK; }

#undef LAMINA_TRY
#define LAMINA_TRY(call) \
  if (const int result = (call)) return result
