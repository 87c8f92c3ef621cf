#include "api/survey/survey.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/gradient/objective.h"
#include "api/gradient/subject.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/options.h"
#include "api/program.h"
#include "api/run/job_warnings.h"
#include "api/run/preflight.h"
#include "api/survey/aperture.h"
#include "api/survey/give_shapes.h"
#include "api/survey/options.h"
#include "api/survey/shot_inputs.h"
#include "api/survey/shot_warnings.h"
#include "api/survey/slips.h"
#include "frontend/defaults.h"
#include "io/array.h"
#include "ir/accesses.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;
using Role = SurveyInput::Role;

// An output's levels all have one shape, but their gradients need not.
std::string ShapeKey(const Variable& variable, bool is_gradient) {
  if (is_gradient) return absl::StrCat(variable.level, variable.name);
  return variable.name + (variable.kind == Kind::kCoordinates ? "." : "");
}

double Work(const Job& job) {
  return static_cast<double>(io::ElementCount(job.bindings.shape)) *
         static_cast<double>(job.bindings.steps);
}

bool HaveSameConstants(const ir::Bindings& a, const ir::Bindings& b) {
  return a.shape == b.shape && a.origin == b.origin && a.spacing == b.spacing &&
         a.dt == b.dt && a.parameters == b.parameters;
}

// Even a field that steps may decide a later field's default.
bool OnlyPointsVary(const ShotInputs& inputs, const ir::Program& program) {
  return std::ranges::all_of(inputs.entries(), [&](const auto& entry) {
    return !entry.varies || entry.role != Role::kValues ||
           ir::Find(program.points, ir::OwnerOf(entry.name)) != nullptr;
  });
}

// With these, later shots need not scan the model for values such as max(vp).
void PinExtremes(const Program& program, const Job& job, Settings& settings) {
  for (const frontend::Default& value : program.defaults()) {
    if (!value.is_extreme()) continue;
    settings.parameters.emplace_back(
        program.placed().parameters[value.index].name,
        job.bindings.parameters[value.index]);
  }
}

}  // namespace

absl::StatusOr<Survey> Survey::Open(Program program, SurveyPlan plan) {
  LAMINA_RETURN_IF_ERROR(
      GiveShapes(program, plan.settings, plan.options, plan.inputs));
  LAMINA_ASSIGN_OR_RETURN(
      ShotInputs inputs,
      ShotInputs::Divide(plan.inputs, plan.options, program.placed()));
  Survey survey(program, std::move(plan), std::move(inputs));
  const int64_t count = survey.inputs_.count();
  LAMINA_ASSIGN_OR_RETURN(survey.selected_,
                          SelectShots(survey.plan_.options.select, count));
  survey.places_.assign(count, -1);
  ShotWarnings warnings;
  std::map<Shapes, int> known;
  for (const int64_t shot : survey.selected_) {
    survey.places_[shot] = static_cast<int>(survey.shapes_of_.size());
    LAMINA_RETURN_IF_ERROR(
        AboutShot(survey.NameOf(shot), survey.Check(shot, warnings, known)));
  }
  survey.warnings_ = warnings.List(std::ssize(survey.selected_));
  std::ranges::move(SharedInputWarnings(survey.inputs_, program.placed(),
                                        survey.first_.whole),
                    std::back_inserter(survey.warnings_));
  if (!survey.shares_interval_) {
    survey.warnings_.push_back(ir::UserError(
        {}, "the shots differ in dt, so their rows lie at different times",
        "give all of them one --dt, or --resample their points"));
  }
  return survey;
}

