// The frames of one leaf of a run. Kernels write and read those of fields in
// place, unless a GPU's go to the host. The rest are copied at each step.
#ifndef LAMINA_API_GRADIENT_TAPE_H_
#define LAMINA_API_GRADIENT_TAPE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/gradient/options.h"
#include "api/gradient/page_pool.h"
#include "api/gradient/scratch_file.h"
#include "api/gradient/tape_plan.h"
#include "passes/adjoint/adjoint_programs.h"
#include "runtime/host/host_memory.h"
#include "runtime/simulation.h"

namespace lamina::api {

// The steps begin <= n < end, in either direction.
struct Steps {
  int64_t begin = 0, end = 0;
};

class Tape {
 public:
  // It takes `spare` if that has the same `layout`.
  static absl::StatusOr<Tape> Allocate(const std::vector<passes::Taped>& taped,
                                       runtime::Simulation& forward,
                                       const TapePlan& plan,
                                       const GradientOptions& options,
                                       std::vector<double> layout,
                                       std::optional<PagePool::Pages> spare);

  void StartLeaf(Steps leaf);
  // The most steps that can run at a time, from `next` on.
  int64_t MostSteps(int64_t next, bool backward) const;

  absl::Status BeforeWriting(Steps steps, runtime::Simulation& forward);
  absl::Status AfterWriting(Steps steps, runtime::Simulation& forward);
  absl::Status BeforeReading(Steps steps, runtime::Simulation& reverse);
  // Until the next of those calls, the simulation keeps its frames to itself.
  absl::Status EndLoan(runtime::Simulation& simulation) const;

  PagePool::Pages TakePages() && { return std::move(*pages_); }

 private:
  struct Track {
    std::string name;
    int64_t period = 1;
    bool lent = false;
    int element_bytes = 0;
    int64_t frame_bytes = 0, packed_bytes = 0;
    int64_t start = 0;   // In the pages, the file or the GPU's memory.
    int64_t window = 0;  // In `window_`.

    // The frames of those steps.
    Steps Frames(Steps steps) const {
      return {(steps.begin + period - 1) / period,
              (steps.end + period - 1) / period};
    }
  };

  Tape() = default;
  int64_t Place(const Track& track, int64_t frame) const {
    return track.start +
           (frame - track.Frames(leaf_).begin) * track.packed_bytes;
  }
  // Where the first of those frames lies as the programs hold it.
  char* Unpacked(const Track& track, Steps frames) const;

  std::vector<Track> tracks_;
  int bits_ = 0;
  int64_t window_frames_ = 0;
  std::optional<PagePool::Pages> pages_;
  std::optional<runtime::HostMemory> window_;
  // If not null, the lent tracks lie here. The forward simulation owns it.
  char* on_device_ = nullptr;
  int64_t device_bytes_ = 0;
  std::unique_ptr<ScratchFile> file_;
  std::vector<char> in_transit_;
  Steps leaf_, writing_;
  bool used_ = false, stale_ = false;
};

// Copies a field or an array to or from dense bytes.
absl::Status CopyOut(runtime::Simulation& simulation, const std::string& name,
                     char* bytes);
absl::Status CopyIn(runtime::Simulation& simulation, const std::string& name,
                    char* bytes);

struct DenseSize {
  int element_bytes = 0;
  int64_t bytes = 0;
};
absl::StatusOr<DenseSize> DenseSizeOf(runtime::Simulation& simulation,
                                      const std::string& name);

}  // namespace lamina::api

#endif  // LAMINA_API_GRADIENT_TAPE_H_
