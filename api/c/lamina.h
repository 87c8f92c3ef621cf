/* Compiles and runs .stencil programs. C99; link with -llamina.

     lamina_compile        once
     lamina_run_create     for each run
     lamina_run_set, lamina_run_value, lamina_run_input, lamina_run_file
     lamina_run_shape, lamina_run_output
     lamina_run_finish
     lamina_run_free

   A function that can fail returns an error, or null for success. Any number of
   threads may share an operator; a run is for one thread at a time. Later
   versions only add functions, keys, and members at the ends of the structs
   that the library allocates. */
#ifndef LAMINA_API_C_LAMINA_H_
#define LAMINA_API_C_LAMINA_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(readability-identifier-naming): these are C names. */

#define LAMINA_ARRAY_MAX_RANK 8

typedef struct lamina_operator lamina_operator;
typedef struct lamina_run lamina_run;
typedef struct lamina_file lamina_file;
typedef struct lamina_gpu_memory lamina_gpu_memory;

enum lamina_error_kind {
  LAMINA_ERROR_INPUT = 1, /* In the program, the options or the values. */
  LAMINA_ERROR_MEMORY = 2,
  LAMINA_ERROR_CANCELLED = 3,
  LAMINA_ERROR_OTHER = 4
};

typedef struct lamina_error {
  int32_t kind;        /* A lamina_error_kind. */
  const char* message; /* The place, the cause and a remedy. */
} lamina_error;

/* The caller's memory. Element (i, j, ...) is at
   data[i*stride[0] + j*stride[1] + ...], and a stride may be 0 or negative. */
typedef struct lamina_array {
  void* data;
  int32_t
      element_bytes; /* 4 for float, 8 for double, 2 for an output's float16. */
  int32_t rank;
  int64_t shape[LAMINA_ARRAY_MAX_RANK];
  int64_t stride[LAMINA_ARRAY_MAX_RANK];
} lamina_array;

typedef struct lamina_progress {
  int64_t done; /* Steps so far. */
  int64_t steps;
  double seconds;
  void* context; /* As given to lamina_run_finish. */
} lamina_progress;

/* Returns 0 to cancel the run, on which it must call no function. */
typedef int (*lamina_observer)(const lamina_progress* progress);

/* Such as "0.1.0". */
const char* lamina_version(void);

/* Like the other functions that free, it accepts null. */
void lamina_error_free(lamina_error* error);

/* `file` is what diagnostics call the text, and its folder is where imports
   start. `options` is null, or a list of "KEY=VALUE" that ends with null. The
   keys are target, arch, devices, emulate, dtype, cire-mode (repeat it for a
   tuple), those of `options({...})`, length (as in "length=frequencies=4", for
   each list parameter whose length is not its default's), and imports: a JSON
   object of paths and texts, to use in place of those files. A CUDA program
   compiles without a GPU, and then can only be explained. */
lamina_error* lamina_compile(const char* text, size_t length, const char* file,
                             const char* const* options, lamina_operator** op);

/* The same, calling `observer` on this thread several times a second while the
   C++ compiler runs, with no steps. If it returns 0, the compiler is killed. */
lamina_error* lamina_compile_observed(const char* text, size_t length,
                                      const char* file,
                                      const char* const* options,
                                      lamina_observer observer, void* context,
                                      lamina_operator** op);

/* A JSON object that lives as long as `op`: the names in its `parameters`,
   `variables` and `written`, whether it `can_stop`, its `warnings`, and the
   `devices` that were chosen, which are null unless it runs on a GPU. */
const char* lamina_operator_describe(const lamina_operator* op);

/* Its runs may outlive it. */
void lamina_operator_free(lamina_operator* op);

/* A run with the defaults of the program's text. */
lamina_error* lamina_run_create(const lamina_operator* op, lamina_run** run);

/* `key` is shape, spacing, origin, dt, threads, keep_pad, steps (a count, or
   the two ends of a half-open range), resample.NAME or check_finite (with 0, a
   NaN or an infinity is only a warning). */
lamina_error* lamina_run_set(lamina_run* run, const char* key,
                             const double* values, int32_t count);

