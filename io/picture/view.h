// Chooses the values that a picture shows, from the array's shape alone.

#ifndef LAMINA_IO_PICTURE_VIEW_H_
#define LAMINA_IO_PICTURE_VIEW_H_

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "io/array.h"
#include "io/picture/options.h"

namespace lamina::io::picture {

struct View {
  std::vector<Box> boxes;         // One for each panel, all of one shape.
  std::vector<int> drawn_axes;    // Those that are long in a box: at most two.
  std::vector<int> sliced_axes;   // Long in the array, and held fixed.
  std::optional<int> frame_axis;  // The one that a contact sheet steps along.
};

// InvalidArgument if the options are bad or do not suit the shape.
absl::StatusOr<View> ChooseView(Indices shape, const PlotOptions& options);

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_VIEW_H_
