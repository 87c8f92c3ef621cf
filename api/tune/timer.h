// Times a candidate's steps on the real device.
#ifndef LAMINA_API_TUNE_TIMER_H_
#define LAMINA_API_TUNE_TIMER_H_

#include "absl/status/statusor.h"
#include "api/job.h"
#include "api/tune/candidate.h"
#include "api/tune/judge.h"

namespace lamina::api::tune {

// The trial allocates the job's storage only while it runs.
absl::StatusOr<Trial> PrepareTiming(const Candidate& candidate, const Job& job);

}  // namespace lamina::api::tune

#endif  // LAMINA_API_TUNE_TIMER_H_
