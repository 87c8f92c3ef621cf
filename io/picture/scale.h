#ifndef LAMINA_IO_PICTURE_SCALE_H_
#define LAMINA_IO_PICTURE_SCALE_H_

#include <cmath>

namespace lamina::io::picture {

// The numbers at the two ends of an axis or a colour map, in either order. In
// long double, the range of a run that is blowing up cannot overflow.
struct Scale {
  long double start = 0;
  long double end = 0;
  bool logarithmic = false;  // `start` and `end` are powers of ten.

  // 0 at `start` and 1 at `end`.
  long double Fraction(long double value) const {
    const long double position = logarithmic ? std::log10(value) : value;
    if (start == end) return position == start ? 0.5 : position > start;
    return (position - start) / (end - start);
  }
};

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_SCALE_H_
