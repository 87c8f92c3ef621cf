#ifndef LAMINA_PASSES_EXTRACT_REGISTER_PROBE_H_
#define LAMINA_PASSES_EXTRACT_REGISTER_PROBE_H_

#include <functional>

#include "absl/status/statusor.h"
#include "ir/cluster.h"
#include "ir/target.h"

namespace lamina::passes {

// The CUDA assembler's figures for a cluster's consumer kernel. It is slow, so
// only thresholds and `automatic` call it, and never twice on one consumer. It
// may be empty on a CPU.
using RegisterProbe =
    std::function<absl::StatusOr<ir::KernelResources>(const ir::Cluster&)>;

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_REGISTER_PROBE_H_
