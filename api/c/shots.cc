#include "api/c/shots.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/c/arguments.h"
#include "api/c/derivative.h"
#include "api/c/destination.h"
#include "api/c/lamina.h"
#include "api/c/operator.h"
#include "api/c/overlap.h"
#include "api/execution.h"
#include "api/explain.h"
#include "api/input.h"
#include "api/outputs/economies.h"
#include "api/report/json.h"
#include "api/report/limits.h"
#include "api/report/summary.h"
#include "api/run/buffers.h"
#include "api/run/lent_array.h"
#include "api/survey/explain.h"
#include "api/survey/parcel.h"
#include "api/survey/run_shots.h"
#include "api/survey/shot_inputs.h"
#include "api/survey/shot_runner.h"
#include "api/survey/survey.h"
#include "api/survey/tally.h"
#include "api/version.h"
#include "io/array.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"
#include "runtime/lamina_abi.h"

namespace lamina::api::c {
namespace {

using Role = SurveyInput::Role;

// Results pass only between libraries of one version.
std::string ResultsHeading() { return absl::StrCat("lamina ", kVersion, "\n"); }

absl::StatusOr<std::optional<int64_t>> ShotOf(std::string_view name) {
  const size_t bracket = name.find('[');
  if (bracket == std::string_view::npos) return std::nullopt;
  int64_t shot = 0;
  if (name.ends_with(']') &&
      absl::SimpleAtoi(name.substr(bracket + 1, name.size() - bracket - 2),
                       &shot))
    return shot;
  return ir::UserError({}, absl::StrCat("'", name, "' names no shot"),
                       "write its number in brackets, as in rec[3]");
}

absl::Status NotSelected(int64_t shot) {
  return ir::UserError({}, absl::StrCat("shot ", shot, " is not selected"),
                       "the report shots.json lists those that are");
}

std::string ListJson(const std::vector<int64_t>& shots) {
  return absl::StrCat("[", absl::StrJoin(shots, ","), "]");
}

std::string ShotsJson(const Survey& survey) {
  std::vector<std::string> stacked;
  for (const ShotInputs::Entry& entry : survey.inputs().entries()) {
    const char* role = entry.role == Role::kSeed       ? "seed:"
                       : entry.role == Role::kObserved ? "observed:"
                                                       : "";
    // These names are the program's, so they need no escapes.
    if (entry.stacked)
      stacked.push_back(absl::StrCat("\"", role, entry.name, "\""));
  }
  return absl::StrCat(R"({"count":)", survey.inputs().count(),
                      R"(,"selected":)", ListJson(survey.selected()),
                      R"(,"stacked":[)", absl::StrJoin(stacked, ","), "]}");
}

}  // namespace

std::string PlainName(std::string_view name) {
  return SplitRole(name.substr(0, name.find('['))).second;
}

absl::Status Shots::AddInput(std::string_view name, Input input) {
  const std::string_view role = SplitRole(name).first;
  if (role == "survey") {
    plan_.inputs.push_back({input.Named("survey", ""), Role::kSurveyFile});
    return absl::OkStatus();
  }
  if (!role.empty() && !plan_.gradient) {
    return ir::UserError({},
                         absl::StrCat("'", name, "' belongs to a derivative"),
                         "call lamina_run_differentiate first");
  }
  if (!role.empty() && role != "seed" && role != "observed") {
    return ir::UserError({}, absl::StrCat("a survey cannot take '", name, "'"),
                         "it has gradients of seed: and observed: terms; run "
                         "other derivatives shot by shot");
  }
  LAMINA_ASSIGN_OR_RETURN(const auto shot, ShotOf(name));
  plan_.inputs.push_back({std::move(input),
                          role.empty()     ? Role::kValues
                          : role == "seed" ? Role::kSeed
                                           : Role::kObserved,
                          shot});
  return absl::OkStatus();
}

absl::Status Shots::Open() {
  if (ended_)
    return ir::UserError({}, "the survey has ended", "create another run");
  if (survey_) return absl::OkStatus();
  SurveyPlan plan = plan_;
  if (!plan.options.file.empty()) {
    LAMINA_ASSIGN_OR_RETURN(Input file,
                            Input::FromFile("survey", plan.options.file));
    plan.inputs.push_back({std::move(file), Role::kSurveyFile});
  }
  LAMINA_ASSIGN_OR_RETURN(survey_, Survey::Open(op_.program, std::move(plan)));
  if (!op_.HasPeriodsOf(survey_->program())) {
    LAMINA_ASSIGN_OR_RETURN(fitted_, op_.Fitted(survey_->program()));
  }
  warnings_ = survey_->warnings();
  return absl::OkStatus();
}

absl::StatusOr<Shots::Output> Shots::Describe(std::string_view name) {
  LAMINA_RETURN_IF_ERROR(Open());
  const std::string_view role = SplitRole(name).first;
  if (!role.empty() && role != "gradient") {
    return ir::UserError({}, absl::StrCat("a survey cannot give '", name, "'"),
                         "it has outputs, and gradient: of inputs");
  }
  Output output;
  LAMINA_ASSIGN_OR_RETURN(output.product,
                          survey_->Describe(PlainName(name), !role.empty()));
  LAMINA_ASSIGN_OR_RETURN(output.shot, ShotOf(name));
  const Product& product = output.product;
  if (!output.shot || product.summed) {
    LAMINA_RETURN_IF_ERROR(
        survey_
            ->WholeShapeOf(
                product, absl::StrCat("ask for each shot's, as in ", name, "[",
                                      survey_->selected().front(), "]"))
            .status());
  }
  if (output.shot && product.summed)
    return ir::UserError({}, absl::StrCat("'", name, "' is a sum over shots"),
                         "leave out the shot's number");
  if (output.shot && survey_->PlaceOf(*output.shot) < 0)
    return NotSelected(*output.shot);
  const std::vector<int64_t>& shape =
      survey_->ShapeOf(product, output.shot.value_or(survey_->first().number));
  output.selection = {io::Box::Whole(shape), product.variable.type};
  if (!product.is_gradient && !ToFlags(economies_).empty()) {
    LAMINA_ASSIGN_OR_RETURN(
        const Shot shot,
        survey_->Bind(output.shot.value_or(survey_->first().number)));
    LAMINA_ASSIGN_OR_RETURN(output.selection,
                            SelectForArray(economies_, product.variable, shape,
                                           op_.program.placed(), shot.whole));
  }
  if (!output.shot && !product.summed) {
    io::Box& box = output.selection.box;
    box.first.insert(box.first.begin(), 0);
    box.shape.insert(box.shape.begin(), std::ssize(survey_->selected()));
  }
  return output;
}

absl::StatusOr<lamina_array> Shots::Shape(std::string_view name) {
  LAMINA_ASSIGN_OR_RETURN(const Output output, Describe(name));
  return LayoutOf(output.product.variable, output.selection);
}

absl::Status Shots::AddOutput(std::string_view name, const LentArray& array) {
  const lamina_buffer& buffer = array.buffer;
  LAMINA_ASSIGN_OR_RETURN(const Output output, Describe(name));
  const auto refuse = [&](const std::string& fault, std::string_view remedy) {
    return ir::UserError(
        {}, absl::StrCat("the array to fill with '", name, "' ", fault),
        remedy);
  };
  if (tally_) return refuse("comes too late", "give it before any shot is run");
  if (Extents(buffer) != io::Indices(output.selection.box.shape))
    return refuse(
        "has shape " + io::ShapeText(Extents(buffer)),
        "this run needs " + io::ShapeText(output.selection.box.shape));
  // Arrays of single shots are not compared, since there may be very many.
  bool overlaps = OverlapsItself(buffer);
  for (auto it = buffers_.begin(); !output.shot && it != buffers_.end(); ++it)
    overlaps |= Overlap(buffer, it->second.array());
  for (size_t i = 0; !output.shot && i < plan_.inputs.size(); ++i) {
    const lamina_buffer* values = plan_.inputs[i].input.memory();
    overlaps |= values != nullptr && Overlap(buffer, *values);
  }
  if (overlaps)
    return refuse("overlaps an input or an output",
                  "a survey writes as it reads, so give it memory of its own");
  buffers_.emplace(std::pair(survey_->AddProduct(output.product),
                             output.shot.value_or(Tally::kSum)),
                   Destination(PlainName(name), array, output.selection.box));
  return absl::OkStatus();
}

absl::Status Shots::Deliver(int64_t shot, int product,
                            const lamina_buffer& part) {
  const auto put = [&](int64_t key, const lamina_buffer& values) {
    const auto [first, last] = buffers_.equal_range({product, key});
    for (auto it = first; it != last; ++it) {
      std::unique_lock lock(checking_);
      LAMINA_RETURN_IF_ERROR(it->second.Check(values));
      lock.unlock();
      LAMINA_RETURN_IF_ERROR(it->second.Put(values));
    }
    return absl::OkStatus();
  };
  LAMINA_RETURN_IF_ERROR(put(shot, part));
  if (shot == Tally::kSum || part.rank == LAMINA_MAX_RANK)
    return absl::OkStatus();
  return put(Tally::kSum, AsFrame(part, survey_->PlaceOf(shot)));
}

absl::Status Shots::Start() {
  LAMINA_RETURN_IF_ERROR(Open());
  if (tally_) return absl::OkStatus();
  const auto deliver = [this](int64_t shot, int product, const auto& part) {
    return Deliver(shot, product, part);
  };
  LAMINA_ASSIGN_OR_RETURN(tally_, Tally::Open(*survey_, deliver));
  return absl::OkStatus();
}

absl::StatusOr<std::string> Shots::RunOne(
    int64_t shot, const std::vector<std::string>& outputs,
    const Execution::Observer& observer) {
  LAMINA_RETURN_IF_ERROR(Open());
  if (tally_ || !survey_->products().empty())
    return ir::UserError({}, "the run has outputs already", "create another");
  if (survey_->PlaceOf(shot) < 0) return NotSelected(shot);
  for (const std::string& name : outputs) {
    LAMINA_ASSIGN_OR_RETURN(
        const Product product,
        survey_->Describe(PlainName(name), !SplitRole(name).first.empty()));
    survey_->AddProduct(product);
  }
  ShotRunner runner(*survey_, &fitted().executable.value(),
                    fitted().derivatives.get());
  LAMINA_RETURN_IF_ERROR(runner.Prepare(1).status());
  std::string results = ResultsHeading();
  ParcelWriter writer([&results](std::string_view parcel) {
    results += parcel;
    return absl::OkStatus();
  });
  ShotReport report;
  LAMINA_RETURN_IF_ERROR(
      runner.Run(shot, survey_->first().job.threads, writer, observer, report)
          .status());
  LAMINA_RETURN_IF_ERROR(writer.Finish(shot, std::move(report)));
  return results;
}

absl::Status Shots::Accept(std::string_view results) {
  LAMINA_RETURN_IF_ERROR(Start());
  const std::string heading = ResultsHeading();
  const absl::Status status =
      results.starts_with(heading)
          ? ReadParcels(results.substr(heading.size()), *tally_)
          : absl::DataLossError("another version of Lamina made it");
  // Some of it may have been added to the sums.
  if (!status.ok()) End();
  if (!absl::IsDataLoss(status)) return status;
  return ir::UserError(
      {}, absl::StrCat("cannot accept a shot: ", status.message()),
      "give each shot once, from a run with the same inputs and outputs");
}

absl::Status Shots::Finish(const Execution::Observer& observer) {
  const absl::Cleanup end = [this] { End(); };
  LAMINA_RETURN_IF_ERROR(Start());
  ShotRunner runner(*survey_, &fitted().executable.value(),
                    fitted().derivatives.get());
  LAMINA_ASSIGN_OR_RETURN(const auto warnings,
                          runner.Prepare(std::ssize(tally_->Remaining())));
  std::ranges::copy(warnings, std::back_inserter(warnings_));
  LAMINA_ASSIGN_OR_RETURN(summary_,
                          RunShots(runner, tally_.get(), observer, warnings_));
  for (const auto& [key, destination] : buffers_) {
    if (const auto warning = destination.warning())
      warnings_.push_back(*warning);
  }
  return absl::OkStatus();
}

void Shots::End() {
  ended_ = true;
  tally_.reset();
  survey_.reset();
  plan_.inputs.clear();
}

absl::StatusOr<std::string> Shots::Explain(bool json) {
  plan_.to_run = false;
  const absl::Status opened = Open();
  plan_.to_run = true;
  LAMINA_RETURN_IF_ERROR(opened);
  // What was opened with no checks cannot be run.
  const absl::Cleanup close = [this] {
    if (!survey_->plan().to_run) survey_.reset();
  };
  std::vector<absl::Status> unused;
  LAMINA_ASSIGN_OR_RETURN(const Explanation explanation,
                          ExplainSurvey(*survey_, unused));
  return json ? ToJson(explanation) : ToText(explanation);
}

absl::StatusOr<std::string> Shots::Report(std::string_view kind) {
  if (kind == "explain" || kind == "explain.json")
    return Explain(kind.ends_with(".json"));
  if (summary_ && (kind == "summary.json" || kind == "limits.json")) {
    Summary summary = *summary_;
    if (kind == "limits.json")
      summary.limits = FindLimits(op_.program, summary);
    return ToJson(summary);
  }
  if (kind != "warnings.json" || !ended_) LAMINA_RETURN_IF_ERROR(Open());
  if (kind == "warnings.json") return WarningsToJson(warnings_, op_.source());
  if (kind == "shots.json") return ShotsJson(*survey_);
  if (kind == "remaining.json") {
    LAMINA_RETURN_IF_ERROR(Start());
    tally_->StartClock();
    return ListJson(tally_->Remaining());
  }
  return ir::UserError({}, absl::StrCat("there is no report '", kind, "' yet"),
                       "lamina.h lists them");
}

}  // namespace lamina::api::c
