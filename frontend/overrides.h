#ifndef LAMINA_FRONTEND_OVERRIDES_H_
#define LAMINA_FRONTEND_OVERRIDES_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "ir/expr.h"

namespace lamina::frontend {

// Values that replace defaults in the text. Later defaults follow from them.
struct Overrides {
  std::map<std::string, double> parameters = {};
  std::optional<std::array<double, ir::kMaxAxes>> spacing = {};
  std::optional<double> dt = {};
  std::optional<int64_t> steps = {};
};

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_OVERRIDES_H_
