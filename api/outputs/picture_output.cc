#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "api/names.h"
#include "api/outputs/kept_frames.h"
#include "api/outputs/output_writer.h"
#include "api/run/buffers.h"
#include "io/array.h"
#include "io/output_file.h"
#include "io/plot.h"
#include "ir/accesses.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "runtime/communicator.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

// A contact sheet chooses among this many frames.
constexpr int64_t kMostSheetFrames = 64;

std::string Label(std::string_view quantity, const std::string& unit) {
  return unit.empty() ? std::string(quantity)
                      : absl::StrCat(quantity, " (", unit, ")");
}

// The coordinate along which the points are evenly spread, if there is one. It
// may descend, as a streamer's does.
io::PlotAxis PointAxis(const OutputSubject& subject) {
  const std::vector<double>& all =
      subject.job.bindings.coordinates[subject.variable.index];
  const size_t axes = subject.program.placed().grid.axes;
  const size_t count = all.size() / axes;
  for (size_t axis = 0; count > 1 && axis < axes; ++axis) {
    const double gap = (all[(count - 1) * axes + axis] - all[axis]) /
                       static_cast<double>(count - 1);
    bool even = gap != 0;
    for (size_t i = 0; i < count; ++i) {
      even &= std::abs(all[i * axes + axis] - all[axis] -
                       static_cast<double>(i) * gap) <= std::abs(gap) / 100;
    }
    if (even)
      return {Label(ir::kAxisNames[axis], subject.options.units[0]), all[axis],
              gap};
  }
  return {"point"};
}

// A field is drawn along its own axes, which may be fewer than the grid's.
void MarkGeometry(const OutputSubject& subject, const std::vector<int>& axes,
                  io::PlotOptions& options) {
  const ir::Program& program = subject.program.placed();
  for (size_t set = 0; set < program.points.size(); ++set) {
    const std::string& name = program.points[set].name;
    const std::vector<double>& all = subject.job.bindings.coordinates[set];
    std::vector<double> kept;
    for (size_t i = 0; i < all.size(); i += program.grid.axes) {
      for (const int axis : axes) kept.push_back(all[i + axis]);
    }
    const int count = static_cast<int>(axes.size());
    if (ir::IsInjected(name, program))
      io::AppendPositions(kept, count, options.sources);
    if (ir::IsSampled(name, program))
      io::AppendPositions(kept, count, options.receivers);
  }
}

io::PlotOptions OptionsFor(const OutputSubject& subject) {
  const Variable& variable = subject.variable;
  const ir::Program& program = subject.program.placed();
  const ir::Bindings& bindings = subject.job.bindings;
  const auto& [length, time] = subject.options.units;
  io::PlotOptions options;
  options.title = subject.name;
  options.movie = io::IsMoviePath(subject.path);
  if (variable.kind == Kind::kReduction || variable.kind == Kind::kSeries)
    options.axes = {{"step"}};
  if (variable.kind == Kind::kAttribute) options.axes = {{"point"}};
  if (variable.kind == Kind::kPointValues) {
    options.axes = {{Label("time", time), 0,
                     subject.job.IntervalOf(variable).value_or(bindings.dt)},
                    PointAxis(subject)};
  }
  if (!variable.is_field()) return options;
  const ir::Field& field = program.fields[variable.index];
  options.frames = field.save > 0;
  if (options.frames) {
    const double interval = static_cast<double>(field.save) * bindings.dt;
    options.axes.push_back(
        {Label("time", time),
         static_cast<double>(subject.selection.box.first[0]) * interval,
         interval});
  }
  int long_axes = 0;
  for (const int axis : ir::AxesOf(field, program.grid)) {
    if (subject.shape[options.axes.size()] > 1) ++long_axes;
    options.axes.push_back({Label(ir::kAxisNames[axis], length),
                            FirstCoordinate(subject, axis),
                            bindings.spacing[axis]});
  }
  options.transpose = options.same_units = long_axes > 1;
  if (subject.options.geometry)
    MarkGeometry(subject, ir::AxesOf(field, program.grid), options);
  return options;
}

