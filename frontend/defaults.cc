#include "frontend/defaults.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/limits.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/status_macros.h"

namespace lamina::frontend {
namespace {

template <typename T>
absl::Status Store(const absl::StatusOr<T>& value, T& setting) {
  if (value.ok()) setting = *value;
  return value.status();
}

}  // namespace

std::string_view Default::what() const {
  constexpr std::array<std::string_view, 6> kNames = {"a parameter's default",
                                                      "the size of an axis",
                                                      "the spacing",
                                                      "the origin",
                                                      "dt",
                                                      "steps"};
  return kNames[static_cast<int>(of)];
}

double Default::Rounded(double number) const {
  // A quotient such as 1.1/0.1 passes its whole number by a rounding error.
  const double slack = std::min(1e-14 * std::abs(number), 1e-3);
  if (take == Take::kCeil) return std::ceil(number - slack);
  return take == Take::kFloor ? std::floor(number + slack) : number;
}

absl::Status Default::Apply(const ir::Program& program,
                            ir::Bindings& bindings) const {
  LAMINA_ASSIGN_OR_RETURN(
      double number,
      AsFinite(ir::Evaluate(value, program, bindings), what(), where));
  number = Rounded(number);
  switch (of) {
    case Of::kParameter:
      return Store<double>(number, bindings.parameters[index]);
    case Of::kShape:
      return Store(AsWhole(number, what(), 1, kMaxWhole, where),
                   bindings.shape[index]);
    case Of::kSpacing:
      return Store(AsPositive(number, what(), where), bindings.spacing[index]);
    case Of::kOrigin:
      return Store<double>(number, bindings.origin[index]);
    case Of::kDt:
      return Store(AsPositive(number, what(), where), bindings.dt);
    default:
      return Store(AsWhole(number, what(), 0, kMaxWhole, where),
                   bindings.steps);
  }
}

absl::StatusOr<int64_t> Period::StepsFor(const ir::Program& program,
                                         const ir::Bindings& bindings) const {
  return AsWhole(ir::Evaluate(value, program, bindings), what, 1, kMaxWhole,
                 where);
}

bool IsPointwise(ir::Expr node, const ir::Program& program) {
  if (node.op() != ir::Op::kRead) return node.op() != ir::Op::kStencil;
  return node.offset() == ir::Offset{} &&
         ir::Find(program.fields, node.name())->regions.empty();
}

absl::StatusOr<double> AsFinite(double value, std::string_view what,
                                ir::Location where) {
  if (std::isfinite(value)) return value;
  return ir::UserError(where, absl::StrCat(what, " is not a finite number"),
                       "check the defaults that it is computed from");
}

absl::StatusOr<double> AsPositive(double value, std::string_view what,
                                  ir::Location where) {
  if (value > 0) return value;
  return ir::UserError(where, absl::StrCat(what, " is ", value),
                       "it must be greater than zero");
}

absl::StatusOr<int64_t> AsWhole(double value, std::string_view what,
                                int64_t least, int64_t most,
                                ir::Location where) {
  // A quotient such as 0.3/0.1 misses its whole number by a rounding error.
  const double whole = std::round(value);
  if (std::abs(value - whole) <= 1e-14 * std::abs(whole) && whole >= least &&
      whole <= most) {
    return static_cast<int64_t>(whole);
  }
  return ir::UserError(
      where, absl::StrCat(what, " is ", value),
      absl::StrCat("it must be a whole number from ", least, " to ", most));
}

}  // namespace lamina::frontend
