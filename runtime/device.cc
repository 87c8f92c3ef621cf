#include "runtime/device.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/diagnostic.h"

namespace lamina::runtime {
namespace {

template <typename T>
std::string Box(const std::array<T, 3>& sides) {
  return absl::StrJoin(sides, " x ");
}

template <typename T>
bool Fits(const std::array<T, 3>& sides, const std::array<T, 3>& limits) {
  for (int axis = 0; axis < 3; ++axis) {
    if (sides[axis] < 1 || sides[axis] > limits[axis]) return false;
  }
  return true;
}

}  // namespace

absl::Status CheckLaunch(const KernelLaunch& launch, const LaunchLimits& limits,
                         std::string_view name) {
  if (!Fits(launch.blocks, limits.blocks)) {
    return ir::UserError(
        {},
        absl::StrCat("kernel '", name, "' needs ", Box(launch.blocks),
                     " blocks, but the GPU allows ", Box(limits.blocks)),
        "use a smaller shape or larger tiles, or run with --target cpu");
  }
  const auto [x, y, z] = launch.threads;
  if (!Fits(launch.threads, limits.threads) ||
      x * y * z > limits.block_threads) {
    return ir::UserError(
        {},
        absl::StrCat("kernel '", name, "' has blocks of ", Box(launch.threads),
                     " threads, but can have at most ", limits.block_threads,
                     ", within ", Box(limits.threads)),
        "use smaller tiles");
  }
  if (launch.shared_bytes < 0 || launch.shared_bytes > limits.shared_bytes) {
    return ir::UserError(
        {},
        absl::StrCat("kernel '", name, "' needs ", launch.shared_bytes,
                     " bytes of shared memory, but the GPU allows ",
                     limits.shared_bytes),
        "use smaller tiles or fewer shared caches");
  }
  return absl::OkStatus();
}

std::string FormatBytes(double bytes) {
  constexpr std::array kUnits = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return absl::StrFormat("%.4g %s", bytes, kUnits[unit]);
}

}  // namespace lamina::runtime
