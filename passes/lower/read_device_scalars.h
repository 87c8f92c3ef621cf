// Has a function load the scalars that the GPU keeps, and do nothing in a step
// that comes after `stop`: see ir/device_scalars.h.
//
//   u[x] = c0*u[x]   --->   if stop.flag is 0, or step + 1
//                             let c0 = c0.on-device[0]
//                             u[x] = c0*u[x]
#ifndef LAMINA_PASSES_LOWER_READ_DEVICE_SCALARS_H_
#define LAMINA_PASSES_LOWER_READ_DEVICE_SCALARS_H_

#include "ir/module.h"

namespace lamina::passes {

ir::Function ReadDeviceScalars(ir::Function function, const ir::Module& module);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_LOWER_READ_DEVICE_SCALARS_H_
