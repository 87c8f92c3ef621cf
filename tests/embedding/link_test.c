/* Two libraries of one program link together, and each keeps its own flags. It
   launches nothing, so it also runs for CUDA with no GPU. */
#include <stdio.h>

#include "tests/embedding/decay.h"
#include OTHER_HEADER

int main(void) {
  const lamina_setup* plain = decay_program()->defaults;
  const lamina_setup* other = OTHER_PROGRAM()->defaults;
  if (plain->shape[0] == 8 && other->shape[0] == 100 &&
      OTHER_PROGRAM()->bytes_needed(other) > 4 * 100 * 200)
    return 0;
  fprintf(stderr, "the sides are %d and %d\n", (int)plain->shape[0],
          (int)other->shape[0]);
  return 1;
}
