#include "api/run/finite_check.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "api/names.h"
#include "api/run/half_fields.h"
#include "api/run/storage.h"
#include "ir/diagnostic.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

constexpr std::string_view kDomainRemedy =
    "look for a division by zero, or a log or sqrt of a negative value";

std::string Describe(const Variable& variable) {
  const std::string_view kind =
      variable.is_field()                 ? "field"
      : variable.kind == Kind::kArray     ? "array"
      : variable.kind == Kind::kReduction ? "reduction"
      : variable.kind == Kind::kSeries    ? "series"
      : variable.kind == Kind::kAttribute ? "attribute"
                                          : "point set";
  return absl::StrCat(kind, " '", variable.name, "'");
}

// Puts a likelier cause before `remedy` if the program has float16 fields. An
// overflow in one soon spreads, so it need not be `variable`.
std::string BlameStorage(const Variable& variable, const ir::Program& program,
                         std::string_view remedy) {
  const auto field = std::ranges::find(program.fields, ir::ScalarType::kFloat16,
                                       &ir::Field::storage);
  if (field == program.fields.end()) return std::string(remedy);
  const bool own = StoredType(variable, program) == ir::ScalarType::kFloat16;
  return absl::StrCat(
      "a likely cause is the storage=float16 of '",
      own ? variable.name : field->name,
      "', which overflows above 65504 and is zero below 3e-08: use "
      "storage=bfloat16 or other units. Otherwise, ",
      remedy);
}

ir::Location Declaration(const Variable& variable, const ir::Program& program) {
  if (variable.is_field()) return program.fields[variable.index].where;
  if (variable.kind == Kind::kReduction)
    return program.reductions[variable.index].where;
  if (variable.kind == Kind::kArray)
    return program.arrays[variable.index].where;
  if (variable.kind == Kind::kSeries)
    return program.series[variable.index].where;
  if (variable.kind == Kind::kAttribute)
    return program.attributes[variable.index].where;
  return program.points[variable.index].where;
}

absl::Status NotFinite(const Variable& variable, UncheckedSteps steps,
                       Storage& storage) {
  const ir::Program& program = storage.placed();
  const ir::Location where = Declaration(variable, program);
  if (steps.to == steps.start) {
    return ir::UserError(where,
                         absl::StrCat("the default value of ",
                                      Describe(variable), " is not finite"),
                         BlameStorage(variable, program, kDomainRemedy));
  }
  std::string remedy(kDomainRemedy);
  if (program.has_time) {
    remedy =
        absl::StrCat("the scheme may be unstable: try a --dt smaller than ",
                     storage.job().bindings.dt, ", or ", kDomainRemedy);
  }
  const std::vector<Variable> written = WrittenVariables(program);
  for (const Variable& other : DeclaredVariables(program)) {
    if (std::ranges::count(written, other) > 0) continue;
    LAMINA_ASSIGN_OR_RETURN(const bool finite, storage.IsFinite(other));
    if (finite) continue;
    remedy = absl::StrCat("the default value of ", Describe(other),
                          " is not finite: ", kDomainRemedy);
    break;
  }
  // Gathers and reductions are checked only at the end of the run.
  const int64_t since = variable.has_rows() ? steps.start : steps.from;
  return ir::UserError(
      where,
      absl::StrCat(Describe(variable), " stopped being finite between steps ",
                   since, " and ", steps.to),
      BlameStorage(variable, program, remedy));
}

}  // namespace

absl::Status CheckFinite(Storage& storage, UncheckedSteps steps,
                         bool with_rows) {
  std::vector<Variable> written = WrittenVariables(storage.placed());
  // A snapshot is seldom the cause, so the other variables are blamed first.
  std::ranges::stable_partition(
      written, [](const Variable& v) { return v.kind != Kind::kFrames; });
  for (const Variable& variable : written) {
    if (variable.has_rows() && !with_rows) continue;
    LAMINA_ASSIGN_OR_RETURN(const bool finite, storage.IsFinite(variable));
    if (!finite) return NotFinite(variable, steps, storage);
  }
  return absl::OkStatus();
}

absl::Status CheckHalfConstants(Storage& storage) {
  const ir::Program& program = storage.placed();
  const std::vector<Variable> written = WrittenVariables(program);
  for (const Variable& variable : DeclaredVariables(program)) {
    const ir::ScalarType stored = StoredType(variable, program);
    if (stored == variable.type || std::ranges::count(written, variable) > 0)
      continue;
    LAMINA_ASSIGN_OR_RETURN(const bool finite, storage.IsFinite(variable));
    if (!finite) return NotFinite(variable, {}, storage);
    if (stored != ir::ScalarType::kFloat16) continue;
    LAMINA_ASSIGN_OR_RETURN(const double largest, storage.Amplitude(variable));
    LAMINA_RETURN_IF_ERROR(
        CheckUnderflow(program.fields[variable.index], largest));
  }
  return absl::OkStatus();
}

}  // namespace lamina::api
