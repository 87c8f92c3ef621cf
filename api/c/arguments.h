// The C interface's arguments, checked and put in the library's own types.
#ifndef LAMINA_API_C_ARGUMENTS_H_
#define LAMINA_API_C_ARGUMENTS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "api/c/lamina.h"
#include "api/files/array_options.h"
#include "api/gradient/options.h"
#include "api/names.h"
#include "api/options.h"
#include "api/outputs/economies.h"
#include "api/outputs/selection.h"
#include "api/survey/options.h"
#include "io/array.h"
#include "io/plot.h"
#include "runtime/lamina_abi.h"

namespace lamina::api::c {

// `name` is what messages call the array.
absl::StatusOr<lamina_buffer> ToBuffer(const lamina_array& array,
                                       std::string_view name,
                                       bool takes_float16 = false);

// `list` is null, or holds "KEY=VALUE" strings and then null.
absl::StatusOr<Options> ToOptions(const char* const* list);
absl::StatusOr<GradientOptions> ToGradientOptions(const char* const* list);
absl::StatusOr<SurveyOptions> ToSurveyOptions(const char* const* list);
absl::StatusOr<Economies> ToEconomies(const char* const* list);
// For a picture of an array of `shape` at `path`.
absl::StatusOr<io::PlotOptions> ToPlotOptions(const char* const* list,
                                              io::Indices shape,
                                              std::string_view path);

struct FileKeys {
  ArrayOptions array;
  bool survey = false;
};
// The key `format` is for the file of `name`.
absl::StatusOr<FileKeys> ToFileKeys(const char* const* list,
                                    const std::string& name);

// Describes an array in C order that holds such values, with no data.
lamina_array LayoutOf(const Variable& variable, const Selection& selection);

absl::Status Set(std::string_view key, absl::Span<const double> values,
                 Settings& settings);

}  // namespace lamina::api::c

#endif  // LAMINA_API_C_ARGUMENTS_H_