absl::Status Survey::Check(int64_t number, ShotWarnings& warnings,
                           std::map<Shapes, int>& known) {
  const ir::Program& placed = program_.placed();
  LAMINA_ASSIGN_OR_RETURN(const Shot shot, BindUnnamed(number));
  std::vector<absl::Status> own;
  if (plan_.to_run) {
    LAMINA_ASSIGN_OR_RETURN(own, Preflight(program_, shot.job));
  } else {
    own = SettingWarnings(placed, shot.job.bindings);
  }
  if (!plan_.options.aperture.empty()) {
    LAMINA_ASSIGN_OR_RETURN(
        const auto more,
        CheckAperture(plan_.options.aperture, placed, shot.whole));
    std::ranges::copy(more, std::back_inserter(own));
    // What files state of the grid is about the whole model.
    for (const absl::Status& warning : InputWarnings(placed, shot.whole)) {
      if (std::ranges::count(own, warning) == 0) own.push_back(warning);
    }
  }
  for (const auto& [role, term] : shot.terms) {
    const absl::Status slip = inputs_.file() == nullptr
                                  ? CheckSourceOf(term, placed, shot.whole)
                                  : absl::OkStatus();
    if (!slip.ok()) own.push_back(slip);
  }
  warnings.Add(NameOf(number), own);
  if (shapes_of_.empty()) {
    first_ = largest_ = shot;
    shares_model_ = OnlyPointsVary(inputs_, placed);
    if (shares_model_) PinExtremes(program_, shot.whole, settings_);
  }
  if (Work(shot.job) > Work(largest_.job)) largest_ = shot;
  shares_model_ &= HaveSameConstants(shot.job.bindings, first_.job.bindings);
  shares_interval_ &= shot.job.bindings.dt == first_.job.bindings.dt;
  LAMINA_ASSIGN_OR_RETURN(Shapes shapes, ShapesOf(shot.whole));
  const auto [entry, is_new] =
      known.try_emplace(shapes, static_cast<int>(shapes_.size()));
  if (is_new) shapes_.push_back(std::move(shapes));
  shapes_of_.push_back(entry->second);
  return absl::OkStatus();
}

absl::StatusOr<Survey::Shapes> Survey::ShapesOf(const Job& whole) const {
  const ir::Program& placed = program_.placed();
  Shapes shapes;
  for (Variable variable : DeclaredVariables(placed)) {
    shapes[ShapeKey(variable, false)] = OutputShape(variable, placed, whole);
    if (std::exchange(variable.kind, Kind::kCoordinates) == Kind::kPointValues)
      shapes[ShapeKey(variable, false)] = OutputShape(variable, placed, whole);
  }
  if (!plan_.gradient) return shapes;
  for (const std::string& name : plan_.gradient->wrt) {
    LAMINA_ASSIGN_OR_RETURN(const Variable input, FindInput(name, placed));
    shapes[ShapeKey(input, true)] = GradientShape(input, placed, whole);
  }
  return shapes;
}

int64_t Survey::PlaceOf(int64_t shot) const {
  return shot >= 0 && shot < std::ssize(places_) ? places_[shot] : -1;
}

std::string Survey::NameOf(int64_t shot) const {
  if (inputs_.file() == nullptr) return absl::StrCat("shot ", shot);
  return absl::StrCat("shot ", shot, " (field record ",
                      inputs_.file()->survey().shots()[shot].record, ")");
}

absl::StatusOr<Shot> Survey::Bind(int64_t shot) const {
  absl::StatusOr<Shot> bound = BindUnnamed(shot);
  if (bound.ok()) return bound;
  return AboutShot(NameOf(shot), bound.status());
}

