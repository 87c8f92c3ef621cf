#include "driver/survey_run.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/compile.h"
#include "api/executable.h"
#include "api/execution.h"
#include "api/explain.h"
#include "api/gradient/adjoint.h"
#include "api/input.h"
#include "api/outputs/output_writer.h"
#include "api/program.h"
#include "api/ranks/ranks.h"
#include "api/report/summary.h"
#include "api/survey/explain.h"
#include "api/survey/run_shots.h"
#include "api/survey/shot_inputs.h"
#include "api/survey/shot_runner.h"
#include "api/survey/survey.h"
#include "api/survey/survey_files.h"
#include "api/survey/tally.h"
#include "driver/gradient_run.h"
#include "driver/held_signals.h"
#include "driver/progress_bar.h"
#include "driver/request.h"
#include "io/file_options.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"

namespace lamina::driver {

using Role = api::SurveyInput::Role;

absl::Status DivideRanks(runtime::MpiWorld& world, Request& request) {
  int64_t group = 1;
  for (const int count : request.settings.topology)
    group = std::clamp<int64_t>(group * count, 0, world.size() + 1);
  if (group < 1 || world.size() % group != 0) {
    return ir::UserError(
        {},
        absl::StrCat(
            "--topology ", absl::StrJoin(request.settings.topology, ","),
            " does not divide the ", world.size(), " ranks into groups"),
        "in a survey, give every count; their product is the ranks of one "
        "shot");
  }
  LAMINA_ASSIGN_OR_RETURN(request.options.world,
                          world.Divide(static_cast<int>(group)));
  if (group > 1) return absl::OkStatus();
  request.options.world = nullptr;
  request.options.local_rank = world.local_rank();
  if (std::vector<int>& gpus = request.options.devices; !gpus.empty())
    gpus = {gpus[world.local_rank() % gpus.size()]};
  if (!request.settings.threads && std::getenv("OMP_NUM_THREADS") == nullptr)
    request.settings.threads = world.cores();
  return absl::OkStatus();
}

absl::StatusOr<api::SurveyPlan> SurveyRun::Plan(const api::Program& program) {
  api::SurveyPlan plan = {.settings = request_.settings,
                          .options = request_.survey,
                          .to_run = request_.command != Command::kExplain};
  api::SurveyFiles::Requests survey;
  if (!plan.options.file.empty()) {
    survey.emplace_back("survey", plan.options.file);
    if (plan.options.sources.empty() && !request_.segy_source.empty())
      plan.options.sources = {request_.segy_source};
  }
  paths_read_ = {request_.file};
  using Files = const api::SurveyFiles::Requests*;
  for (const auto& [files, role] :
       {std::pair<Files, Role>(&survey, Role::kSurveyFile),
        {&request_.inputs, Role::kValues},
        {&request_.observed, Role::kObserved},
        {&request_.seeds, Role::kSeed}}) {
    for (const auto& [name, path] : *files) {
      if (path.empty()) continue;  // `explain` needs only the name.
      LAMINA_ASSIGN_OR_RETURN(
          api::Input input,
          api::Input::FromFile(name, path, request_.files.For(name)));
      paths_read_.push_back(input.path());
      plan.inputs.push_back({std::move(input), role});
    }
  }
  if (request_.command == Command::kGradient || !request_.wrt.empty())
    plan.gradient = GradientOptionsOf(request_, program);
  return plan;
}

absl::Status SurveyRun::Open(const api::Program& program,
                             const api::OutputOptions& options) {
  if (request_.command == Command::kGradient)
    LAMINA_RETURN_IF_ERROR(CheckGradientFlags(request_));
  LAMINA_ASSIGN_OR_RETURN(api::SurveyPlan plan, Plan(program));
  LAMINA_ASSIGN_OR_RETURN(survey_, api::Survey::Open(program, std::move(plan)));
  warn_(survey_->warnings());
  // `explain` needs no file for a gradient.
  api::SurveyFiles::Requests gradients = request_.wrt;
  std::erase_if(gradients, [](const auto& one) { return one.second.empty(); });
  return files_.emplace(*survey_, options).Plan(request_.outputs, gradients);
}

absl::StatusOr<api::Explanation> SurveyRun::Explain() const {
  std::vector<absl::Status> warnings;
  LAMINA_ASSIGN_OR_RETURN(api::Explanation explanation,
                          api::ExplainSurvey(*survey_, warnings));
  warn_(warnings);
  explanation.files = files_->Sizes();
  return explanation;
}

absl::Status SurveyRun::CheckRanksAgree() const {
  const api::SurveyOptions& options = request_.survey;
  api::RunFiles files = {request_.inputs, request_.outputs, options.sums};
  AddGradientFiles(request_, files);
  if (!options.file.empty())
    files.inputs.emplace_back("--survey", options.file);
  files.output_options.push_back(absl::StrCat(
      survey_->inputs().count(), " ", options.select, " ",
      absl::StrJoin(options.aperture, ","), " ",
      absl::StrJoin(options.sources, ","), " ",
      absl::StrJoin(options.receivers, ","), io::Fingerprint(request_.files)));
  return api::CheckRanksAgree(survey_->program(), survey_->first().whole, files,
                              world_);
}

absl::StatusOr<api::Summary> SurveyRun::Run(const ProgressBar& bar) {
  if (world_ != nullptr) LAMINA_RETURN_IF_ERROR(CheckRanksAgree());
  const api::Program& program = survey_->program();
  int64_t shots = std::ssize(survey_->selected());
  std::unique_ptr<api::Tally> tally;
  if (world_ == nullptr || world_->rank() == 0) {
    LAMINA_RETURN_IF_ERROR(files_->Open(paths_read_));
    const auto deliver = [this](int64_t shot, int product, const auto& part) {
      return files_->Put(shot, product, part);
    };
    LAMINA_ASSIGN_OR_RETURN(tally, api::Tally::Open(*survey_, deliver));
    if (world_ == nullptr) shots = std::ssize(tally->Remaining());
  }
  if (world_ != nullptr) shots = (shots - 1) / world_->size() + 1;

  bar.Show("compiling");
  std::optional<api::Executable> executable;
  api::Derivatives derivatives;
  if (!survey_->plan().gradient) {
    LAMINA_ASSIGN_OR_RETURN(executable, api::BuildInTurn(program));
  }
  api::ShotRunner runner(*survey_, executable ? &*executable : nullptr,
                         &derivatives);
  LAMINA_ASSIGN_OR_RETURN(
      std::vector<absl::Status> warnings,
      runner.Prepare(shots,
                     world_ != nullptr ? world_->ranks_on_machine() : 1));
  bar.Show("");
  if (executable && executable->compilation() != nullptr)
    warn_(executable->compilation()->warnings);
  warn_(std::exchange(warnings, {}));

  const int64_t count = std::ssize(survey_->selected());
  const int64_t resumed = tally ? tally->finished() : 0;
  const auto observer = [&](const api::Progress& now) {
    const double share =
        static_cast<double>(now.done) / static_cast<double>(now.steps);
    bar.Show(absl::StrCat(tally->finished(), " of ", count, " shots"), share,
             static_cast<double>(resumed) / static_cast<double>(count),
             now.seconds);
    return true;
  };
  LAMINA_ASSIGN_OR_RETURN(
      api::Summary summary,
      api::RunShots(runner, tally.get(), observer, warnings, world_));
  if (tally == nullptr) return summary;
  bar.Show("");
  warn_(warnings);
  LAMINA_ASSIGN_OR_RETURN(warnings, files_->End());
  warn_(warnings);
  const HeldSignals signals;
  LAMINA_RETURN_IF_ERROR(files_->Commit());
  return summary;
}

}  // namespace lamina::driver
