#include "api/gradient/collector.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/gradient/subject.h"
#include "api/job.h"
#include "api/names.h"
#include "api/run/buffers.h"
#include "api/run/storage.h"
#include "frontend/defaults.h"
#include "io/array.h"
#include "io/resample.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "runtime/communicator.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

io::Array Zeros(const std::vector<int64_t>& shape) {
  return {shape, std::vector<double>(io::ElementCount(shape))};
}

double SumOf(const lamina_buffer& values) {
  double total = 0;
  ForEachRowOf(values,
               [&total](const auto* row, int64_t length, int64_t stride) {
                 double sum = 0;
                 for (int64_t i = 0; i < length; ++i) sum += row[i * stride];
                 total += sum;
               });
  return total;
}

io::Array SumOfRows(const io::Array& rows) {
  io::Array sum = Zeros({1, rows.shape[1]});
  for (size_t i = 0; i < rows.values.size(); ++i)
    sum.values[i % sum.values.size()] += rows.values[i];
  return sum;
}

// What a parameter gets from the gradient of points, an attribute or a series.
double ThroughDefault(const Variable& variable, const std::string& parameter,
                      const io::Array& rows, int64_t first,
                      const ir::Program& program,
                      const ir::Bindings& bindings) {
  const int index = variable.index;
  const ir::Expr slope = SlopeOf(
      variable.kind == Kind::kSeries      ? program.series[index].initial
      : variable.kind == Kind::kAttribute ? program.attributes[index].initial
                                          : program.points[index].initial,
      parameter);
  ir::Evaluator evaluator({slope}, program, bindings);
  std::vector<double> slopes(rows.shape.size() == 2 ? rows.shape[1] : 1);
  const double* gradient = rows.values.data() + first * std::ssize(slopes);
  double total = 0;
  for (int64_t step = first; step < rows.shape[0] && !slope.Is(0); ++step) {
    if (variable.kind == Kind::kSeries) {
      evaluator.At(static_cast<double>(step) * bindings.dt, nullptr,
                   slopes.data());
    } else {
      ir::EvaluateAtPoints(evaluator, PointsOf(variable, program), step,
                           program, bindings, slopes.data());
    }
    for (const double one : slopes) {
      if (*gradient != 0) total += *gradient * one;
      ++gradient;
    }
  }
  return total;
}

// The transpose of setting the samples that a mirror holds. Steps do it too,
// but a frame may lie outside their range.
void ReleaseHeldSamples(const ir::Field& field, const ir::Program& program,
                        const Job& job, const lamina_buffer& part) {
  for (int axis = part.rank - 1; axis >= 0; --axis) {
    for (const int side : {1, 0}) {
      const ir::Outside rule = field.outside[axis][side];
      io::Box plane = io::Box::Whole(Extents(part));
      int64_t& index = plane.first[axis];
      index = side * (ir::PaddedSize(axis, program, job.bindings) - 1) -
              part.offset[axis];
      if (!ir::HoldsEndSample(rule, side, field.staggered[axis]) || index < 0 ||
          index >= part.extent[axis])
        continue;
      plane.shape[axis] = 1;
      io::Array held = ToArray(Part(part, plane));
      FillWithZeros(Part(part, plane));
      if (!field.staggered[axis]) continue;
      for (double& value : held.values) value *= ir::MirrorSign(rule);
      --index;
      AddValues(held.values.data(), Part(part, plane));
    }
  }
}

}  // namespace

absl::StatusOr<Collector::Folded> Collector::StartField(
    const Variable& input) const {
  const ir::Program& program = forward_.placed();
  const Job& job = forward_.job();
  const runtime::Part& part = forward_.part();
  Folded folded = {ir::AxesOf(program.fields[input.index], program.grid),
                   GradientShape(input, program, job)};
  if (input.kind == Kind::kFrames) folded.sizes.erase(folded.sizes.begin());
  folded.box = io::Box::Whole(folded.sizes);
  if (part.world != nullptr) {
    io::Box own = folded.box;
    bool only_padding = false;
    for (size_t i = 0; i < folded.axes.size(); ++i) {
      const int axis = folded.axes[i];
      const int64_t size = folded.sizes[i];
      const int64_t first =
          part.offset[axis] - (size == job.bindings.shape[axis]
                                   ? ir::Padding(axis, program, job.bindings)[0]
                                   : 0);
      own.first[i] = std::max<int64_t>(first, 0);
      own.shape[i] = std::min(first + part.extent[axis], size) - own.first[i];
      only_padding |= own.shape[i] <= 0;
    }
    LAMINA_ASSIGN_OR_RETURN(const double any,
                            forward_.AllReduceMax(only_padding ? 1 : 0));
    folded.shared = any > 0 || folded.axes.size() < program.grid.axes;
    if (!folded.shared) folded.box = own;
  }
  folded.sum = Zeros(folded.box.shape);
  return folded;
}

