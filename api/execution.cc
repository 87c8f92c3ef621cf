#include "api/execution.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/buffers.h"
#include "api/executable.h"
#include "api/half_fields.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/pacer.h"
#include "api/preflight.h"
#include "api/stopwatch.h"
#include "api/summary.h"
#include "io/array.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "passes/pipeline.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

// The interval at which an observer is called, when chunks are shorter.
constexpr double kObserverSeconds = 0.1;

constexpr std::string_view kDomainRemedy =
    "look for a division by zero, or a log or sqrt of a negative value";

std::string Describe(const Variable& variable) {
  const std::string_view kind = variable.kind == Kind::kField   ? "field"
                                : variable.kind == Kind::kArray ? "array"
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
  if (variable.kind == Kind::kField)
    return program.fields[variable.index].where;
  if (variable.kind == Kind::kArray)
    return program.arrays[variable.index].where;
  return program.points[variable.index].where;
}

}  // namespace

absl::StatusOr<Execution> Execution::Start(const Executable& executable,
                                           const Job& job) {
  const Stopwatch setup;
  LAMINA_RETURN_IF_ERROR(Preflight(executable.program(), job).status());
  Execution execution(executable, job);
  LAMINA_ASSIGN_OR_RETURN(execution.simulation_, executable.Allocate(job));
  for (const Variable& variable : DeclaredVariables(execution.placed())) {
    LAMINA_RETURN_IF_ERROR(execution.Fill(variable));
  }
  LAMINA_RETURN_IF_ERROR(execution.CheckHalfConstants());
  LAMINA_RETURN_IF_ERROR(execution.simulation_->Prepare());
  const Stopwatch check;
  LAMINA_RETURN_IF_ERROR(execution.CheckFinite(/*with_points=*/false));
  execution.first_check_seconds_ = check.Seconds();
  execution.timing_.setup_seconds = setup.Seconds();
  return execution;
}

absl::Status Execution::Fill(const Variable& variable) {
  const Input* every_level = job_.InputFor(variable);
  if (every_level == nullptr) {
    LAMINA_RETURN_IF_ERROR(simulation_->FillDefault(variable.name));
  }
  for (Variable at = variable; -at.level < LevelCount(variable, placed());
       --at.level) {
    const Input* input = job_.InputFor(at);
    if (input == nullptr) input = every_level;
    if (input == nullptr) continue;
    const ir::ScalarType stored = StoredType(at, placed());
    const auto copy = [&](const lamina_buffer& buffer) {
      return input->CopyTo(buffer, stored);
    };
    LAMINA_RETURN_IF_ERROR(
        simulation_->Write(at.name, at.level, [&](const lamina_buffer& buffer) {
          return buffer.element_bytes == 2 ? FillHalves(buffer, stored, copy)
                                           : copy(buffer);
        }));
  }
  return absl::OkStatus();
}

// A coefficient that does not fit can leave every result finite, and wrong.
absl::Status Execution::CheckHalfConstants() {
  const std::vector<Variable> written = WrittenVariables(placed());
  for (const Variable& variable : DeclaredVariables(placed())) {
    const ir::ScalarType stored = StoredType(variable, placed());
    if (stored == variable.type || std::ranges::count(written, variable) > 0)
      continue;
    LAMINA_ASSIGN_OR_RETURN(const bool finite, IsFinite(variable));
    if (!finite) return NotFinite(variable);
    if (stored != ir::ScalarType::kFloat16) continue;
    LAMINA_RETURN_IF_ERROR(Visit(variable, [&](const lamina_buffer& values) {
      return CheckUnderflow(placed().fields[variable.index], values);
    }));
  }
  return absl::OkStatus();
}

