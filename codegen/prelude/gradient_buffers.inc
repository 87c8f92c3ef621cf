// Buffers in host memory, and the programs of a gradient that hold them.
namespace {

#define LAMINA_CHECKED(call)                                           \
  do {                                                                 \
    if (const int result = (call); result != LAMINA_OK) return result; \
  } while (false)

int outcome_of(int callback_result) { return callback_result == 0 ? LAMINA_OK : LAMINA_HOST_FAILED; }

// Zeroed host memory, which is all freed together.
class arena {
 public:
  arena() = default;
  arena(const arena&) = delete;
  ~arena() {
    while (void** const block = last_) last_ = (void**)*block, free(block);
  }
  template <typename T>
  int give(int64_t count, T*& memory) {
    void** const block = (void**)calloc(count * sizeof(T) + 16, 1);
    if (block == nullptr) return LAMINA_NO_MEMORY;
    *block = last_;
    last_ = block;
    memory = (T*)((char*)block + 16);
    return LAMINA_OK;
  }

 private:
  void** last_ = nullptr;
};

// Null in a gap.
char* element(const lamina_buffer& b, const int64_t* index) {
  int64_t place = 0;
  for (int axis = 0; axis < b.rank; ++axis) {
    int64_t stored = index[axis];
    for (int gap = 0; axis < 3 && gap < LAMINA_MAX_GAPS; ++gap) {
      const int64_t past = index[axis] - b.gap_begin[axis][gap];
      if (past >= 0 && past < b.gap_size[axis][gap]) return nullptr;
      if (past >= 0) stored -= b.gap_size[axis][gap];
    }
    place += stored * b.stride[axis];
  }
  return (char*)b.data + place * b.element_bytes;
}

double real_at(const lamina_buffer& b, const int64_t* index) {
  const char* const value = element(b, index);
  return value == nullptr ? 0 : b.element_bytes == 4 ? *(const float*)value : *(const double*)value;
}

void add_real(const lamina_buffer& b, const int64_t* index, double term) {
  char* const value = element(b, index);
  if (value != nullptr && b.element_bytes == 4) *(float*)value += (float)term;
  if (value != nullptr && b.element_bytes == 8) *(double*)value += term;
}

// With `whole_rows`, it is called only for the start of each row.
template <typename Visit>
void for_each_index(const lamina_buffer& b, bool whole_rows, Visit visit) {
  int64_t index[LAMINA_MAX_RANK] = {};
  for (int axis = 0; axis < b.rank; ++axis)
    if (b.extent[axis] <= 0) return;
  for (int axis = 0; axis >= 0;) {
    visit(index);
    for (axis = b.rank - 1 - whole_rows; axis >= 0 && ++index[axis] == b.extent[axis];) index[axis--] = 0;
  }
}

bool has_plain_rows(const lamina_buffer& b) {
  bool plain = b.rank > 0 && b.stride[b.rank - 1] == 1;
  for (int gap = 0; plain && b.rank <= 3 && gap < LAMINA_MAX_GAPS; ++gap) plain = b.gap_size[b.rank - 1][gap] == 0;
  return plain;
}

// A source with no data stands for zeros.
int copy(const lamina_buffer& source, const lamina_buffer& target) {
  const bool rows = has_plain_rows(target) && (source.data == nullptr || has_plain_rows(source));
  const int64_t bytes = target.element_bytes * (rows ? target.extent[target.rank - 1] : 1);
  for_each_index(target, rows, [&](const int64_t* index) {
    const char* const value = source.data == nullptr ? nullptr : element(source, index);
    if (char* const to = element(target, index)) value == nullptr ? memset(to, 0, bytes) : memcpy(to, value, bytes);
  });
  return LAMINA_OK;
}

int64_t stored_extent(const lamina_buffer& b, int axis) {
  int64_t stored = b.extent[axis];
  for (int gap = 0; axis < 3 && gap < LAMINA_MAX_GAPS; ++gap) stored -= b.gap_size[axis][gap];
  return stored;
}

// The bytes of `b` with no halos, which it then describes.
int64_t pack(lamina_buffer& b) {
  int64_t elements = 1;
  for (int axis = b.rank - 1; axis >= 0; --axis) {
    b.stride[axis] = elements;
    b.halo_before[axis] = b.halo_after[axis] = 0;
    elements *= stored_extent(b, axis);
  }
  return (elements * b.element_bytes + 7) / 8 * 8;
}

// Makes `b` a buffer of zeros with the same shape.
int give_zeros(arena& memory, lamina_buffer& b) {
  char* data = nullptr;
  LAMINA_CHECKED(memory.give(pack(b), data));
  b.data = data;
  return LAMINA_OK;
}

lamina_buffer row_of(lamina_buffer rows, int64_t step) {
  rows.data = (char*)rows.data + step * rows.stride[0] * rows.element_bytes;
  rows.extent[0] = 1;
  return rows;
}

// One of the three programs, with its state. Its buffers are lent in host memory.
struct run {
  const lamina_program* program;
  const lamina_tape_calls* calls;
  lamina_setup setup = {};
  lamina_host host = {};
  lamina_state* state = nullptr;