// Each sample of the padded grid adds to the one that it was copied from.
void Collector::Fold(const lamina_buffer& part, Folded& folded) const {
  const ir::Bindings& bindings = forward_.job().bindings;
  const std::vector<int64_t> strides = io::DenseStrides(folded.box.shape);
  std::vector<std::vector<int64_t>> places(part.rank);
  for (int axis = 0; axis < part.rank; ++axis)
    places[axis].resize(part.extent[axis]);
  for (size_t i = 0; i < folded.axes.size(); ++i) {
    const int axis = folded.axes[i];
    const int64_t size = folded.sizes[i];
    int64_t index = part.offset[axis] -
                    (size == bindings.shape[axis]
                         ? ir::Padding(axis, forward_.placed(), bindings)[0]
                         : 0);
    for (int64_t& place : places[axis])
      place =
          (std::clamp<int64_t>(index++, 0, size - 1) - folded.box.first[i]) *
          strides[i];
  }
  const int last = part.rank - 1;
  io::ForEachRow(Extents(part), [&](io::Indices position) {
    double* sum = folded.sum.values.data();
    for (int axis = 0; axis < last; ++axis) sum += places[axis][position[axis]];
    WithData(part, [&](const auto* row) {
      row += io::Offset(position, Strides(part));
      for (int64_t i = 0; i < part.extent[last]; ++i)
        sum[places[last][i]] += row[i * part.stride[last]];
    });
    return true;
  });
}

absl::Status Collector::Emit(const Variable& input, Folded& folded,
                             int64_t frame) const {
  lamina_buffer part = DenseBuffer(folded.sum);
  std::ranges::copy(folded.box.first, part.offset);
  if (folded.shared) {
    runtime::Communicator& world = *forward_.part().world;
    LAMINA_RETURN_IF_ERROR(world.Reduce(folded.sum.values, LAMINA_SUM));
    if (world.rank() > 0) part.extent[0] = 0;
  }
  return sink_(input,
               input.kind == Kind::kFrames ? AsFrame(part, frame) : part);
}

absl::Status Collector::TakeFrame(const std::string& name, int64_t frame,
                                  const lamina_buffer& stored) {
  const ir::Program& program = forward_.placed();
  for (const auto& [source, adjoint] : programs_.row_gradients) {
    if (adjoint != name) continue;
    LAMINA_ASSIGN_OR_RETURN(const Variable input,
                            FindVariable(source, program));
    io::Array values = ToArray(stored);
    lamina_buffer part = DenseBuffer(values);
    std::ranges::copy(stored.offset, part.offset);
    ReleaseHeldSamples(program.fields[input.index], program, forward_.job(),
                       part);
    if (const auto sum = programs_.frame_sums.find(source);
        sum != programs_.frame_sums.end() &&
        frame >= FirstDefaultRow(input, program, forward_.job()).value_or(0)) {
      io::Array& total =
          frame_sums_.try_emplace(sum->second, Zeros(values.shape))
              .first->second;
      AddValues(values.values.data(), DenseBuffer(total));
    }
    if (std::ranges::count(subject_.inputs, input) == 0 ||
        frame >= GradientShape(input, program, forward_.job()).front())
      continue;
    LAMINA_ASSIGN_OR_RETURN(Folded folded, StartField(input));
    Fold(part, folded);
    LAMINA_RETURN_IF_ERROR(Emit(input, folded, frame));
    frames_emitted_[source] = std::max(frames_emitted_[source], frame + 1);
  }
  return absl::OkStatus();
}

io::Array* Collector::FrameSum(const std::string& name) {
  const auto found = frame_sums_.find(name);
  return found == frame_sums_.end() ? nullptr : &found->second;
}

absl::Status Collector::EmitRows(const Variable& input, io::Array rows) const {
  const Job& job = forward_.job();
  const std::vector<int64_t> shape =
      GradientShape(input, forward_.placed(), job);
  if (const std::optional<double> interval = job.IntervalOf(input))
    rows =
        io::ResampleTransposed(rows, *interval, job.bindings.dt, shape.front());
  rows.shape = shape;
  rows.values.resize(io::ElementCount(shape));
  return sink_(input, DenseBuffer(rows));
}

