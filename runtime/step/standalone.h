// A lamina_program for a table, in code that `lamina compile` wrote. Its
// threads are those of the caller's OpenMP, and with no OpenMP there is one.
#ifndef LAMINA_RUNTIME_STEP_STANDALONE_H_
#define LAMINA_RUNTIME_STEP_STANDALONE_H_

#include <stdint.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "runtime/lamina_abi.h"
#include "runtime/step/state.h"
#include "runtime/step/step.h"
#include "runtime/step/table.h"

namespace lamina::step {

inline void ForkWithOpenMp(void* /*team*/, [[maybe_unused]] int threads,
                           Share::Job job, void* data) {
#ifdef _OPENMP
  if (threads > 1) {
#pragma omp parallel num_threads(threads)
    job(data, omp_get_thread_num(), omp_get_num_threads());
    return;
  }
#endif
  job(data, 0, 1);
}

inline lamina_setup WithThreads(lamina_setup setup, const Table& table) {
#ifdef _OPENMP
  if (setup.threads <= 0) setup.threads = omp_get_max_threads();
#endif
  if (setup.threads <= 0 || table.header.on_gpu) setup.threads = 1;
  return setup;
}

// A CPU's, where the caller gives none.
inline lamina_host CpuHost(const lamina_host* given) {
  if (given != nullptr) return *given;
  lamina_host host = {};
  host.allocate = [](void*, int64_t bytes) -> void* {
    char* const block = static_cast<char*>(calloc(bytes + 256, 1));
    if (block == nullptr) return nullptr;
    auto* const aligned = reinterpret_cast<char**>(
        block + 256 - reinterpret_cast<uintptr_t>(block) % 256);
    aligned[-1] = block;
    return static_cast<void*>(aligned);
  };
  host.release = [](void*, void* memory, int64_t) {
    free(static_cast<char**>(memory)[-1]);
  };
  return host;
}

// What MovePoints was given for that set, or null.
inline const double* PathOf(lamina_state* state, int points, int64_t* steps) {
  const State& s = StateOf(state);
  for (int i = 0; i < s.header.point_table_count; ++i) {
    if (s.table->point_tables[i].points != points) continue;
    *steps = s.paths[i].steps;
    return s.paths[i].positions;
  }
  return nullptr;
}

template <const Table& kTable, lamina_host (*kHost)(const lamina_host*),
          int (*kFollowPaths)(lamina_state*, const lamina_setup&)>
constexpr lamina_program MakeProgram(int32_t kernel_count,
                                     const char* const* kernel_names,
                                     const lamina_setup* defaults) {
  return {LAMINA_ABI_VERSION,
          kernel_count,
          kernel_names,
          defaults,
          [](const lamina_setup* setup) {
            return BytesNeeded(kTable, WithThreads(*setup, kTable));
          },
          [](const lamina_setup* setup, const lamina_host* given,
             lamina_state** state) -> int {
            const lamina_host host = kHost(given);
            *state = nullptr;
            if (host.allocate == nullptr) return LAMINA_BAD_ARGUMENT;
            const int result = Create(kTable, WithThreads(*setup, kTable), host,
                                      {ForkWithOpenMp, nullptr}, state);
            return result == LAMINA_OK ? kFollowPaths(*state, *setup) : result;
          },
          FindBuffer,
          FillDefault,
          Prepare,
          [](lamina_state* state, int64_t first, int64_t last) {
            // Finding the waves again takes about as long as two steps.
            ForgetWaves(state, /*skip=*/last - first >= 16);
            return Advance(state, first, last);
          },
          CheckFinite,
          KernelSeconds,
          Destroy,
          LastStep,
          KernelPasses,
          MovePoints};
}

}  // namespace lamina::step

#endif  // LAMINA_RUNTIME_STEP_STANDALONE_H_
