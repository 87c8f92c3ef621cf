// What extraction decided, in the form that `explain` prints.
#ifndef LAMINA_PASSES_EXTRACT_REPORT_H_
#define LAMINA_PASSES_EXTRACT_REPORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/cluster.h"
#include "ir/program.h"
#include "ir/target.h"

namespace lamina::passes {

// What one grid point of a cluster costs, producers included.
struct Estimate {
  int64_t flops = 0;  // Modelled.
  int64_t bytes = 0;  // Modelled traffic to and from main memory.
  // The consumer kernel's figures, if a threshold had them measured.
  std::optional<ir::KernelResources> resources = {};
};

struct PassReport {
  std::string selector;  // Canonical.
  std::vector<ir::Temporary> temporaries = {};
  std::vector<std::string> notes = {};
  Estimate after = {};
};

struct ClusterReport {
  std::string mode;         // Canonical.
  bool is_default = false;  // Whether the compiler chose the mode.
  std::vector<PassReport> passes = {};
  bool flipped = false;  // Whether flipping changed the order of any nest.
  std::vector<ir::Equation> consumer = {};
  Estimate before = {};  // After flipping, before the first pass.
};

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_REPORT_H_
