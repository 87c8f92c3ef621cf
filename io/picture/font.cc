#include "io/picture/font.h"

#include <freetype/freetype.h>
#include <freetype/ftadvanc.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "io/picture/canvas.h"
#include "io/picture/font_file.h"
#include "io/picture/parts.h"
#include "io/png.h"

namespace lamina::io::picture {
namespace {

constexpr int kSideBearing = 1;  // Some glyphs lean beyond their advance.

struct Character {
  char32_t code;
  std::string_view bytes;
};

// Removes the first character of `text`, which must not be empty.
Character TakeCharacter(std::string_view& text) {
  const uint8_t lead = text[0];
  const int ones = std::countl_one(lead);
  char32_t code = lead & (0x7f >> ones);
  int length = 1;
  for (; length < ones && length < text.size() && (text[length] & 0xc0) == 0x80;
       ++length) {
    code = code << 6 | (text[length] & 0x3f);
  }
  const std::string_view bytes = text.substr(0, length);
  text.remove_prefix(length);

  // By the number of leading ones: anything less has a shorter encoding.
  constexpr char32_t kLeast[] = {0, 0x110000, 0x80, 0x800, 0x10000};
  if (ones > 4 || length < ones || code < kLeast[ones] || code > 0x10ffff ||
      (code >= 0xd800 && code <= 0xdfff)) {
    return {0xfffd, "\uFFFD"};
  }
  if (code < 0x20 || (code >= 0x7f && code < 0xa0)) return {' ', " "};
  return {code, bytes};
}

struct Line {
  struct Glyph {
    FT_UInt index;
    double left;
  };
  std::vector<Glyph> glyphs;
  double width = 0;
};

// Advances are not rounded to pixels, which would space small text unevenly.
Line Typeset(FT_Face face, std::string_view text) {
  const double scale = 1.0 * face->size->metrics.x_ppem / face->units_per_EM;
  Line line;
  FT_UInt previous = 0;
  while (!text.empty()) {
    const FT_UInt index = FT_Get_Char_Index(face, TakeCharacter(text).code);
    FT_Vector kerning = {};
    FT_Fixed advance = 0;
    FT_Get_Kerning(face, previous, index, FT_KERNING_UNSCALED, &kerning);
    FT_Get_Advance(face, index, FT_LOAD_NO_SCALE, &advance);
    line.glyphs.push_back({index, line.width + kerning.x * scale});
    line.width = line.glyphs.back().left + advance * scale;
    previous = index;
  }
  return line;
}

}  // namespace

Font::Font(int size) : size_(size) {
  // The font is part of the program, so no input can make these fail.
  const std::string_view file = FontFile();
  CHECK_EQ(FT_Init_FreeType(&library_), 0);
  CHECK_EQ(FT_New_Memory_Face(library_,
                              reinterpret_cast<const FT_Byte*>(file.data()),
                              file.size(), /*face_index=*/0, &face_),
           0);
  CHECK_EQ(FT_Set_Pixel_Sizes(face_, size, size), 0);
}

Font::~Font() { FT_Done_FreeType(library_); }

int Font::Width(std::string_view text) const {
  return std::ceil(Typeset(face_, text).width) + 2 * kSideBearing;
}

std::string Font::Shortened(std::string_view text, int width) const {
  std::vector<std::string_view> characters;
  while (!text.empty()) characters.push_back(TakeCharacter(text).bytes);
  const auto keeping = [&](int64_t count) {
    const int64_t tail = count / 3;
    std::string kept;
    for (int64_t i = 0; i < count - tail; ++i) kept += characters[i];
    if (count < characters.size()) kept += "…";
    for (int64_t i = tail; i > 0; --i) kept += characters.end()[-i];
    return kept;
  };

  // No more characters than pixels are tried, however long the text is.
  const int64_t most = std::min<int64_t>(characters.size(), std::max(width, 0));
  std::string best = keeping(most);
  if (Width(best) <= width) return best;
  best.clear();
  for (int64_t low = 0, high = most; low < high;) {
    const int64_t count = (low + high) / 2;
    if (std::string kept = keeping(count); Width(kept) <= width) {
      best = std::move(kept);
      low = count + 1;
    } else {
      high = count;
    }
  }
  return best;
}

void Font::Draw(Image& image, std::string_view text, Rect area,
                bool upward) const {
  constexpr double kDigitHeight = 0.73;  // Of the size, in DejaVu Sans.
  const int baseline = std::lround((height() + kDigitHeight * size_) / 2);
  const int length = upward ? area.height : area.width;
  const int thickness = upward ? area.width : area.height;
  for (const Line::Glyph& glyph : Typeset(face_, text).glyphs) {
    FT_Vector pen = {std::lround((kSideBearing + glyph.left) * 64), 0};
    FT_Set_Transform(face_, nullptr, &pen);
    if (FT_Load_Glyph(face_, glyph.index,
                      FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT) != 0) {
      continue;
    }
    const FT_Bitmap& bitmap = face_->glyph->bitmap;
    for (int i = 0; i < bitmap.rows; ++i) {
      for (int j = 0; j < bitmap.width; ++j) {
        const int down = baseline - face_->glyph->bitmap_top + i;
        const int along = face_->glyph->bitmap_left + j;
        if (down < 0 || down >= thickness || along < 0 || along >= length) {
          continue;
        }
        Blend(image, upward ? area.bottom() - 1 - along : area.top + down,
              area.left + (upward ? down : along), kInk,
              bitmap.buffer[i * bitmap.pitch + j] / 255.0);
      }
    }
  }
}

}  // namespace lamina::io::picture
