#include "api/survey/give_shapes.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/options.h"
#include "api/program.h"
#include "api/survey/options.h"
#include "api/survey/shot_inputs.h"
#include "io/array.h"
#include "io/file_format.h"
#include "ir/program.h"
#include "ir/status_macros.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

absl::Status Stack(std::vector<int64_t> shape, int64_t shots, Input& input) {
  shape.insert(shape.begin(), shots);
  // A table's rows run through the shots, as they are written.
  if (io::ElementCount(shape) != io::ElementCount(input.shape()) ||
      (input.shape().size() > 1 && input.shape().back() != shape.back()))
    return absl::OkStatus();
  LAMINA_ASSIGN_OR_RETURN(input, input.AsModel(static_cast<int>(shape.size())));
  LAMINA_ASSIGN_OR_RETURN(input, input.Reshaped(shape));
  return absl::OkStatus();
}

}  // namespace

absl::Status GiveShapes(Program& program, const Settings& settings,
                        const SurveyOptions& options,
                        std::vector<SurveyInput>& inputs) {
  const ir::Program& placed = program.placed();
  std::vector<std::pair<SurveyInput, Variable>> waiting;
  std::erase_if(inputs, [&](const SurveyInput& given) {
    const auto variable = FindVariable(given.input.name(), placed);
    const bool lacks = !given.shot && variable.ok() &&
                       variable->kind != Kind::kCoordinates &&
                       (given.input.is_shapeless() ||
                        given.input.format() == io::FileFormat::kText);
    if (lacks) waiting.emplace_back(given, *variable);
    return lacks;
  });
  // Fields come first, since their values can decide the number of steps.
  for (const bool fields : {true, false}) {
    const auto is_due = [fields](const auto& one) {
      return (one.second.kind == Kind::kField) == fields;
    };
    const bool fits = !fields && !program.periods().empty();
    if (!fits && std::ranges::none_of(waiting, is_due)) continue;
    LAMINA_ASSIGN_OR_RETURN(const ShotInputs shots,
                            ShotInputs::Divide(inputs, options, placed));
    LAMINA_ASSIGN_OR_RETURN(const auto selected,
                            SelectShots(options.select, shots.count()));
    LAMINA_ASSIGN_OR_RETURN(const ShotInputs::OneShot first,
                            shots.Of(selected.front(), settings, placed));
    LAMINA_ASSIGN_OR_RETURN(
        Job job, fields ? BindGrid(program, first.settings, first.values)
                        : FitAndBind(program, first.settings, first.values));
    for (auto& one : waiting) {
      if (!is_due(one)) continue;
      auto& [given, variable] = one;
      job.keep_pad =
          settings.keep_pad && given.role != SurveyInput::Role::kValues;
      LAMINA_RETURN_IF_ERROR(Stack(OutputShape(variable, placed, job),
                                   shots.count(), given.input));
      inputs.push_back(given);
    }
  }
  return absl::OkStatus();
}

}  // namespace lamina::api
