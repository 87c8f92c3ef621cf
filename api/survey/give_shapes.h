// Shapes the inputs of a survey that state none.
#ifndef LAMINA_API_SURVEY_GIVE_SHAPES_H_
#define LAMINA_API_SURVEY_GIVE_SHAPES_H_

#include <vector>

#include "absl/status/status.h"
#include "api/options.h"
#include "api/program.h"
#include "api/survey/options.h"
#include "api/survey/shot_inputs.h"

namespace lamina::api {

// A raw file gets an axis for the shots if it has exactly the values for that.
// `program` gets the periods that the first selected shot needs.
absl::Status GiveShapes(Program& program, const Settings& settings,
                        const SurveyOptions& options,
                        std::vector<SurveyInput>& inputs);

}  // namespace lamina::api

#endif  // LAMINA_API_SURVEY_GIVE_SHAPES_H_
