#ifndef LAMINA_DRIVER_PLOT_COMMAND_H_
#define LAMINA_DRIVER_PLOT_COMMAND_H_

#include "absl/status/statusor.h"
#include "driver/request.h"
#include "io/plot.h"

namespace lamina::driver {

// Draws the .npy or SEG-Y file that `lamina plot` names.
absl::StatusOr<io::Plot> PlotFile(const Request& request);

}  // namespace lamina::driver

#endif  // LAMINA_DRIVER_PLOT_COMMAND_H_
