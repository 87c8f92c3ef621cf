#include "api/gradient/seeds.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/execution.h"
#include "api/gradient/objective.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/run/buffers.h"
#include "api/run/field_values.h"
#include "api/run/storage.h"
#include "io/array.h"
#include "io/resample.h"
#include "ir/accesses.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

// The line or plane at index 0 of the other axes, if this rank holds it.
lamina_buffer Along(const std::vector<int>& axes, const lamina_buffer& part) {
  lamina_buffer kept = {.data = part.data, .element_bytes = part.element_bytes};
  bool held = true;
  for (int axis = 0; axis < part.rank; ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      held &= part.offset[axis] == 0;
      continue;
    }
    kept.extent[kept.rank] = part.extent[axis];
    kept.offset[kept.rank] = part.offset[axis];
    kept.stride[kept.rank++] = part.stride[axis];
  }
  if (!held) kept.extent[0] = 0;
  return kept;
}

}  // namespace

lamina_buffer FramePart(const io::Box& box, const lamina_buffer& frame) {
  lamina_buffer part = {.data = frame.data,
                        .element_bytes = frame.element_bytes,
                        .rank = frame.rank - 1};
  std::copy_n(frame.extent + 1, part.rank, part.extent);
  std::copy_n(frame.stride + 1, part.rank, part.stride);
  std::copy_n(box.first.begin() + 1, part.rank, part.offset);
  return part;
}

absl::StatusOr<Seeds> Seeds::Of(Execution& forward,
                                std::vector<const Objective*> objectives) {
  double largest = 0;
  for (const Objective* objective : objectives) {
    LAMINA_ASSIGN_OR_RETURN(const double own, objective->LargestSeed());
    largest = std::max(largest, own);
  }
  LAMINA_ASSIGN_OR_RETURN(largest, forward.storage().AllReduceMax(largest));
  return Seeds(
      forward, std::move(objectives),
      std::isnormal(largest) ? std::ldexp(1.0, -std::ilogb(largest)) : 1);
}

absl::Status Seeds::Add(const Variable& output,
                        const lamina_buffer& part) const {
  for (const Objective* objective : objectives_) {
    LAMINA_RETURN_IF_ERROR(
        objective->CheckRows(output, forward_.Shape(output)));
    LAMINA_RETURN_IF_ERROR(objective->AddSeed(output, scale_, part));
  }
  return absl::OkStatus();
}

absl::Status Seeds::Fill(const Variable& output,
                         const lamina_buffer& part) const {
  FillWithZeros(part);
  if (!output.is_field()) return Add(output, part);
  const Storage& storage = forward_.storage();
  const ir::Program& program = storage.placed();
  const ir::Field& field = program.fields[output.index];
  LAMINA_RETURN_IF_ERROR(
      Add(output, OutputPart(Along(ir::AxesOf(field, program.grid), part),
                             field, program, storage.job())));
  ClearOutsideRegions(field, program, storage.job(), part);
  return absl::OkStatus();
}

absl::StatusOr<io::Array> Seeds::Rows(const Variable& output) const {
  const Job& job = forward_.storage().job();
  io::Array seed = {forward_.Shape(output)};
  seed.values.resize(io::ElementCount(seed.shape));
  LAMINA_RETURN_IF_ERROR(Add(output, DenseBuffer(seed)));
  seed.shape.resize(2, 1);
  if (const std::optional<double> interval = job.IntervalOf(output))
    seed = io::ResampleTransposed(seed, job.bindings.dt, *interval,
                                  forward_.Rows());
  seed.shape[0] = job.bindings.steps;
  seed.values.resize(io::ElementCount(seed.shape));
  return seed;
}

Input Seeds::Frames(const Variable& output, const std::string& name) const {
  const Storage& storage = forward_.storage();
  const auto read = [this, output, &storage](const io::Box& box,
                                             const lamina_buffer& frame) {
    FillWithZeros(frame);
    if (box.first[0] >= forward_.Shape(output)[0]) return absl::OkStatus();
    const ir::Program& program = storage.placed();
    const ir::Field& field = program.fields[output.index];
    return Add(output, AsFrame(OutputPart(FramePart(box, frame), field, program,
                                          storage.job()),
                               box.first[0]));
  };
  return Input::FromReader(name,
                           ShapeOf(output, storage.placed(),
                                   storage.job().bindings, /*padded=*/true),
                           read);
}

}  // namespace lamina::api
