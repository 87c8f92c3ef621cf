// The default plans for grid stages.
#ifndef LAMINA_PASSES_AUTOPLAN_GRID_PLANS_H_
#define LAMINA_PASSES_AUTOPLAN_GRID_PLANS_H_

#include <vector>

#include "ir/program.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "passes/autoplan/plan_writer.h"

namespace lamina::passes {

// Threads take tiles that fit their L2 cache and stream them along x, with
// temporaries in rolling windows.
void WriteCpuGridPlan(const ir::Stage& stage,
                      const std::vector<ir::Stage>& producers,
                      const std::vector<ir::Buffer>& buffers,
                      const ir::Target& target, PlanWriter& plan);

// Blocks stream along x, with what is read along x in register queues, what is
// read across it in shared tiles, and temporaries in shared windows.
void WriteGpuGridPlan(const ir::Stage& stage,
                      const std::vector<ir::Stage>& producers,
                      const ir::Program& program,
                      const std::vector<ir::Buffer>& buffers,
                      const ir::Target& target, PlanWriter& plan);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_AUTOPLAN_GRID_PLANS_H_