absl::Status Collector::TakeRows(Storage& reverse) {
  const ir::Program& program = forward_.placed();
  const Job& job = forward_.job();
  for (const Variable& points : DeclaredVariables(program)) {
    if (points.kind != Kind::kPointValues && !points.is_table()) continue;
    const bool wanted = std::ranges::count(subject_.inputs, points) > 0;
    const auto found = programs_.row_gradients.find(points.name);
    if (found == programs_.row_gradients.end()) {
      if (wanted)
        LAMINA_RETURN_IF_ERROR(
            EmitRows(points, Zeros(ShapeOf(points, program, job.bindings))));
      continue;
    }
    io::Array rows;
    LAMINA_ASSIGN_OR_RETURN(const Variable adjoint,
                            FindVariable(found->second, reverse.placed()));
    LAMINA_RETURN_IF_ERROR(reverse.Visit(adjoint, job.bindings.steps,
                                         [&rows](const lamina_buffer& values) {
                                           rows = ToArray(values);
                                           return absl::OkStatus();
                                         }));
    if (points.kind == Kind::kAttribute) rows = SumOfRows(rows);
    const std::optional<int64_t> first = FirstDefaultRow(points, program, job);
    for (const ir::Parameter& parameter : program.parameters) {
      if (first && programs_.active.contains(parameter.name))
        parameters_[parameter.name] += ThroughDefault(
            points, parameter.name, rows, *first, program, job.bindings);
    }
    if (wanted) LAMINA_RETURN_IF_ERROR(EmitRows(points, std::move(rows)));
  }
  return absl::OkStatus();
}

absl::Status Collector::VisitParts(const Variable& input, Storage& finish,
                                   const Storage::Visitor& take) const {
  for (const int level :
       LevelsFilledBy(input, forward_.placed(), forward_.job())) {
    for (auto [at, end] = programs_.gradients.equal_range({input.name, level});
         at != end; ++at) {
      LAMINA_ASSIGN_OR_RETURN(const Variable part,
                              FindVariable(at->second, finish.placed()));
      LAMINA_RETURN_IF_ERROR(finish.VisitStored(part, take));
    }
  }
  return absl::OkStatus();
}

absl::Status Collector::TakeParameters(Storage& finish) {
  const ir::Program& program = forward_.placed();
  const Job& job = forward_.job();
  for (const auto& [key, name] : programs_.gradients) {
    if (ir::Find(program.parameters, key.first) == nullptr) continue;
    LAMINA_ASSIGN_OR_RETURN(const Variable part,
                            FindVariable(name, finish.placed()));
    double sum = 0;
    LAMINA_RETURN_IF_ERROR(
        finish.VisitStored(part, [&sum](const lamina_buffer& values) {
          sum = SumOf(values);
          return absl::OkStatus();
        }));
    if (const auto& world = forward_.part().world; world && part.is_field())
      LAMINA_RETURN_IF_ERROR(world->Reduce({&sum, 1}, LAMINA_SUM));
    parameters_[key.first] += sum;
  }
  for (const frontend::Default& value : std::views::reverse(job.followed)) {
    if (value.of != frontend::Default::Of::kParameter) continue;
    const double own = parameters_[program.parameters[value.index].name];
    for (const std::string& earlier : subject_.question.inputs) {
      if (own != 0)
        parameters_[earlier] +=
            own *
            ir::Evaluate(SlopeOf(value.value, earlier), program, job.bindings);
    }
  }
  return absl::OkStatus();
}

absl::Status Collector::TakeRest(Storage& finish) {
  LAMINA_RETURN_IF_ERROR(TakeParameters(finish));
  for (const Variable& input : subject_.inputs) {
    const std::vector<int64_t> shape =
        GradientShape(input, forward_.placed(), forward_.job());
    if (input.kind == Kind::kParameter) {
      LAMINA_RETURN_IF_ERROR(sink_(
          input, DenseBuffer(&parameters_[input.name], sizeof(double), {})));
    } else if (input.kind == Kind::kArray) {
      io::Array gradient = Zeros(shape);
      LAMINA_RETURN_IF_ERROR(
          VisitParts(input, finish, [&gradient](const lamina_buffer& part) {
            CopyValues(part, DenseBuffer(gradient));
            return absl::OkStatus();
          }));
      LAMINA_RETURN_IF_ERROR(sink_(input, DenseBuffer(gradient)));
    } else if (input.is_field()) {
      LAMINA_ASSIGN_OR_RETURN(Folded folded, StartField(input));
      LAMINA_RETURN_IF_ERROR(
          VisitParts(input, finish, [&](const lamina_buffer& part) {
            Fold(part, folded);
            return absl::OkStatus();
          }));
      // Frames that the run never read have zeros.
      const int64_t frames = input.kind == Kind::kFrames ? shape.front() : 1;
      for (int64_t frame = frames_emitted_[input.name]; frame < frames; ++frame)
        LAMINA_RETURN_IF_ERROR(Emit(input, folded, frame));
    }
  }
  return absl::OkStatus();
}

}  // namespace lamina::api
