// What the compiler decided, as plain data. Sizes are those of one job.
#ifndef LAMINA_API_EXPLAIN_H_
#define LAMINA_API_EXPLAIN_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "api/job.h"
#include "api/program.h"
#include "api/report/summary.h"
#include "ir/kernel.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "passes/extract/report.h"
#include "passes/model/occupancy.h"
#include "passes/model/traffic.h"
#include "passes/pipeline.h"

namespace lamina::api {

// In the order of ir::Buffer::Role.
inline constexpr std::array<std::string_view, 9> kBufferRoleNames = {
    "field",       "temporary", "hoisted",   "profile", "point_values",
    "point_table", "array",     "reduction", "partial"};

struct Explanation {
  struct Temporary {
    std::string name;
    std::string expr;
  };

  struct Pass {
    std::string selector;
    std::vector<Temporary> temporaries = {};
    std::vector<std::string> notes = {};
    passes::Estimate after = {};
  };

  struct Cluster {
    std::string mode;
    bool default_mode = false;
    bool flipped = false;
    passes::Estimate before = {};
    std::vector<Pass> passes = {};
    std::vector<std::string> consumer = {};
  };

  struct Launch {
    ir::KernelResources resources = {};  // With dynamic shared memory too.
    std::array<int, 3> block = {};
    int threads = 0;
    double blocks = 0;
    passes::Occupancy occupancy = {};
    // The kernel whose launch runs it, which may be itself. The resources are
    // those of the whole launch.
    std::string leader = {};
  };

  struct Kernel {
    std::string name;
    std::string phase;  // "step", "prepare" or "default".
    std::optional<int> cluster = {};
    std::vector<std::string> equations = {};
    passes::Traffic traffic = {};
    double points = 0;
    std::string plan = {};  // Empty for a kernel that takes no plan.
    bool default_plan = true;
    std::optional<Launch> launch = {};  // For CUDA.
  };

  struct Cache {
    std::string kernel;
    ir::Cache decided;
    std::vector<double> shape = {};
    double copies = 1;
    double fills = 1;
    double bytes = 0;
  };

  struct Buffer {
    std::string name;
    ir::Buffer::Role role = ir::Buffer::Role::kField;
    ir::ScalarType type = ir::ScalarType::kFloat32;
    int slots = 1;
    bool in_place = false;  // The new time level overwrites the oldest.
    ir::Halo reach = {};
    double bytes = 0;
  };

  // One round of messages between neighbouring ranks.
  struct Exchange {
    std::vector<ir::Transfer> transfers = {};
    bool overlaps = false;
    int64_t every = 1;
    double bytes = 0;  // That the rank with the most neighbours receives.
    int messages = 0;  // Likewise.
  };

  // What one process holds.
  struct Rank {
    std::vector<int64_t> shape = {};  // Of its part of the padded grid.
    double bytes = 0;
  };

  // An output. A picture has no type or bytes, and points with no coordinates
  // have no bytes.
  struct File {
    std::string name;
    std::string path;
    std::vector<int64_t> shape = {};
    std::optional<ir::ScalarType> type = {};
    std::optional<double> bytes = {};
  };

  struct Gradient {
    std::vector<std::string> wrt = {}, of = {};
    std::vector<std::string> taped = {};
    std::vector<std::string> adjoint = {};  // One step of the reverse run.
    std::vector<std::string> finish = {};   // What follows its last.
    std::vector<Kernel> kernels = {};       // Of that step.
    TapeSummary tape = {};
    int64_t steps = 0;
    int64_t leaf_steps = 0;   // That are taped at a time.
    double memory_bytes = 0;  // Of one process, with the tape.
    double budget_bytes = 0;
  };

  // The rest of the explanation is that of its largest shot.
  struct Survey {
    int64_t count = 0, selected = 0;
    int64_t largest = 0;
    std::vector<std::string> varying = {};  // Inputs.
    bool shares_model = false;
  };

  ir::Target target = {};
  ir::ScalarType dtype = ir::ScalarType::kFloat32;
  std::vector<int64_t> shape = {};
  std::vector<Cluster> clusters = {};
  std::vector<Kernel> kernels = {};  // Of one step, in order.
  // On a GPU: those of a step in which every kernel runs, and each repeat once.
  int launches = 0;
  std::vector<Kernel> setup_kernels = {};
  std::vector<Cache> caches = {};
  ir::Halo halo = {};
  std::vector<Buffer> buffers = {};
  double scratch_bytes = 0;  // For all the CPU threads.
  double memory_bytes = 0;
  std::vector<int> topology = {};  // Empty for one rank.
  std::vector<Exchange> exchanges = {};
  std::optional<Gradient> gradient = {};
  std::optional<Survey> survey = {};
  std::vector<Rank> ranks = {};  // Of very many, only the first.
  std::vector<File> files = {};  // The caller fills them in, from FileSizes.

  double disk_bytes() const {
    double bytes = 0;
    for (const File& file : files) bytes += file.bytes.value_or(0);
    return bytes;
  }
};

// It needs NVRTC for CUDA, and never a host compiler or a GPU.
absl::StatusOr<Explanation> Explain(const Program& program,
                                    const passes::Compilation& compilation,
                                    const Job& job);

std::string ToText(const Explanation& explanation);

// `FIRST_MAJOR`, `LAST_MAJOR` or the strides, as a plan spells them.
std::string LayoutText(const ir::Layout& layout);

}  // namespace lamina::api

#endif  // LAMINA_API_EXPLAIN_H_
