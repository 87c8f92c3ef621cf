#include "api/run/growth_check.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <set>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/job.h"
#include "api/names.h"
#include "api/run/storage.h"
#include "io/array.h"
#include "ir/accesses.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"

namespace lamina::api {
namespace {

constexpr double kLeastGrowth = 1e6;

int64_t PointCount(const Variable& field, const Storage& storage) {
  return io::ElementCount(ShapeOf(field, storage.placed(),
                                  storage.job().bindings, /*padded=*/true));
}

// Whether it can be measured at a cost that the run does not notice. Reading a
// field from a GPU takes as long as some hundred steps.
bool IsWatched(const Variable& variable, const Storage& storage,
               int64_t steps) {
  if (variable.kind != Variable::Kind::kField) return false;
  const ir::Field& field = storage.placed().fields[variable.index];
  // A float16 soon overflows, and a field on regions is read through a copy.
  if (field.storage == ir::ScalarType::kFloat16 || !field.regions.empty())
    return false;
  return !storage.executable().program().runs_on_gpu() || steps >= 20'000 ||
         PointCount(variable, storage) <= 1 << 16;
}

template <typename Statement>
bool Has(const ir::Program& program) {
  return std::ranges::any_of(program.statements, [](const ir::Statement& s) {
    return std::holds_alternative<Statement>(s);
  });
}

// A wave that is only setting in is still no larger than its source.
absl::StatusOr<double> LargestSource(Storage& storage) {
  double largest = 0;
  for (const Variable& variable : DeclaredVariables(storage.placed())) {
    if (variable.kind != Variable::Kind::kPointValues ||
        !ir::IsInjected(variable.name, storage.placed()) ||
        ir::IsSampled(variable.name, storage.placed()))
      continue;
    LAMINA_ASSIGN_OR_RETURN(const double amplitude,
                            storage.Amplitude(variable));
    largest = std::max(largest, amplitude);
  }
  return largest;
}

// Whether it is a wave that its sources, though not silent, have left at rest.
absl::StatusOr<bool> IsUnreached(const Variable& field, Storage& storage) {
  const ir::Program& program = storage.placed();
  const Job& job = storage.job();
  const auto feeds = [&field](const ir::Statement& statement) {
    const auto* inject = std::get_if<ir::Inject>(&statement);
    return inject != nullptr && inject->target.name() == field.name;
  };
  if (program.fields[field.index].time_order < 2 ||
      job.bindings.first_step > 0 || job.later_rows > 0 ||
      std::ranges::none_of(program.statements, feeds))
    return false;
  LAMINA_ASSIGN_OR_RETURN(const double amplitude, storage.Amplitude(field));
  LAMINA_ASSIGN_OR_RETURN(const double source, LargestSource(storage));
  return amplitude == 0 && source > 0;
}

}  // namespace

GrowthCheck::GrowthCheck(const Storage& storage, int64_t steps,
                         int64_t multiple) {
  std::set<int64_t> wanted = {steps / 8, steps / 2, steps - steps / 16 - 1};
  // A stop can come at any step.
  for (int64_t step = 2; Has<ir::Stop>(storage.placed()) && step < steps;
       step += step / 2)
    wanted.insert(step);
  for (const int64_t step : wanted) {
    const int64_t due = std::max<int64_t>(step / multiple, 1) * multiple;
    if (due < steps && (due_.empty() || due > due_.back())) due_.push_back(due);
  }
  // With too few steps to compare, only a repeat can go far.
  if (due_.size() < 2)
    due_.assign(Has<ir::Repeat>(storage.placed()) ? 1 : 0, 0);
  if (due_.empty()) return;
  for (const Variable& variable : WrittenVariables(storage.placed())) {
    if (IsWatched(variable, storage, steps)) fields_.push_back(variable);
  }
}

int64_t GrowthCheck::next_due() const {
  return !fields_.empty() && amplitudes_.size() < due_.size()
             ? due_[amplitudes_.size()]
             : std::numeric_limits<int64_t>::max();
}

absl::Status GrowthCheck::Measure(Storage& storage) {
  std::vector<double>& amplitudes = amplitudes_.emplace_back();
  for (const Variable& field : fields_) {
    // A few planes of a large field are enough, since an instability spreads.
    const int64_t stride =
        std::clamp<int64_t>(PointCount(field, storage) >> 12, 1, 16);
    LAMINA_ASSIGN_OR_RETURN(amplitudes.emplace_back(),
                            storage.Amplitude(field, stride));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<absl::Status>> GrowthCheck::Finish(Storage& storage,
                                                              int64_t done) {
  std::vector<absl::Status> warnings;
  const size_t count = amplitudes_.size();
  if (count == 0 || (count == 1 && due_[0] > 0)) return warnings;
  LAMINA_RETURN_IF_ERROR(Measure(storage));
  const std::vector<double> last = amplitudes_.back();
  amplitudes_.pop_back();
  const bool at_rest =
      std::ranges::max(last) == 0 && !Has<ir::Stop>(storage.placed());
  for (size_t f = 0; f < fields_.size(); ++f) {
    if (at_rest) {
      LAMINA_ASSIGN_OR_RETURN(const bool unreached,
                              IsUnreached(fields_[f], storage));
      if (unreached) {
        warnings.push_back(ir::UserError(
            storage.placed().fields[fields_[f].index].where,
            absl::StrCat(
                "field '", fields_[f].name,
                "' is still zero everywhere, so its sources had no effect"),
            "they may lie on or above a free surface, or where their factor is "
            "zero"));
        return warnings;
      }
    }
    const auto rate_since = [&](size_t i) {
      return (std::log(last[f]) - std::log(amplitudes_[i][f])) /
             static_cast<double>(done - due_[i]);
    };
    for (size_t i = 0; i < std::max<size_t>(count - 1, 1); ++i) {
      const double earlier = amplitudes_[i][f];
      if (earlier == 0 || last[f] < kLeastGrowth * earlier ||
          rate_since(count - 1) < 0.75 * rate_since(i))
        continue;
      const ir::Program& program = storage.placed();
      LAMINA_ASSIGN_OR_RETURN(const double amplitude,
                              storage.Amplitude(fields_[f]));
      LAMINA_ASSIGN_OR_RETURN(const double source, LargestSource(storage));
      if (amplitude < 1000 * source) break;
      warnings.push_back(ir::UserError(
          program.fields[fields_[f].index].where,
          absl::StrFormat("field '%s' has grown %.0e times in the last %d "
                          "steps, to %.2g%s",
                          fields_[f].name, last[f] / earlier, done - due_[i],
                          amplitude, count > 1 ? ", and is still growing" : ""),
          absl::StrCat("the scheme may be unstable: try a --dt smaller than ",
                       storage.job().bindings.dt)));
      return warnings;
    }
  }
  return warnings;
}

}  // namespace lamina::api
