// Where a job's points are, from the program's text and from inputs.
#ifndef LAMINA_API_RUN_POSITIONS_H_
#define LAMINA_API_RUN_POSITIONS_H_

#include "absl/status/status.h"
#include "api/job.h"
#include "ir/program.h"

namespace lamina::api {

// Where they are at step 0.
absl::Status TakeCoordinates(const ir::Program& program, Job& job);

// Where those that move are at each step, once the steps are settled.
absl::Status TakePaths(const ir::Program& program, Job& job);

}  // namespace lamina::api

#endif  // LAMINA_API_RUN_POSITIONS_H_
