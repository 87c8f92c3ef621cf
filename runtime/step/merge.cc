// Gathers the small kernels that share a launch on a GPU. Each waits until one
// comes that cannot join them, so they keep their order.
#include <stdint.h>
#include <string.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/state.h"
#include "runtime/step/table.h"

namespace lamina::step {
namespace {

// As in codegen/prelude/gpu_parts.inc.
constexpr int32_t kMergedThreads = 128;
constexpr int32_t kMergedSharedBytes = 16;

// The kernel's first part from `first` on, or `end`.
int FindPart(const Table& table, int kernel, int first, int end) {
  while (first < end && table.parts[first].kernel != kernel) ++first;
  return first;
}

}  // namespace

int JoinLaunch(State& s, int kernel, int64_t blocks) {
  const Table& table = *s.table;
  const Kernel& k = table.kernels[kernel];
  Merging& m = s.merging;
  const auto step_of = [&](int part) {
    return s.main().steps_run - table.parts[part].next_step;
  };
  int place = FindPart(table, kernel, m.next, m.parts.end);
  if (place >= m.parts.end || step_of(place) != m.step) {
    LAMINA_TRY(StartMerged(s));
    place = FindPart(table, kernel, k.parts.begin, k.parts.end);
    m.parts = k.parts;
    m.step = step_of(place);
    m.blocks = 0;
    // A part that is left out has no blocks.
    memset(m.values, 0, s.header.most_merged_arguments * sizeof *m.values);
  }
  uint64_t* value = m.values + table.parts[place].first_argument;
  for (int i = 0; i < k.arguments.end - k.arguments.begin; ++i)
    memcpy(value++, &s.main().cells[i], sizeof *value);
  const auto count = static_cast<int32_t>(blocks);
  memcpy(value, &count, sizeof count);
  m.blocks += blocks;
  m.next = place + 1;
  return LAMINA_OK;
}

int StartMerged(State& s) {
  Merging& m = s.merging;
  if (m.parts.begin == m.parts.end) return LAMINA_OK;
  const int leader = s.table->parts[m.parts.begin].kernel;
  m.parts = {};
  m.values[0] = reinterpret_cast<uintptr_t>(s.main().scratch + kCountersOffset);
  for (int i = 0; i < s.header.most_merged_arguments; ++i)
    m.arguments[i] = &m.values[i];
  const int64_t blocks[] = {m.blocks, 1, 1};
  const int32_t threads[] = {kMergedThreads, 1, 1};
  return s.host.launch(s.host.context, leader, blocks, threads,
                       kMergedSharedBytes, m.arguments) != 0
             ? LAMINA_HOST_FAILED
             : LAMINA_OK;
}

}  // namespace lamina::step
