#include "api/survey/survey_files.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/explain.h"
#include "api/job.h"
#include "api/names.h"
#include "api/outputs/file_rules.h"
#include "api/outputs/output_writer.h"
#include "api/outputs/selection.h"
#include "api/run/buffers.h"
#include "api/run/preflight.h"
#include "api/survey/shot_traces.h"
#include "api/survey/survey.h"
#include "io/array.h"
#include "io/file_format.h"
#include "io/formats/formats.h"
#include "io/output_file.h"
#include "io/segy/survey_writer.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {

namespace {

using Kind = Variable::Kind;

// For each point set, its distinct positions in all the selected shots.
absl::StatusOr<std::vector<std::vector<double>>> AllPoints(
    const Survey& survey) {
  const ir::Program& placed = survey.program().placed();
  std::vector<std::vector<double>> all(placed.points.size());
  std::vector<std::set<std::vector<double>>> seen(all.size());
  for (const int64_t number : survey.selected()) {
    LAMINA_ASSIGN_OR_RETURN(const Shot shot, survey.Bind(number));
    for (size_t i = 0; i < all.size(); ++i) {
      const std::vector<double>& own = shot.whole.bindings.coordinates[i];
      for (auto at = own.begin(); at != own.end(); at += placed.grid.axes) {
        if (seen[i].emplace(at, at + placed.grid.axes).second)
          all[i].insert(all[i].end(), at, at + placed.grid.axes);
      }
    }
  }
  return all;
}

}  // namespace

struct SurveyFiles::File {
  // A shot's values, which may come in several parts.
  struct Gather {
    std::vector<float> values;
    int64_t filled = 0;
  };

  Product product;
  int index = 0;  // Among the survey's products.
  Explanation::File plan;
  io::FileFormat format = {};
  std::optional<io::OutputFile> output;

  // One array, unless there are `gathers`.
  Job job;
  std::unique_ptr<OutputWriter> writer;
  bool has_shot_axis = false;
  int64_t rows = 0;

  std::optional<io::SurveyWriter> gathers;
  bool copies_headers = false;
  std::map<int64_t, Gather> unfinished;
};

SurveyFiles::SurveyFiles(Survey& survey, OutputOptions options)
    : survey_(survey), options_(std::move(options)) {}

SurveyFiles::~SurveyFiles() = default;

absl::Status SurveyFiles::Plan(const Requests& outputs,
                               const Requests& gradients) {
  const ir::Program& placed = survey_.program().placed();
  LAMINA_RETURN_IF_ERROR(CheckEconomies(options_.economies, outputs, placed));
  for (const Requests* requests : {&outputs, &gradients}) {
    for (const auto& [name, path] : *requests) {
      File& file = *files_.emplace_back(std::make_unique<File>());
      LAMINA_ASSIGN_OR_RETURN(file.product,
                              survey_.Describe(name, requests == &gradients));
      const Product& product = file.product;
      LAMINA_RETURN_IF_ERROR(CheckHasCoordinates(product.variable, placed,
                                                 survey_.first().whole,
                                                 "there is nothing to write"));
      file.index = survey_.AddProduct(product);
      file.plan = {name, path};
      LAMINA_ASSIGN_OR_RETURN(file.format, OutputFormat(name, path, options_));
      const bool gathers = io::HasTraces(file.format) && !product.summed &&
                           product.variable.kind == Kind::kPointValues;
      LAMINA_RETURN_IF_ERROR(gathers ? PlanGathers(file) : PlanArray(file));
    }
  }
  return survey_.CheckSums();
}

