#include "api/run/storage.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/executable.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/ranks/decomposition.h"
#include "api/run/buffers.h"
#include "api/run/direct_copies.h"
#include "api/run/field_values.h"
#include "api/run/frames.h"
#include "api/run/half_fields.h"
#include "io/array.h"
#include "io/resample.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "passes/partition/ranks.h"
#include "passes/pipeline.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

// Whether an input has all its values. A resumed run may give only early rows.
bool InputIsComplete(const Variable& variable, const ir::Program& program,
                     const Job& job) {
  const Input* input = job.InputFor(variable);
  if (input == nullptr) return false;
  return (!variable.has_rows() && variable.kind != Kind::kFrames) ||
         input->shape().front() >=
             ShapeOf(variable, program, job.bindings).front();
}

}  // namespace

absl::StatusOr<Storage> Storage::Allocate(const Executable& executable,
                                          const Job& job,
                                          const Storage* lender) {
  Storage storage(executable, job);
  const auto& world = executable.program().options().world;
  if (executable.program().target().distributed) {
    const Divisible grid = DivisibleOf(executable.compilation()->module, job);
    LAMINA_ASSIGN_OR_RETURN(const Topology topology,
                            ChooseTopology(grid, world->size(), job.topology));
    storage.part_ = PartOf(world->rank(), topology, grid);
    storage.part_.world = world;
  } else if (!job.topology.empty()) {
    LAMINA_RETURN_IF_ERROR(
        ChooseTopology({.axes = storage.placed().grid.axes}, 1, job.topology)
            .status());
  }
  LAMINA_ASSIGN_OR_RETURN(
      storage.simulation_,
      executable.Allocate(
          job, storage.part_,
          lender != nullptr ? lender->simulation_.get() : nullptr));
  return storage;
}

absl::Status Storage::Write(const Variable& variable, const Visitor& fill) {
  return simulation_->Write(
      variable.name, variable.level, [&](const lamina_buffer& buffer) {
        if (buffer.element_bytes != 2) return fill(buffer);
        return FillHalves(buffer, StoredType(variable, placed()), fill);
      });
}

bool Storage::IsSummed(const Variable& variable) const {
  return part_.world != nullptr && variable.kind == Kind::kPointValues &&
         passes::HasPartialRows(variable.name, placed());
}

bool Storage::StartsWithValues(const Variable& variable) const {
  return !IsSummed(variable) || part_.world->rank() == 0;
}

absl::StatusOr<io::Array> Storage::CopyOf(const Variable& variable) {
  io::Array copy;
  LAMINA_RETURN_IF_ERROR(
      VisitStored(variable, [&copy](const lamina_buffer& values) {
        copy = ToArray(values);
        return absl::OkStatus();
      }));
  return copy;
}

absl::Status Storage::Fill(const Variable& variable) {
  if (!StartsWithValues(variable) || simulation_->Borrows(variable.name))
    return absl::OkStatus();
  const Input* every_level = job_.InputFor(variable);
  if (!InputIsComplete(variable, placed(), job_))
    LAMINA_RETURN_IF_ERROR(simulation_->FillDefault(variable.name));
  if (variable.kind == Kind::kFrames) return absl::OkStatus();
  if (every_level != nullptr && !InputIsComplete(variable, placed(), job_)) {
    LAMINA_ASSIGN_OR_RETURN(io::Array rows, CopyOf(variable));
    return Write(variable, [&](lamina_buffer buffer) {
      CopyValues(DenseBuffer(rows), buffer);
      buffer.extent[0] = every_level->shape().front();
      return every_level->CopyTo(buffer, variable.type);
    });
  }
  for (Variable at = variable; -at.level < LevelCount(variable, placed());
       --at.level) {
    const Input* input = job_.InputFor(at);
    if (input == nullptr) input = every_level;
    if (input == nullptr) continue;
    if (input == every_level) {
      LAMINA_ASSIGN_OR_RETURN(const bool loaded,
                              LoadDirectly(*input, at, placed(), *simulation_));
      if (loaded) continue;
    }
    LAMINA_RETURN_IF_ERROR(Write(at, [&](const lamina_buffer& buffer) {
      if (!at.is_field()) return input->CopyTo(buffer, at.type);
      return LoadField(*input, std::nullopt, placed().fields[at.index],
                       placed(), job_, buffer);
    }));
  }
  return absl::OkStatus();
}

absl::Status Storage::KeepInitialFrame(FrameStream& stream) {
  if (!stream.written || InputIsComplete(stream.variable, placed(), job_) ||
      placed().fields[stream.variable.index].initial.Is(0))
    return absl::OkStatus();
  LAMINA_ASSIGN_OR_RETURN(stream.initial, CopyOf(stream.variable));
  return absl::OkStatus();
}

