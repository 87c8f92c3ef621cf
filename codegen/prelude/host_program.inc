// The functions of lamina_program.
state& state_of(lamina_state* handle) { return *reinterpret_cast<state*>(handle); }

int find_buffer(const state& s, const char* name) {
  for (int i = 0; i < kBufferCount; ++i) {
    if (s.buffers[i].name != nullptr && __builtin_strcmp(s.buffers[i].name, name) == 0) return i;
  }
  return -1;
}

// Works out every size. False if one is negative.
bool lay_out(const lamina_setup& setup, state& s) {
  s.threads = setup.threads > 0 ? setup.threads : default_threads();
  bind_values(setup, s.v);
  describe_buffers(s);
  for (const grid_axis& axis : s.axes) {
    if (axis.pad[0] < 0 || axis.pad[1] < 0) return false;
  }
  for (const storage& b : s.buffers) {
    for (int axis = 0; axis < b.view.rank; ++axis) {
      if (b.view.extent[axis] < 0) return false;
    }
  }
  return true;
}

// At least room for a flag.
i64 all_scratch_bytes(const state& s) { return s.scratch_bytes * s.threads + 64; }

double total_bytes(const state& s) {
  double total = double(s.scratch_bytes) * s.threads;
  for (const storage& b : s.buffers) {
    // In double too, in case the sizes are absurd enough to overflow.
    double dense = b.view.element_bytes;
    for (int axis = 0; axis < b.view.rank; ++axis) dense *= b.view.extent[axis];
    total += b.slots * (dense > 1e15 ? dense : double(b.bytes()));
  }
  return total;
}

double bytes_needed(const lamina_setup* setup) {
  state s = {};
  return lay_out(*setup, s) ? total_bytes(s) : 0;
}

void destroy(lamina_state* handle) {
  if (handle == nullptr) return;
  state& s = state_of(handle);
  for (const storage& b : s.buffers) {
    for (int slot = 0; slot < b.slots; ++slot) {
      if (b.memory[slot] != nullptr) s.host.release(s.host.context, b.memory[slot], b.bytes());
    }
  }
  if (s.scratch != nullptr) s.host.release(s.host.context, s.scratch, all_scratch_bytes(s));
  if (s.staging != nullptr) s.host.release(s.host.context, s.staging, s.staging_bytes);
  __builtin_free(handle);
}

int allocate(const lamina_setup& setup, const lamina_host* host, state& s) {
  if (host != nullptr) s.host = *host;
  if (!lay_out(setup, s) || (host == nullptr && !use_default_host(s.host))) return LAMINA_BAD_ARGUMENT;
  if (total_bytes(s) > 1e15) return LAMINA_NO_MEMORY;
  for (storage& b : s.buffers) {
    for (int slot = 0; slot < b.slots; ++slot) {
      b.memory[slot] = s.host.allocate(s.host.context, b.bytes());
      if (b.memory[slot] == nullptr) return LAMINA_NO_MEMORY;
      touch_pages(b.memory[slot], b.bytes(), s.threads);
    }
  }
  s.scratch = (char*)s.host.allocate(s.host.context, all_scratch_bytes(s));
  return s.scratch == nullptr ? LAMINA_NO_MEMORY : LAMINA_OK;
}

int create(const lamina_setup* setup, const lamina_host* host, lamina_state** handle) {
  *handle = (lamina_state*)__builtin_calloc(1, sizeof(state));
  if (*handle == nullptr) return LAMINA_NO_MEMORY;
  const int result = allocate(*setup, host, state_of(*handle));
  if (result != LAMINA_OK) {
    destroy(*handle);
    *handle = nullptr;
  }
  return result;
}

int buffer(lamina_state* handle, const char* name, int32_t level, lamina_buffer* view) {
  const state& s = state_of(handle);
  const int found = find_buffer(s, name);
  if (found < 0 || level > 0 || -level >= s.buffers[found].slots) return LAMINA_BAD_ARGUMENT;
  *view = s.buffers[found].view;
  view->data = s.address(found, level);
  return LAMINA_OK;
}

int fill_default(lamina_state* handle, const char* name) {
  state& s = state_of(handle);
  const int found = find_buffer(s, name);
  return found < 0 ? LAMINA_BAD_ARGUMENT : run_default(s, found);
}

int prepare(lamina_state* handle, const lamina_setup* setup) {
  state& s = state_of(handle);
  state wanted = {};
  lay_out(*setup, wanted);
  bool same_sizes = wanted.scratch_bytes <= s.scratch_bytes;
  for (int i = 0; i < kBufferCount; ++i) {
    same_sizes &= __builtin_memcmp(&wanted.buffers[i].view, &s.buffers[i].view, sizeof(lamina_buffer)) == 0;
  }
  if (!same_sizes) return LAMINA_BAD_ARGUMENT;
  s.v = wanted.v;
  return run_prepare(s, *setup);
}

int advance(lamina_state* handle, int64_t first, int64_t last) {
  state& s = state_of(handle);
  if (kHasRows && (first < 0 || last > s.v.step_count)) return LAMINA_BAD_ARGUMENT;
  if (first >= last) return LAMINA_OK;
  // Backward, the loops count the negated steps.
  const i64 begin = kDirection > 0 ? first : 1 - last, end = begin + (last - first);
  s.last_step = kDirection * (end - 1);
#if defined(LAMINA_TILED_PARTS)
  if (s.axes[2].size == s.axes[2].whole && tiles_pay(s, total_bytes(s), end - begin)) return run_tiled_part(s, total_bytes(s), begin, end);
  s.inner = {};
#elif defined(LAMINA_TIME_TILES)
  if (tiles_pay(s, total_bytes(s), end - begin)) return run_tiles(s, total_bytes(s), begin, end);
#endif
  for (i64 n = begin; n < end; ++n) {
    const int result = run_step(s, s.last_step = kDirection * n);
    if (result == LAMINA_OK || result == LAMINA_STOPPED) ++s.steps_run;
    if (result != LAMINA_OK) return result;
  }
  return LAMINA_OK;
}

// Padding holds only zeros and copies, so the whole allocation can be scanned.
int check_finite(lamina_state* handle, const char* name) {
  const state& s = state_of(handle);
  const int found = find_buffer(s, name);
  if (found < 0) return LAMINA_BAD_ARGUMENT;
  const storage& b = s.buffers[found];
  return scan(s.host, (char*)s.address(found, 0) - b.origin * b.view.element_bytes, imax(b.elements, 1), b.view.element_bytes, b.exponents,
              s.scratch, s.threads);
}

const double* kernel_seconds(lamina_state* handle) { return state_of(handle).seconds; }

int64_t last_step(lamina_state* handle) { return state_of(handle).last_step; }

const int64_t* kernel_passes(lamina_state* handle) { return state_of(handle).passes; }

const lamina_program kProgram = {LAMINA_ABI_VERSION, kKernelCount, kKernelNames, &kDefaults,   bytes_needed,
                                 create,             buffer,       fill_default, prepare,      advance,
                                 check_finite,       kernel_seconds, destroy,      last_step,    kernel_passes};
