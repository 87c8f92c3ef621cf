/* Runs decay.stencil through the generated interface alone. Every expected
   value follows from u being halved at each step. */
#include "tests/embedding/decay.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) Check(condition, #condition, __LINE__)

/* Indices into the padded grid. With a tolerance of 0.1, the peak of 32 is
   halved 9 times. */
enum { kRows = 2 + 60 + 4, kColumns = 5, kPeriod = 3, kLastStep = 8 };

static void Check(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s is false\n", line, text);
  exit(1);
}

static int IsNear(double got, double want) {
  return fabs(got - want) <= 1e-12 * fabs(want);
}

static lamina_buffer Buffer(lamina_state* state, const char* name) {
  lamina_buffer buffer;
  CHECK(decay_program()->buffer(state, name, 0, &buffer) == LAMINA_OK);
  CHECK(buffer.element_bytes == sizeof(double));
  return buffer;
}

/* Null in a gap. */
static double* At(const lamina_buffer* buffer, int64_t x, int64_t y) {
  const int64_t index[2] = {x, y};
  double* place = (double*)buffer->data;
  for (int axis = 0; axis < 2; ++axis) {
    int64_t stored = index[axis];
    for (int gap = 0; gap < LAMINA_MAX_GAPS; ++gap) {
      const int64_t past = index[axis] - buffer->gap_begin[axis][gap];
      if (past < 0) continue;
      if (past < buffer->gap_size[axis][gap]) return NULL;
      stored -= buffer->gap_size[axis][gap];
    }
    place += stored * buffer->stride[axis];
  }
  return place;
}

/* The caller writes 1 on the odd mirror, which holds it at zero. */
static double Start(int y) { return y == 0 ? 0 : 2 << (y + 1); }

static void Fill(lamina_state* state) {
  const lamina_buffer u = Buffer(state, "u");
  CHECK(u.pad_before[0] == 2 && u.pad_after[0] == 4 && u.pad_before[1] == 0);
  CHECK(u.extent[0] == kRows && u.extent[1] == kColumns);
  for (int x = 0; x < kRows; ++x) {
    for (int y = 0; y < kColumns; ++y) *At(&u, x, y) = y == 0 ? 1 : Start(y);
  }
}

static void CheckField(lamina_state* state, const char* name, int halvings) {
  const lamina_buffer field = Buffer(state, name);
  for (int x = 0; x < kRows; ++x) {
    for (int y = 0; y < kColumns; ++y)
      CHECK(IsNear(*At(&field, x, y), ldexp(Start(y), -halvings)));
  }
}

static void CheckAbsorbed(lamina_state* state) {
  const lamina_buffer absorbed = Buffer(state, "absorbed");
  const double total = Start(2) * (2 - ldexp(1, -kLastStep));
  CHECK(At(&absorbed, kRows / 2, 2) == NULL);
  for (int cells = 1; cells <= 2; ++cells)
    CHECK(IsNear(*At(&absorbed, 2 - cells, 2), total * cells / 2));
  for (int cells = 1; cells <= 4; ++cells)
    CHECK(IsNear(*At(&absorbed, kRows - 5 + cells, 2), total * cells / 4));
}

int main(void) {
  const lamina_program* decay = decay_program();
  const double tolerance = 0.1;
  lamina_setup setup = *decay->defaults;
  setup.shape[0] = 60;
  setup.parameters = &tolerance;
  setup.threads = 2;
  lamina_state* state = NULL;
  CHECK(decay->create(&setup, NULL, &state) == LAMINA_OK);
  Fill(state);
  CHECK(decay->prepare(state, &setup) == LAMINA_OK);
  CHECK(decay->advance(state, 0, setup.steps + 1) == LAMINA_BAD_ARGUMENT);

  int result = LAMINA_OK;
  for (int n = 0; result == LAMINA_OK; n += kPeriod) {
    result = decay->advance(state, n, n + kPeriod);
    CheckField(state, "us", n);
  }
  CHECK(result == LAMINA_STOPPED);
  CHECK(decay->last_step(state) == kLastStep);
  CheckField(state, "u", kLastStep + 1);
  CheckAbsorbed(state);
  const double* peak = (const double*)Buffer(state, "peak").data;
  for (int n = 0; n <= kLastStep; ++n) CHECK(IsNear(peak[n], ldexp(16, -n)));
  CHECK(peak[kLastStep + 1] == 0);
  decay->destroy(state);
  return 0;
}
