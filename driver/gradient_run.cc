#include "driver/gradient_run.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/execution.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/objective.h"
#include "api/gradient/options.h"
#include "api/gradient/pullback.h"
#include "api/gradient/subject.h"
#include "api/gradient/tape_plan.h"
#include "api/input.h"
#include "api/names.h"
#include "api/outputs/gradient_files.h"
#include "api/outputs/outputs.h"
#include "api/program.h"
#include "api/ranks/ranks.h"
#include "api/report/summary.h"
#include "driver/request.h"
#include "io/output_file.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"

namespace lamina::driver {
namespace {

absl::Status CheckHasFile(const char* flag, const std::string& name,
                          const std::string& path) {
  if (!path.empty()) return absl::OkStatus();
  return ir::UserError({}, absl::StrCat(flag, " ", name, " has no file"),
                       absl::StrCat("write ", flag, " ", name, "=FILE"));
}

}  // namespace

api::GradientOptions GradientOptionsOf(const Request& request,
                                       const api::Program& program) {
  api::GradientOptions options = request.gradient;
  for (const auto& [name, path] : request.wrt) options.wrt.push_back(name);
  for (const auto* terms : {&request.observed, &request.seeds}) {
    for (const auto& [name, path] : *terms) options.of.push_back(name);
  }
  if (options.of.empty()) options.of = api::UsualOutputs(program.placed());
  return options;
}

absl::Status CheckGradientFlags(const Request& request) {
  for (const auto& [name, path] : request.observed)
    LAMINA_RETURN_IF_ERROR(CheckHasFile("--observed", name, path));
  for (const auto& [name, path] : request.seeds)
    LAMINA_RETURN_IF_ERROR(CheckHasFile("--seed", name, path));
  for (const auto& [name, path] : request.wrt)
    LAMINA_RETURN_IF_ERROR(CheckHasFile("--wrt", name, path));
  if (!request.observed.empty() || !request.seeds.empty())
    return absl::OkStatus();
  return ir::UserError({}, "there is no objective to differentiate",
                       "give --observed NAME=FILE or --seed NAME=FILE");
}

void AddGradientFiles(const Request& request, api::RunFiles& files) {
  for (const auto& [name, path] : request.observed)
    files.inputs.emplace_back("--observed " + name, path);
  for (const auto& [name, path] : request.seeds)
    files.inputs.emplace_back("--seed " + name, path);
  for (const auto& [name, path] : request.wrt)
    files.outputs.emplace_back("--wrt " + name, path);
  const api::GradientOptions& options = request.gradient;
  files.output_options.push_back(
      absl::StrCat(options.every, " ", options.tape_bits, " ",
                   options.memory.has_value(), " ", options.scratch.empty()));
}

absl::Status GradientRun::Open(const api::Outputs& outputs) {
  LAMINA_ASSIGN_OR_RETURN(subject_, api::FindSubject(program_, job_, options_));
  LAMINA_RETURN_IF_ERROR(CheckGradientFlags(request_));
  std::vector<std::string> data;
  using Kind = api::Objective::Kind;
  for (const Kind kind : {Kind::kObserved, Kind::kSeed}) {
    for (const auto& [name, path] :
         kind == Kind::kSeed ? request_.seeds : request_.observed) {
      LAMINA_ASSIGN_OR_RETURN(
          const api::Input values,
          api::Input::FromFile(name, path, request_.files.For(name)));
      LAMINA_RETURN_IF_ERROR(
          objective_.Add(kind, values, program_.placed(), job_));
      data.push_back(values.path());
    }
  }
  for (const auto& [name, path] : request_.outputs)
    LAMINA_RETURN_IF_ERROR(io::CheckNotAnInput(path, data));
  data.push_back(request_.file);
  for (const api::BoundInput& bound : job_.inputs)
    data.push_back(bound.input.path());
  for (const auto& [name, path] : request_.wrt)
    LAMINA_RETURN_IF_ERROR(io::CheckNotAnInput(path, data));
  LAMINA_RETURN_IF_ERROR(
      api::FindBudget(program_, options_, /*ranks_on_machine=*/1).status());
  LAMINA_ASSIGN_OR_RETURN(
      files_, api::GradientFiles::Open(request_.wrt, program_, job_,
                                       {request_.segy_source,
                                        {request_.units[0], request_.units[1]},
                                        {},
                                        /*geometry=*/false,
                                        request_.files},
                                       outputs));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<absl::Status>> GradientRun::Build() {
  LAMINA_ASSIGN_OR_RETURN(
      adjoint_, api::Derivatives().AdjointFor(program_, subject_.question));
  return api::WarnOfZeroGradients(adjoint_->programs, program_, subject_, job_);
}

absl::Status GradientRun::Start() {
  LAMINA_ASSIGN_OR_RETURN(
      pullback_, api::Pullback::Start(adjoint_, subject_, job_, options_,
                                      std::move(objective_)));
  return absl::OkStatus();
}

absl::Status GradientRun::Finish(const api::Execution::Observer& observer,
                                 api::Outputs& outputs, api::Summary& summary) {
  LAMINA_RETURN_IF_ERROR(files_.Begin());
  const auto put = [this](const api::Variable& input, const auto& part) {
    return files_.Put(input, part);
  };
  LAMINA_RETURN_IF_ERROR(pullback_->Pull({}, put, observer));
  summary = pullback_->Summarize(std::move(summary));
  return std::move(files_).End(outputs);
}

}  // namespace lamina::driver