// Keeps only the slice that is drawn, so that a volume is never copied.
class PictureOutput : public OutputWriter {
 public:
  PictureOutput(const OutputSubject& subject, io::PlotOptions options,
                io::Box slice)
      : shape_(subject.shape),
        options_(std::move(options)),
        slice_(std::move(slice)),
        frames_(options_.movie ? KeptFrames(io::kMostMovieFrames, subject.path)
                               : KeptFrames(kMostSheetFrames)),
        world_(subject.variable.is_field() ? subject.program.options().world
                                           : nullptr) {}

  absl::Status Put(io::OutputFile* /*file*/,
                   const lamina_buffer& part) override {
    const int64_t frame = options_.frames ? part.offset[0] : 0;
    if (frame % frames_.stride() != 0) return absl::OkStatus();
    if (options_.frames) slice_.first[0] = frame;
    io::Array slice = BlankSlice();
    const lamina_buffer shown = Within(part, slice_);
    CopyValues(shown, Part(DenseBuffer(slice), BoxOf(shown)));
    if (world_) {
      LAMINA_RETURN_IF_ERROR(world_->Reduce(slice.values, LAMINA_SUM));
      // The others only follow which frames are kept.
      if (world_->rank() > 0) slice.values = {};
    }
    return frames_.Add(frame, std::move(slice.values));
  }

  absl::Status End(io::OutputFile* file, int64_t /*rows*/) override {
    if (file == nullptr) return absl::OkStatus();
    if (frames_.count() == 0) {
      // A blank picture, so that an early `stop` does not cost the other files.
      LAMINA_RETURN_IF_ERROR(frames_.Add(0, BlankSlice().values));
      options_.title += ": the run stopped before this frame";
    }
    if (options_.frames) {
      shape_[0] = frames_.count();
      options_.axes[0].spacing *= static_cast<double>(frames_.stride());
    }
    // The values of a slice are dense, as a picture wants them.
    const auto read = [&](const io::Box& box, double* values, io::Indices) {
      const int64_t frame = options_.frames ? box.first[0] : 0;
      return frames_.Read(frame * frames_.stride(),
                          absl::MakeSpan(values, io::ElementCount(box.shape)));
    };
    return io::WritePlot(*file, {shape_, read}, options_).status();
  }

 private:
  io::Array BlankSlice() const {
    return {slice_.shape, std::vector<double>(io::ElementCount(slice_.shape))};
  }

  std::vector<int64_t> shape_;
  io::PlotOptions options_;
  io::Box slice_;
  KeptFrames frames_;
  std::shared_ptr<runtime::Communicator> world_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<OutputWriter>> MakePictureWriter(
    const OutputSubject& subject) {
  io::PlotOptions options = OptionsFor(subject);
  if (options.movie && !options.frames) {
    return ir::UserError(
        {},
        absl::StrCat("cannot make the movie '", subject.path, "': '",
                     subject.name, "' has no frames"),
        "write a .png, or save frames as in `field frames(save=10)` and "
        "`frames = u`");
  }
  // An array's first axis is never one of frames.
  const bool too_many =
      !options.frames &&
      std::ranges::count_if(subject.shape, [](int64_t n) { return n > 1; }) > 3;
  if (too_many || io::ElementCount(subject.shape) == 0) {
    return ir::UserError(
        {},
        absl::StrCat("cannot draw '", subject.name, "', which has shape ",
                     io::ShapeText(subject.shape)),
        "a picture needs some steps and points, and at most three axes");
  }
  LAMINA_ASSIGN_OR_RETURN(const std::vector<io::Box> boxes,
                          io::PlottedBoxes(subject.shape, options));
  return std::make_unique<PictureOutput>(subject, std::move(options),
                                         boxes.front());
}

}  // namespace lamina::api
