// The stages that write default values, in float64.
//
//   field u(time_order=2) = sin(x) + t   --->   u = sin(x), u.backward = sin(x)
#ifndef LAMINA_PASSES_STAGES_DEFAULT_VALUES_H_
#define LAMINA_PASSES_STAGES_DEFAULT_VALUES_H_

#include <vector>

#include "ir/program.h"
#include "ir/stage.h"

namespace lamina::passes {

// One entry for each field, point set and array; with no stage if it is zero.
// Declares the positions of points that they read in `buffers`.
std::vector<ir::DefaultValue> DefaultValues(const ir::Program& program,
                                            std::vector<ir::Buffer>& buffers);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_STAGES_DEFAULT_VALUES_H_
