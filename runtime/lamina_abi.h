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
#define LAMINA_MAX_GAPS 4

enum lamina_result {
  LAMINA_OK = 0,
  LAMINA_BAD_ARGUMENT = 1, /* An unknown name, a bad size, a point outside. */
  LAMINA_NO_MEMORY = 2,
  LAMINA_HOST_FAILED = 3, /* A callback returned non-zero. */
  LAMINA_NOT_FINITE = 4,
  LAMINA_STOPPED = 5 /* No fault: `stop` ended the run. */
};

/* One time level of a field, an array, a point set's values or a reduction's.
   Element (i, j, ...) is at data[i*stride[0] + j*stride[1] + ...]. */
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
  /* A field's extent includes the grid's padding. */
  int64_t pad_before[3];
  int64_t pad_after[3];
  /* A field stored on regions leaves these indices out: along each axis, take
     from an index the size of every gap that lies before it. */
  int64_t gap_begin[3][LAMINA_MAX_GAPS];
  int64_t gap_size[3][LAMINA_MAX_GAPS];
} lamina_buffer;

/* What a program takes at run time. Lists are in order of declaration. */
typedef struct lamina_setup {
  int64_t shape[3]; /* Without padding. */
  double spacing[3];
  double origin[3];
  double dt;
  int64_t steps;   /* Rows of each point set's values. */
  int32_t threads; /* 0: OpenMP's default. */
  const double* parameters;
  const int64_t* point_counts;
  const double* const* coordinates; /* Points by axes, on the host. */
  /* For code that was generated for several processes: the box of the padded
     grid that this one holds. */
  int64_t part_offset[3];
  int64_t part_extent[3];
} lamina_setup;

/* What goes to and comes from one neighbouring process. The neighbours wrap
   around, and either size may be 0. */
typedef struct lamina_message {
  int32_t axis;
  int32_t side; /* 0: the neighbour before, 1: the one after. */
  void* send;   /* Both are in memory from `allocate`. */
  void* receive;
  int64_t send_bytes;
  int64_t receive_bytes;
} lamina_message;

enum lamina_reduction { LAMINA_SUM = 0, LAMINA_MIN = 1, LAMINA_MAX = 2 };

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
  /* May be null. It is called between the passes of a `repeat`, and non-zero
     abandons the step. */
  int (*poll)(void* context);
  /* Only code for several processes calls these. The messages have arrived when
     end_exchange returns. */
  int (*begin_exchange)(void* context, const lamina_message* messages,
                        int32_t count);
  int (*end_exchange)(void* context);
  /* Replaces host values by a lamina_reduction of them over the processes. */
  int (*reduce)(void* context, double* values, int64_t count,
                int32_t reduction);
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
  /* Runs the steps first <= n < last, from the last if time runs backward. */
  int (*advance)(lamina_state* state, int64_t first, int64_t last);
  /* LAMINA_NOT_FINITE if the newest level holds a NaN or an infinity. */
  int (*check_finite)(lamina_state* state, const char* name);
  /* Time spent in each kernel by advance. All zero for a CUDA program. */
  const double* (*kernel_seconds)(lamina_state* state);
  void (*destroy)(lamina_state* state);
  /* The step that advance ran last. */
  int64_t (*last_step)(lamina_state* state);
  /* How often each kernel inside a `repeat` has run; zero for the others. */
  const int64_t* (*kernel_passes)(lamina_state* state);
  /* Makes that point set move. `path` is steps by points by axes, and must last
     as long as the state. Call it before fill_default. */
  int (*move_points)(lamina_state* state, int32_t points, const double* path,
                     int64_t steps);
} lamina_program;

/* NOLINTEND(readability-identifier-naming) */
#ifdef __cplusplus
}
#endif

#endif /* LAMINA_RUNTIME_LAMINA_ABI_H_ */
