/* The interface between generated code and whatever runs it. C99. */
#ifndef LAMINA_RUNTIME_LAMINA_ABI_H_
#define LAMINA_RUNTIME_LAMINA_ABI_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(readability-identifier-naming): these are C names. */

/* Later versions only add members to the ends of structs, and read zero there
   as "not used". Zero each struct before filling it in. */
#define LAMINA_ABI_VERSION 1
#define LAMINA_MAX_RANK 8

enum lamina_result {
  LAMINA_OK = 0,
  LAMINA_BAD_ARGUMENT = 1, /* An unknown name, a bad size, a point outside. */
  LAMINA_NO_MEMORY = 2,
  LAMINA_HOST_FAILED = 3, /* A callback returned non-zero. */
  LAMINA_NOT_FINITE = 4
};

/* One time level of a field, an array, or a point set's values. Element
   (i, j, ...) is at data[i*stride[0] + j*stride[1] + ...]. */
typedef struct lamina_buffer {
  void* data; /* On the device, for a CUDA program. */
  /* 4 for float, 8 for double, and 2 for float16 or bfloat16: the top of the
     program's own header says which. */
  int32_t element_bytes;
  int32_t rank;
  int64_t extent[LAMINA_MAX_RANK]; /* The box that this process holds. */
  int64_t offset[LAMINA_MAX_RANK]; /* Where that box starts in the whole. */
  int64_t stride[LAMINA_MAX_RANK];
  int64_t halo_before[LAMINA_MAX_RANK]; /* The program's own: do not write. */
  int64_t halo_after[LAMINA_MAX_RANK];
} lamina_buffer;

/* What a program takes at run time. Lists are in order of declaration. */
typedef struct lamina_setup {
  int64_t shape[3];
  double spacing[3];
  double origin[3];
  double dt;
  int64_t steps;   /* Rows of each point set's values. */
  int32_t threads; /* 0: OpenMP's default. */
  const double* parameters;
  const int64_t* point_counts;
  const double* const* coordinates; /* Points by axes, on the host. */
} lamina_setup;

/* Device memory that a kernel copies boxes of. The fastest axis is first. */
typedef struct lamina_tensor {
  void* data;
  int32_t element_bytes; /* 4 for float, 8 for double. */
  uint64_t extent[3];
  uint64_t stride_bytes[2]; /* Of the second and third axes. */
  uint32_t box[3];
} lamina_tensor;

/* Memory and launches. Each int result is 0 for success. A CPU program calls
   only allocate and release. Copies and launches take effect in order. */
typedef struct lamina_host {
  void* context;
  /* Zeroed memory on a 256-byte boundary, or null. */
  void* (*allocate)(void* context, int64_t bytes);
  void (*release)(void* context, void* memory, int64_t bytes);
  int (*upload)(void* context, void* device, const void* host, int64_t bytes);
  int (*download)(void* context, void* host, const void* device, int64_t bytes);
  /* `kernel` indexes kernel_names. It need not have finished on return. */
  int (*launch)(void* context, int32_t kernel, const int64_t blocks[3],
                const int32_t threads[3], int32_t shared_bytes,
                void** arguments);
  /* Fills the CUtensorMap at `map`. Only a plan with copy=TENSOR calls it. */
  int (*encode_tensor_map)(void* context, const lamina_tensor* tensor,
                           void* map);
} lamina_host;

typedef struct lamina_state lamina_state;

/* Call create, write inputs through buffer, call fill_default in order of
   declaration for what has no input, then prepare, advance and destroy. Each
   int result is a lamina_result. */
typedef struct lamina_program {
  int32_t abi_version;
  int32_t kernel_count;
  const char* const* kernel_names;
  const lamina_setup* defaults; /* The values in the program's text. */

  /* How much create would allocate; a double, since it may be absurd. */
  double (*bytes_needed)(const lamina_setup* setup);
  /* With no host, the program allocates and launches by itself. */
  int (*create)(const lamina_setup* setup, const lamina_host* host,
                lamina_state** state);
  /* Level 0 is the newest and -1 the one before. It moves at each step. */
  int (*buffer)(lamina_state* state, const char* name, int32_t level,
                lamina_buffer* buffer);
  int (*fill_default)(lamina_state* state, const char* name);
  /* Computes what does not change in time. Call it again after changing an
     input or the setup, whose sizes must stay those given to create. */
  int (*prepare)(lamina_state* state, const lamina_setup* setup);
  /* Runs the steps first <= n < last. */
  int (*advance)(lamina_state* state, int64_t first, int64_t last);
  /* LAMINA_NOT_FINITE if the newest level holds a NaN or an infinity. */
  int (*check_finite)(lamina_state* state, const char* name);
  /* Time spent in each kernel by advance. All zero for a CUDA program. */
  const double* (*kernel_seconds)(lamina_state* state);
  void (*destroy)(lamina_state* state);
} lamina_program;

/* NOLINTEND(readability-identifier-naming) */
#ifdef __cplusplus
}
#endif

#endif /* LAMINA_RUNTIME_LAMINA_ABI_H_ */