absl::StatusOr<Summary> Execution::Finish(const Observer& observer) {
  const int64_t steps = job_.bindings.steps;
  const double earlier_seconds = timing_.run_seconds;
  const passes::Compilation* compiled = executable_.compilation();
  const int64_t pass = compiled != nullptr && compiled->module.tiles
                           ? compiled->module.tiles->steps
                           : 1;
  Pacer pacer(first_check_seconds_);
  double observed_at = earlier_seconds - kObserverSeconds;
  const Stopwatch loop;
  while (done_ < steps) {
    if (pacer.CheckIsDue()) {
      const Stopwatch check;
      LAMINA_RETURN_IF_ERROR(CheckFinite(/*with_points=*/false));
      pacer.Checked(check.Seconds());
    }
    // Only whole passes of a tiled loop run at full speed.
    const int64_t count =
        std::min((pacer.NextChunk() + pass - 1) / pass * pass, steps - done_);
    const Stopwatch chunk;
    LAMINA_RETURN_IF_ERROR(simulation_->Advance(done_, done_ + count));
    pacer.Advanced(count, chunk.Seconds());
    done_ += count;
    timing_.run_seconds = earlier_seconds + loop.Seconds();

    const bool recent = timing_.run_seconds - observed_at < kObserverSeconds;
    if (!observer || (recent && done_ < steps)) continue;
    observed_at = timing_.run_seconds;
    if (!observer({.done = done_, .steps = steps, .seconds = observed_at})) {
      return absl::CancelledError(
          absl::StrCat("cancelled after ", done_, " of ", steps, " steps"));
    }
  }
  LAMINA_RETURN_IF_ERROR(CheckFinite(/*with_points=*/true));
  timing_.kernels = simulation_->KernelTimes();
  return Summarize(executable_, job_, timing_);
}

absl::StatusOr<bool> Execution::IsFinite(const Variable& variable) {
  if (executable_.compilation() != nullptr) {
    return simulation_->IsFinite(variable.name);
  }
  // The interpreter's float64 can hold what the program's type cannot.
  bool finite = true;
  LAMINA_RETURN_IF_ERROR(Visit(variable, [&](const lamina_buffer& buffer) {
    finite = !FindNonFinite(buffer, variable.type);
    return absl::OkStatus();
  }));
  return finite;
}

absl::Status Execution::CheckFinite(bool with_points) {
  for (const Variable& variable : WrittenVariables(placed())) {
    if (variable.kind == Kind::kPointValues && !with_points) continue;
    LAMINA_ASSIGN_OR_RETURN(const bool finite, IsFinite(variable));
    if (!finite) return NotFinite(variable);
  }
  finite_until_ = done_;
  return absl::OkStatus();
}

absl::Status Execution::NotFinite(const Variable& variable) {
  const ir::Location where = Declaration(variable, placed());
  if (done_ == 0) {
    return ir::UserError(where,
                         absl::StrCat("the default value of ",
                                      Describe(variable), " is not finite"),
                         BlameStorage(variable, placed(), kDomainRemedy));
  }
  std::string remedy(kDomainRemedy);
  if (placed().has_time) {
    remedy =
        absl::StrCat("the scheme may be unstable: try a --dt smaller than ",
                     job_.bindings.dt, ", or ", kDomainRemedy);
  }
  const std::vector<Variable> written = WrittenVariables(placed());
  for (const Variable& other : DeclaredVariables(placed())) {
    if (std::ranges::count(written, other) > 0) continue;
    LAMINA_ASSIGN_OR_RETURN(const bool finite, IsFinite(other));
    if (finite) continue;
    remedy = absl::StrCat("the default value of ", Describe(other),
                          " is not finite: ", kDomainRemedy);
    break;
  }
  // Point values are looked at only at the end.
  const int64_t since = variable.kind == Kind::kPointValues ? 0 : finite_until_;
  return ir::UserError(
      where,
      absl::StrCat(Describe(variable), " stopped being finite between steps ",
                   since, " and ", done_),
      BlameStorage(variable, placed(), remedy));
}

absl::Status Execution::Visit(const Variable& variable,
                              const runtime::Simulation::Visitor& take) {
  if (variable.kind != Kind::kCoordinates) {
    return simulation_->Read(
        variable.name, variable.level, [&](const lamina_buffer& buffer) {
          if (buffer.element_bytes != 2) return take(buffer);
          return TakeHalves(buffer, StoredType(variable, placed()),
                            variable.type, take);
        });
  }
  return take(DenseBuffer(job_.bindings.coordinates[variable.index].data(),
                          sizeof(double),
                          ShapeOf(variable, placed(), job_.bindings)));
}

absl::StatusOr<io::Array> Execution::Read(std::string_view name) {
  LAMINA_ASSIGN_OR_RETURN(const Variable variable,
                          FindVariable(name, placed()));
  io::Array array;
  LAMINA_RETURN_IF_ERROR(Visit(variable, [&](const lamina_buffer& buffer) {
    array = ToArray(buffer);
    return absl::OkStatus();
  }));
  return array;
}

}  // namespace lamina::api
