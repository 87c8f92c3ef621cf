// The buffers in which a GPU keeps what depends on a reduction, so that the
// host need not wait for it. Each has one element.
#ifndef LAMINA_IR_DEVICE_SCALARS_H_
#define LAMINA_IR_DEVICE_SCALARS_H_

#include <string>
#include <string_view>

namespace lamina::ir {

// Of a reduction's latest value, or of a scalar. Kernels read it from there if
// the program has such a buffer.
inline std::string OnDevice(const std::string& scalar) {
  return scalar + ".on-device";
}

// One more than the step that `stop` has made the last, or 0. The kernels of
// any other step then do nothing.
inline constexpr std::string_view kStopFlag = "stop.flag";

}  // namespace lamina::ir

#endif  // LAMINA_IR_DEVICE_SCALARS_H_
