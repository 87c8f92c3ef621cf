#ifndef LAMINA_PASSES_STAGES_CLUSTER_STAGES_H_
#define LAMINA_PASSES_STAGES_CLUSTER_STAGES_H_

#include "ir/cluster.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "passes/simplify/variation.h"

namespace lamina::passes {

// Appends a cluster's producers and consumer, and declares its temporaries.
// Those that a time loop would not change go to `prepare`, and `variations`
// learns that they are fixed.
void AddClusterStages(const ir::Cluster& cluster, int number,
                      const ir::Program& program, Variations& variations,
                      ir::StagedProgram& staged);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_CLUSTER_STAGES_H_
