// Lays out and draws everything in a picture but the data.

#ifndef LAMINA_IO_PICTURE_FIGURE_H_
#define LAMINA_IO_PICTURE_FIGURE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/picture/palette.h"
#include "io/picture/parts.h"
#include "io/picture/scale.h"
#include "io/png.h"

namespace lamina::io::picture {

struct Ruler {
  std::string label;
  Scale scale;         // Starts at the left, or at the top.
  bool whole = false;  // Ticks keep to integers.
};

struct FigureContents {
  std::string title;
  // One for each panel of a contact sheet. With none, there is one panel.
  std::vector<std::string> captions;
  Ruler across;
  Ruler down;
  double aspect = 1;  // A panel's width over its height, from 1/8 to 8.
  bool grid = false;  // Faint rules at the ticks.
  std::optional<Palette> color_bar;
  std::string note;
  int64_t non_finite_count = 0;
};

struct Figure {
  Image image;
  PictureParts parts;
};

// The margins are measured from the text, so nothing overlaps or is cut off.
Figure DrawFigure(const FigureContents& contents);

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_FIGURE_H_
