#include "api/outputs/outputs.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/execution.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/outputs/file_rules.h"
#include "api/outputs/output_writer.h"
#include "api/outputs/selection.h"
#include "api/program.h"
#include "api/report/summary.h"
#include "api/run/buffers.h"
#include "api/run/half_fields.h"
#include "api/run/preflight.h"
#include "io/file_format.h"
#include "io/formats/formats.h"
#include "io/output_file.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/communicator.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {

double FirstCoordinate(const OutputSubject& subject, int axis) {
  const ir::Program& program = subject.program.placed();
  const ir::Bindings& bindings = subject.job.bindings;
  const ir::Field& field = program.fields[subject.variable.index];
  const std::vector<int> axes = ir::AxesOf(field, program.grid);
  // Counted from the end, since frames add a first axis.
  const int64_t first = subject.selection.box.first
                            .end()[std::ranges::find(axes, axis) - axes.end()];
  double cells = static_cast<double>(first) + (field.staggered[axis] ? 0.5 : 0);
  if (subject.job.keep_pad)
    cells -= static_cast<double>(ir::Padding(axis, program, bindings)[0]);
  return bindings.origin[axis] + cells * bindings.spacing[axis];
}

absl::StatusOr<Outputs> Outputs::Open(
    const std::vector<std::pair<std::string, std::string>>& requests,
    const Program& program, const Job& job, const OutputOptions& options) {
  Outputs outputs(program, job, options);
  LAMINA_RETURN_IF_ERROR(
      CheckEconomies(options.economies, requests, program.placed()));
  for (const auto& [name, path] : requests) {
    LAMINA_ASSIGN_OR_RETURN(const Variable variable,
                            FindVariable(name, program.placed()));
    LAMINA_RETURN_IF_ERROR(CheckHasCoordinates(variable, program.placed(), job,
                                               "there is nothing to write"));
    LAMINA_ASSIGN_OR_RETURN(const io::FileFormat format,
                            OutputFormat(name, path, options));
    Output output = {name, path, variable, format,
                     OutputShape(variable, program.placed(), job)};
    LAMINA_RETURN_IF_ERROR(outputs.CheckOverwrite(output));
    LAMINA_RETURN_IF_ERROR(outputs.MakeWriter(output));
    LAMINA_RETURN_IF_ERROR(outputs.OpenFile(output));
    outputs.outputs_.push_back(std::move(output));
  }
  return outputs;
}

bool Outputs::is_rank_zero() const {
  const auto& world = program_.options().world;
  return world == nullptr || world->rank() == 0;
}

// An output may replace its own input, as in a resumed run, and with a warning
// that of another variable of its kind, as in an iteration. A gather or a
// picture over a model can only be a slip.
absl::Status Outputs::CheckOverwrite(const Output& output) {
  const Input* replaced = nullptr;
  bool alike = false;
  for (const auto& [variable, input] : job_.inputs) {
    if (!io::IsSameFile(input.path(), output.path)) continue;
    replaced = &input;
    if (input.format() != output.format &&
        io::ArrayFormatOf(input.path()) != output.format)
      continue;
    if (variable.name == output.variable.name &&
        (variable.kind == output.variable.kind || io::HasTraces(output.format)))
      return absl::OkStatus();
    alike |= variable.kind == output.variable.kind;
  }
  if (replaced == nullptr) return absl::OkStatus();
  absl::Status status = ir::UserError(
      {},
      absl::StrCat("writing '", output.name, "' to '", output.path,
                   alike ? "' replaces" : "' would replace", " the input ",
                   replaced->Label()),
      "to keep the input, give the output another path");
  if (!alike) return status;
  warnings_.push_back(status);
  return absl::OkStatus();
}

absl::Status Outputs::CheckFitsSegy(const Output& output,
                                    Execution& execution) {
  double largest = 0;
  constexpr std::string_view kRemedy =
      "write it to a .npy file, or use other units";
  const std::string file = absl::StrCat("the SEG-Y file '", output.path, "'");
  LAMINA_RETURN_IF_ERROR(
      execution.Visit(output.variable, [&](const lamina_buffer& part) {
        largest = LargestMagnitude(part);
        return CheckFitsFloat32(part, output.name, file, kRemedy);
      }));
  if (const auto& world = program_.options().world)
    LAMINA_RETURN_IF_ERROR(world->Reduce({&largest, 1}, LAMINA_MAX));
  if (largest > 0 && largest < std::numeric_limits<float>::min()) {
    warnings_.push_back(ir::UserError(
        {},
        absl::StrCat("'", output.name, "' is at most ", largest, ", but ", file,
                     " holds float32, which loses values below 1.2e-38"),
        kRemedy));
  }
  return absl::OkStatus();
}

absl::Status Outputs::MakeWriter(Output& output) const {
  LAMINA_ASSIGN_OR_RETURN(
      const Selection selection,
      Select(options_.economies, output.variable, output.path, output.shape,
             program_.placed(), job_, options_.files.For(output.name).format));
  const OutputSubject subject = {
      output.name, output.path, output.variable, selection.box.shape,
      program_,    job_,        options_,        selection};
  LAMINA_ASSIGN_OR_RETURN(output.writer,
                          MakeOutputWriter(subject, output.format));
  output.writer = WriteSelection(std::move(output.writer), subject);
  return absl::OkStatus();
}

