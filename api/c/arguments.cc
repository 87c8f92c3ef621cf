#include "api/c/arguments.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "api/c/lamina.h"
#include "api/files/array_options.h"
#include "api/flags/file_flags.h"
#include "api/flags/flags.h"
#include "api/geometry_files.h"
#include "api/gradient/options.h"
#include "api/options.h"
#include "api/outputs/economies.h"
#include "api/outputs/selection.h"
#include "io/array.h"
#include "io/plot.h"
#include "ir/diagnostic.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/lamina_abi.h"

namespace lamina::api::c {
namespace {

static_assert(LAMINA_ARRAY_MAX_RANK == LAMINA_MAX_RANK);

constexpr const char* kTruth = "true or false";
constexpr const char* kWhole = "a whole number";
constexpr const char* kNumber = "a finite number";

absl::Status Refuse(std::string_view key, std::string_view value,
                    std::string_view expected) {
  return ir::UserError({}, absl::StrCat("'", key, "' cannot be ", value),
                       absl::StrCat("it takes ", expected));
}

absl::Status NoSuchOption(std::string_view owner, std::string_view key) {
  return ir::UserError({}, absl::StrCat(owner, " has no option '", key, "'"),
                       "lamina.h lists them");
}

// Gives each "KEY=VALUE" to the first flag named --KEY, or else to `other`.
absl::Status Take(const char* const* list, const std::vector<Flag>& flags,
                  absl::FunctionRef<absl::Status(std::string_view key,
                                                 std::string_view value)>
                      other) {
  for (; list != nullptr && *list != nullptr; ++list) {
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(*list, absl::MaxSplits('=', 1));
    const auto [key, value] = parts;
    const auto flag =
        std::ranges::find(flags, absl::StrCat("--", key), &Flag::name);
    if (flag == flags.end()) {
      LAMINA_RETURN_IF_ERROR(other(key, value));
    } else if (!flag->take(value)) {
      return Refuse(key, absl::StrCat("'", value, "'"), flag->expected);
    }
  }
  return absl::OkStatus();
}

Flag Key(std::string_view key, Taker take, std::string expected) {
  return {.name = absl::StrCat("--", key),
          .take = std::move(take),
          .expected = std::move(expected)};
}

bool IsWhole(double value) {
  return value == std::trunc(value) &&
         std::abs(value) <= std::numeric_limits<int32_t>::max();
}

}  // namespace

absl::StatusOr<lamina_buffer> ToBuffer(const lamina_array& array,
                                       std::string_view name,
                                       bool takes_float16) {
  const auto refuse = [&](std::string_view fault, std::string_view remedy) {
    return ir::UserError({}, absl::StrCat("the array for '", name, "' ", fault),
                         remedy);
  };
  if (array.element_bytes != sizeof(float) &&
      array.element_bytes != sizeof(double) &&
      !(takes_float16 && array.element_bytes == 2)) {
    return refuse("holds neither floats nor doubles",
                  "element_bytes is 4 or 8");
  }
  if (array.rank < 0 || array.rank > LAMINA_MAX_RANK) {
    return refuse(absl::StrCat("has rank ", array.rank),
                  absl::StrCat("the most is ", LAMINA_MAX_RANK));
  }
  lamina_buffer buffer = {.data = array.data,
                          .element_bytes = array.element_bytes,
                          .rank = array.rank};
  double count = 1;
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.shape[axis] < 0) {
      return refuse("has a negative size", "check its shape");
    }
    count *= static_cast<double>(array.shape[axis]);
    buffer.extent[axis] = array.shape[axis];
    buffer.stride[axis] = array.stride[axis];
  }
  if (count > 0x1p60) return refuse("is too large", "check its shape");
  if (count > 0 && array.data == nullptr) {
    return refuse("has no data", "point `data` at its first element");
  }
  return buffer;
}

