// Where things are in a picture.

#ifndef LAMINA_IO_PICTURE_PARTS_H_
#define LAMINA_IO_PICTURE_PARTS_H_

#include <string>
#include <vector>

namespace lamina::io {

// In pixels. `right()` and `bottom()` are just outside it.
struct Rect {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  int right() const { return left + width; }
  int bottom() const { return top + height; }
};

struct PictureText {
  enum class Role {
    kTitle,
    kCaption,
    kAcrossLabel,
    kAcrossTick,
    kDownLabel,
    kDownTick,
    kBarTick,
    kNote,
  };

  Role role;
  std::string text;  // As drawn, so perhaps shortened.
  Rect area;
};

struct PictureParts {
  std::vector<Rect> panels;  // The data's area, or one for each frame.
  Rect color_bar;            // Empty if there is none.
  std::vector<PictureText> texts;
};

}  // namespace lamina::io

#endif  // LAMINA_IO_PICTURE_PARTS_H_
