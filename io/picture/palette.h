// Chooses a colour map and its range.

#ifndef LAMINA_IO_PICTURE_PALETTE_H_
#define LAMINA_IO_PICTURE_PALETTE_H_

#include "absl/types/span.h"
#include "io/picture/options.h"
#include "io/picture/scale.h"
#include "io/png.h"

namespace lamina::io::picture {

struct Palette {
  Scale scale;
  absl::Span<const Color> stops;  // Evenly spaced.
  // The part of the map that the scale covers. A lopsided range uses less of
  // one side of a diverging map, so that zero stays white.
  double first = 0;
  double last = 1;
  // Whether some values are below the scale, and above it.
  bool clips_low = false;
  bool clips_high = false;

  // The colour at a fraction of the scale. NaN gives kNonFinite.
  Color At(double fraction) const;
};

Palette ChoosePalette(absl::Span<const double> values,
                      const PlotOptions& options);

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_PALETTE_H_