absl::Status Outputs::OpenFile(Output& output) const {
  // Ranks can share only a named file, which a killed run would leave behind.
  // So a trial file proves here that sharing works, and the real one is shared
  // only when its first values are ready.
  for (const bool trial : {true, false}) {
    output.file.reset();
    if (is_rank_zero()) {
      LAMINA_ASSIGN_OR_RETURN(output.file,
                              io::OpenOutput(output.path, output.format));
    }
    if (!trial || !IsShared(output)) break;
    LAMINA_RETURN_IF_ERROR(Share(output));
    LAMINA_RETURN_IF_ERROR(Barrier(*program_.options().world));
  }
  return CheckApart(output);
}

absl::Status Outputs::CheckApart(const Output& output) const {
  for (const Output& earlier : outputs_) {
    if (!earlier.file || !output.file ||
        !earlier.file->CollidesWith(*output.file))
      continue;
    return SameFileError(earlier.path, output.path);
  }
  return absl::OkStatus();
}

bool Outputs::IsShared(const Output& output) const {
  return program_.options().world != nullptr && output.variable.is_field() &&
         output.format != io::FileFormat::kPng;
}

absl::Status Outputs::Share(Output& output) const {
  std::string temporary;
  if (output.file) {
    LAMINA_ASSIGN_OR_RETURN(temporary, output.file->Share());
  }
  LAMINA_RETURN_IF_ERROR(program_.options().world->Broadcast(temporary));
  if (is_rank_zero()) return absl::OkStatus();
  LAMINA_ASSIGN_OR_RETURN(output.file,
                          io::OutputFile::Join(output.path, temporary));
  return absl::OkStatus();
}

absl::Status Outputs::Begin(Output& output) const {
  if (IsShared(output)) LAMINA_RETURN_IF_ERROR(Share(output));
  return is_rank_zero() && output.file ? output.writer->Begin(*output.file)
                                       : absl::OkStatus();
}

absl::Status Outputs::End(Output& output,
                          const std::vector<int64_t>& shape) const {
  // The first process reads the whole array back, to pack it.
  if (IsShared(output) && output.format == io::FileFormat::kNpz)
    LAMINA_RETURN_IF_ERROR(Barrier(*program_.options().world));
  return output.writer->End(output.file_or_null(),
                            shape.empty() ? 0 : shape.front());
}

absl::StatusOr<Summary> Outputs::Finish(Execution& execution,
                                        const Execution::Observer& observer) {
  for (Output& output : outputs_) {
    if (output.variable.kind == Variable::Kind::kFrames)
      LAMINA_RETURN_IF_ERROR(Begin(output));
  }
  const auto write = [this](const Variable& variable, int64_t frame,
                            const lamina_buffer& values) {
    for (Output& output : outputs_) {
      if (output.variable != variable) continue;
      LAMINA_RETURN_IF_ERROR(
          output.writer->Put(output.file_or_null(), AsFrame(values, frame)));
    }
    return absl::OkStatus();
  };
  return execution.Finish(observer, write, [this](const Variable& variable) {
    return std::ranges::count(outputs_, variable, &Output::variable) > 0;
  });
}

absl::Status Outputs::Write(Execution& execution) {
  for (Output& output : outputs_) {
    const std::vector<int64_t> shape = execution.Shape(output.variable);
    if (output.variable.kind != Variable::Kind::kFrames) {
      // A `stop` has cut the rows short.
      if (std::exchange(output.shape, shape) != shape)
        LAMINA_RETURN_IF_ERROR(MakeWriter(output));
      if (io::HasTraces(output.format) &&
          output.variable.type == ir::ScalarType::kFloat64)
        LAMINA_RETURN_IF_ERROR(CheckFitsSegy(output, execution));
      LAMINA_RETURN_IF_ERROR(Begin(output));
      LAMINA_RETURN_IF_ERROR(
          execution.Visit(output.variable, [&](const lamina_buffer& part) {
            return output.writer->Put(output.file_or_null(), part);
          }));
    }
    LAMINA_RETURN_IF_ERROR(End(output, shape));
    for (const absl::Status& warning : output.writer->warnings())
      warnings_.push_back(warning);
  }
  return absl::OkStatus();
}

absl::Status Outputs::Commit() {
  std::vector<io::OutputFile*> files;
  for (Output& output : outputs_) {
    if (output.file) files.push_back(&*output.file);
  }
  // Nothing is put in place until every process has closed its files.
  if (!is_rank_zero()) LAMINA_RETURN_IF_ERROR(io::OutputFile::CommitAll(files));
  if (const auto& world = program_.options().world)
    LAMINA_RETURN_IF_ERROR(Barrier(*world));
  return is_rank_zero() ? io::OutputFile::CommitAll(files) : absl::OkStatus();
}

}  // namespace lamina::api
