// Lays out, allocates, saves and restores a state.
#include "runtime/step/state.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/step.h"
#include "runtime/step/table.h"

namespace lamina::step {
namespace {

constexpr double kAbsurdBytes = 1e15;

int64_t AllScratchBytes(const State& s) {
  return s.scratch_bytes * s.main().threads + kFoundOffset +
         s.header.buffer_count * sizeof(Found);
}

// Deals out the state's block, or with none yet, measures it. Each part starts
// a cache line, so that no two threads write to one.
uintptr_t DealBlock(State& s, int threads) {
  uintptr_t at = reinterpret_cast<uintptr_t>(s.block);
  const auto deal = [&at](auto*& part, int count) {
    at += -at % sizeof(Cell);
    memcpy(static_cast<void*>(&part), &at, sizeof at);
    at += count * sizeof *part;
  };
  const Header& h = s.header;
  const int cursors = h.tiles.steps == kZero ? 1 : 1 + threads;
  deal(s.storage, h.buffer_count);
  deal(s.passes, h.kernel_count + kHelpers);
  deal(s.paths, h.point_table_count);
  deal(s.taps, h.point_table_count);
  deal(s.cursors, cursors);
  deal(s.strips, cursors - 1);
  deal(s.merging.values, h.most_merged_arguments);
  deal(s.merging.arguments, h.most_merged_arguments);
  for (int i = 0; i < cursors; ++i) {
    Cursor cursor = {};
    deal(cursor.values, h.value_count);
    deal(cursor.seconds, h.kernel_count + kHelpers);
    deal(cursor.skipped, h.kernel_count);
    deal(cursor.cells, h.most_arguments);
    deal(cursor.arguments, h.most_arguments + 1);
    if (s.block == nullptr) continue;
    for (int k = 0; k < h.most_arguments; ++k)
      cursor.arguments[k] = &cursor.cells[k];
    cursor.threads = i == 0 ? threads : 1;
    s.cursors[i] = cursor;
  }
  return at;
}

lamina_buffer ViewOf(const Buffer& buffer, const State& s) {
  lamina_buffer view = {};
  view.element_bytes = buffer.element_bytes;
  view.rank = buffer.dimensions.end - buffer.dimensions.begin;
  for (int i = 0; i < view.rank; ++i) {
    const Dimension& d = s.table->dimensions[buffer.dimensions.begin + i];
    view.extent[i] = s[d.extent];
    view.offset[i] = s[d.offset];
    view.stride[i] = s[d.stride];
    view.halo_before[i] = s[d.halo_before];
    view.halo_after[i] = s[d.halo_after];
    if (i >= 3) continue;
    view.pad_before[i] = s[d.pad_before];
    view.pad_after[i] = s[d.pad_after];
    for (int k = 0; k < LAMINA_MAX_GAPS; ++k) {
      view.gap_begin[i][k] = s[d.gap_begin[k]];
      view.gap_size[i][k] = s[d.gap_size[k]];
    }
  }
  return view;
}

// Works out every size, and refuses a negative one.
int LayOut(const Table& table, const lamina_setup& setup, State& s) {
  s.table = &table;
  const Header& h = s.header = table.header;
  s.block = calloc(DealBlock(s, setup.threads) + sizeof(Cell), 1);
  if (s.block == nullptr) return LAMINA_NO_MEMORY;
  DealBlock(s, setup.threads);
  Value* const values = s.main().values;
  memcpy(values, table.values, h.value_count * sizeof(Value));
  Evaluate(table, h.once, &setup, values);
  Evaluate(table, h.each_step, nullptr, values);
  bool negative = values[h.refused].real != 0;
  // Scratch memory is sized for a launch on the whole grid.
  for (int axis = 0; axis < 3; ++axis) {
    values[kTileBegin + axis].integer = -kUnbounded;
    values[kTileEnd + axis].integer = kUnbounded;
    values[kPieceEnd + axis] = values[h.axes[axis].size];
    negative |= s[h.axes[axis].pad_before] < 0 || s[h.axes[axis].pad_after] < 0;
  }
  for (int i = 0; i < h.kernel_count; ++i) {
    Evaluate(table, table.kernels[i].formulas, nullptr, values);
    s.scratch_bytes = Max(s.scratch_bytes, s[table.kernels[i].scratch_bytes]);
  }
  for (int i = 0; i < h.buffer_count; ++i) {
    const Buffer& buffer = table.buffers[i];
    Storage& storage = s.storage[i];
    storage.view = ViewOf(buffer, s);
    storage.origin_bytes = values[buffer.origin].bits * buffer.element_bytes;
    storage.bytes = Max<int64_t>(s[buffer.elements], 1) *
                    static_cast<uint64_t>(buffer.element_bytes);
    for (const int64_t extent : storage.view.extent) negative |= extent < 0;
  }
  return negative ? LAMINA_BAD_ARGUMENT : LAMINA_OK;
}

// Whether the two would compute the same constants.
bool CanLend(const State& lender, const State& s) {
  if (lender.table->buffers != s.table->buffers) return false;
  for (int i = s.header.once.begin; i < s.header.once.end; ++i) {
    const Formula& f = s.table->formulas[i];
    if (f.op >= Formula::kShape && f.op <= Formula::kParameter &&
        lender[f.target] != s[f.target])
      return false;
  }
  return true;
}

int Allocate(State& s, const State* lender) {
  if (lender != nullptr && !CanLend(*lender, s)) return LAMINA_BAD_ARGUMENT;
  if (TotalBytes(s) > kAbsurdBytes) return LAMINA_NO_MEMORY;
  const auto allocate = [&s](int64_t bytes) {
    return static_cast<char*>(s.host.allocate(s.host.context, bytes));
  };
  for (int i = 0; i < s.header.buffer_count; ++i) {
    const Buffer& buffer = s.table->buffers[i];
    Storage& storage = s.storage[i];
    storage.borrowed = lender != nullptr && buffer.use == Buffer::kConstant;
    for (int level = 0; level < buffer.levels; ++level) {
      char*& memory = storage.memory[level];
      memory = storage.borrowed ? lender->storage[i].memory[level]
                                : allocate(storage.bytes);
      if (memory == nullptr) return LAMINA_NO_MEMORY;
      if (!storage.borrowed) TouchPages(s, memory, storage.bytes);
    }
  }
  s.shares = lender != nullptr;
  s.main().scratch = allocate(AllScratchBytes(s));
  return s.main().scratch == nullptr ? LAMINA_NO_MEMORY : LAMINA_OK;
}

// Gives `visit` each carried level, newest first, and its place in a
// checkpoint.
template <typename Visit>
int ForEachCarried(const State& s, const Visit& visit) {
  int64_t at = 0;
  for (int i = 0; i < s.header.buffer_count; ++i) {
    const Buffer& buffer = s.table->buffers[i];
    const Storage& storage = s.storage[i];
    for (int back = 0; buffer.use == Buffer::kCarried && back < buffer.levels;
         ++back, at += storage.bytes)
      LAMINA_TRY(
          visit(s.Address(i, -back) - storage.origin_bytes, storage.bytes, at));
  }
  return LAMINA_OK;
}

}  // namespace

double TotalBytes(const State& s) {
  double total = static_cast<double>(s.scratch_bytes) * s.main().threads;
  for (int i = 0; i < s.header.buffer_count; ++i) {
    // In double too, in case the sizes are absurd enough to overflow.
    const lamina_buffer& view = s.storage[i].view;
    double dense = view.element_bytes;
    for (int axis = 0; axis < view.rank; ++axis) dense *= view.extent[axis];
    total += s.table->buffers[i].levels *
             (dense > kAbsurdBytes ? dense : s.storage[i].bytes);
  }
  return total;
}

double BytesNeeded(const Table& table, const lamina_setup& setup) {
  State s = {};
  const double bytes = LayOut(table, setup, s) == LAMINA_OK ? TotalBytes(s) : 0;
  free(s.block);
  return bytes;
}

int Create(const Table& table, const lamina_setup& setup,
           const lamina_host& host, Team team, lamina_state** state,
           const lamina_state* lender) {
  *state = static_cast<lamina_state*>(calloc(1, sizeof(State)));
  if (*state == nullptr) return LAMINA_NO_MEMORY;
  State& s = StateOf(*state);
  s.host = host;
  s.team = team;
  int result = LayOut(table, setup, s);
  if (result == LAMINA_OK)
    result = Allocate(s, reinterpret_cast<const State*>(lender));
  for (int i = 0; result == LAMINA_OK && i < s.header.buffer_count; ++i) {
    const int points = table.buffers[i].positions_of - 1;
    if (points >= 0)
      result = StorePositions(s, i, {setup.coordinates[points], 1});
  }
  if (result == LAMINA_OK) return result;
  Destroy(*state);
  *state = nullptr;
  return result;
}

void Destroy(lamina_state* state) {
  if (state == nullptr) return;
  State& s = StateOf(state);
  const auto release = [&s](char* memory, int64_t bytes) {
    if (memory != nullptr) s.host.release(s.host.context, memory, bytes);
  };
  for (int i = 0; s.block != nullptr && i < s.header.buffer_count; ++i) {
    for (char* memory : s.storage[i].memory) {
      if (!s.storage[i].borrowed) release(memory, s.storage[i].bytes);
    }
  }
  if (s.block != nullptr) release(s.main().scratch, AllScratchBytes(s));
  release(s.messages.data, s.messages.bytes);
  release(s.taps_ahead.data, s.taps_ahead.bytes);
  free(s.work.data);
  free(s.series.data);
  free(s.waves.stretches);
  free(s.block);
  free(state);
}

void KeepOnlyConstants(lamina_state* state) {
  const State& s = StateOf(state);
  for (int i = 0; i < s.header.buffer_count; ++i) {
    if (s.table->buffers[i].use == Buffer::kConstant) continue;
    for (char*& memory : s.storage[i].memory) {
      if (memory != nullptr)
        s.host.release(s.host.context, memory, s.storage[i].bytes);
      memory = nullptr;
    }
  }
}

bool IsBorrowed(lamina_state* state, const char* name) {
  const State& s = StateOf(state);
  const int found = BufferNamed(*s.table, name);
  return found >= 0 && s.storage[found].borrowed;
}

int Rebind(State& s, const lamina_setup& setup) {
  State wanted = {};
  int result = LayOut(*s.table, setup, wanted);
  if (result == LAMINA_OK) {
    bool same = wanted.scratch_bytes <= s.scratch_bytes;
    for (int i = 0; i < s.header.buffer_count; ++i)
      same &= memcmp(&wanted.storage[i].view, &s.storage[i].view,
                     sizeof(lamina_buffer)) == 0;
    if (same)
      memcpy(s.main().values, wanted.main().values,
             s.header.value_count * sizeof(Value));
    result = same ? LAMINA_OK : LAMINA_BAD_ARGUMENT;
  }
  free(wanted.block);
  return result;
}

char* Reserve(Workspace& space, int64_t bytes) {
  if (space.data == nullptr || bytes > space.bytes) {
    free(space.data);
    space = {static_cast<char*>(malloc(bytes + 1)), bytes};
  }
  return space.data;
}

char* ReserveFromHost(const State& s, Workspace& space, int64_t bytes) {
  if (space.data != nullptr && bytes <= space.bytes) return space.data;
  if (space.data != nullptr)
    s.host.release(s.host.context, space.data, space.bytes);
  space = {static_cast<char*>(s.host.allocate(s.host.context, bytes)), bytes};
  return space.data;
}

char* Work(State& s, int64_t bytes) { return Reserve(s.work, bytes); }

int BufferNamed(const Table& table, const char* name) {
  for (int i = 0; i < table.header.buffer_count; ++i) {
    const int own = table.buffers[i].name;
    if (own >= 0 && strcmp(table.names[own], name) == 0) return i;
  }
  return -1;
}

int FindBuffer(lamina_state* state, const char* name, int32_t level,
               lamina_buffer* buffer) {
  LAMINA_TRY(PeekBuffer(state, name, level, buffer));
  State& s = StateOf(state);
  const int found = BufferNamed(*s.table, name);
  s.storage[found].scanned = false;
  if (s.table->buffers[found].use == Buffer::kConstant)
    ForgetWaves(state, /*skip=*/true);
  return LAMINA_OK;
}

int PeekBuffer(lamina_state* state, const char* name, int32_t level,
               lamina_buffer* buffer) {
  const State& s = StateOf(state);
  const int found = BufferNamed(*s.table, name);
  if (found < 0 || level > 0 || -level >= s.table->buffers[found].levels)
    return LAMINA_BAD_ARGUMENT;
  *buffer = s.storage[found].view;
  buffer->data = s.Address(found, level);
  if (s.table->buffers[found].tracked && s.waves.has_skipped)
    DropSignsOfZeros(s, found, level);
  return LAMINA_OK;
}

int64_t FrameBytes(lamina_state* state, const char* name) {
  const State& s = StateOf(state);
  const int found = BufferNamed(*s.table, name);
  return found < 0 || s.table->buffers[found].period == 0
             ? 0
             : s.storage[found].frame_bytes();
}

int LendFrames(lamina_state* state, const char* name, char* frames,
               int64_t first, bool stale) {
  State& s = StateOf(state);
  const int found = BufferNamed(*s.table, name);
  if (found < 0 || s.table->buffers[found].period == 0)
    return LAMINA_BAD_ARGUMENT;
  Storage& storage = s.storage[found];
  storage.frames = frames;
  storage.first_frame = first;
  storage.stale = stale;
  return LAMINA_OK;
}

int64_t CheckpointBytes(lamina_state* state) {
  int64_t total = 0;
  ForEachCarried(StateOf(state), [&total](char*, int64_t bytes, int64_t at) {
    total = at + bytes;
    return LAMINA_OK;
  });
  return total;
}

int Save(lamina_state* state, void* checkpoint) {
  const State& s = StateOf(state);
  return ForEachCarried(s, [&](char* memory, int64_t bytes, int64_t at) {
    return Download(s, static_cast<char*>(checkpoint) + at, memory, bytes);
  });
}

int Restore(lamina_state* state, const void* checkpoint) {
  const State& s = StateOf(state);
  ForgetWaves(state, /*skip=*/true);
  return ForEachCarried(s, [&](char* memory, int64_t bytes, int64_t at) {
    return Upload(s, memory, static_cast<const char*>(checkpoint) + at, bytes);
  });
}

}  // namespace lamina::step
