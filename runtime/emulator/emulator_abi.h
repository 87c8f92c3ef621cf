// The interface between the emulator and the kernels that it runs.
#ifndef LAMINA_RUNTIME_EMULATOR_EMULATOR_ABI_H_
#define LAMINA_RUNTIME_EMULATOR_EMULATOR_ABI_H_

// NOLINTBEGIN(readability-identifier-naming): named like the rest of the ABI.

// What the running thread sees. A call that finds a fault does not return.
struct lamina_emulator {
  int thread[3];
  int block[3];
  char* shared;
  bool reversed;  // Blocks and threads run from the last to the first.

  void* context;
  void (*barrier)(void* context, int line);
  void (*check_access)(void* context, const void* address, int bytes);
  void (*copy_async)(void* context, void* shared, const void* global,
                     int bytes);
  void (*commit_copies)(void* context);
  void (*wait_copies)(void* context, int pending);
  void (*copy_tensor)(void* context, void* shared, int bytes, const void* map,
                      const int first[3]);
  void (*wait_tensors)(void* context);
  // Null unless loads are being counted.
  void (*note_load)(void* context, const void* address, int bytes);
};

// Exported as lamina_emulated_NAME.
struct lamina_emulated_kernel {
  int max_threads;
  void (*run_thread)(const lamina_emulator* emulator, void** arguments);
};

// NOLINTEND(readability-identifier-naming)

#endif  // LAMINA_RUNTIME_EMULATOR_EMULATOR_ABI_H_
