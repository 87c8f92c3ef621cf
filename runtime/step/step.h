// Runs a program's table, on any target. `lamina compile` ships this library,
// so it is C++17 that needs only the C library. Each function means what its
// namesake in lamina_program does.
#ifndef LAMINA_RUNTIME_STEP_STEP_H_
#define LAMINA_RUNTIME_STEP_STEP_H_

#include <stdint.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/table.h"

namespace lamina::step {

// Threads. `fork` calls `job` once for each of up to `threads`, and returns
// when all have. A job may wait for another.
struct Team {
  void (*fork)(void* team, int threads, Share::Job job, void* data);
  void* team;

  // The same for `job(thread, threads)`.
  template <typename Job>
  void Run(int threads, Job job) const {
    const Share::Job call = [](void* data, int thread, int count) {
      (*static_cast<Job*>(data))(thread, count);
    };
    fork(team, threads, call, &job);
  }
};

// `setup.threads` is at least 1 in all of these.
double BytesNeeded(const Table& table, const lamina_setup& setup);

// `table` and `team` outlive the state, and so does `lender`, a prepared state
// whose constant buffers the new one then uses. The two may differ in their
// points, steps and threads.
int Create(const Table& table, const lamina_setup& setup,
           const lamina_host& host, Team team, lamina_state** state,
           const lamina_state* lender = nullptr);
void Destroy(lamina_state* state);
// Frees all but the constant buffers. The state can then only lend them.
void KeepOnlyConstants(lamina_state* state);
bool IsBorrowed(lamina_state* state, const char* name);

int FindBuffer(lamina_state* state, const char* name, int32_t level,
               lamina_buffer* buffer);
// The same for a caller who will only read it, which costs less.
int PeekBuffer(lamina_state* state, const char* name, int32_t level,
               lamina_buffer* buffer);
// For a caller who may have written through a buffer that it found before the
// last Advance. Until this is called again, zeros are skipped only if `skip`.
void ForgetWaves(lamina_state* state, bool skip);
int MovePoints(lamina_state* state, int32_t points, const double* path,
               int64_t steps);
int FillDefault(lamina_state* state, const char* name);
int Prepare(lamina_state* state, const lamina_setup* setup);
int Advance(lamina_state* state, int64_t first, int64_t last);
int CheckFinite(lamina_state* state, const char* name);
const double* KernelSeconds(lamina_state* state);
const double* KernelSkippedPoints(lamina_state* state);
const int64_t* KernelPasses(lamina_state* state);
int64_t LastStep(lamina_state* state);

// A checkpoint, in host memory, is all that later steps depend on but for the
// constants and the rows. Any state of the same table and sizes can restore it.
int64_t CheckpointBytes(lamina_state* state);
int Save(lamina_state* state, void* checkpoint);
int Restore(lamina_state* state, const void* checkpoint);

// The size of one frame of a taped field, with its halos.
int64_t FrameBytes(lamina_state* state, const char* name);
// Makes steps keep that field's frames in the caller's memory, on the GPU if
// there is one, one after another from frame `first` on. Null ends the loan.
// Halos must be zero, and unless the memory is `stale`, so must any frame that
// a step writes.
int LendFrames(lamina_state* state, const char* name, char* frames,
               int64_t first, bool stale);

// Is called before and after each pass. Repeats are numbered in the order that
// they begin in the step. LAMINA_STOPPED after a pass makes it the last.
using PassWatcher = int (*)(void* context, int repeat, int64_t pass,
                            bool after);
void WatchPasses(lamina_state* state, PassWatcher watcher, void* context);

}  // namespace lamina::step

#endif  // LAMINA_RUNTIME_STEP_STEP_H_
