#include "api/outputs/gradient_files.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/gradient/subject.h"
#include "api/job.h"
#include "api/names.h"
#include "api/outputs/file_rules.h"
#include "api/outputs/output_writer.h"
#include "api/outputs/outputs.h"
#include "api/program.h"
#include "api/run/buffers.h"
#include "io/file_format.h"
#include "io/output_file.h"
#include "ir/diagnostic.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {

absl::StatusOr<GradientFiles> GradientFiles::Open(
    const std::vector<std::pair<std::string, std::string>>& requests,
    const Program& program, const Job& job, const OutputOptions& options,
    const Outputs& others) {
  GradientFiles all;
  for (const auto& [name, path] : requests) {
    LAMINA_ASSIGN_OR_RETURN(const Variable input,
                            FindInput(name, program.placed()));
    LAMINA_ASSIGN_OR_RETURN(const io::FileFormat format,
                            OutputFormat(name, path, options));
    const bool has_axes =
        io::HasTraces(format) || format == io::FileFormat::kPng;
    Outputs::Output output = {name, path, input, format,
                              GradientShape(input, program.placed(), job)};
    if (input.kind == Variable::Kind::kParameter && has_axes) {
      return ir::UserError(
          {},
          absl::StrCat("the gradient of '", name, "' is one number, which '",
                       path, "' cannot show"),
          "write it to a .npy file");
    }
    if (input.kind == Variable::Kind::kPointValues && has_axes)
      output.shape.resize(2, 1);
    Outputs file(program,
                 JobOfGradient(input, output.shape, program.placed(), job),
                 options);
    LAMINA_RETURN_IF_ERROR(file.MakeWriter(output));
    LAMINA_RETURN_IF_ERROR(file.OpenFile(output));
    LAMINA_RETURN_IF_ERROR(others.CheckApart(output));
    for (const Outputs& earlier : all.files_)
      LAMINA_RETURN_IF_ERROR(earlier.CheckApart(output));
    file.outputs_.push_back(std::move(output));
    all.files_.push_back(std::move(file));
  }
  return all;
}

absl::Status GradientFiles::Begin() {
  for (Outputs& file : files_)
    LAMINA_RETURN_IF_ERROR(file.Begin(file.outputs_.front()));
  return absl::OkStatus();
}

absl::Status GradientFiles::Put(const Variable& input, lamina_buffer part) {
  for (Outputs& file : files_) {
    Outputs::Output& output = file.outputs_.front();
    if (output.variable != input) continue;
    if (input.type == ir::ScalarType::kFloat32 ||
        io::HasTraces(output.format)) {
      LAMINA_RETURN_IF_ERROR(CheckFitsFloat32(
          part, output.name,
          absl::StrCat("its gradient's file '", output.path, "'"),
          "use --dtype float64 and a .npy file, or other units"));
    }
    LAMINA_RETURN_IF_ERROR(output.writer->Put(
        output.file_or_null(), WithFileRank(part, output.shape.size())));
  }
  return absl::OkStatus();
}

absl::Status GradientFiles::End(Outputs& others) && {
  for (Outputs& file : files_) {
    Outputs::Output& output = file.outputs_.front();
    LAMINA_RETURN_IF_ERROR(file.End(output, output.shape));
    others.outputs_.push_back(std::move(output));
  }
  return absl::OkStatus();
}

}  // namespace lamina::api
