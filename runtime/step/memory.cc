// Copies and scans, on the threads of a CPU or through a GPU's host.
#include <stdint.h>
#include <string.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/state.h"
#include "runtime/step/step.h"
#include "runtime/step/table.h"

namespace lamina::step {
namespace {

int Outcome(int failed) { return failed != 0 ? LAMINA_HOST_FAILED : LAMINA_OK; }

// Calls `job(begin, end)` on parts of `count` items.
template <typename Job>
void ShareOut(const State& s, int64_t count, bool worth_threads,
              const Job& job) {
  s.team.Run(worth_threads ? s.main().threads : 1,
             [&](int thread, int threads) {
               job(count * thread / threads, count * (thread + 1) / threads);
             });
}

// An exponent is all ones just when adding one to it reaches the sign bit.
bool HasFullExponent(const char* data, int64_t words, uint64_t exponents) {
  const uint64_t ones = exponents & ~(exponents << 1);
  uint64_t carried = 0;
  for (int64_t i = 0; i < words; ++i) {
    uint64_t word = 0;
    memcpy(&word, data + 8 * i, sizeof word);
    carried |= (word & exponents) + ones;
  }
  return (carried & exponents << 1 & ~exponents) != 0;
}

template <typename Bits>
void ClearNegativeZeros(char* data, int64_t begin, int64_t end) {
  constexpr Bits kNegativeZero = Bits{1} << (8 * sizeof(Bits) - 1);
  Bits* const values = reinterpret_cast<Bits*>(data);
  // Reading alone is faster, and most blocks have none.
  for (constexpr int64_t kBlock = 1024; begin < end; begin += kBlock) {
    const int64_t last = Min(begin + kBlock, end);
    Bits found = 0;
    for (int64_t i = begin; i < last; ++i) found |= values[i] == kNegativeZero;
    for (int64_t i = begin; found != 0 && i < last; ++i)
      values[i] = values[i] == kNegativeZero ? 0 : values[i];
  }
}

int ClearBox(State& s, const lamina_buffer& view, char* data, const Box& box) {
  Rows rows = {data, {1, 1, 1}, {}};
  for (int axis = 0, at = 3 - view.rank; at < 3; ++axis, ++at) {
    const int64_t begin = StoredIndex(view, axis, box.begin[axis]);
    const int64_t stride = view.stride[axis] * view.element_bytes;
    rows.data += begin * stride;
    rows.extent[at] = StoredIndex(view, axis, box.end[axis]) - begin;
    if (at < 2) rows.stride[at] = stride;
  }
  if (s.header.on_gpu) {
    LAMINA_TRY(StartMerged(s));
    Rows zeros = rows;
    zeros.data = nullptr;
    return CopyRows(s, zeros, rows, view.element_bytes);
  }
  for (int64_t x = 0; x < rows.extent[0]; ++x) {
    for (int64_t y = 0; y < rows.extent[1]; ++y)
      memset(rows.data + x * rows.stride[0] + y * rows.stride[1], 0,
             rows.extent[2] * view.element_bytes);
  }
  return LAMINA_OK;
}

}  // namespace

int LaunchHelper(const State& s, Helper helper, int64_t blocks,
                 void** arguments) {
  if (blocks == 0) return LAMINA_OK;
  const int64_t grid[] = {blocks, 1, 1};
  const int32_t threads[] = {256, 1, 1};
  return Outcome(s.host.launch(s.host.context, s.header.kernel_count + helper,
                               grid, threads, 0, arguments));
}

// The sign of a zero depends on whether it was skipped, and so on the threads.
void DropSignsOfZeros(const State& s, int buffer, int level) {
  const Storage& storage = s.storage[buffer];
  char* const data = s.Address(buffer, level) - storage.origin_bytes;
  const int bytes = storage.view.element_bytes;
  const auto clear = bytes == 2   ? ClearNegativeZeros<uint16_t>
                     : bytes == 4 ? ClearNegativeZeros<uint32_t>
                                  : ClearNegativeZeros<uint64_t>;
  ShareOut(s, storage.bytes / bytes, storage.bytes >= 1 << 19,
           [&](int64_t begin, int64_t end) { clear(data, begin, end); });
}

int Upload(const State& s, void* to, const void* from, int64_t bytes) {
  if (s.header.on_gpu)
    return Outcome(s.host.upload(s.host.context, to, from, bytes));
  memcpy(to, from, bytes);
  return LAMINA_OK;
}

int Download(const State& s, void* to, const void* from, int64_t bytes) {
  if (!s.header.on_gpu) return Upload(s, to, from, bytes);
  return Outcome(s.host.download(s.host.context, to, from, bytes));
}

int CopyRows(const State& s, Rows from, Rows to, int element_bytes) {
  const int64_t rows = from.extent[0] * from.extent[1];
  int64_t count = rows * from.extent[2];
  if (s.header.on_gpu) {
    void* arguments[] = {static_cast<void*>(&to.data),
                         &to.stride[0],
                         &to.stride[1],
                         static_cast<void*>(&from.data),
                         &from.stride[0],
                         &from.stride[1],
                         &count,
                         &from.extent[1],
                         &from.extent[2],
                         &element_bytes};
    return LaunchHelper(s, kCopyBox, (count + 255) / 256, arguments);
  }
  ShareOut(s, rows, count * element_bytes >= 1 << 18,
           [&](int64_t begin, int64_t end) {
             for (int64_t i = begin / from.extent[1],
                          j = begin % from.extent[1];
                  begin < end; ++begin) {
               memcpy(to.data + i * to.stride[0] + j * to.stride[1],
                      from.data + i * from.stride[0] + j * from.stride[1],
                      from.extent[2] * element_bytes);
               if (++j == from.extent[1]) j = 0, ++i;
             }
           });
  return LAMINA_OK;
}

int ClearSkipped(State& s, const Cursor& cursor, const Kernel& k,
                 const Box& box, const Box& computed) {
  for (int i = k.stores.begin; i < k.stores.end; ++i) {
    const int buffer = s.table->arguments[i].source;
    const Storage& storage = s.storage[buffer];
    if (storage.frames == nullptr || !storage.stale) continue;
    LAMINA_TRY(ForEachPiece(
        box, [&computed](int /*hole*/) { return computed; }, 1,
        [&](const Box& skipped) {
          return ClearBox(s, storage.view, s.Address(buffer, 0, cursor),
                          skipped);
        }));
  }
  return LAMINA_OK;
}

// Takes the page faults before the time loop, and spreads the pages over the
// threads' memory.
void TouchPages(const State& s, char* memory, int64_t bytes) {
  if (s.header.on_gpu) return;
  ShareOut(s, (bytes + 4095) / 4096, bytes >= 1 << 22,
           [=](int64_t page, int64_t end) {
             for (; page < end; ++page)
               static_cast<volatile char*>(memory)[page * 4096] = 0;
           });
}

// Halos and padding hold only zeros and copies, so the whole allocation is
// scanned.
int CheckFinite(lamina_state* state, const char* name) {
  const State& s = StateOf(state);
  const int found = BufferNamed(*s.table, name);
  if (found < 0) return LAMINA_BAD_ARGUMENT;
  const Buffer& buffer = s.table->buffers[found];
  const int64_t bytes = s.storage[found].bytes;
  char* data = s.Address(found) - s.storage[found].origin_bytes;
  // The exponents' bits in 8 bytes of values.
  int bits = 8 * buffer.element_bytes;
  uint64_t exponents = ((uint64_t{1} << buffer.exponent_bits) - 1)
                       << (bits - 1 - buffer.exponent_bits);
  for (; bits < 64; bits *= 2) exponents |= exponents << bits;

  int faults = 0;
  if (s.header.on_gpu) {
    int stride = Max(buffer.element_bytes / 4, 1);
    int64_t count = bytes / 4 / stride;
    uint32_t high = exponents >> 32;
    void* flag = s.main().scratch;
    void* arguments[] = {static_cast<void*>(&data), &count, &stride, &high,
                         static_cast<void*>(&flag)};
    LAMINA_TRY(Upload(s, flag, &faults, sizeof faults));
    LAMINA_TRY(LaunchHelper(s, kFindNotFinite, count / 4096 + 1, arguments));
    LAMINA_TRY(Download(s, &faults, flag, sizeof faults));
  } else {
    ShareOut(s, bytes / 8, bytes >= 1 << 19, [&](int64_t begin, int64_t end) {
      if (HasFullExponent(data + 8 * begin, end - begin, exponents))
        __atomic_store_n(&faults, 1, __ATOMIC_RELAXED);
    });
    char rest[8] = {};
    memcpy(rest, data + bytes / 8 * 8, bytes % 8);
    faults |= HasFullExponent(rest, 1, exponents);
  }
  return faults != 0 ? LAMINA_NOT_FINITE : LAMINA_OK;
}

}  // namespace lamina::step
