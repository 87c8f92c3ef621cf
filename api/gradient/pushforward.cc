#include "api/gradient/pushforward.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/execution.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/seeds.h"
#include "api/gradient/subject.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/run/buffers.h"
#include "api/run/field_values.h"
#include "api/run/storage.h"
#include "frontend/defaults.h"
#include "io/array.h"
#include "io/resample.h"
#include "ir/analysis/evaluate.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

absl::StatusOr<io::Array> ValuesOf(const Input& input, ir::ScalarType type) {
  io::Array values = {input.shape(),
                      std::vector<double>(io::ElementCount(input.shape()))};
  LAMINA_RETURN_IF_ERROR(input.CopyTo(DenseBuffer(values), type));
  return values;
}

// The tangent's parameters follow the original's.
absl::Status BindParameters(const Tangent& tangent, const ir::Program& program,
                            const std::vector<BoundInput>& changes, Job& job) {
  std::vector<double> own(program.parameters.size());
  for (const auto& change : changes) {
    if (change.variable.kind != Kind::kParameter) continue;
    LAMINA_ASSIGN_OR_RETURN(const io::Array value,
                            ValuesOf(change.input, change.variable.type));
    own[change.variable.index] = value.values.front();
  }
  for (const frontend::Default& value : job.followed) {
    for (int i = 0;
         value.of == frontend::Default::Of::kParameter && i < value.index;
         ++i) {
      if (own[i] != 0)
        own[value.index] +=
            own[i] *
            ir::Evaluate(SlopeOf(value.value, program.parameters[i].name),
                         program, job.bindings);
    }
  }
  for (size_t i = 0; i < own.size(); ++i) {
    if (tangent.derived.changes.contains(program.parameters[i].name))
      job.bindings.parameters.push_back(own[i]);
  }
  return absl::OkStatus();
}

// The change as the run stores it.
absl::StatusOr<io::Array> Stored(const BoundInput& change,
                                 const lamina_buffer& part,
                                 const ir::Program& program, const Job& job) {
  const Variable& input = change.variable;
  io::Array values = {BoxOf(part).shape,
                      std::vector<double>(io::ElementCount(Extents(part)))};
  if (input.is_field()) {
    lamina_buffer buffer = DenseBuffer(values);
    std::ranges::copy(part.offset, buffer.offset);
    ir::Field field = program.fields[input.index];
    field.storage.reset();
    LAMINA_RETURN_IF_ERROR(
        LoadField(change.input, std::nullopt, field, program, job, buffer));
    return values;
  }
  LAMINA_ASSIGN_OR_RETURN(io::Array given, ValuesOf(change.input, input.type));
  if (const std::optional<double> interval = job.IntervalOf(input))
    given = io::Resample(given, *interval, job.bindings.dt, job.bindings.steps);
  given.values.resize(values.values.size());
  return given;
}

// To what the defaults have given it.
absl::Status AddChange(const BoundInput& change, Variable target,
                       const ir::Program& program, const Job& job,
                       Storage& storage) {
  if (!storage.StartsWithValues(target)) return absl::OkStatus();
  for (const int level : LevelsFilledBy(change.variable, program, job)) {
    target.level = level;
    LAMINA_ASSIGN_OR_RETURN(io::Array earlier, storage.CopyOf(target));
    LAMINA_RETURN_IF_ERROR(
        storage.Write(target, [&](const lamina_buffer& part) -> absl::Status {
          LAMINA_ASSIGN_OR_RETURN(const io::Array values,
                                  Stored(change, part, program, job));
          AddValues(values.values.data(), DenseBuffer(earlier));
          CopyValues(DenseBuffer(earlier), part);
          return absl::OkStatus();
        }));
  }
  return absl::OkStatus();
}

// The frames of `change`, each plus what `common` holds by then.
Input PlusCommonFrame(const BoundInput& change, const std::string& name,
                      std::shared_ptr<const io::Array> common,
                      const ir::Program& program, const Job& job) {
  ir::Field field = program.fields[change.variable.index];
  field.storage.reset();
  const auto read = [=, common = std::move(common)](
                        const io::Box& box, const lamina_buffer& frame) {
    const lamina_buffer part = FramePart(box, frame);
    LAMINA_RETURN_IF_ERROR(
        LoadField(change.input, box.first[0], field, program, job, part));
    AddValues(common->values.data(), part);
    return absl::OkStatus();
  };
  return Input::FromReader(
      name, ShapeOf(change.variable, program, job.bindings, /*padded=*/true),
      read);
}