absl::StatusOr<Options> ToOptions(const char* const* list) {
  Options options;
  std::vector<Flag> flags = OptionFlags(options);
  // Here an empty arch means the default.
  std::erase_if(flags, [](const Flag& flag) { return flag.name == "--arch"; });
  flags.push_back(Key("emulate", Into(options.emulate), kTruth));
  const auto take_length = [&options](std::string_view text) {
    std::pair<std::string, int> length;
    if (!Parse(text, length)) return false;
    options.counts.lengths[length.first] = length.second;
    return true;
  };
  flags.push_back(Key("length", take_length,
                      "a list parameter and its length, as in frequencies=4"));
  LAMINA_RETURN_IF_ERROR(
      Take(list, flags, [&](std::string_view key, std::string_view value) {
        if (key == "arch") {
          options.arch = value;
        } else {
          options.keys.emplace_back(key, value);
        }
        return absl::OkStatus();
      }));
  return options;
}

absl::StatusOr<GradientOptions> ToGradientOptions(const char* const* list) {
  GradientOptions options;
  std::vector<Flag> flags = GradientFlags(options);
  flags.push_back(Key("wrt", Onto(options.wrt), "the name of an input"));
  flags.push_back(Key("of", Onto(options.of), "the name of an output"));
  flags.push_back(Key("keep-pages", Into(options.keep_pages), kTruth));
  LAMINA_RETURN_IF_ERROR(
      Take(list, flags, [](std::string_view key, std::string_view /*value*/) {
        return NoSuchOption("a derivative", key);
      }));
  return options;
}

absl::StatusOr<SurveyOptions> ToSurveyOptions(const char* const* list) {
  SurveyOptions options;
  LAMINA_RETURN_IF_ERROR(
      Take(list, SurveyFlags(options),
           [](std::string_view key, std::string_view /*value*/) {
             return NoSuchOption("a survey", key);
           }));
  return options;
}

absl::StatusOr<Economies> ToEconomies(const char* const* list) {
  Economies economies;
  LAMINA_RETURN_IF_ERROR(
      Take(list, EconomyFlags(economies),
           [](std::string_view key, std::string_view /*value*/) {
             return NoSuchOption("an output", key);
           }));
  return economies;
}

lamina_array LayoutOf(const Variable& variable, const Selection& selection) {
  const std::vector<int64_t>& shape = selection.box.shape;
  lamina_array array = {
      .element_bytes = variable.kind == Variable::Kind::kCoordinates &&
                               selection.type == variable.type
                           ? int{sizeof(double)}
                           : ir::Bytes(selection.type),
      .rank = static_cast<int32_t>(shape.size())};
  std::ranges::copy(shape, array.shape);
  std::ranges::copy(io::DenseStrides(shape), array.stride);
  return array;
}

