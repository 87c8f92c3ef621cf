/* Prints the gradients of half the squared gather, from generated source. */
#include <stdio.h>

#include "p_gradient.h"

static float* at(const lamina_buffer* b, int64_t i, int64_t j) {
  return (float*)b->data + i * b->stride[0] + j * b->stride[1];
}

static int input(void* context, const char* name, int32_t level, int64_t frame,
                 const lamina_buffer* b) {
  (void)context, (void)level, (void)frame;
  for (int64_t i = 0; i < b->extent[0]; ++i) {
    for (int64_t j = 0; j < b->extent[1]; ++j)
      *at(b, i, j) = name[0] == 'v' ? 1500 : i == 3;
  }
  return 0;
}

static int seed(void* context, const char* name, int32_t level, int64_t frame,
                const lamina_buffer* output, const lamina_buffer* b) {
  (void)context, (void)name, (void)level, (void)frame;
  for (int64_t i = 0; i < b->extent[0]; ++i) {
    for (int64_t j = 0; j < b->extent[1]; ++j) *at(b, i, j) = *at(output, i, j);
  }
  return 0;
}

static int gradient(void* context, const char* name, int32_t level,
                    int64_t frame, const lamina_buffer* b) {
  (void)context, (void)name, (void)level, (void)frame;
  for (int64_t i = 0; i < b->extent[0]; ++i) {
    for (int64_t j = 0; j < b->extent[1]; ++j) printf("%.9g\n", *at(b, i, j));
  }
  return 0;
}

int main(void) {
  const lamina_gradient_host host = {
      .input = input, .seed = seed, .gradient = gradient};
  return p_gradient(p_forward_program()->defaults, &host);
}
