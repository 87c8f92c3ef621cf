// Chooses the round numbers to mark on an axis.
//
//   -5 to 4005, on 1000 pixels   --->   0, 500, 1000, ..., 4000

#ifndef LAMINA_IO_PICTURE_TICKS_H_
#define LAMINA_IO_PICTURE_TICKS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "io/picture/scale.h"

namespace lamina::io::picture {

struct Tick {
  int pixel;  // From the start of the scale.
  std::string text;
};

// Multiples of 1, 2 or 5 times a power of ten, from the lowest, whose texts do
// not touch. `extent` gives the pixels that a text takes along the axis.
// `whole` keeps to integers, as an axis that counts must.
std::vector<Tick> ChooseTicks(const Scale& scale, int pixels, bool whole,
                              absl::FunctionRef<int(std::string_view)> extent);

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_TICKS_H_