absl::StatusOr<io::PlotOptions> ToPlotOptions(const char* const* list,
                                              io::Indices shape,
                                              std::string_view path) {
  io::PlotOptions options = {.movie = io::IsMoviePath(path)};
  GeometryFiles files;
  std::vector<std::vector<double>> sources, receivers;
  io::AxisLists lists;
  std::vector<double> low, high;
  io::FileOptions formats;
  std::vector<Flag> flags = {
      Key("axis", Into(options.axis), kWhole),
      Key("index", Into(options.index), kWhole),
      Key("transpose", Into(options.transpose), kTruth),
      Key("frames", Into(options.frames), kTruth),
      Key("same_units", Into(options.same_units), kTruth),
      Key("clip", Into(options.clip_percentile), kNumber),
      Key("colors", IntoChoice(options.colors, kColorNames),
          "one of " + absl::StrJoin(kColorNames, ", ")),
      Key("origin", Onto(lists.origin), kNumber),
      Key("spacing", Onto(lists.spacing), kNumber),
      Key("fps", Into(options.frames_per_second), kNumber),
      Key("source", Onto(sources), "finite numbers with commas"),
      Key("receiver", Onto(receivers), "finite numbers with commas"),
      Key("sources", Onto(files.sources), "a path"),
      Key("receivers", Onto(files.receivers), "a path"),
      Key("survey", Onto(files.surveys), "a path"),
      Key("low", Onto(low), kNumber),
      Key("high", Onto(high), kNumber)};
  for (Flag& flag : FileFlags(formats)) flags.push_back(std::move(flag));
  const auto take_text = [&](std::string_view key, std::string_view value) {
    if (key != "title" && key != "label") {
      return NoSuchOption("a picture", key);
    }
    (key == "title" ? options.title : lists.labels.emplace_back()) = value;
    return absl::OkStatus();
  };
  LAMINA_RETURN_IF_ERROR(Take(list, flags, take_text));
  if (low.empty() != high.empty()) {
    return ir::UserError({}, "the range has only one end", "give low and high");
  }
  if (!low.empty()) options.range = {low.back(), high.back()};
  options.axes.resize(shape.size());
  LAMINA_RETURN_IF_ERROR(io::SetAxes(lists, options.axes));
  LAMINA_RETURN_IF_ERROR(AddPoints(sources, receivers, shape, options));
  LAMINA_RETURN_IF_ERROR(AddGeometry(files, shape, options, formats));
  return options;
}

absl::StatusOr<FileKeys> ToFileKeys(const char* const* list,
                                    const std::string& name) {
  FileKeys keys;
  std::vector<Flag> flags = FileFlags(keys.array.files, name);
  for (Flag& flag : ArrayFlags(keys.array)) flags.push_back(std::move(flag));
  flags.push_back(Key("gather", Into(keys.array.gather), kTruth));
  flags.push_back(Key("survey", Into(keys.survey), kTruth));
  LAMINA_RETURN_IF_ERROR(
      Take(list, flags, [](std::string_view key, std::string_view /*value*/) {
        return NoSuchOption("a file", key);
      }));
  return keys;
}

absl::Status Set(std::string_view key, absl::Span<const double> values,
                 Settings& settings) {
  const auto refuse = [&](std::string_view expected) {
    const std::string list = absl::StrJoin(values, ", ");
    return Refuse(key, values.size() == 1 ? list : "(" + list + ")", expected);
  };
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (values.empty() || !std::ranges::all_of(values, is_finite)) {
    return refuse("finite numbers");
  }
  const bool whole = std::ranges::all_of(values, IsWhole);
  std::string_view points = key;
  if (key == "shape") {
    if (!whole) return refuse("whole numbers below 2**31");
    settings.shape.assign(values.begin(), values.end());
  } else if (key == "spacing" || key == "origin") {
    (key == "spacing" ? settings.spacing : settings.origin)
        .assign(values.begin(), values.end());
  } else if (key == "steps") {
    const double first = values.size() == 2 ? values[0] : 0;
    if (!whole || values.size() > 2 || first < 0 || values.back() < first) {
      return refuse("a whole number or an ascending range, from 0 to 2**31");
    }
    settings.first_step = static_cast<int64_t>(first);
    settings.steps = static_cast<int64_t>(values.back());
  } else if (values.size() > 1) {
    return refuse("one number");
  } else if (key == "dt") {
    settings.dt = values[0];
  } else if (key == "threads") {
    if (!whole) return refuse("a whole number");
    settings.threads = static_cast<int>(values[0]);
  } else if (key == "keep_pad") {
    settings.keep_pad = values[0] != 0;
  } else if (key == "check_finite") {
    settings.check_finite = values[0] != 0;
  } else if (absl::ConsumePrefix(&points, "resample.")) {
    settings.resample.emplace_back(points, values[0]);
  } else {
    return ir::UserError({}, absl::StrCat("unknown setting '", key, "'"),
                         "the settings are shape, spacing, origin, dt, steps, "
                         "threads, keep_pad, check_finite and resample.NAME");
  }
  return absl::OkStatus();
}

}  // namespace lamina::api::c
