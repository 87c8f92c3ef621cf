#include "api/c/destination.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/execution.h"
#include "api/job.h"
#include "api/names.h"
#include "api/outputs/economies.h"
#include "api/outputs/selection.h"
#include "api/run/buffers.h"
#include "api/run/direct_copies.h"
#include "api/run/half_fields.h"
#include "api/run/lent_array.h"
#include "api/run/storage.h"
#include "io/array.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "runtime/lamina_abi.h"

namespace lamina::api::c {
namespace {

// An array has the same choices as a file of this name.
constexpr const char* kLike = "array.npy";
constexpr const char* kRemedy =
    "give it more bits, or use units that bring the values nearer to 1";

}  // namespace

absl::Status CheckForArrays(const Economies& economies,
                            const ir::Program& program) {
  std::vector<std::pair<std::string, std::string>> requests;
  const auto add = [&requests](const auto& entries) {
    for (const auto& entry : entries) requests.emplace_back(entry.first, kLike);
  };
  add(economies.steps);
  add(economies.regions);
  add(economies.bits);
  return CheckEconomies(economies, requests, program);
}

absl::StatusOr<Selection> SelectForArray(const Economies& economies,
                                         const Variable& variable,
                                         io::Indices whole,
                                         const ir::Program& program,
                                         const Job& job) {
  // An array replaces no input's file.
  const Job sizes = {.bindings = job.bindings, .keep_pad = job.keep_pad};
  return Select(economies, variable, kLike, whole, program, sizes);
}

Destination::Destination(std::string name, LentArray array, io::Box box)
    : name_(std::move(name)), array_(std::move(array)), box_(std::move(box)) {
  box_.shape = BoxOf(array_.buffer).shape;
}

absl::Status Destination::Check(const lamina_buffer& part) {
  if (array().element_bytes >= part.element_bytes) return absl::OkStatus();
  const lamina_buffer kept = Within(part, box_);
  if (array().element_bytes == sizeof(float))
    return CheckFitsFloat32(kept, name_, "the array to fill",
                            "give an array of float64");
  ForEachRowOf(kept, [this](const auto* row, int64_t length, int64_t stride) {
    for (int64_t i = 0; i < length; ++i)
      largest_ = std::max<double>(largest_, std::abs(row[i * stride]));
  });
  if (!FindNonFinite(kept, ir::ScalarType::kFloat16)) return absl::OkStatus();
  return ir::UserError(
      {},
      absl::StrCat(
          "'", name_, "' reaches ", largest_,
          ", but the array to fill holds float16, which ends at 65504"),
      kRemedy);
}

absl::Status Destination::Put(const lamina_buffer& part) const {
  const lamina_buffer kept = Within(part, box_);
  const auto copy = [&kept](const lamina_buffer& to) {
    CopyValues(kept, to);
    return absl::OkStatus();
  };
  if (io::ElementCount(Extents(kept)) == 0) return absl::OkStatus();
  return array_.Cut(BoxOf(kept)).Write([&copy](const lamina_buffer& to) {
    return to.element_bytes == 2
               ? FillHalves(to, ir::ScalarType::kFloat16, copy)
               : copy(to);
  });
}

absl::StatusOr<bool> Destination::TakeDirectly(
    Execution& execution, const Variable& variable,
    std::optional<int64_t> frame) const {
  Storage& storage = execution.storage();
  return FillDirectly(array_, {variable, box_, execution.Rows(), frame},
                      storage.placed(), storage.job(), storage.simulation());
}

std::optional<absl::Status> Destination::warning() const {
  if (largest_ == 0 || largest_ >= LeastPrecise(ir::ScalarType::kFloat16))
    return std::nullopt;
  return ir::UserError(
      {},
      absl::StrCat("'", name_, "' is at most ", largest_,
                   ", but the array to fill holds float16, which rounds that "
                   "to a multiple of 6e-08"),
      kRemedy);
}

}  // namespace lamina::api::c
