#include "api/outputs.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "api/buffers.h"
#include "api/execution.h"
#include "api/job.h"
#include "api/names.h"
#include "api/preflight.h"
#include "api/program.h"
#include "io/array.h"
#include "io/npy.h"
#include "io/output_file.h"
#include "io/plot.h"
#include "io/png.h"
#include "ir/diagnostic.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

bool IsPicture(std::string_view path) {
  return absl::EndsWithIgnoreCase(path, ".png");
}

std::vector<int> LongAxes(io::Indices shape) {
  std::vector<int> axes;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) axes.push_back(axis);
  }
  return axes;
}

absl::Status CheckPicture(std::string_view name, io::Indices shape) {
  bool empty = false;
  for (const int64_t extent : shape) empty |= extent == 0;
  if (!empty && LongAxes(shape).size() <= 3) return absl::OkStatus();
  return ir::UserError(
      {},
      absl::StrCat("cannot draw '", name, "', which has shape ",
                   io::ShapeText(shape)),
      "a picture needs some steps and points, and at most three axes");
}

absl::Status WritePicture(const Variable& variable, const lamina_buffer& buffer,
                          io::OutputFile& file) {
  // Slice first, so that a whole volume is never copied.
  io::Box box = io::Box::Whole(Extents(buffer));
  const std::vector<int> axes = LongAxes(box.shape);
  if (axes.size() == 3) {
    box.first[axes[1]] = box.shape[axes[1]] / 2;
    box.shape[axes[1]] = 1;
  }
  const bool depth_down =
      variable.kind == Variable::Kind::kField && axes.size() > 1;
  LAMINA_ASSIGN_OR_RETURN(
      const io::Plot plot,
      io::RenderPlot(ToArray(Part(buffer, box)), {.transpose = depth_down}));
  return io::WritePng(file, plot.image);
}

absl::Status WriteArray(const Variable& variable, lamina_buffer buffer,
                        io::OutputFile& file) {
  std::vector<float> narrowed;
  if (buffer.element_bytes > ir::Bytes(variable.type)) {
    narrowed.resize(io::ElementCount(Extents(buffer)));
    const lamina_buffer copy =
        DenseBuffer(narrowed.data(), sizeof(float), Extents(buffer));
    CopyValues(buffer, copy);
    buffer = copy;
  }
  return WithData(buffer, [&](const auto* data) {
    return io::WriteNpy(file, Extents(buffer), data, Strides(buffer));
  });
}

}  // namespace

absl::StatusOr<Outputs> Outputs::Open(
    const std::vector<std::pair<std::string, std::string>>& requests,
    const Program& program, const Job& job) {
  Outputs outputs;
  for (const auto& [name, path] : requests) {
    LAMINA_ASSIGN_OR_RETURN(Variable variable,
                            FindVariable(name, program.placed()));
    LAMINA_RETURN_IF_ERROR(CheckHasCoordinates(variable, program.placed(), job,
                                               "there is nothing to write"));
    if (IsPicture(path)) {
      LAMINA_RETURN_IF_ERROR(CheckPicture(
          name, ShapeOf(variable, program.placed(), job.bindings)));
    }
    LAMINA_ASSIGN_OR_RETURN(io::OutputFile file, io::OutputFile::Open(path));
    for (const Output& earlier : outputs.outputs_) {
      if (!earlier.file.CollidesWith(file)) continue;
      return ir::UserError({},
                           absl::StrCat("the outputs '", earlier.file.path(),
                                        "' and '", path, "' are the same file"),
                           "give each output its own path");
    }
    outputs.outputs_.push_back(
        {.variable = std::move(variable), .file = std::move(file)});
  }
  return outputs;
}

absl::Status Outputs::Write(Execution& execution) {
  for (Output& output : outputs_) {
    LAMINA_RETURN_IF_ERROR(
        execution.Visit(output.variable, [&](const lamina_buffer& buffer) {
          return IsPicture(output.file.path())
                     ? WritePicture(output.variable, buffer, output.file)
                     : WriteArray(output.variable, buffer, output.file);
        }));
  }
  return absl::OkStatus();
}

absl::Status Outputs::Commit() {
  for (Output& output : outputs_) LAMINA_RETURN_IF_ERROR(output.file.Commit());
  return absl::OkStatus();
}

}  // namespace lamina::api
