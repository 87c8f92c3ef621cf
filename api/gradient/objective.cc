#include "api/gradient/objective.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/files/trace_positions.h"
#include "api/gradient/subject.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/run/buffers.h"
#include "api/run/half_fields.h"
#include "io/array.h"
#include "ir/accesses.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/communicator.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

int64_t FrameOf(const Variable& output, const lamina_buffer& part) {
  return output.kind == Variable::Kind::kFrames ? part.offset[0] : 0;
}

absl::StatusOr<io::Array> ValuesAt(const Input& input, const Variable& output,
                                   const lamina_buffer& part) {
  const io::Box box = BoxOf(part);
  io::Array values = {box.shape,
                      std::vector<double>(io::ElementCount(box.shape))};
  LAMINA_RETURN_IF_ERROR(
      input.CopyTo(DenseBuffer(values), output.type,
                   io::Indices(box.first).first(input.shape().size())));
  return values;
}

absl::Status WrongShape(const Input& values,
                        const std::vector<int64_t>& shape) {
  return ir::UserError(
      {},
      absl::StrCat(values.Label(), " has shape ", io::ShapeText(values.shape()),
                   ", but that output has shape ", io::ShapeText(shape)),
      "give one value for each of the output's; --steps and --resample set a "
      "gather's length and interval");
}

// Traces are taken in their file's order. Its positions may be in another frame
// than the run's, but if they are the same ones, the order must be too.
absl::Status CheckTraceOrder(const Input& gather, const Variable& points,
                             int axes, const Job& job) {
  if (gather.segy() == nullptr) return absl::OkStatus();
  absl::StatusOr<std::vector<double>> stated = StatedPositions(gather, axes);
  std::vector<double> own = job.bindings.coordinates[points.index];
  if (!stated.ok() || AgreeAsHeaders(*stated, own)) return absl::OkStatus();
  std::ranges::sort(*stated);
  std::ranges::sort(own);
  if (!AgreeAsHeaders(*stated, own)) return absl::OkStatus();
  return ir::UserError(
      {},
      absl::StrCat(gather.Label(), " has its traces at the points of '",
                   points.name, "', but in another order"),
      absl::StrCat("take the positions from it too, with --survey ",
                   gather.path()));
}

}  // namespace

absl::Status Objective::Add(Kind kind, const Input& values,
                            const ir::Program& program, const Job& job) {
  LAMINA_ASSIGN_OR_RETURN(const Variable output,
                          FindVariable(values.name(), program));
  if (output.kind == Variable::Kind::kCoordinates)
    return ir::UserError(
        {}, absl::StrCat("'", values.name(), "' has no derivative"),
        "name the points' values");
  if (output.is_table())
    return ir::UserError({},
                         absl::StrCat("'", values.name(), "' is only an input"),
                         "name what the program writes");
  LAMINA_ASSIGN_OR_RETURN(Input arranged, Arrange(values, output, program));
  LAMINA_ASSIGN_OR_RETURN(arranged, GiveShape(arranged, output, program, job));
  if (output.kind == Variable::Kind::kPointValues)
    LAMINA_RETURN_IF_ERROR(CheckInterval(arranged, output, job));
  const std::vector<int64_t> shape = OutputShape(output, program, job);
  std::vector<int64_t> given = arranged.shape();
  if (output.kind == Variable::Kind::kPointValues && given.size() == 1)
    given.push_back(1);
  const bool may_be_cut =
      (output.has_rows() || output.kind == Variable::Kind::kFrames) &&
      !program.backward && ir::CanStop(program);
  if (may_be_cut && !given.empty() && given[0] < shape[0]) given[0] = shape[0];
  if (given != shape) return WrongShape(arranged, shape);
  if (output.kind == Variable::Kind::kPointValues)
    LAMINA_RETURN_IF_ERROR(
        CheckTraceOrder(values, output, program.grid.axes, job));
  terms_.push_back({kind, output, arranged});
  return absl::OkStatus();
}

bool Objective::Has(const Variable& output) const {
  return std::ranges::count(terms_, output, &Term::output) > 0;
}

absl::Status Objective::CheckRows(const Variable& output,
                                  const std::vector<int64_t>& shape) const {
  for (const Term& term : terms_) {
    if (term.output == output && !shape.empty() &&
        term.values.shape()[0] < shape[0])
      return WrongShape(term.values, shape);
  }
  return absl::OkStatus();
}

absl::Status Objective::See(const Variable& output, const lamina_buffer& part) {
  std::vector<int64_t> reached = BoxOf(part).shape;
  if (!reached.empty()) reached[0] += part.offset[0];
  LAMINA_RETURN_IF_ERROR(CheckRows(output, reached));
  for (Term& term : terms_) {
    if (term.output != output) continue;
    LAMINA_ASSIGN_OR_RETURN(io::Array given,
                            ValuesAt(term.values, output, part));
    double* next = given.values.data();
    const bool observed = term.kind == Kind::kObserved;
    ForEachRowOf(part, [&](const auto* row, int64_t length, int64_t stride) {
      double sum = 0;
      for (int64_t i = 0; i < length; ++i, ++next) {
        const double value = row[i * stride];
        if (observed) *next = value - *next;
        sum += *next * (observed ? 0.5 * *next : value);
      }
      term.sum += sum;
    });
    term.largest = std::max(term.largest.value_or(0),
                            LargestMagnitude(DenseBuffer(given)));
    if (observed) term.residuals[FrameOf(output, part)] = std::move(given);
  }
  return absl::OkStatus();
}

absl::StatusOr<double> Objective::Value(runtime::Communicator* world) const {
  double divided = 0, whole = 0;
  for (const Term& term : terms_)
    (term.output.is_field() ? divided : whole) += term.sum;
  if (world != nullptr)
    LAMINA_RETURN_IF_ERROR(world->Reduce({&divided, 1}, LAMINA_SUM));
  return divided + whole;
}

absl::StatusOr<double> Objective::LargestSeed() const {
  double largest = 0;
  for (const Term& term : terms_) {
    largest = std::max(largest, term.largest.value_or(0));
    const std::vector<int64_t>& shape = term.values.shape();
    const int64_t frames =
        term.output.kind == Variable::Kind::kFrames ? shape.front() : 1;
    lamina_buffer part = DenseBuffer(nullptr, sizeof(double), shape);
    if (term.output.kind == Variable::Kind::kFrames) part.extent[0] = 1;
    for (; !term.largest && part.offset[0] < frames; ++part.offset[0]) {
      LAMINA_ASSIGN_OR_RETURN(io::Array values,
                              ValuesAt(term.values, term.output, part));
      largest = std::max(largest, LargestMagnitude(DenseBuffer(values)));
    }
  }
  return largest;
}

absl::Status Objective::AddSeed(const Variable& output, double scale,
                                const lamina_buffer& part) const {
  if (io::ElementCount(Extents(part)) == 0) return absl::OkStatus();
  for (const Term& term : terms_) {
    if (term.output != output) continue;
    if (term.kind == Kind::kObserved) {
      AddValues(term.residuals.at(FrameOf(output, part)).values.data(), part,
                scale);
    } else {
      LAMINA_ASSIGN_OR_RETURN(const io::Array seed,
                              ValuesAt(term.values, output, part));
      AddValues(seed.values.data(), part, scale);
    }
  }
  return absl::OkStatus();
}

}  // namespace lamina::api
