#include "runtime/cuda/architecture.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/diagnostic.h"
#include "ir/target.h"

namespace lamina::runtime {
namespace {

struct Architecture {
  int compute_capability;
  int64_t shared_kibibytes;  // The most for one block.
  int multiprocessors;       // Of a large card.
};

constexpr Architecture kArchitectures[] = {
    {70, 96, 80},    {72, 96, 8},     {75, 64, 40},   {80, 163, 108},
    {86, 99, 84},    {87, 163, 16},   {89, 99, 142},  {90, 227, 132},
    {100, 227, 148}, {103, 227, 148}, {110, 227, 20}, {120, 99, 170},
    {121, 99, 48}};

}  // namespace

absl::StatusOr<ir::Target> ParseArchitecture(std::string_view name) {
  std::vector<std::string> names;
  for (const Architecture& known : kArchitectures) {
    names.push_back(absl::StrCat("sm_", known.compute_capability));
    if (names.back() == name) {
      return ir::Target{.kind = ir::TargetKind::kCuda,
                        .cores = known.multiprocessors,
                        .compute_capability = known.compute_capability,
                        .shared_bytes = known.shared_kibibytes << 10};
    }
  }
  return ir::UserError({},
                       absl::StrCat("unknown GPU architecture '", name, "'"),
                       absl::StrCat("--arch takes ", absl::StrJoin(names, ", "),
                                    "; an A100 is sm_80 and an H100 is sm_90"));
}

}  // namespace lamina::runtime