/* Sets a parameter, or fills a variable. A variable's name is like `u`,
   `u.backward`, `src` or `src.coordinates`. */
lamina_error* lamina_run_value(lamina_run* run, const char* name, double value);

/* Lends a variable's values until the run has finished. */
lamina_error* lamina_run_input(lamina_run* run, const char* name,
                               const lamina_array* array);

/* The same from the memory of the GPU with that number, for any target.
   `stream` is a CUstream or cudaStream_t of that GPU's primary context, or null
   for the default one. The call waits for the work that it has been given. */
lamina_error* lamina_run_gpu_input(lamina_run* run, const char* name,
                                   const lamina_array* array, int32_t gpu,
                                   void* stream);

/* The same from a file of any format. */
lamina_error* lamina_run_file(lamina_run* run, const char* name,
                              const char* path);

/* The same with `options` as for lamina_compile. The keys are format,
   segy-bytes, segy-depths and segy-units, as in `lamina convert`. */
lamina_error* lamina_run_file_as(lamina_run* run, const char* name,
                                 const char* path, const char* const* options);

/* Makes it a run with a derivative. `options` is as for lamina_compile, with
   the keys wrt and of, each repeated for every input and output; memory,
   scratch, every and tape-bits, as in `lamina gradient`; and keep-pages, which
   keeps a tape's memory for the operator's next one. Names may then have a
   role:

     seed:OUTPUT, observed:OUTPUT   inputs, which add terms to the objective
     gradient:INPUT                 an output of lamina_run_pull
     change:INPUT                   an input, which selects forward mode
     change:OUTPUT                  an output in that mode

   An input with a role fixes the settings and the other inputs. All inputs stay
   lent until the last pull. */
lamina_error* lamina_run_differentiate(lamina_run* run,
                                       const char* const* options);

/* Makes it a survey of shots. Call it before giving inputs. `options` is as for
   lamina_compile, with the keys shots, survey, survey-sources,
   survey-receivers, select, sum, aperture and resume, as in `lamina run`. A
   survey's file that needs options is the input "survey:file" instead.

   An input with one more leading axis differs among shots, and so may a
   parameter's. Outputs gain that axis, unless they are sums. A name such as
   rec[3] or observed:rec[3] is for that shot alone. With a derivative, give the
   arrays for gradients too before lamina_run_finish, which fills them. */
lamina_error* lamina_run_survey(lamina_run* run, const char* const* options);

/* Makes outputs smaller. `options` is as for lamina_compile, with the keys
   out-steps, out-region and out-bits of `lamina run`, as in
   "out-steps=us=200:800". The last sets only what lamina_run_shape describes.
   An output that has a derivative cannot be trimmed. */
lamina_error* lamina_run_trim(lamina_run* run, const char* const* options);

/* The first call of any function below fixes the settings and the inputs. */

/* Describes an array in C order that fits an output, and leaves `data` null.
   Once the run has filled the output, it has only the rows that a `stop`
   left. */
lamina_error* lamina_run_shape(lamina_run* run, const char* name,
                               lamina_array* array);

/* Lends an array for the run to fill. Frames arrive during the run and the rest
   at its end. It may overlap any input, but not itself or another output. */
lamina_error* lamina_run_output(lamina_run* run, const char* name,
                                const lamina_array* array);

/* The same in a GPU's memory, as for lamina_run_gpu_input. Any stream may use
   the values once the call that fills them has returned. */
lamina_error* lamina_run_gpu_output(lamina_run* run, const char* name,
                                    const lamina_array* array, int32_t gpu,
                                    void* stream);

/* Allocates the fields, runs the steps, fills the outputs and frees the fields.
   `observer` may be null. It is called on this thread several times a second,
   and after the last step. */
lamina_error* lamina_run_finish(lamina_run* run, lamina_observer observer,
                                void* context);

/* After lamina_run_finish: runs the adjoint and fills the gradients. It can be
   called again. Seeds that come after lamina_run_finish, and the arrays for
   gradients, serve one call. The tape lasts until lamina_run_free. */
