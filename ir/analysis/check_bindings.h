// The refusals that have to wait for run-time values.
#ifndef LAMINA_IR_ANALYSIS_CHECK_BINDINGS_H_
#define LAMINA_IR_ANALYSIS_CHECK_BINDINGS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "ir/bindings.h"
#include "ir/program.h"

namespace lamina::ir {

// The longest axis of a grid, an array or a nest. An index with its halo and
// padding then fits 32 bits.
inline constexpr int64_t kMaxExtent = (int64_t{1} << 31) - (1 << 16) - 1;

// How far beyond the domain, in cells, rounding may ever put a point.
inline constexpr double kMaxPointSlack = 0.25;

// A UserError for the first of these that `bindings` brings about:
//
//  - a shape, spacing, origin, time step, step count or parameter out of range;
//  - a region bound or a size that is not a whole number;
//  - a point outside the domain, which is [0, n - 1] in cells, or [0, n] if all
//    the fields that its set injects into or samples are periodic;
//  - an equation that reads, at another point, a sample that it also writes;
//  - a subscript beyond its array, or strides that overlap.
//
// A user's program may not read past a mirror's image of the far end either. An
// adjoint does, where its other factors are zero.
absl::Status CheckBindings(const Program& program, const Bindings& bindings,
                           bool checks_mirrors = true);

}  // namespace lamina::ir

#endif  // LAMINA_IR_ANALYSIS_CHECK_BINDINGS_H_
