#include "io/plot.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "io/array.h"
#include "io/draw.h"
#include "io/npy.h"
#include "io/png.h"

namespace lamina::io {
namespace {

constexpr int64_t kMaxValuesShown = int64_t{1} << 28;

// The axes that a picture has to show.
std::vector<int> LongAxes(Indices shape) {
  std::vector<int> axes;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) axes.push_back(axis);
  }
  return axes;
}

template <typename... Pieces>
absl::Status Refusal(Indices shape, const Pieces&... reason) {
  return absl::InvalidArgumentError(absl::StrCat(
      "cannot plot an array of shape ", ShapeText(shape), ": ", reason...));
}

absl::StatusOr<Box> ChooseBox(Indices shape, const PlotOptions& options) {
  if (!(options.clip_percentile > 50 && options.clip_percentile <= 100)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the clip percentile must be above 50 and at most 100, "
                     "not ",
                     options.clip_percentile));
  }
  if (ElementCount(shape) == 0) return Refusal(shape, "it has no values");

  Box box = Box::Whole(shape);
  const std::vector<int> long_axes = LongAxes(shape);
  const bool must_slice = long_axes.size() > 2;
  if (must_slice || options.axis || options.index) {
    const int axis = options.axis.value_or(must_slice ? long_axes[1] : 1);
    if (axis < 0 || axis >= shape.size()) {
      return Refusal(shape, "it has no axis ", axis,
                     " to slice; axes count from 0");
    }
    const int64_t index = options.index.value_or(shape[axis] / 2);
    if (index < 0 || index >= shape[axis]) {
      return Refusal(shape, "index ", index, " is outside axis ", axis,
                     "; choose one from 0 to ", shape[axis] - 1);
    }
    box.first[axis] = index;
    box.shape[axis] = 1;
  }
  if (LongAxes(box.shape).size() > 2) {
    return Refusal(shape, "a slice of it has more than two axes; save a part");
  }
  if (ElementCount(box.shape) > kMaxValuesShown) {
    return Refusal(shape, "a picture shows at most ", kMaxValuesShown,
                   " values; save a part");
  }
  return box;
}

// A quarter turn: what ran to the right runs down, and up becomes right.
Image TurnedClockwise(const Image& image) {
  Image turned{image.height, image.width, image.pixels};
  for (int i = 0; i < image.height; ++i) {
    for (int j = 0; j < image.width; ++j) {
      turned.at(j, image.height - 1 - i) = image.at(i, j);
    }
  }
  return turned;
}

// `values` are those of `box`, in C order.
Plot Render(Box box, const std::vector<double>& values,
            const PlotOptions& options) {
  const std::vector<int> axes = LongAxes(box.shape);
  Drawing drawing;
  if (axes.size() < 2) {
    drawing = DrawLine(values);
    if (options.transpose) drawing.image = TurnedClockwise(drawing.image);
  } else {
    MatrixAxis down{box.shape[axes[0]], box.shape[axes[1]]};
    MatrixAxis across{box.shape[axes[1]], 1};
    if (options.transpose) std::swap(down, across);
    drawing = DrawColorMap(values, down, across, options.clip_percentile);
  }
  return {.image = std::move(drawing.image),
          .shown = std::move(box),
          .low = drawing.low,
          .high = drawing.high,
          .non_finite_count = std::ranges::count_if(
              values, [](double value) { return !std::isfinite(value); })};
}

}  // namespace

absl::StatusOr<Plot> RenderPlot(const Array& array,
                                const PlotOptions& options) {
  const absl::StatusOr<Box> box = ChooseBox(array.shape, options);
  if (!box.ok()) return box.status();
  const std::vector<int64_t> strides = DenseStrides(array.shape);
  const double* start = array.values.data() + Offset(box->first, strides);
  const int64_t length = box->shape.empty() ? 1 : box->shape.back();
  std::vector<double> values;
  ForEachRow(box->shape, [&](Indices position) {
    const double* row = start + Offset(position, strides);
    values.insert(values.end(), row, row + length);
    return true;
  });
  return Render(*box, values, options);
}

absl::StatusOr<Plot> RenderPlot(const NpyReader& file,
                                const PlotOptions& options) {
  const absl::StatusOr<Box> box = ChooseBox(file.shape(), options);
  if (!box.ok()) return box.status();
  std::vector<double> values(ElementCount(box->shape));
  const absl::Status status =
      file.ReadInto(*box, values.data(), DenseStrides(box->shape));
  if (!status.ok()) return status;
  return Render(*box, values, options);
}

}  // namespace lamina::io
