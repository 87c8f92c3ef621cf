#include "io/png.h"

#include <png.h>

#include <string>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "io/output_file.h"

namespace lamina::io {

absl::Status WritePng(OutputFile& file, const Image& image) {
  static_assert(sizeof(Color) == PNG_IMAGE_PIXEL_SIZE(PNG_FORMAT_RGB));
  CHECK_EQ(image.pixels.size(), image.width * image.height);
  png_image png = {.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(image.width),
                   .height = static_cast<png_uint_32>(image.height),
                   .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (!png_image_write_to_memory(&png, bytes.data(), &size,
                                 /*convert_to_8_bit=*/0, image.pixels.data(),
                                 /*row_stride=*/0, /*colormap=*/nullptr)) {
    return absl::InternalError(
        absl::StrCat("cannot encode '", file.path(), "': ", png.message));
  }
  return file.Write({bytes.data(), size});
}

}  // namespace lamina::io
