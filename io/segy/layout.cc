#include "io/segy/layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "io/array.h"

namespace lamina::io {
namespace {

// Other readers take the count as unsigned, but the interval as signed.
constexpr int kMaxSamples = UINT16_MAX;
constexpr int kMaxInterval = INT16_MAX;

// Lowers `scale`, a power of ten, until `value` fits.
void Fit(double value, int& scale) {
  while (scale > 0 && !(std::abs(value) * scale <= INT32_MAX)) scale /= 10;
}

// Allows for an interval that has been through a float.
bool HasWholeInterval(const SegyLayout& layout) {
  const int field = segy::IntervalField(layout);
  return field > 0 &&
         std::abs(layout.interval_seconds * 1e6 - field) <= 1e-7 * field;
}

std::string Fault(const SegyLayout& layout) {
  const std::vector<int64_t>& shape = layout.shape;
  if (shape.empty() || shape.size() > 3 || ElementCount(shape) == 0) {
    return absl::StrCat(
        "SEG-Y holds one to three axes and at least one sample, but the shape "
        "is ",
        ShapeText(shape), "; write a .npy file instead");
  }
  const int64_t traces = ElementCount(shape) / shape.back();
  CHECK(layout.receivers.empty() || layout.receivers.size() == traces);
  CHECK(layout.spacing.empty() || (layout.spacing.size() == shape.size() &&
                                   layout.origin.size() == shape.size()));
  const bool gather = layout.spacing.empty() && (layout.interval_seconds != 0 ||
                                                 !layout.receivers.empty());

  if (shape.back() > kMaxSamples) {
    return absl::StrCat(
        "a SEG-Y trace holds at most ", kMaxSamples, " samples, not ",
        shape.back(), "; ",
        gather ? "choose a longer interval with --resample NAME=SECONDS, or "
               : "",
        "write a .npy file");
  }
  if (traces > INT32_MAX) {
    return absl::StrCat("SEG-Y numbers at most ", INT32_MAX, " traces, not ",
                        traces, "; write a .npy file instead");
  }
  if (gather && !HasWholeInterval(layout)) {
    return absl::StrFormat(
        "a SEG-Y sample interval is a whole number of microseconds from 1 to "
        "%d, "
        "but this one is %.9g (times are taken as seconds); choose another "
        "with "
        "--resample NAME=SECONDS, or write a .npy file",
        kMaxInterval, layout.interval_seconds * 1e6);
  }
  const segy::Scales scales = segy::ChooseScales(layout);
  if (scales.horizontal == 0 || scales.vertical == 0) {
    return absl::StrCat(
        "its coordinates are too large: SEG-Y holds up to ", INT32_MAX,
        "; use larger units or a nearer origin, or write a .npy file");
  }
  return "";
}

}  // namespace

absl::Status CheckSegyLayout(std::string_view path, const SegyLayout& layout) {
  const std::string fault = Fault(layout);
  if (fault.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("cannot write '", path, "': ", fault));
}

namespace segy {

int IntervalField(const SegyLayout& layout) {
  const double value =
      std::round(layout.spacing.empty() ? layout.interval_seconds * 1e6
                                        : layout.spacing.back() * 1e3);
  return value >= 1 && value <= kMaxInterval ? static_cast<int>(value) : 0;
}

Scales ChooseScales(const SegyLayout& layout) {
  Scales scales{.horizontal = 10000,
                .vertical = 10000};  // The standard's finest.
  const auto fit = [&](const std::array<double, 3>& position) {
    Fit(position[0], scales.horizontal);
    Fit(position[1], scales.horizontal);
    Fit(position[2], scales.vertical);
  };
  std::ranges::for_each(layout.receivers, fit);
  if (layout.source) fit(*layout.source);
  for (int axis = 0; axis + 1 < layout.spacing.size(); ++axis) {
    Fit(layout.origin[axis], scales.horizontal);
    Fit(layout.origin[axis] + (layout.shape[axis] - 1) * layout.spacing[axis],
        scales.horizontal);
  }
  return scales;
}

}  // namespace segy
}  // namespace lamina::io