absl::Status SurveyFiles::PlanArray(File& file) const {
  const Product& product = file.product;
  const Variable& variable = product.variable;
  const ir::Program& placed = survey_.program().placed();
  const std::string& path = file.plan.path;
  LAMINA_RETURN_IF_ERROR(
      survey_
          .WholeShapeOf(product,
                        "an array needs one shape; write gathers to a .sgy "
                        "file, or --select shots that are alike")
          .status());
  const int64_t shots = std::ssize(survey_.selected());
  const bool shows_one =
      io::HasTraces(file.format) || file.format == io::FileFormat::kPng;
  file.has_shot_axis = !product.summed && !shows_one;
  if (shows_one &&
      (variable.kind == Kind::kParameter || (!product.summed && shots > 1))) {
    return ir::UserError(
        {},
        absl::StrCat("'", path, "' cannot hold '", product.name, "' for ",
                     shots, " shots"),
        "write it to a .npy file, --select one shot, or --sum it");
  }
  std::vector<int64_t> shape = survey_.ShapeOf(product, survey_.first().number);
  if (shows_one && variable.kind == Kind::kPointValues) shape.resize(2, 1);
  file.job = survey_.first().whole;
  if (options_.geometry && file.format == io::FileFormat::kPng &&
      variable.is_field()) {
    LAMINA_ASSIGN_OR_RETURN(file.job.bindings.coordinates, AllPoints(survey_));
  }
  Selection selection = {io::Box::Whole(shape), variable.type};
  if (!product.is_gradient) {
    LAMINA_ASSIGN_OR_RETURN(
        selection, Select(options_.economies, variable, path, shape, placed,
                          file.job, options_.files.For(product.name).format));
  } else {
    file.job = JobOfGradient(variable, shape, placed, file.job);
  }
  if (file.has_shot_axis) {
    shape.insert(shape.begin(), shots);
    selection.box.first.insert(selection.box.first.begin(), 0);
    selection.box.shape.insert(selection.box.shape.begin(), shots);
  }
  file.rows = shape.empty() ? 0 : shape.front();
  const OutputSubject subject = {
      product.name,      path,     variable, selection.box.shape,
      survey_.program(), file.job, options_, selection};
  LAMINA_ASSIGN_OR_RETURN(file.writer, MakeOutputWriter(subject, file.format));
  file.writer = WriteSelection(std::move(file.writer), subject);
  file.plan.shape = subject.shape;
  if (file.format == io::FileFormat::kPng) return absl::OkStatus();
  file.plan.type = selection.type;
  file.plan.bytes =
      io::ArrayFileBytes(file.format, subject.shape, ir::Bytes(selection.type));
  return absl::OkStatus();
}

absl::Status SurveyFiles::PlanGathers(File& file) const {
  const Product& product = file.product;
  const Job& job = survey_.first().whole;
  const ShotTraces* source = survey_.inputs().file();
  const int64_t samples = survey_.ShapeOf(product, survey_.first().number)[0];
  const std::optional<double> resampled = job.IntervalOf(product.variable);
  std::vector<int64_t> traces, records;
  int64_t total = 0;
  for (const int64_t shot : survey_.selected()) {
    const std::vector<int64_t>& shape = survey_.ShapeOf(product, shot);
    if (shape[0] != samples || !(resampled || survey_.SharesInterval())) {
      return ir::UserError(
          {},
          absl::StrCat("the traces of '", file.plan.path,
                       "' would differ in their length or interval"),
          "give all shots the same --dt and --steps");
    }
    total += traces.emplace_back(shape.size() > 1 ? shape[1] : 1);
    records.push_back(source != nullptr ? source->survey().shots()[shot].record
                                        : shot + 1);
  }
  const double interval = resampled.value_or(job.bindings.dt);
  file.copies_headers = survey_.inputs().IsAtReceivers(product.variable.name) &&
                        !survey_.inputs().MovesSources();
  LAMINA_ASSIGN_OR_RETURN(
      file.gathers,
      file.copies_headers
          ? io::SurveyWriter::Like(file.plan.path, file.format,
                                   source->survey(), survey_.selected(),
                                   samples, interval, product.name)
          : io::SurveyWriter::New(file.plan.path, file.format, traces, records,
                                  samples, interval, product.name));
  file.plan.shape = {total, samples};
  file.plan.type = ir::ScalarType::kFloat32;
  file.plan.bytes = file.gathers->bytes();
  return absl::OkStatus();
}

