// Prints the function that runs the three programs of a gradient.
#ifndef LAMINA_CODEGEN_PRINT_GRADIENT_H_
#define LAMINA_CODEGEN_PRINT_GRADIENT_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/codegen.h"
#include "ir/module.h"

namespace lamina::codegen {

// The members are those of `wiring` in prelude/gradient.inc, in their order. An
// empty name stands for null.
struct GradientWiring {
  struct Link {
    std::string name, origin, source = {};
    int level = 0, ahead = 0, set = -2;
  };
  struct Output {
    std::string name;
    int level;
    bool has_rows;
    std::vector<int> profile;
  };
  struct Taped {
    std::string name;
    int64_t period;
    int repeat;
  };
  struct Relay {
    std::string name, to;
    int repeat;
    bool from_row;
  };
  struct Frames {
    std::string name;
    int64_t period;
    bool is_given, is_output, is_asked;
    std::string adjoint = {}, sum = {};
  };
  struct Part {
    std::string name;
    int level;
    std::string part = {}, times = {};
    bool in_reverse = false, is_parameter = false;
    std::vector<int> profile = {};
  };
  std::vector<Link> forward = {}, reverse = {}, finish = {};
  std::vector<Output> outputs = {};
  std::vector<Taped> tape = {};
  std::vector<Relay> relays = {};
  std::vector<Frames> frames = {};
  std::vector<Part> gradients = {};
  std::vector<std::string> feedback = {};
  std::vector<int> repeats = {};
  std::string grid_field = {};
  std::array<int, 3> least_shape = {}, most_shape = {};
  std::optional<double> memory = {};
  bool backward = false, can_stop = false;
  int real_bytes = 4, axes = 0, sets = 0;
};

// STEM_gradient.h and .cc. They need what GenerateGradientPart makes of `name`
// with _forward, _reverse and _finish added.
std::vector<File> GenerateGradientFiles(const GradientWiring& wiring,
                                        std::string_view name);

// As GenerateFiles, with the further calls that a tape needs.
std::vector<File> GenerateGradientPart(const ir::Module& module,
                                       std::string_view name);

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_PRINT_GRADIENT_H_
