#ifndef LAMINA_DRIVER_COMMANDS_H_
#define LAMINA_DRIVER_COMMANDS_H_

#include "driver/request.h"

namespace lamina::driver {

// Carries out a request, reports on it and gives the exit status.
int Execute(Request request);

}  // namespace lamina::driver

#endif  // LAMINA_DRIVER_COMMANDS_H_