std::vector<Explanation::File> SurveyFiles::Sizes() const {
  std::vector<Explanation::File> sizes;
  sizes.reserve(files_.size());
  for (const auto& file : files_) sizes.push_back(file->plan);
  return sizes;
}

absl::Status SurveyFiles::Open(const std::vector<std::string>& inputs) {
  for (const auto& file : files_) {
    LAMINA_ASSIGN_OR_RETURN(file->output,
                            io::OpenOutput(file->plan.path, file->format));
    LAMINA_RETURN_IF_ERROR(io::CheckNotAnInput(file->output->path(), inputs));
    for (const auto& earlier : files_) {
      if (earlier == file) break;
      if (earlier->output->CollidesWith(*file->output))
        return SameFileError(earlier->plan.path, file->plan.path);
    }
    LAMINA_RETURN_IF_ERROR(file->gathers
                               ? file->gathers->WriteHeader(*file->output)
                               : file->writer->Begin(*file->output));
  }
  return absl::OkStatus();
}

absl::Status SurveyFiles::Put(int64_t shot, int product,
                              const lamina_buffer& part) {
  const std::scoped_lock lock(putting_);
  for (const auto& file : files_) {
    if (file->index != product) continue;
    const Variable& variable = file->product.variable;
    if (part.element_bytes == sizeof(double) &&
        (variable.type == ir::ScalarType::kFloat32 ||
         io::HasTraces(file->format))) {
      LAMINA_RETURN_IF_ERROR(CheckFitsFloat32(
          part, file->product.name, absl::StrCat("'", file->plan.path, "'"),
          "use --dtype float64 and a .npy file, or other units"));
    }
    const lamina_buffer placed = WithFileRank(
        file->has_shot_axis ? AsFrame(part, survey_.PlaceOf(shot)) : part,
        file->plan.shape.size());
    LAMINA_RETURN_IF_ERROR(file->gathers
                               ? PutGather(*file, shot, placed)
                               : file->writer->Put(&*file->output, placed));
  }
  return absl::OkStatus();
}

absl::Status SurveyFiles::PutGather(File& file, int64_t shot,
                                    const lamina_buffer& part) const {
  std::vector<int64_t> shape = survey_.ShapeOf(file.product, shot);
  shape.resize(2, 1);
  File::Gather& gather = file.unfinished[shot];
  gather.values.resize(io::ElementCount(shape));
  CopyValues(part, Part(DenseBuffer(gather.values.data(), sizeof(float), shape),
                        BoxOf(part)));
  gather.filled += io::ElementCount(Extents(part));
  if (gather.filled < std::ssize(gather.values)) return absl::OkStatus();
  const std::vector<float> values = std::move(gather.values);
  file.unfinished.erase(shot);

  GatherEnds ends;
  if (!file.copies_headers) {
    LAMINA_ASSIGN_OR_RETURN(const Shot bound, survey_.Bind(shot));
    LAMINA_ASSIGN_OR_RETURN(
        ends, EndsOf({file.product.name, file.plan.path, file.product.variable,
                      shape, survey_.program(), bound.whole, options_}));
  }
  return file.gathers->WriteShot(*file.output, survey_.PlaceOf(shot),
                                 values.data(), ends.source, ends.receivers);
}

absl::StatusOr<std::vector<absl::Status>> SurveyFiles::End() {
  std::vector<absl::Status> warnings;
  for (const auto& file : files_) {
    if (file->gathers) continue;
    LAMINA_RETURN_IF_ERROR(file->writer->End(&*file->output, file->rows));
    std::ranges::move(file->writer->warnings(), std::back_inserter(warnings));
  }
  return warnings;
}

absl::Status SurveyFiles::Commit() {
  std::vector<io::OutputFile*> outputs;
  outputs.reserve(files_.size());
  for (const auto& file : files_) outputs.push_back(&*file->output);
  return io::OutputFile::CommitAll(outputs);
}

}  // namespace lamina::api
