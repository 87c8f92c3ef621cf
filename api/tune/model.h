// Predicts a step's time on a GPU that is not at hand.
#ifndef LAMINA_API_TUNE_MODEL_H_
#define LAMINA_API_TUNE_MODEL_H_

#include "absl/status/statusor.h"
#include "api/job.h"
#include "api/tune/candidate.h"

namespace lamina::api::tune {

// The sum of passes/schedule/gpu_model.h over the kernels of a step.
absl::StatusOr<double> PredictSeconds(const Candidate& candidate,
                                      const Job& job);

}  // namespace lamina::api::tune

#endif  // LAMINA_API_TUNE_MODEL_H_