absl::Status Storage::LoadFrame(FrameStream& stream, int64_t frame) {
  const Input* input = job_.InputFor(stream.variable);
  if (stream.loaded == frame || (input == nullptr && !stream.written))
    return absl::OkStatus();
  stream.loaded = frame;
  const bool is_given = input != nullptr && frame < input->shape().front();
  if (is_given) {
    LAMINA_ASSIGN_OR_RETURN(const bool loaded,
                            LoadDirectly(input->Slice(frame), stream.variable,
                                         placed(), *simulation_));
    if (loaded) return absl::OkStatus();
  }
  return Write(stream.variable, [&](const lamina_buffer& buffer) {
    if (is_given) {
      return LoadField(*input, frame, placed().fields[stream.variable.index],
                       placed(), job_, buffer);
    }
    if (stream.initial) {
      CopyValues(DenseBuffer(*stream.initial), buffer);
    } else {
      FillWithZeros(buffer);
    }
    return absl::OkStatus();
  });
}

absl::Status Storage::VisitStored(const Variable& variable,
                                  const Visitor& take) {
  if (variable.kind == Kind::kCoordinates) {
    io::Array positions = {ShapeOf(variable, placed(), job_.bindings),
                           ir::AllPositions(variable.index, job_.bindings)};
    positions.values.resize(io::ElementCount(positions.shape));
    return take(DenseBuffer(positions));
  }
  return simulation_->Read(
      variable.name, variable.level, [&](const lamina_buffer& buffer) {
        if (buffer.element_bytes != 2) return take(buffer);
        return TakeHalves(buffer, StoredType(variable, placed()), variable.type,
                          take);
      });
}

absl::Status Storage::Visit(const Variable& variable, int64_t rows,
                            const Visitor& take) {
  return VisitStored(variable, [&](lamina_buffer buffer) {
    if (variable.is_field()) {
      const ir::Field& field = placed().fields[variable.index];
      buffer = OutputPart(buffer, field, placed(), job_);
      // The processes along a profile's other axes hold copies.
      for (int axis = 0; !field.axes.empty() && axis < ir::kMaxAxes; ++axis) {
        if (part_.place[axis] > 0 && std::ranges::count(field.axes, axis) == 0)
          buffer.extent[0] = 0;
      }
      return take(buffer);
    }
    if (variable.has_rows() ||
        (variable.kind == Kind::kCoordinates && buffer.rank == 3))
      buffer.extent[0] = rows;
    const std::optional<double> interval = job_.IntervalOf(variable);
    if (!IsSummed(variable) && !interval) return take(buffer);
    io::Array values = ToArray(buffer);
    if (IsSummed(variable))
      LAMINA_RETURN_IF_ERROR(part_.world->Reduce(values.values, LAMINA_SUM));
    if (interval) {
      const double dt = job_.bindings.dt;
      values = io::Resample(values, dt, *interval,
                            io::ResampledRows(rows, dt, *interval));
    }
    return take(DenseBuffer(values));
  });
}

absl::StatusOr<bool> Storage::IsFinite(const Variable& variable) {
  bool finite = true;
  if (executable_.compilation() != nullptr) {
    LAMINA_ASSIGN_OR_RETURN(finite, simulation_->IsFinite(variable.name));
  } else {
    // The interpreter's float64 can hold what the program's type cannot.
    LAMINA_RETURN_IF_ERROR(
        VisitStored(variable, [&](const lamina_buffer& buffer) {
          finite = !FindNonFinite(buffer, variable.type);
          return absl::OkStatus();
        }));
  }
  LAMINA_ASSIGN_OR_RETURN(const double faults, AllReduceMax(finite ? 0 : 1));
  return faults == 0;
}

absl::StatusOr<double> Storage::Amplitude(const Variable& field,
                                          int64_t stride) {
  double largest = 0;
  const auto measure = [&](const lamina_buffer& values) {
    largest = LargestMagnitude(values);
    return absl::OkStatus();
  };
  LAMINA_RETURN_IF_ERROR(
      simulation_->Read(field.name, field.level, [&](lamina_buffer planes) {
        if (planes.rank > 1 && planes.extent[0] > stride) {
          io::Box box = io::Box::Whole(Extents(planes));
          box.first[0] = stride / 2;
          box.shape[0] /= stride;
          planes = Part(planes, box);
          planes.stride[0] *= stride;
        }
        if (planes.element_bytes != 2) return measure(planes);
        return TakeHalves(planes, StoredType(field, placed()), field.type,
                          measure);
      }));
  return AllReduceMax(largest);
}

absl::StatusOr<double> Storage::AllReduceMax(double value) const {
  if (part_.world != nullptr)
    LAMINA_RETURN_IF_ERROR(part_.world->Reduce({&value, 1}, LAMINA_MAX));
  return value;
}

}  // namespace lamina::api
