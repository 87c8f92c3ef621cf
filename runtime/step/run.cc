// Walks the statements of a step.
#include <stdint.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/state.h"
#include "runtime/step/step.h"
#include "runtime/step/table.h"

namespace lamina::step {
namespace {

// A GPU gets so many steps between looks at whether it has stopped, and between
// uploads of the taps of points that move.
constexpr int64_t kStepsInABatch = 64;
constexpr int64_t kMostTapBytes = 16 << 20;

int RunBlock(State& s, Cursor& cursor, Span block, bool in_repeat);

int RunRepeat(State& s, Cursor& cursor, const Node& repeat, Span body) {
  const auto watch = [&](int64_t pass, bool after) -> int {
    LAMINA_TRY(StartMerged(s));
    return s.watcher == nullptr
               ? LAMINA_OK
               : s.watcher(s.watcher_context, repeat.b, pass, after);
  };
  for (int64_t pass = 0; pass + 1 <= cursor.values[repeat.a].real; ++pass) {
    if (s.host.poll != nullptr && s.host.poll(s.host.context) != 0)
      return LAMINA_HOST_FAILED;
    LAMINA_TRY(watch(pass, /*after=*/false));
    const int outcome = RunBlock(s, cursor, body, /*in_repeat=*/true);
    if (outcome != LAMINA_OK && outcome != LAMINA_STOPPED) return outcome;
    const int verdict = watch(pass, /*after=*/true);
    if (verdict != LAMINA_OK && verdict != LAMINA_STOPPED) return verdict;
    if (outcome == LAMINA_STOPPED || verdict == LAMINA_STOPPED) break;
  }
  return LAMINA_OK;
}

int RunNode(State& s, Cursor& cursor, int place, bool in_repeat) {
  const Node& node = s.table->nodes[place];
  const Span body = {place + 1, node.end};
  const Value* const v = cursor.values;
  if (node.kind != Node::kLaunch && node.kind != Node::kEvery)
    LAMINA_TRY(StartMerged(s));
  switch (node.kind) {
    case Node::kLaunch:
      if (in_repeat) ++s.passes[node.a];
      return Launch(s, cursor, node.a);
    case Node::kRepeat:
      return RunRepeat(s, cursor, node, body);
    case Node::kEvery:
      if (v[kStepIndex].integer % v[node.a].integer != 0) return LAMINA_OK;
      return RunBlock(s, cursor, body, in_repeat);
    case Node::kStop: {
      double condition = v[node.a].real;
      if (node.c)
        LAMINA_TRY(
            Download(s, &condition, s.Address(node.b), sizeof condition));
      return condition != 0 ? LAMINA_STOPPED : LAMINA_OK;
    }
    case Node::kAdvance:
      ++s.storage[node.a].moves;
      return LAMINA_OK;
    case Node::kReduce:
      return FinishReduction(s, s.table->reductions[node.a]);
    case Node::kSumSamples:
      return SumSamples(s, node.a);
    case Node::kExchange:
      // Tiles keep away from other ranks.
      if (cursor.tile != nullptr) return LAMINA_OK;
      LAMINA_TRY(BeginExchange(s, node));
      return node.c ? LAMINA_OK : EndExchange(s);
    default:
      return LAMINA_BAD_ARGUMENT;
  }
}

// After a stop, the rest of the step or the pass still runs.
int RunBlock(State& s, Cursor& cursor, Span block, bool in_repeat) {
  int outcome = LAMINA_OK;
  for (int i = block.begin; i < block.end; i = s.table->nodes[i].end) {
    const int result = RunNode(s, cursor, i, in_repeat);
    if (result != LAMINA_OK && result != LAMINA_STOPPED) return result;
    outcome = Max(outcome, result);
  }
  return outcome;
}

// The host runs ahead, so it takes back the steps that came after a stop. Their
// kernels have done nothing.
int RunOnGpu(State& s, int64_t first, int64_t last) {
  const Header& h = s.header;
  LAMINA_TRY(UpdateWaveBox(s));
  int64_t batch = h.stops_on_device || s.moves ? kStepsInABatch : last - first;
  if (s.moves) batch = Min(batch, kMostTapBytes / (TapBytesOfAStep(s) + 1) + 1);
  while (first < last) {
    const int64_t end = Min(first + batch, last);
    if (s.moves)
      LAMINA_TRY(h.direction > 0 ? UploadPaths(s, first, end)
                                 : UploadPaths(s, 1 - end, 1 - first));
    const int64_t run_before = s.main().steps_run;
    const int outcome = RunPlain(s, first, end);
    LAMINA_TRY(StartMerged(s));
    if (outcome != LAMINA_OK && outcome != LAMINA_STOPPED) return outcome;
    double flag = 0;
    if (h.stops_on_device)
      LAMINA_TRY(Download(s, &flag, s.Address(h.stop_flag), sizeof flag));
    if (flag != 0) {
      s.last_step = static_cast<int64_t>(flag) - 1;
      s.main().steps_run = run_before + h.direction * s.last_step - first + 1;
      flag = 0;
      LAMINA_TRY(Upload(s, s.Address(h.stop_flag), &flag, sizeof flag));
      return LAMINA_STOPPED;
    }
    if (outcome != LAMINA_OK) return outcome;
    first = end;
  }
  return LAMINA_OK;
}

}  // namespace

int RunStep(State& s, Cursor& cursor, int64_t count) {
  cursor.values[kStepIndex].integer = s.header.direction * count;
  SetSeriesValues(s, cursor.values);
  if (s.moves && !s.header.on_gpu)
    LAMINA_TRY(FollowPaths(s, s.header.direction * count));
  if (s.header.on_gpu && s.waves.skipping) LAMINA_TRY(FollowWaveBox(s));
  Evaluate(*s.table, s.header.each_step, nullptr, cursor.values);
  return RunBlock(s, cursor, s.header.step, /*in_repeat=*/false);
}

int RunPlain(State& s, int64_t first, int64_t last) {
  for (int64_t count = first; count < last; ++count) {
    const int result = RunStep(s, s.main(), count);
    if (result == LAMINA_OK || result == LAMINA_STOPPED) ++s.main().steps_run;
    if (result == LAMINA_OK) continue;
    s.last_step = s.header.direction * count;
    return result;
  }
  return LAMINA_OK;
}

int FillDefault(lamina_state* state, const char* name) {
  State& s = StateOf(state);
  const int found = BufferNamed(*s.table, name);
  if (found < 0) return LAMINA_BAD_ARGUMENT;
  ForgetWaves(state, /*skip=*/true);
  return RunBlock(s, s.main(), s.table->buffers[found].default_value,
                  /*in_repeat=*/false);
}

int Prepare(lamina_state* state, const lamina_setup* setup) {
  State& s = StateOf(state);
  lamina_setup same_threads = *setup;
  same_threads.threads = s.main().threads;
  LAMINA_TRY(Rebind(s, same_threads));
  LAMINA_TRY(LocatePoints(s, *setup));
  ForgetWaves(state, /*skip=*/true);
  LAMINA_TRY(RunBlock(s, s.main(), s.header.prepare, /*in_repeat=*/false));
  if (s.header.on_gpu) return UpdateWaveBox(s);
  UpdateWaves(s);
  return LAMINA_OK;
}

int Advance(lamina_state* state, int64_t first, int64_t last) {
  State& s = StateOf(state);
  const Header& h = s.header;
  if (h.has_rows && (first < 0 || last > s[h.steps]))
    return LAMINA_BAD_ARGUMENT;
  if (first >= last) return LAMINA_OK;
  const int64_t begin = h.direction > 0 ? first : 1 - last;
  const int64_t end = begin + (last - first);
  s.last_step = h.direction * (end - 1);
  LAMINA_TRY(LoadSeries(s, first, last));
  if (h.on_gpu) return RunOnGpu(s, begin, end);
  UpdateWaves(s);
  s.waves.has_skipped |= s.waves.skipping;
  return RunSteps(s, begin, end);
}

void WatchPasses(lamina_state* state, PassWatcher watcher, void* context) {
  StateOf(state).watcher = watcher;
  StateOf(state).watcher_context = context;
}

const double* KernelSeconds(lamina_state* state) {
  return StateOf(state).main().seconds;
}

const double* KernelSkippedPoints(lamina_state* state) {
  return StateOf(state).main().skipped;
}

const int64_t* KernelPasses(lamina_state* state) {
  return StateOf(state).passes;
}

int64_t LastStep(lamina_state* state) { return StateOf(state).last_step; }

}  // namespace lamina::step