lamina_error* lamina_run_pull(lamina_run* run, lamina_observer observer,
                              void* context);

/* These two let other processes run a survey's shots. The first runs one shot
   of a run that has been given no outputs. `outputs` names them in the order
   that the other run was given them, and ends with null. The results last until
   the run's next report. The second takes such results, and lamina_run_finish
   then runs only the shots that are left. */
lamina_error* lamina_run_shot(lamina_run* run, int64_t shot,
                              const char* const* outputs,
                              lamina_observer observer, void* context,
                              const void** results, size_t* bytes);
lamina_error* lamina_run_accept(lamina_run* run, const void* results,
                                size_t bytes);

/* Takes back the seeds and the arrays that were given for the next pull. A
   survey gives up all that it was lent, and ends. */
lamina_error* lamina_run_withdraw(lamina_run* run);

/* Gives text that lasts until the run's next report. `kind` is one of:
     explain, explain.json   what the compiler decided, at this run's sizes
     warnings.json           a list of diagnostics, to which finishing may add
     summary.json            how fast a finished run was
     limits.json             the same, with the machine's limits measured
     shots.json              a survey's `count`, `selected` and `stacked` inputs
     remaining.json          its unfinished shots; give the outputs first */
lamina_error* lamina_run_report(lamina_run* run, const char* kind,
                                const char** text);

void lamina_run_free(lamina_run* run);

/* For callers that do not use CUDA themselves: `data` gets the address of that
   many bytes on a GPU, which last until `memory` is freed. Freeing first waits
   for all work on the GPU. */
lamina_error* lamina_gpu_allocate(int32_t gpu, size_t bytes, void** data,
                                  lamina_gpu_memory** memory);
void lamina_gpu_free(lamina_gpu_memory* memory);

/* Copies an array from a GPU, as for lamina_run_gpu_input, to `values` on the
   host. They have its type, and are in C order. */
lamina_error* lamina_gpu_read(const lamina_array* array, int32_t gpu,
                              void* stream, void* values);

/* Draws an array as a PNG file, or as a movie if `path` ends in .gif. `options`
   is as for lamina_compile, with these keys:
     title, axis, index, transpose, frames, same_units, clip, colors, low, high
     fps                          a movie's frames per second
     label, origin, spacing       each repeated for every axis
     source, receiver             a point to mark, as in "source=500,20"
     sources, receivers, survey   a file of points to mark
     format, segy-bytes, ...      for those files, as in "format=survey=su" */
lamina_error* lamina_plot(const lamina_array* array, const char* path,
                          const char* const* options);

/* Opens an array of any format. The keys are those of lamina_run_file_as; shape
   and gather, as in `lamina convert`; and survey, which groups the traces of
   SEG-Y or SU into shots. Any number of threads may read the file. */
lamina_error* lamina_file_open(const char* path, const char* const* options,
                               lamina_file** file);

/* A JSON object that lives as long as `file`: its `shape`, `element_bytes` and
   `warnings`; `spacing`, `origin` and `dt`, with null for what it does not
   state; and a survey's `shots`, with their `record`, `source` and `traces`. */
const char* lamina_file_describe(const lamina_file* file);

/* Fills an array of that shape. */
lamina_error* lamina_file_read(const lamina_file* file,
                               const lamina_array* values);

/* Fills a shot's samples by traces, and its receivers by x, y and depth. Either
   may be null. */
lamina_error* lamina_file_shot(const lamina_file* file, int64_t shot,
                               const lamina_array* values,
                               const lamina_array* receivers);

void lamina_file_free(lamina_file* file);

/* Writes an array in any format. The keys are format, spacing, origin and dt,
   as in `lamina convert`. `geometry` is null, unless `values` are the samples
   by traces of a survey. It then has a row for each trace: its field record,
   and the x, y and depth of its source and of its receiver. */
lamina_error* lamina_write(const char* path, const lamina_array* values,
                           const lamina_array* geometry,
                           const char* const* options);

/* NOLINTEND(readability-identifier-naming) */
#ifdef __cplusplus
}
#endif

#endif /* LAMINA_API_C_LAMINA_H_ */
