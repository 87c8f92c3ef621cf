// Runs a mode on one original cluster: flipping once, then each pass in order.
//
//   out = u.dx.dy   --- x,y --->   r0 = u.dx;  r1 = r0.dy;  out = r1
//   out = u.dx.dy   --- y,x --->   r0 = u.dx;  out = r0.dy      (not flipped)
//
// A pass sees only the consumer that the passes before it left, and none is
// retried.
#ifndef LAMINA_PASSES_EXTRACT_RUN_PASSES_H_
#define LAMINA_PASSES_EXTRACT_RUN_PASSES_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ir/cluster.h"
#include "ir/location.h"
#include "ir/name_supply.h"
#include "ir/program.h"
#include "passes/extract/context.h"
#include "passes/extract/register_probe.h"
#include "passes/extract/report.h"
#include "selectors/mode.h"

namespace lamina::passes {

// The threshold of a bare `automatic`: 512 threads fill a multiprocessor.
inline constexpr int kDefaultRegisterLimit = 128;

struct ClusterJob {
  int number = 0;
  std::vector<ir::Equation> equations = {};
  // Null for the compiler's own mode, which is `any` for as long as that takes
  // something, or `1pass` if it never does.
  const ir::Located<selectors::Mode>* mode = nullptr;
  bool flip = false;
};

struct ExtractedCluster {
  ir::Cluster cluster = {};
  ClusterReport report = {};
  std::vector<absl::Status> warnings = {};
};

absl::StatusOr<ExtractedCluster> RunPasses(const ClusterJob& job,
                                           const ExtractionContext& context,
                                           const RegisterProbe& probe,
                                           ir::NameSupply& names);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_RUN_PASSES_H_
