// Halos that come from other ranks. Each neighbour gets one message.
#include <stdint.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/state.h"
#include "runtime/step/step.h"
#include "runtime/step/table.h"

namespace lamina::step {
namespace {

bool HasNeighbour(const State& s, const Transfer& t, int axis, int side) {
  const Axis& a = s.header.axes[axis];
  return s[a.size] < s[a.whole] && (t.wraps[axis] || !s.HoldsEnd(axis, side));
}

// The stored elements that go to, or come from, the neighbour on one side.
Rows FaceOf(const State& s, const Transfer& t, int axis, int side, bool sent) {
  const lamina_buffer& view = s.storage[t.buffer].view;
  Rows face = {s.Address(t.buffer, t.level), {1, 1, 1}, {}};
  if (t.dimensions[axis] < 0 || !HasNeighbour(s, t, axis, side)) return {};
  for (int i = 0; i < 3; ++i) {
    const int d = t.dimensions[i];
    if (d < 0) continue;
    int64_t size = view.extent[d];
    for (const int64_t gap : view.gap_size[d]) size -= gap;
    int64_t first = -t.corners[i][0];
    int64_t count = t.corners[i][0] + size + t.corners[i][1];
    if (i == axis) {
      count = t.halo[i][sent ? 1 - side : side];
      first = side == 0 ? (sent ? 0 : -count) : (sent ? size - count : size);
    }
    face.data += first * view.stride[d] * view.element_bytes;
    face.extent[3 - view.rank + d] = count;
    if (d + 1 < view.rank)
      face.stride[3 - view.rank + d] = view.stride[d] * view.element_bytes;
  }
  return face;
}

// Gives the faces that are sent, or received, their places in the messages from
// `used` on, and if `copies`, moves them there or from there.
int MoveFaces(State& s, const Node& exchange, bool sent, bool copies,
              int64_t& used, lamina_message (&messages)[6]) {
  for (int m = 0; m < 6; ++m) {
    const int64_t start = used;
    for (int i = exchange.a; i < exchange.b; ++i) {
      const Transfer& t = s.table->transfers[i];
      const Rows face = FaceOf(s, t, m / 2, m % 2, sent);
      const int element_bytes = s.storage[t.buffer].view.element_bytes;
      const int64_t row = face.extent[2] * element_bytes;
      const int64_t bytes = face.extent[0] * face.extent[1] * row;
      if (copies && bytes > 0) {
        const Rows dense = {s.messages.data + used,
                            {face.extent[0], face.extent[1], face.extent[2]},
                            {face.extent[1] * row, row}};
        LAMINA_TRY(CopyRows(s, sent ? face : dense, sent ? dense : face,
                            element_bytes));
      }
      used += (bytes + 7) / 8 * 8;
    }
    lamina_message& message = messages[m];
    message.axis = m / 2;
    message.side = m % 2;
    if (s.messages.bytes >= used)
      (sent ? message.send : message.receive) = s.messages.data + start;
    (sent ? message.send_bytes : message.receive_bytes) = used - start;
  }
  return LAMINA_OK;
}

// Waves come in through the halos.
void NoteArrivals(const State& s, const Transfer& t) {
  for (int face = 0; face < 6 && s.table->buffers[t.buffer].tracked; ++face) {
    const int axis = face / 2, side = face % 2;
    if (t.halo[axis][side] == 0 || !HasNeighbour(s, t, axis, side)) continue;
    Box halo = WithHalos(s, t.buffer);
    if (side == 0) halo.end[axis] = 0;
    if (side == 1) halo.begin[axis] = s[s.header.axes[axis].size];
    NoteValues(s, t.buffer, t.level, halo);
  }
}

}  // namespace

int BeginExchange(State& s, const Node& exchange) {
  lamina_message messages[6] = {};
  int64_t used = 0;
  for (int sent = 0; sent < 2; ++sent)
    MoveFaces(s, exchange, sent, /*copies=*/false, used, messages);
  if (used == 0) return LAMINA_OK;
  if (ReserveFromHost(s, s.messages, used) == nullptr) return LAMINA_NO_MEMORY;
  used = 0;
  for (int sent = 0; sent < 2; ++sent)
    LAMINA_TRY(MoveFaces(s, exchange, sent, /*copies=*/sent, used, messages));
  s.exchange = &exchange;
  return s.host.begin_exchange(s.host.context, messages, 6) != 0
             ? LAMINA_HOST_FAILED
             : LAMINA_OK;
}

int EndExchange(State& s) {
  const Node* const exchange = s.exchange;
  if (exchange == nullptr) return LAMINA_OK;
  s.exchange = nullptr;
  LAMINA_TRY(StartMerged(s));
  if (s.host.end_exchange(s.host.context) != 0) return LAMINA_HOST_FAILED;
  lamina_message messages[6] = {};
  int64_t used = 0;
  LAMINA_TRY(
      MoveFaces(s, *exchange, /*sent=*/false, /*copies=*/true, used, messages));
  for (int i = exchange->a; s.waves.skipping && i < exchange->b; ++i)
    NoteArrivals(s, s.table->transfers[i]);
  return LAMINA_OK;
}

Box AwayFromExchange(const State& s) {
  Box inner = kWholeGrid;
  if (s.exchange == nullptr) return inner;
  for (int i = s.exchange->a; i < s.exchange->b; ++i) {
    const Transfer& t = s.table->transfers[i];
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t before = t.halo[axis][0], after = t.halo[axis][1];
      if (before > 0 && HasNeighbour(s, t, axis, 0))
        inner.begin[axis] = Max(inner.begin[axis], before);
      if (after > 0 && HasNeighbour(s, t, axis, 1))
        inner.end[axis] =
            Min(inner.end[axis], s[s.header.axes[axis].size] - after);
    }
  }
  // Kernels are not cut along z.
  return inner.begin[2] > 0 || inner.end[2] < kUnbounded ? Box{} : inner;
}

}  // namespace lamina::step
