#include "io/picture/coordinates.h"

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "io/array.h"
#include "io/picture/figure.h"
#include "io/picture/numbers.h"
#include "io/picture/options.h"
#include "io/picture/view.h"

namespace lamina::io::picture {
namespace {

PlotAxis AxisOf(int axis, const PlotOptions& options) {
  PlotAxis described = options.axes.empty() ? PlotAxis{} : options.axes[axis];
  // Only an axis of length 1 may come without a spacing.
  if (!std::isfinite(described.spacing) || described.spacing == 0) {
    described.spacing = 1;
  }
  return described;
}

std::string LabelOf(int axis, const PlotOptions& options) {
  const std::string label = AxisOf(axis, options).label;
  return label.empty() ? absl::StrCat("axis ", axis) : label;
}

// "y (m)" and "500" give "y = 500 m".
std::string Equation(std::string_view label, std::string_view number) {
  const size_t open = label.rfind(" (");
  if (open == std::string_view::npos || !label.ends_with(')')) {
    return absl::StrCat(label, " = ", number);
  }
  return absl::StrCat(label.substr(0, open), " = ", number, " ",
                      label.substr(open + 2, label.size() - open - 3));
}

// Where each box of `view` starts on `axis`.
std::vector<std::string> Positions(const View& view, int axis,
                                   const PlotOptions& options) {
  const PlotAxis described = AxisOf(axis, options);
  const long double spacing = described.spacing;
  std::vector<long double> positions;
  positions.reserve(view.boxes.size());
  for (const Box& box : view.boxes) {
    positions.push_back(described.origin + box.first[axis] * spacing);
  }
  return RoundedTexts(positions, std::abs(spacing));
}

}  // namespace

Ruler RulerOf(int axis, int64_t length, const PlotOptions& options) {
  const PlotAxis described = AxisOf(axis, options);
  const long double origin = described.origin;
  // A lone sample has no extent, and gets one tick.
  const long double spacing = length > 1 ? described.spacing : 0;
  return {
      .label = LabelOf(axis, options),
      .scale = {origin - spacing / 2, origin + (length - 0.5) * spacing},
      .whole = origin == std::floor(origin) && spacing == std::floor(spacing)};
}

std::string TitleOf(const View& view, const PlotOptions& options) {
  std::vector<std::string> places;
  places.reserve(view.sliced_axes.size());
  for (const int axis : view.sliced_axes) {
    places.push_back(
        Equation(LabelOf(axis, options), Positions(view, axis, options)[0]));
  }
  return absl::StrCat(options.title,
                      options.title.empty() || places.empty() ? "" : " at ",
                      absl::StrJoin(places, ", "));
}

std::vector<std::string> CaptionsOf(const View& view,
                                    const PlotOptions& options) {
  if (!view.frame_axis) return {};
  const int axis = *view.frame_axis;
  const PlotAxis described = AxisOf(axis, options);
  const bool is_numbered = described.label.empty() && described.origin == 0 &&
                           described.spacing == 1;
  std::vector<std::string> captions = Positions(view, axis, options);
  for (std::string& caption : captions) {
    caption = is_numbered ? absl::StrCat("frame ", caption)
                          : Equation(LabelOf(axis, options), caption);
  }
  return captions;
}

}  // namespace lamina::io::picture
