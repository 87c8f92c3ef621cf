#include "api/gradient/pass_tape.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/gradient/tape.h"
#include "api/gradient/tape_plan.h"
#include "api/run/buffers.h"
#include "ir/status_macros.h"
#include "passes/adjoint/adjoint_programs.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::api {

namespace {

lamina_buffer RowOf(const lamina_buffer& rows, int64_t step) {
  return Part(rows, {{step, 0}, {1, rows.extent[1]}});
}

absl::Status SetRow(const std::string& points, int64_t step, const double* row,
                    runtime::Simulation& simulation) {
  return simulation.Write(points, 0, [=](const lamina_buffer& rows) {
    FillWithZeros(RowOf(rows, step));
    AddValues(row, RowOf(rows, step));
    return absl::OkStatus();
  });
}

}  // namespace

absl::Status PassTape::Keep(int repeat, Pass& pass,
                            runtime::Simulation& forward) const {
  char* frame = pass.frames.data();
  for (const passes::Taped& taped : programs_.tape) {
    if (taped.repeat != repeat) continue;
    LAMINA_RETURN_IF_ERROR(CopyOut(forward, taped.name, frame));
    frame += frame_bytes_.at(taped.name);
  }
  for (const passes::Relay& relay : programs_.taped_rows) {
    if (relay.repeat != repeat) continue;
    LAMINA_RETURN_IF_ERROR(
        forward.Read(relay.from, 0, [&](const lamina_buffer& rows) {
          pass.row = ToArray(RowOf(rows, step_)).values;
          return absl::OkStatus();
        }));
  }
  return absl::OkStatus();
}

absl::Status PassTape::Give(int repeat, Pass& pass,
                            runtime::Simulation& reverse) const {
  char* frame = pass.frames.data();
  for (const passes::Taped& taped : programs_.tape) {
    if (taped.repeat != programs_.repeats[repeat]) continue;
    LAMINA_RETURN_IF_ERROR(CopyIn(reverse, taped.name, frame));
    frame += frame_bytes_.at(taped.name);
  }
  for (const passes::Relay& relay : programs_.taped_rows) {
    if (relay.repeat == programs_.repeats[repeat])
      LAMINA_RETURN_IF_ERROR(SetRow(relay.to, step_, pass.row.data(), reverse));
  }
  for (const passes::Relay& relay : programs_.handed_sums) {
    if (relay.repeat != repeat) continue;
    double sum = 0, zero = 0;
    LAMINA_RETURN_IF_ERROR(
        CopyOut(reverse, relay.from, reinterpret_cast<char*>(&sum)));
    LAMINA_RETURN_IF_ERROR(
        CopyIn(reverse, relay.from, reinterpret_cast<char*>(&zero)));
    LAMINA_RETURN_IF_ERROR(SetRow(relay.to, step_, &sum, reverse));
  }
  return absl::OkStatus();
}

absl::Status PassTape::Record(runtime::Simulation& forward) {
  std::map<int, int64_t> totals;
  for (const passes::Taped& taped : programs_.tape) {
    if (taped.repeat < 0) continue;
    LAMINA_ASSIGN_OR_RETURN(const DenseSize size,
                            DenseSizeOf(forward, taped.name));
    // The next frame may hold doubles.
    totals[taped.repeat] += frame_bytes_[taped.name] = (size.bytes + 7) / 8 * 8;
  }
  std::map<int, int64_t> row_bytes;
  for (const passes::Relay& relay : programs_.taped_rows) {
    LAMINA_RETURN_IF_ERROR(
        forward.Read(relay.from, 0, [&](const lamina_buffer& rows) {
          row_bytes[relay.repeat] = rows.extent[1] * int{sizeof(double)};
          return absl::OkStatus();
        }));
  }
  forward.WatchPasses([this, &forward, totals, row_bytes](
                          int repeat, int64_t number,
                          bool after) mutable -> absl::StatusOr<bool> {
    if (!after || std::ranges::count(programs_.repeats, repeat) == 0)
      return false;
    bytes_ +=
        static_cast<double>(kBytesOfAPass + totals[repeat] + row_bytes[repeat]);
    if (!keeps_) return false;
    passes_.push_back({number, std::vector<char>(totals[repeat])});
    LAMINA_RETURN_IF_ERROR(Keep(repeat, passes_.back(), forward));
    return false;
  });
  return absl::OkStatus();
}

double PassTape::TakeBytes() { return std::exchange(bytes_, 0); }

void PassTape::Play(runtime::Simulation& reverse) {
  reverse.WatchPasses([this, &reverse](int repeat, int64_t /*number*/,
                                       bool after) -> absl::StatusOr<bool> {
    if (after) return playing_.at(repeat) == 0;
    if (next_ == 0)
      return absl::InternalError("the adjoint has more passes than its tape");
    Pass& pass = passes_[--next_];
    playing_[repeat] = pass.number;
    LAMINA_RETURN_IF_ERROR(Give(repeat, pass, reverse));
    return false;
  });
}

}  // namespace lamina::api
