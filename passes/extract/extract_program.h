// Groups a program's equations into clusters and applies `cire-mode` to each.
//
//   out = interp(u.dx.dy, z)
//       --- x|y|z:stag,y|z:center,x|y|z:interp --->
//   r0 = u.dx;  r1 = r0.dy;  r2 = interp(r1, z);  out = r2
#ifndef LAMINA_PASSES_EXTRACT_EXTRACT_PROGRAM_H_
#define LAMINA_PASSES_EXTRACT_EXTRACT_PROGRAM_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ir/cluster.h"
#include "ir/program.h"
#include "ir/target.h"
#include "passes/extract/register_probe.h"  // IWYU pragma: export
#include "passes/extract/report.h"          // IWYU pragma: export

namespace lamina::passes {

struct ExtractedProgram {
  std::vector<ir::ClusteredStatement> statements = {};
  std::vector<ClusterReport> clusters = {};  // One for each ir::Cluster.
  std::vector<absl::Status> warnings = {};   // Made by ir::UserError.
};

absl::StatusOr<ExtractedProgram> ExtractProgram(const ir::Program& program,
                                                const ir::Target& target,
                                                const RegisterProbe& probe);

// The validation that ExtractProgram starts with, alone.
absl::Status CheckModes(const ir::Options& options, const ir::Target& target);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_EXTRACT_PROGRAM_H_
