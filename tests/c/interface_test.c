/* The shared library, from C99. */
#define _POSIX_C_SOURCE 200112L

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/c/lamina.h"
#include "runtime/lamina_abi.h" /* One program may use both. */

#define EXPECT(condition) expect(condition, __LINE__, #condition)
#define SUCCEEDS(call) outcome(call, __LINE__, NULL)
#define REFUSES(call, words) outcome(call, __LINE__, words)

static const char kProgram[] =
    "grid(shape=(2, 3))\n"
    "time(steps=4)\n"
    "param gain = 1\n"
    "field m\n"
    "field u(time_order=1)\n"
    "u.forward = u + gain/m\n";

static void expect(int holds, int line, const char* text) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, text);
  exit(1);
}

static void outcome(lamina_error* error, int line, const char* words) {
  if (words == NULL) {
    expect(error == NULL, line, error == NULL ? "" : error->message);
    return;
  }
  expect(error != NULL, line, "it succeeded");
  expect(error->kind == LAMINA_ERROR_INPUT && strstr(error->message, words),
         line, error->message);
  lamina_error_free(error);
}

static lamina_operator* compile(void) {
  const char* const options[] = {"dtype=float64", "cire-mode=1pass", NULL};
  lamina_operator* op;
  SUCCEEDS(lamina_compile(kProgram, strlen(kProgram), "sum", options, &op));
  return op;
}

static lamina_run* create(void) {
  lamina_operator* op = compile();
  lamina_run* run;
  SUCCEEDS(lamina_run_create(op, &run));
  lamina_operator_free(op); /* The run keeps what it needs. */
  return run;
}

static int remember(const lamina_progress* progress) {
  *(lamina_progress*)progress->context = *progress;
  return 1;
}

static int refuse(const lamina_progress* progress) {
  return progress->done == 0;
}

static void runs_on_the_callers_memory(void) {
  /* A column that is repeated across, and upside down. */
  float column[3] = {1, 2, 4};
  const lamina_array m = {column + 2, sizeof(float), 2, {3, 2}, {-1, 0}};
  const double range[2] = {2, 7};
  double values[3][2];
  lamina_array u;
  lamina_progress progress = {0};
  const char* text;

  lamina_run* run = create();
  SUCCEEDS(lamina_run_input(run, "m", &m));
  SUCCEEDS(lamina_run_value(run, "gain", 8));
  SUCCEEDS(lamina_run_value(run, "u", 100));
  SUCCEEDS(lamina_run_set(run, "steps", range, 2));
  SUCCEEDS(lamina_run_shape(run, "u", &u));
  EXPECT(u.element_bytes == 8 && u.shape[0] == 3 && u.shape[1] == 2);
  u.data = values;
  SUCCEEDS(lamina_run_output(run, "u", &u));
  SUCCEEDS(lamina_run_finish(run, remember, &progress));
  EXPECT(progress.done == 5 && progress.steps == 5);
  EXPECT(values[0][0] == 110 && values[1][1] == 120 && values[2][0] == 140);
  SUCCEEDS(lamina_run_report(run, "summary.json", &text));
  EXPECT(strstr(text, "\"gpts_per_s\"") != NULL);
  lamina_run_free(run);
}

static void gives_16_bits(void) {
  const char* const options[] = {"out-bits=u=16", NULL};
  const char* const unknown[] = {"out-region=u=top", NULL};
  uint16_t halves[6] = {0};
  lamina_array u;
  lamina_run* run = create();
  REFUSES(lamina_run_trim(run, unknown), "unknown region 'top'");
  SUCCEEDS(lamina_run_trim(run, options));
  SUCCEEDS(lamina_run_value(run, "m", 2));
  SUCCEEDS(lamina_run_shape(run, "u", &u));
  u.data = halves;
  SUCCEEDS(lamina_run_output(run, "u", &u));
  SUCCEEDS(lamina_run_finish(run, NULL, NULL));
  /* These are the bits of 2. */
  EXPECT(u.element_bytes == 2 && halves[0] == 0x4000 && halves[5] == 0x4000);
  lamina_run_free(run);
}

static void cancels(void) {
  lamina_run* run = create();
  SUCCEEDS(lamina_run_value(run, "m", 1));
  lamina_error* error = lamina_run_finish(run, refuse, NULL);
  EXPECT(error != NULL && error->kind == LAMINA_ERROR_CANCELLED);
  lamina_error_free(error);
  lamina_run_free(run);
}