absl::StatusOr<Shot> Survey::BindUnnamed(int64_t number) const {
  const ir::Program& placed = program_.placed();
  LAMINA_ASSIGN_OR_RETURN(ShotInputs::OneShot own,
                          inputs_.Of(number, settings_, placed));
  Shot shot = {.number = number, .terms = std::move(own.terms)};
  LAMINA_ASSIGN_OR_RETURN(shot.whole,
                          api::Bind(program_, own.settings, own.values));
  shot.job = shot.whole;
  const std::vector<double>& aperture = plan_.options.aperture;
  if (!aperture.empty()) {
    LAMINA_RETURN_IF_ERROR(
        CheckAperture(aperture, placed, shot.whole).status());
    LAMINA_ASSIGN_OR_RETURN(shot.corner,
                            CutToAperture(aperture, placed, shot.job));
  }
  for (auto& [role, term] : shot.terms) {
    const auto kind = role == Role::kSeed ? Objective::Kind::kSeed
                                          : Objective::Kind::kObserved;
    // On the whole model first: a wrong shape must not be cut to a right one.
    Objective uncut;
    Objective& whole = aperture.empty() ? shot.objective : uncut;
    LAMINA_RETURN_IF_ERROR(whole.Add(kind, term, placed, shot.whole));
    LAMINA_ASSIGN_OR_RETURN(const Variable output,
                            FindVariable(term.name(), placed));
    LAMINA_ASSIGN_OR_RETURN(Input arranged, Arrange(term, output, placed));
    LAMINA_ASSIGN_OR_RETURN(arranged,
                            GiveShape(arranged, output, placed, shot.whole));
    if (!aperture.empty()) {
      const Input cut = output.is_field()
                            ? CutInput(arranged, output, shot.corner, placed,
                                       shot.job.bindings)
                            : term;
      LAMINA_RETURN_IF_ERROR(shot.objective.Add(kind, cut, placed, shot.job));
    }
    term = arranged;
  }
  return shot;
}

absl::StatusOr<Product> Survey::Describe(std::string_view name,
                                         bool is_gradient) const {
  const ir::Program& placed = program_.placed();
  Product product = {.name = std::string(name), .is_gradient = is_gradient};
  if (is_gradient) {
    LAMINA_ASSIGN_OR_RETURN(product.variable, FindInput(name, placed));
    if (!shapes_.front().contains(ShapeKey(product.variable, true)))
      return ir::UserError(
          {}, absl::StrCat("'", name, "' is not among this gradient's inputs"),
          "name it when the gradient is asked for");
    // A level with no input of its own is filled by the newest.
    const bool given = first_.whole.InputFor(product.variable) != nullptr;
    product.summed = !inputs_.Varies(given ? name : product.variable.name);
    return product;
  }
  LAMINA_ASSIGN_OR_RETURN(product.variable, FindVariable(name, placed));
  product.summed = std::ranges::count(plan_.options.sums, name) > 0;
  return product;
}

int Survey::AddProduct(const Product& product) {
  const auto found = std::ranges::find_if(products_, [&](const Product& other) {
    return other.variable == product.variable &&
           other.is_gradient == product.is_gradient;
  });
  const auto place = static_cast<int>(found - products_.begin());
  if (found == products_.end()) products_.push_back(product);
  return place;
}

absl::Status Survey::CheckSums() const {
  for (const std::string& name : plan_.options.sums) {
    LAMINA_RETURN_IF_ERROR(FindVariable(name, program_.placed()).status());
    if (std::ranges::count(products_, name, &Product::name) > 0) continue;
    return ir::UserError(
        {}, absl::StrCat("--sum names '", name, "', which is not an output"),
        absl::StrCat("give --out ", name, "=FILE"));
  }
  return absl::OkStatus();
}

const std::vector<int64_t>& Survey::ShapeOf(const Product& product,
                                            int64_t shot) const {
  return shapes_[shapes_of_[places_[shot]]].at(
      ShapeKey(product.variable, product.is_gradient));
}

absl::StatusOr<std::vector<int64_t>> Survey::WholeShapeOf(
    const Product& product, std::string_view remedy) const {
  std::vector<int64_t> shape = ShapeOf(product, selected_.front());
  for (const int64_t shot : selected_) {
    if (ShapeOf(product, shot) == shape) continue;
    return ir::UserError(
        {},
        absl::StrCat("'", product.name, "' has shape ", io::ShapeText(shape),
                     " in ", NameOf(selected_.front()), ", but ",
                     io::ShapeText(ShapeOf(product, shot)), " in ",
                     NameOf(shot)),
        product.summed ? "only values of one shape can be added up" : remedy);
  }
  if (product.summed) return shape;
  if (shape.size() == LAMINA_MAX_RANK) {
    return ir::UserError(
        {}, absl::StrCat("'", product.name, "' has no room for another axis"),
        "use --sum, or an array of fewer axes");
  }
  shape.insert(shape.begin(), std::ssize(selected_));
  return shape;
}

}  // namespace lamina::api
