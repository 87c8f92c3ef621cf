#ifndef LAMINA_IO_PICTURE_FONT_FILE_H_
#define LAMINA_IO_PICTURE_FONT_FILE_H_

#include <string_view>

namespace lamina::io::picture {

// The bytes of DejaVuSans.ttf. The build generates the definition.
std::string_view FontFile();

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_FONT_FILE_H_