  ~run() {
    if (state != nullptr) program->destroy(state);
  }

  // Its data may be on a device.
  lamina_buffer layout(const char* name, int level = 0) const {
    lamina_buffer b = {};
    calls->peek(state, name, level, &b);
    return b;
  }

  template <typename Visit>
  int read(const char* name, int level, Visit visit) const {
    return lend(layout(name, level), false, visit);
  }

  template <typename Visit>
  int write(const char* name, int level, Visit visit) const {
    lamina_buffer b = {};
    LAMINA_CHECKED(program->buffer(state, name, level, &b));
    return lend(b, true, visit);
  }

  int set(const char* name, const lamina_buffer& values) const {
    return write(name, 0, [&](const lamina_buffer& b) { return copy(values, b); });
  }

  // A copy that lasts as long as `memory`.
  int keep(const char* name, arena& memory, lamina_buffer& kept) const {
    LAMINA_CHECKED(give_zeros(memory, kept = layout(name)));
    return read(name, 0, [&](const lamina_buffer& b) { return copy(b, kept); });
  }

  template <typename Visit>
  int lend(lamina_buffer b, bool writes, Visit visit) const {
    int64_t bytes = b.element_bytes;
    for (int axis = 0; axis < b.rank && bytes > 0; ++axis)
      bytes = stored_extent(b, axis) == 0 ? 0 : bytes + (stored_extent(b, axis) - 1) * b.stride[axis] * b.element_bytes;
    if (!calls->on_gpu || bytes == 0) return visit(b);
    arena memory;
    char* staged = nullptr;
    LAMINA_CHECKED(memory.give(bytes, staged));
    void* const on_device = b.data;
    b.data = staged;
    LAMINA_CHECKED(outcome_of(host.download(host.context, staged, on_device, bytes)));
    LAMINA_CHECKED(visit(b));
    return writes ? outcome_of(host.upload(host.context, on_device, staged, bytes)) : LAMINA_OK;
  }
};

// What the adjoint takes in the opposite order, and kernels cannot use in place.
class stack {
 public:
  stack() = default;
  stack(const stack&) = delete;
  ~stack() { free(data_); }

  // Makes `b` describe room on the top. If nothing is being kept, it has no data.
  int push(lamina_buffer& b) {
    const int64_t bytes = pack(b);
    pushed += bytes;
    b.data = nullptr;
    if (!keeps) return LAMINA_OK;
    if (size_ + bytes >= room_) LAMINA_CHECKED(reserve(size_ + bytes + size_ / 2));
    b.data = memset(data_ + size_, 0, bytes);
    size_ += bytes;
    return LAMINA_OK;
  }
  // The data lasts until the next push.
  lamina_buffer pop(lamina_buffer b) {
    size_ -= pack(b);
    b.data = data_ + size_;
    return b;
  }
  int reserve(int64_t bytes) {
    char* const larger = (char*)realloc(data_, room_ = bytes + 1);
    if (larger != nullptr) data_ = larger;
    return larger != nullptr ? LAMINA_OK : LAMINA_NO_MEMORY;
  }

  bool keeps = false;
  int64_t pushed = 0;

 private:
  char* data_ = nullptr;
  int64_t size_ = 0, room_ = 0;
};

}  // namespace