static void describes_its_names(void) {
  lamina_operator* op = compile();
  EXPECT(strstr(lamina_operator_describe(op), "\"written\":[\"u\"]") != NULL);
  lamina_operator_free(op);
}

static void refuses_bad_programs(void) {
  const char* const options[] = {"target", NULL};
  lamina_operator* op;
  REFUSES(lamina_compile(kProgram, 28, "cut", NULL, &op), "cut:2:");
  EXPECT(op == NULL);
  REFUSES(lamina_compile(kProgram, strlen(kProgram), "sum", options, &op),
          "'target'");
  REFUSES(lamina_compile(NULL, 9, "sum", NULL, &op), "null");
}

static void refuses_bad_arguments(void) {
  double value = 1;
  const lamina_array bad[] = {{&value, 2, 2, {1, 1}, {1, 1}},
                              {&value, 8, 9, {1, 1}, {1, 1}},
                              {&value, 8, 2, {1, -1}, {1, 1}},
                              {&value, 8, 2, {INT64_MAX, 4}, {0, 0}},
                              {NULL, 8, 2, {1, 1}, {1, 1}}};
  lamina_run* run = create();
  for (size_t i = 0; i < sizeof bad / sizeof *bad; ++i) {
    REFUSES(lamina_run_input(run, "m", &bad[i]), "the array for 'm'");
  }
  REFUSES(lamina_run_set(run, "size", &value, 1), "'size'");
  REFUSES(lamina_run_set(run, "dt", &value, -1), "'dt'");
  REFUSES(lamina_run_value(run, "gian", 1), "'gian'");
  REFUSES(lamina_run_value(run, NULL, 1), "null");
  REFUSES(lamina_run_value(NULL, "gain", 1), "null");
  lamina_run_free(run);
  lamina_run_free(NULL);
}

static void refuses_calls_out_of_order(void) {
  lamina_array u;
  float values[6];
  const char* text;
  lamina_run* run = create();
  SUCCEEDS(lamina_run_shape(run, "u", &u));
  REFUSES(lamina_run_value(run, "m", 1), "fixed");
  REFUSES(lamina_run_report(run, "summary.json", &text), "finished");
  REFUSES(lamina_run_report(run, "gossip", &text), "'gossip'");
  /* It divides by zero. */
  REFUSES(lamina_run_finish(run, NULL, NULL), "sum:5:7: error");
  REFUSES(lamina_run_finish(run, NULL, NULL), "started");
  u.data = values;
  u.element_bytes = sizeof(float);
  REFUSES(lamina_run_output(run, "u", &u), "started");
  lamina_run_free(run);
}

static void differentiates(void) {
  const char* const options[] = {"wrt=gain", "of=u", NULL};
  double one = 1, slope = 0;
  const lamina_array ones = {&one, sizeof one, 2, {2, 3}, {0, 0}};
  const lamina_array gradient = {&slope, sizeof slope, 0, {0}, {0}};
  lamina_run* run = create();
  SUCCEEDS(lamina_run_value(run, "m", 2));
  REFUSES(lamina_run_input(run, "seed:u", &ones), "lamina_run_differentiate");
  SUCCEEDS(lamina_run_differentiate(run, options));
  REFUSES(lamina_run_input(run, "seed:m", &ones), "not among");
  SUCCEEDS(lamina_run_input(run, "observed:u", &ones));
  SUCCEEDS(lamina_run_finish(run, NULL, NULL));
  /* Six samples of u = 4*gain/m, each 1 too large. */
  SUCCEEDS(lamina_run_output(run, "gradient:gain", &gradient));
  SUCCEEDS(lamina_run_pull(run, NULL, NULL));
  EXPECT(slope == 12);
  SUCCEEDS(lamina_run_input(run, "seed:u", &ones));
  SUCCEEDS(lamina_run_output(run, "gradient:gain", &gradient));
  SUCCEEDS(lamina_run_pull(run, NULL, NULL));
  EXPECT(slope == 24);
  lamina_run_free(run);
}

int main(void) {
  const char* scratch = getenv("TEST_TMPDIR");
  if (scratch != NULL) setenv("LAMINA_CACHE_DIR", scratch, 1);
  runs_on_the_callers_memory();
  gives_16_bits();
  cancels();
  differentiates();
  describes_its_names();
  refuses_bad_programs();
  refuses_bad_arguments();
  refuses_calls_out_of_order();
  return 0;
}
