#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/names.h"
#include "api/outputs/output_writer.h"
#include "api/outputs/selection.h"
#include "api/run/buffers.h"
#include "io/array.h"
#include "io/file_format.h"
#include "io/output_file.h"
#include "ir/diagnostic.h"
#include "ir/half_float.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/communicator.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

double LargestOf(const lamina_buffer& values) {
  const int64_t length = values.rank == 0 ? 1 : Extents(values).back();
  const int64_t stride = values.rank == 0 ? 1 : Strides(values).back();
  double largest = 0;
  io::ForEachRow(Extents(values), [&](io::Indices position) {
    return WithData(values, [&](const auto* row) {
      row += io::Offset(position, Strides(values));
      for (int64_t i = 0; i < length; ++i)
        largest = std::max<double>(largest, std::abs(row[i * stride]));
      return true;
    });
  });
  return largest;
}

class SelectedOutput : public OutputWriter {
 public:
  SelectedOutput(std::unique_ptr<OutputWriter> writer,
                 const OutputSubject& subject)
      : writer_(std::move(writer)),
        name_(subject.name),
        path_(subject.path),
        selection_(subject.selection),
        frames_(subject.variable.kind == Variable::Kind::kFrames),
        narrows_(Bytes(selection_.type) < Bytes(subject.variable.type)),
        world_(subject.program.options().world) {}

  absl::Status Begin(io::OutputFile& file) override {
    return writer_->Begin(file);
  }

  absl::Status Put(io::OutputFile* file, const lamina_buffer& part) override {
    const lamina_buffer kept = Within(part, selection_.box);
    // Only frames are skipped. A rank that holds none of the region still
    // takes part in a picture.
    if (frames_ && kept.extent[0] == 0) return absl::OkStatus();
    if (narrows_ && file != nullptr) LAMINA_RETURN_IF_ERROR(CheckFits(kept));
    return writer_->Put(file, kept);
  }

  absl::Status End(io::OutputFile* file, int64_t rows) override {
    const io::Box& box = selection_.box;
    if (!box.shape.empty())
      rows = std::clamp<int64_t>(rows - box.first[0], 0, box.shape[0]);
    if (frames_ && rows == 0 && box.shape[0] > 0) {
      warnings_.push_back(ir::UserError(
          {},
          absl::StrCat("'", path_, "' has no frames of '", name_,
                       "', since the run stopped before the first"),
          "give --out-steps an earlier range"));
    }
    if (narrows_) LAMINA_RETURN_IF_ERROR(WarnOfUnderflow());
    return writer_->End(file, rows);
  }

  std::vector<absl::Status> warnings() const override { return warnings_; }

 private:
  bool is_half() const { return IsHalfFloat(selection_.type); }

  std::string Remedy() const {
    return absl::StrCat(io::ArrayFormatOf(path_) == io::FileFormat::kNpy
                            ? absl::StrCat("drop --out-bits ", name_, "=",
                                           8 * Bytes(selection_.type))
                            : "write a .npy file with all its bits",
                        ", or use units that bring the values nearer to 1");
  }

  absl::Status CheckFits(const lamina_buffer& kept) {
    // One value that is large enough rules out the warning.
    if (largest_ < LeastPrecise(selection_.type))
      largest_ = std::max(largest_, LargestOf(kept));
    auto position = FindNonFinite(kept, selection_.type);
    if (!position) return absl::OkStatus();
    const double value = WithData(kept, [&](const auto* data) -> double {
      return data[io::Offset(*position, Strides(kept))];
    });
    for (int i = 0; i < kept.rank; ++i)
      (*position)[i] += kept.offset[i] + selection_.box.first[i];
    return ir::UserError(
        {},
        absl::StrCat("'", name_, "' has the value ", value, " at [",
                     absl::StrJoin(*position, ", "), "], but '", path_,
                     "' holds ", Name(selection_.type), ", which ends at ",
                     is_half() ? "65504" : "3.4e38"),
        Remedy());
  }

  absl::Status WarnOfUnderflow() {
    if (world_)
      LAMINA_RETURN_IF_ERROR(world_->Reduce({&largest_, 1}, LAMINA_MAX));
    if (largest_ == 0 || largest_ >= LeastPrecise(selection_.type))
      return absl::OkStatus();
    warnings_.push_back(ir::UserError(
        {},
        absl::StrCat("'", name_, "' is at most ", largest_, ", but '", path_,
                     "' holds ", Name(selection_.type),
                     ", which rounds that to a multiple of ",
                     is_half() ? "6e-08" : "1.4e-45"),
        Remedy()));
    return absl::OkStatus();
  }

  std::unique_ptr<OutputWriter> writer_;
  std::string name_;
  std::string path_;
  Selection selection_;
  bool frames_;
  bool narrows_;
  std::shared_ptr<runtime::Communicator> world_;
  double largest_ = 0;
  std::vector<absl::Status> warnings_;
};

}  // namespace

std::unique_ptr<OutputWriter> WriteSelection(
    std::unique_ptr<OutputWriter> writer, const OutputSubject& subject) {
  return std::make_unique<SelectedOutput>(std::move(writer), subject);
}

}  // namespace lamina::api
