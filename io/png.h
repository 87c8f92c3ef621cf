#ifndef LAMINA_IO_PNG_H_
#define LAMINA_IO_PNG_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "io/output_file.h"

namespace lamina::io {

struct Color {
  uint8_t red = 0;
  uint8_t green = 0;
  uint8_t blue = 0;

  bool operator==(const Color&) const = default;
};

struct Image {
  int width = 0;
  int height = 0;
  std::vector<Color> pixels;  // Row by row, from the top.

  Color& at(int row, int column) { return pixels[row * width + column]; }
  Color at(int row, int column) const { return pixels[row * width + column]; }
};

// The caller commits `file`.
absl::Status WritePng(OutputFile& file, const Image& image);

}  // namespace lamina::io

#endif  // LAMINA_IO_PNG_H_