// The job's own input replaces the default there, and so its change too.
absl::Status ClearGiven(const BoundInput& given, const Variable& change,
                        Storage& storage) {
  const bool has_rows = change.kind == Kind::kPointValues;
  if (!has_rows && change.level == 0) return absl::OkStatus();
  LAMINA_ASSIGN_OR_RETURN(io::Array values, storage.CopyOf(change));
  return storage.Write(change, [&](lamina_buffer part) {
    CopyValues(DenseBuffer(values), part);
    if (has_rows)
      part.extent[0] = std::min(part.extent[0], given.input.shape().front());
    FillWithZeros(part);
    return absl::OkStatus();
  });
}

Input Zeros(const std::string& name, const std::vector<int64_t>& shape) {
  return Input::FromReader(
      name, shape, [](const io::Box& /*box*/, const lamina_buffer& part) {
        FillWithZeros(part);
        return absl::OkStatus();
      });
}

}  // namespace

std::optional<Variable> ChangeOf(const Variable& variable,
                                 const Tangent& tangent) {
  const auto found = tangent.derived.changes.find(variable.name);
  if (found == tangent.derived.changes.end() ||
      variable.kind == Kind::kCoordinates || variable.kind == Kind::kParameter)
    return std::nullopt;
  Variable change =
      FindVariable(found->second, tangent.derived.program).value();
  change.level = variable.level;
  return change;
}

absl::StatusOr<Execution> StartTangent(const Tangent& tangent,
                                       const ir::Program& program,
                                       const Job& job,
                                       const std::vector<Input>& given) {
  Job both = job;
  std::vector<BoundInput> changes;
  // What the default adds to each frame, where those have changes too.
  std::map<std::string, std::shared_ptr<io::Array>> common_frames;
  for (const Input& values : given) {
    LAMINA_ASSIGN_OR_RETURN(const Variable input,
                            FindInput(values.name(), program));
    LAMINA_ASSIGN_OR_RETURN(Input arranged, Arrange(values, input, program));
    const std::vector<int64_t> shape = GradientShape(input, program, job);
    LAMINA_ASSIGN_OR_RETURN(arranged, arranged.Reshaped(shape));
    if (arranged.shape() != shape) {
      return ir::UserError(
          {},
          absl::StrCat("the change of '", values.name(), "' has shape ",
                       io::ShapeText(arranged.shape())),
          absl::StrCat("give it the shape of that input, ",
                       io::ShapeText(shape)));
    }
    const std::optional<Variable> change = ChangeOf(input, tangent);
    if (input.kind != Kind::kFrames) {
      changes.push_back({input, arranged});
    } else if (change && job.InputFor(input) == nullptr &&
               !tangent.derived.program.fields[change->index].initial.Is(0)) {
      common_frames[change->name] = std::make_shared<io::Array>();
      both.inputs.push_back(
          {*change,
           PlusCommonFrame({input, arranged}, change->name,
                           common_frames[change->name], program, job)});
    } else if (change) {
      both.inputs.push_back({*change, arranged});
    }
  }
  for (const auto& [variable, values] : job.inputs) {
    const std::optional<Variable> change = ChangeOf(variable, tangent);
    if (variable.kind == Kind::kFrames && change &&
        FirstDefaultRow(variable, program, job) &&
        both.InputFor(*change) == nullptr)
      both.inputs.push_back({*change, Zeros(change->name, values.shape())});
  }
  LAMINA_RETURN_IF_ERROR(BindParameters(tangent, program, changes, both));
  for (const Variable& points : DeclaredVariables(program)) {
    const std::optional<Variable> change = ChangeOf(points, tangent);
    if (points.kind != Kind::kPointValues || !change) continue;
    both.bindings.coordinates.push_back(job.bindings.coordinates[points.index]);
    if (job.bindings.paths.contains(points.index))
      both.bindings.paths[change->index] = job.bindings.paths.at(points.index);
    if (const std::optional<double> interval = job.IntervalOf(points))
      both.intervals[change->name] = *interval;
  }
  return Execution::Start(
      tangent.executable, both,
      [&](const Variable& variable, Storage& storage) -> absl::Status {
        if (common_frames.contains(variable.name)) {
          LAMINA_RETURN_IF_ERROR(
              storage.simulation().FillDefault(variable.name));
          LAMINA_ASSIGN_OR_RETURN(*common_frames[variable.name],
                                  storage.CopyOf(variable));
        }
        for (const BoundInput& bound : job.inputs) {
          const std::optional<Variable> change =
              ChangeOf(bound.variable, tangent);
          if (change && change->name == variable.name)
            LAMINA_RETURN_IF_ERROR(ClearGiven(bound, *change, storage));
        }
        for (const BoundInput& change : changes) {
          const std::optional<Variable> target =
              ChangeOf(change.variable, tangent);
          if (target && target->name == variable.name)
            LAMINA_RETURN_IF_ERROR(
                AddChange(change, *target, program, job, storage));
        }
        return absl::OkStatus();
      });
}

}  // namespace lamina::api
