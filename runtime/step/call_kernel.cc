// Passes a kernel its arguments, and starts it.
#include <stdint.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/state.h"
#include "runtime/step/step.h"
#include "runtime/step/table.h"

namespace lamina::step {
namespace {

// Fewer operations than this do not repay handing work to other threads.
constexpr double kLeastParallelWork = 4e5;

// `before` and `box` list the slowest axis first, and a map the fastest.
int MapTensor(const State& s, const Argument& a, void* map) {
  const lamina_buffer& view = s.storage[a.source].view;
  char* data = s.Address(a.source, a.level);
  lamina_tensor t = {nullptr, view.element_bytes, {1, 1, 1}, {}, {1, 1, 1}};
  for (int i = 0; i < view.rank; ++i) {
    const int axis = view.rank - 1 - i;
    data -= a.before[axis] * view.stride[axis] * view.element_bytes;
    t.extent[i] = a.before[axis] + view.extent[axis] + view.halo_after[axis];
    t.box[i] = a.box[axis];
    if (i > 0) t.stride_bytes[i - 1] = view.stride[axis] * view.element_bytes;
  }
  t.data = data;
  // An axis that the grid lacks still needs a valid stride.
  for (int i = Max(view.rank, 1); i < 3; ++i) {
    const uint64_t inner = i > 1 ? t.stride_bytes[i - 2] : view.element_bytes;
    t.stride_bytes[i - 1] = (t.extent[i - 1] * inner + 15) / 16 * 16;
  }
  const auto encode = s.host.encode_tensor_map;
  return encode != nullptr && encode(s.host.context, &t, map) == 0
             ? LAMINA_OK
             : LAMINA_HOST_FAILED;
}

}  // namespace

int LaunchOnce(State& s, Cursor& cursor, int kernel, const Box& tile) {
  const Kernel& k = s.table->kernels[kernel];
  Value* const v = cursor.values;
  for (int axis = 0; axis < 3; ++axis) {
    // A GPU's indices are ints.
    const int64_t farthest = s.header.on_gpu ? INT32_MAX : kUnbounded;
    v[kTileBegin + axis].integer = Max(tile.begin[axis], -farthest / 2);
    v[kTileEnd + axis].integer = Min(tile.end[axis], farthest);
  }
  Evaluate(*s.table, k.formulas, nullptr, cursor.values);
  if (v[k.runs].integer <= 0) return LAMINA_OK;
  for (int i = k.arguments.begin; i < k.arguments.end; ++i) {
    const Argument& a = s.table->arguments[i];
    Cell& cell = cursor.cells[i - k.arguments.begin];
    // clang-format off
    switch (a.kind) {
      case Argument::kPointer: cell.pointer = s.Address(a.source, a.level, cursor); break;
      case Argument::kInt32: cell.int32 = static_cast<int32_t>(v[a.source].integer); break;
      case Argument::kInt64: cell.int64 = v[a.source].integer; break;
      case Argument::kFloat: cell.float32 = static_cast<float>(v[a.source].real); break;
      case Argument::kDouble: cell.float64 = v[a.source].real; break;
      default: LAMINA_TRY(MapTensor(s, a, &cell));
    }
    // clang-format on
  }
  if (s.header.on_gpu) {
    int64_t blocks[3];
    int32_t threads[3];
    for (int i = 0; i < 3; ++i) {
      blocks[i] = s[k.blocks[i]];
      threads[i] = static_cast<int32_t>(s[k.threads[i]]);
    }
    if (k.parts.begin < k.parts.end)
      return JoinLaunch(s, kernel, blocks[0] * blocks[1] * blocks[2]);
    LAMINA_TRY(StartMerged(s));
    return s.host.launch(s.host.context, kernel, blocks, threads,
                         static_cast<int32_t>(s[k.shared_bytes]),
                         cursor.arguments) != 0
               ? LAMINA_HOST_FAILED
               : LAMINA_OK;
  }
  const int threads =
      v[k.operations].real < kLeastParallelWork ? 1 : cursor.threads;
  const Share share = {
      0,           threads,     cursor.scratch,     s.scratch_bytes,
      s.team.fork, s.team.team, s.schedule.halvings};
  const double start = Now();
  s.table->cpu_kernels[kernel](cursor.arguments, &share);
  if (k.in_step) cursor.seconds[kernel] += Now() - start;
  return LAMINA_OK;
}

}  // namespace lamina::step
