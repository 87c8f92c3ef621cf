// What a caller chooses about a gradient.
#ifndef LAMINA_API_GRADIENT_OPTIONS_H_
#define LAMINA_API_GRADIENT_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lamina::api {

// In bytes.
struct Budget {
  double memory = 0;    // For the whole process.
  double resident = 0;  // Of that, in use already.
  std::optional<double> disk = {};
  std::optional<double> device = {};  // Of the GPU, if the target is one.
};

struct GradientOptions {
  // Spelled as inputs and parameters are.
  std::vector<std::string> wrt = {};
  // The outputs that can have seeds.
  std::vector<std::string> of = {};
  // Bytes for the whole process, or on its GPU. Absent: most of what is free.
  std::optional<double> memory = {};
  std::string scratch = {};  // A folder that the tape may go to.
  // These two make the gradient approximate.
  int64_t every = 1;
  int tape_bits = 0;  // 8 or 16. With 0, values are taped as they are.
  // Whether the tape's pages are kept for the next gradient. The system can
  // take them back at any time.
  bool keep_pages = false;
  // For one of several gradients that share the machine. Absent: it is
  // measured.
  std::optional<Budget> budget = {};
};

}  // namespace lamina::api

#endif  // LAMINA_API_GRADIENT_OPTIONS_H_
