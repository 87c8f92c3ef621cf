// One line of UTF-8 text, set in the embedded font by FreeType. A byte that is
// not UTF-8 is drawn as U+FFFD, and a control character as a space.

#ifndef LAMINA_IO_PICTURE_FONT_H_
#define LAMINA_IO_PICTURE_FONT_H_

#include <freetype/freetype.h>

#include <string>
#include <string_view>

#include "io/picture/parts.h"
#include "io/png.h"

namespace lamina::io::picture {

// Lengths are in pixels. For one thread at a time.
class Font {
 public:
  explicit Font(int size);
  Font(const Font&) = delete;
  Font& operator=(const Font&) = delete;
  ~Font();

  // Digits are centred in a line of this height.
  int height() const { return size_ * 4 / 3; }
  int Width(std::string_view text) const;

  // Valid UTF-8 no wider than `width`. An ellipsis replaces the middle, since
  // the end often holds a unit or a position.
  std::string Shortened(std::string_view text, int width) const;

  // Marks nothing outside `area`. Text that is `upward` reads from its bottom.
  void Draw(Image& image, std::string_view text, Rect area, bool upward) const;

 private:
  int size_;
  FT_Library library_ = nullptr;
  FT_Face face_ = nullptr;
};

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_FONT_H_
