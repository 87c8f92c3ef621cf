// Many shots of one program. The way through:
//
//   survey  = Survey::Open(program, plan)
//   survey.AddProduct(...)                      for each output and gradient
//   runner  = ShotRunner::Build(survey, ...)    api/survey/shot_runner.h
//   tally   = Tally::Open(survey, delivery)     api/survey/tally.h
//   summary = RunShots(runner, &tally, ...)     api/survey/run_shots.h
#ifndef LAMINA_API_SURVEY_SURVEY_H_
#define LAMINA_API_SURVEY_SURVEY_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/gradient/objective.h"
#include "api/gradient/options.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/options.h"
#include "api/program.h"
#include "api/survey/aperture.h"
#include "api/survey/options.h"
#include "api/survey/shot_inputs.h"
#include "api/survey/shot_warnings.h"

namespace lamina::api {

struct SurveyPlan {
  Settings settings = {};
  SurveyOptions options = {};
  std::vector<SurveyInput> inputs = {};
  std::optional<GradientOptions> gradient = {};
  bool to_run = true;  // One that is only explained need not fit this machine.
};

// An output or a gradient that the caller wants.
struct Product {
  std::string name;
  Variable variable;
  bool is_gradient = false;
  bool summed = false;  // Otherwise each shot has its own.
};

struct Shot {
  int64_t number = 0;
  Job whole = {};
  Job job = {};  // Cut to the aperture.
  Corner corner = {};
  Objective objective = {};
  // The observed values and the seeds, on the whole model.
  std::vector<std::pair<SurveyInput::Role, Input>> terms = {};
};

// Shots are numbered from 0, whichever are selected. Its const methods may run
// on several threads.
class Survey {
 public:
  // Checks every selected shot.
  static absl::StatusOr<Survey> Open(Program program, SurveyPlan plan);

  const Program& program() const { return program_; }
  const SurveyPlan& plan() const { return plan_; }
  const ShotInputs& inputs() const { return inputs_; }
  const std::vector<int64_t>& selected() const { return selected_; }
  // Among the selected shots, or -1.
  int64_t PlaceOf(int64_t shot) const;
  // As in "shot 3 (field record 104)".
  std::string NameOf(int64_t shot) const;
  const std::vector<absl::Status>& warnings() const { return warnings_; }

  absl::StatusOr<Shot> Bind(int64_t shot) const;
  // The first that is selected, and the one with the most points and steps.
  const Shot& first() const { return first_; }
  const Shot& largest() const { return largest_; }
  // Whether the shots have the same grid, parameters and constant fields.
  bool SharesModel() const { return shares_model_; }
  bool SharesInterval() const { return shares_interval_; }

  absl::StatusOr<Product> Describe(std::string_view name,
                                   bool is_gradient) const;
  // Gives its place in `products`, where it stands only once.
  int AddProduct(const Product& product);
  const std::vector<Product>& products() const { return products_; }
  // Refuses a --sum of what is no product.
  absl::Status CheckSums() const;

  // In one selected shot.
  const std::vector<int64_t>& ShapeOf(const Product& product,
                                      int64_t shot) const;
  // Of the sum, or with a first axis for the selected shots. It refuses shots
  // that differ in it, with `remedy`.
  absl::StatusOr<std::vector<int64_t>> WholeShapeOf(
      const Product& product, std::string_view remedy) const;

 private:
  // Those of all that could be a product.
  using Shapes = std::map<std::string, std::vector<int64_t>>;

  Survey(Program program, SurveyPlan plan, ShotInputs inputs)
      : program_(std::move(program)),
        plan_(std::move(plan)),
        settings_(plan_.settings),
        inputs_(std::move(inputs)) {}

  absl::StatusOr<Shot> BindUnnamed(int64_t number) const;
  absl::Status Check(int64_t number, ShotWarnings& warnings,
                     std::map<Shapes, int>& known);
  absl::StatusOr<Shapes> ShapesOf(const Job& whole) const;

  Program program_;
  SurveyPlan plan_;
  Settings settings_;  // With what the first shot has worked out for all.
  ShotInputs inputs_;
  std::vector<int64_t> selected_;
  std::vector<int> places_;  // For each shot.
  std::vector<Shapes> shapes_;
  std::vector<int> shapes_of_;  // For each selected shot, its entry in those.
  Shot first_, largest_;
  bool shares_model_ = true, shares_interval_ = true;
  std::vector<Product> products_;
  std::vector<absl::Status> warnings_;
};

}  // namespace lamina::api

#endif  // LAMINA_API_SURVEY_SURVEY_H_
