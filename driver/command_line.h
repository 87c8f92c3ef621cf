#ifndef LAMINA_DRIVER_COMMAND_LINE_H_
#define LAMINA_DRIVER_COMMAND_LINE_H_

#include <optional>

#include "driver/request.h"

namespace lamina::driver {

// Fills in `request`. If there is nothing more to do, after --help, --version
// or a usage error, it has said so and gives the exit status.
std::optional<int> ParseCommandLine(int argc, const char* const* argv,
                                    Request& request);

}  // namespace lamina::driver

#endif  // LAMINA_DRIVER_COMMAND_LINE_H_
