#include "api/gradient/tape.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/gradient/options.h"
#include "api/gradient/pack.h"
#include "api/gradient/page_pool.h"
#include "api/gradient/scratch_file.h"
#include "api/gradient/tape_plan.h"
#include "api/run/buffers.h"
#include "io/array.h"
#include "ir/status_macros.h"
#include "passes/adjoint/adjoint_programs.h"
#include "runtime/host/host_memory.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::api {
namespace {

// How far ahead of the reverse run the disk is read.
constexpr int64_t kReadAheadBytes = 32 << 20;

int64_t RoundUp(int64_t bytes, int64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace

absl::StatusOr<DenseSize> DenseSizeOf(runtime::Simulation& simulation,
                                      const std::string& name) {
  DenseSize size;
  LAMINA_RETURN_IF_ERROR(
      simulation.Read(name, 0, [&size](const lamina_buffer& values) {
        size = {values.element_bytes,
                values.element_bytes * io::ElementCount(Extents(values))};
        return absl::OkStatus();
      }));
  return size;
}

absl::Status CopyOut(runtime::Simulation& simulation, const std::string& name,
                     char* bytes) {
  return simulation.Read(name, 0, [bytes](const lamina_buffer& values) {
    CopyValues(values,
               DenseBuffer(bytes, values.element_bytes, Extents(values)));
    return absl::OkStatus();
  });
}

absl::Status CopyIn(runtime::Simulation& simulation, const std::string& name,
                    char* bytes) {
  return simulation.Write(name, 0, [bytes](const lamina_buffer& values) {
    CopyValues(DenseBuffer(bytes, values.element_bytes, Extents(values)),
               values);
    return absl::OkStatus();
  });
}

absl::StatusOr<Tape> Tape::Allocate(const std::vector<passes::Taped>& taped,
                                    runtime::Simulation& forward,
                                    const TapePlan& plan,
                                    const GradientOptions& options,
                                    std::vector<double> layout,
                                    std::optional<PagePool::Pages> spare) {
  Tape tape;
  tape.bits_ = options.tape_bits;
  tape.window_frames_ = plan.window;
  int64_t total = 0, window = 0;
  for (const auto& [name, period, repeat] : taped) {
    if (repeat >= 0) continue;
    LAMINA_ASSIGN_OR_RETURN(const DenseSize dense, DenseSizeOf(forward, name));
    Track track = {
        name, period,
        plan.place != TapePlan::Place::kHost && forward.FrameBytes(name) > 0,
        dense.element_bytes};
    track.frame_bytes =
        track.lent ? forward.FrameBytes(name)
                   : RoundUp(dense.bytes, kBlockValues * sizeof(double));
    track.packed_bytes =
        static_cast<int64_t>(PackedBytes(static_cast<double>(track.frame_bytes),
                                         track.element_bytes, tape.bits_));
    // Frames start on cache lines, at other places in their pages than the last
    // track's.
    int64_t& end = track.lent && plan.place == TapePlan::Place::kDevice
                       ? tape.device_bytes_
                       : total;
    track.start = std::exchange(
        end, RoundUp(end + track.Frames({0, plan.leaf_steps}).end *
                               track.packed_bytes,
                     512) +
                 512);
    track.window =
        std::exchange(window, window + plan.window * track.frame_bytes);
    layout.push_back(static_cast<double>(total));
    if (plan.summary.on_disk)
      tape.in_transit_.resize(
          std::max<int64_t>(tape.in_transit_.size(), track.packed_bytes));
    tape.tracks_.push_back(std::move(track));
  }
  layout.push_back(tape.bits_);
  if (plan.summary.on_disk) {
    LAMINA_ASSIGN_OR_RETURN(
        tape.file_,
        ScratchFile::Open(options.scratch,
                          {"the tape",
                           "free some space or choose another folder; without "
                           "--scratch, steps are recomputed instead"}));
    total = 0;
    layout.clear();
  }
  tape.used_ = spare && spare->layout == layout;
  if (!tape.used_) {
    spare.reset();
    LAMINA_ASSIGN_OR_RETURN(runtime::HostMemory memory,
                            runtime::HostMemory::Allocate(total));
    spare = {std::move(memory), std::move(layout)};
  }
  tape.pages_ = std::move(spare);
  LAMINA_ASSIGN_OR_RETURN(tape.on_device_,
                          forward.ReserveFrames(tape.device_bytes_));
  LAMINA_ASSIGN_OR_RETURN(tape.window_, runtime::HostMemory::Allocate(window));
  return tape;
}

void Tape::StartLeaf(Steps leaf) {
  leaf_ = leaf;
  stale_ = std::exchange(used_, true) || window_frames_ > 0;
}

int64_t Tape::MostSteps(int64_t next, bool backward) const {
  int64_t most = std::numeric_limits<int64_t>::max();
  for (const Track& track : tracks_) {
    const int64_t frames = track.lent ? window_frames_ : 1;
    const int64_t period = track.period;
    const int64_t to_frame =
        backward ? next % period : (period - next % period) % period;
    if (frames > 0) most = std::min(most, to_frame + frames * period);
  }
  return most;
}

char* Tape::Unpacked(const Track& track, Steps frames) const {
  if (track.lent && on_device_ != nullptr)
    return on_device_ + Place(track, frames.begin);
  return window_frames_ > 0
             ? window_->data() + track.window
             : pages_->memory.data() + Place(track, frames.begin);
}

absl::Status Tape::BeforeWriting(Steps steps, runtime::Simulation& forward) {
  writing_ = steps;
  for (const Track& track : tracks_) {
    const Steps frames = track.Frames(steps);
    if (track.lent)
      LAMINA_RETURN_IF_ERROR(forward.LendFrames(
          track.name, Unpacked(track, frames), frames.begin, stale_));
  }
  return absl::OkStatus();
}

absl::Status Tape::AfterWriting(Steps steps, runtime::Simulation& forward) {
  for (const Track& track : tracks_) {
    const Steps frames = track.Frames(steps);
    char* values = Unpacked(track, frames);
    // A backward run that stops leaves the start of the window unused.
    if (track.lent && window_frames_ > 0)
      values +=
          (frames.begin - track.Frames(writing_).begin) * track.frame_bytes;
    if (!track.lent && frames.begin < frames.end)
      LAMINA_RETURN_IF_ERROR(CopyOut(forward, track.name, values));
    for (int64_t frame = frames.begin; window_frames_ > 0 && frame < frames.end;
         ++frame, values += track.frame_bytes) {
      char* packed = !file_      ? pages_->memory.data() + Place(track, frame)
                     : bits_ > 0 ? in_transit_.data()
                                 : values;
      if (bits_ > 0)
        Pack(values, track.frame_bytes, track.element_bytes, bits_, packed);
      if (file_)
        LAMINA_RETURN_IF_ERROR(
            file_->Write(Place(track, frame), packed, track.packed_bytes));
    }
  }
  return EndLoan(forward);
}

absl::Status Tape::BeforeReading(Steps steps, runtime::Simulation& reverse) {
  reverse.AdmitFrames(on_device_, device_bytes_);
  for (const Track& track : tracks_) {
    const Steps frames = track.Frames(steps);
    char* const first = Unpacked(track, frames);
    char* values = first;
    for (int64_t frame = frames.begin; window_frames_ > 0 && frame < frames.end;
         ++frame, values += track.frame_bytes) {
      char* packed = !file_      ? pages_->memory.data() + Place(track, frame)
                     : bits_ > 0 ? in_transit_.data()
                                 : values;
      if (file_) {
        const int64_t place = Place(track, frame);
        const int64_t ahead = std::max(kReadAheadBytes, 2 * track.packed_bytes);
        // Whichever way time runs, one of these is read soon.
        for (const int64_t soon : {place - ahead, place + ahead})
          file_->ExpectRead(std::max<int64_t>(soon, 0), track.packed_bytes);
        LAMINA_RETURN_IF_ERROR(file_->Read(place, packed, track.packed_bytes));
      }
      if (bits_ > 0)
        Unpack(packed, track.frame_bytes, track.element_bytes, bits_, values);
    }
    if (!track.lent) {
      if (frames.begin < frames.end)
        LAMINA_RETURN_IF_ERROR(CopyIn(reverse, track.name, first));
    } else if (reverse.FrameBytes(track.name) != track.frame_bytes) {
      return absl::InternalError("the adjoint lays its tape out differently");
    } else {
      LAMINA_RETURN_IF_ERROR(
          reverse.LendFrames(track.name, first, frames.begin, /*stale=*/false));
    }
  }
  return absl::OkStatus();
}

absl::Status Tape::EndLoan(runtime::Simulation& simulation) const {
  for (const Track& track : tracks_) {
    if (track.lent)
      LAMINA_RETURN_IF_ERROR(
          simulation.LendFrames(track.name, nullptr, 0, /*stale=*/false));
  }
  return absl::OkStatus();
}

}  // namespace lamina::api
