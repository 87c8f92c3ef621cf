// Halos that come from other processes. Each neighbour gets one message.
struct transfer {
  int buffer, level;
  int dimensions[3];  // For each axis of the grid: the buffer's, or -1.
  int halo[3][2];
  int corners[3][2];  // The other axes' halos, which go along with a face.
  bool wraps[3];
};

inline bool has_neighbour(const state& s, int axis, int side, bool wraps) {
  const grid_axis& g = s.axes[axis];
  return g.size < g.whole && (wraps || !g.holds(side));
}

// The stored elements that go to, or come from, the neighbour on one side.
inline strided_box face_of(const state& s, const transfer& t, int axis, int side, bool sent) {
  const lamina_buffer& view = s.buffers[t.buffer].view;
  strided_box face = {(char*)s.address(t.buffer, t.level), {1, 1, 1}, {}};
  if (t.dimensions[axis] < 0 || !has_neighbour(s, axis, side, t.wraps[axis])) face.extent[0] = 0;
  for (int i = 0; i < 3 && face.extent[0] > 0; ++i) {
    const int d = t.dimensions[i];
    if (d < 0) continue;
    i64 size = view.extent[d];
    for (const i64 gap : view.gap_size[d]) size -= gap;
    const i64 width = t.halo[i][sent ? 1 - side : side];
    const i64 first = i != axis ? -t.corners[i][0] : side == 0 ? (sent ? 0 : -width) : (sent ? size - width : size);
    face.data += first * view.stride[d] * view.element_bytes;
    face.extent[3 - view.rank + d] = i != axis ? t.corners[i][0] + size + t.corners[i][1] : width;
    if (d + 1 < view.rank) face.stride[3 - view.rank + d] = view.stride[d] * view.element_bytes;
  }
  return face;
}

// Goes through the faces that are sent or received, in the messages' order, and
// if `copies`, moves them to or from the staging memory at `used`.
inline int each_face(state& s, bool sent, bool copies, i64& used, lamina_message (&messages)[6]) {
  for (int m = 0; m < 6; ++m) {
    const i64 start = used;
    for (const transfer* t = s.transfers; t < s.transfers + s.transfer_count; ++t) {
      const strided_box face = face_of(s, *t, m / 2, m % 2, sent);
      const int element_bytes = s.buffers[t->buffer].view.element_bytes;
      const i64 row = face.extent[2] * element_bytes, bytes = face.extent[0] * face.extent[1] * row;
      if (copies && bytes > 0) {
        const strided_box dense = {s.staging + used, {face.extent[0], face.extent[1], face.extent[2]}, {face.extent[1] * row, row}};
        LAMINA_TRY(copy_box(s.host, sent ? face : dense, sent ? dense : face, element_bytes, s.threads));
      }
      used += (bytes + 7) / 8 * 8;
    }
    messages[m].axis = m / 2, messages[m].side = m % 2;
    if (copies || !sent) (sent ? messages[m].send : messages[m].receive) = s.staging + start;
    (sent ? messages[m].send_bytes : messages[m].receive_bytes) = used - start;
  }
  return LAMINA_OK;
}

template <int kCount>
int begin_exchange(state& s, const transfer (&transfers)[kCount]) {
  s.transfers = transfers, s.transfer_count = kCount;
  lamina_message messages[6] = {};
  i64 used = 0;
  for (int sent = 0; sent < 2; ++sent) each_face(s, sent, false, used, messages);
  s.exchanging = used > 0;
  if (!s.exchanging) return LAMINA_OK;
  if (used > s.staging_bytes) {
    if (s.staging != nullptr) s.host.release(s.host.context, s.staging, s.staging_bytes);
    s.staging = (char*)s.host.allocate(s.host.context, s.staging_bytes = used);
    if (s.staging == nullptr) return LAMINA_NO_MEMORY;
  }
  used = 0;
  for (int sent = 0; sent < 2; ++sent) LAMINA_TRY(each_face(s, sent, sent, used, messages));
  return s.host.begin_exchange(s.host.context, messages, 6) ? LAMINA_HOST_FAILED : LAMINA_OK;
}

inline int end_exchange(state& s) {
  if (!s.exchanging) return LAMINA_OK;
  s.exchanging = false;
  if (s.host.end_exchange(s.host.context)) return LAMINA_HOST_FAILED;
  lamina_message messages[6] = {};
  i64 used = 0;
  return each_face(s, false, true, used, messages);
}

// Runs a kernel on what `done` leaves. During an exchange, the points that read
// none of it come first.
inline int run_rest(state& s, const box& done, int (*kernel)(state&)) {
  box holes[2] = {done, kWholeGrid};
  box& inner = holes[1];
  for (const transfer* t = s.transfers; s.exchanging && t < s.transfers + s.transfer_count; ++t) {
    for (int axis = 0; axis < 3; ++axis) {
      const int before = has_neighbour(s, axis, 0, t->wraps[axis]) ? t->halo[axis][0] : 0;
      const int after = has_neighbour(s, axis, 1, t->wraps[axis]) ? t->halo[axis][1] : 0;
      if (before > 0) inner.begin[axis] = imax(inner.begin[axis], before);
      if (after > 0) inner.end[axis] = imin(inner.end[axis], s.axes[axis].size - after);
    }
  }
  // Kernels are not cut along z.
  if (inner.begin[2] > 0 || inner.end[2] < kUnbounded) inner = {};
  const auto run = [&](const box& piece) { return run_box(s, piece, kernel); };
  LAMINA_TRY(each_piece(inner, holes, 1, run));
  LAMINA_TRY(end_exchange(s));
  return each_piece(kWholeGrid, holes, 2, run);
}

// Each process has sampled only its own taps.
template <typename Real>
int add_row(state& s, int buffer) {
  const i64 count = s.buffers[buffer].view.extent[1];
  Real* const row = (Real*)s.address(buffer, 0) + s.v.step_index * count;
  double* const wide = (double*)__builtin_malloc(count * (sizeof(double) + sizeof(Real)) + 1);
  if (wide == nullptr) return LAMINA_NO_MEMORY;
  Real* const own = (Real*)(wide + count);
  bool failed = download(s.host, own, row, count * sizeof(Real));
  for (i64 i = 0; i < count; ++i) wide[i] = own[i];
  failed = failed || s.host.reduce(s.host.context, wide, count, LAMINA_SUM);
  for (i64 i = 0; i < count; ++i) own[i] = Real(wide[i]);
  failed = failed || upload(s.host, row, own, count * sizeof(Real));
  __builtin_free(wide);
  return failed ? LAMINA_HOST_FAILED : LAMINA_OK;
}
