// Defaults that are written with other settings, as in `time(dt=0.5*h_x)`.
#ifndef LAMINA_FRONTEND_DEFAULTS_H_
#define LAMINA_FRONTEND_DEFAULTS_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ir/bindings.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/program.h"

namespace lamina::frontend {

struct Default {
  enum class Of { kParameter, kShape, kSpacing, kOrigin, kDt, kSteps };
  Of of = Of::kParameter;
  int index = 0;  // The parameter, or the axis.
  ir::Expr value = {};
  ir::Location where = {};
  // What it takes of `value`. For kMin and kMax, that is a grid expression.
  enum class Take { kValue, kCeil, kFloor, kMin, kMax };
  Take take = Take::kValue;
  // It depends on the values of fields, so it comes after all that do not.
  bool late = false;

  bool is_extreme() const { return take == Take::kMin || take == Take::kMax; }
  // What messages call it.
  std::string_view what() const;
  // Its ceiling or floor, if it takes one.
  double Rounded(double number) const;
  // Works it out from `bindings`, and stores it there. Not for an extreme.
  absl::Status Apply(const ir::Program& program, ir::Bindings& bindings) const;
};

// The count of an `every` or a `save` that follows the settings.
struct Period {
  ir::Expr value;
  std::string_view what;
  ir::Location where = {};
  int64_t steps = 1;  // What the placed program has.

  absl::StatusOr<int64_t> StepsFor(const ir::Program& program,
                                   const ir::Bindings& bindings) const;
};

// Whether an extreme can take this node: it reads no other point, and no field
// that is stored on regions.
bool IsPointwise(ir::Expr node, const ir::Program& program);

// These give back a value of their kind, and refuse any other.
absl::StatusOr<double> AsFinite(double value, std::string_view what,
                                ir::Location where);
absl::StatusOr<double> AsPositive(double value, std::string_view what,
                                  ir::Location where);
absl::StatusOr<int64_t> AsWhole(double value, std::string_view what,
                                int64_t least, int64_t most,
                                ir::Location where);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_DEFAULTS_H_
