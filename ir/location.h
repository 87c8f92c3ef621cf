#ifndef LAMINA_IR_LOCATION_H_
#define LAMINA_IR_LOCATION_H_

namespace lamina::ir {

// A run of bytes in the program's text.
struct Location {
  int offset = -1;
  int length = 0;
  bool known() const { return offset >= 0; }
};

// A value and the place that gave it.
template <typename T>
struct Located {
  T value = {};
  Location where = {};
};

}  // namespace lamina::ir

#endif  // LAMINA_IR_LOCATION_H_
