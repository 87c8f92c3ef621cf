#include "api/survey/shot_inputs.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/input.h"
#include "api/names.h"
#include "api/options.h"
#include "api/run/buffers.h"
#include "api/survey/options.h"
#include "api/survey/shot_traces.h"
#include "io/array.h"
#include "io/output_file.h"
#include "ir/accesses.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;
using Role = SurveyInput::Role;

constexpr std::string_view kCoordinates = ".coordinates";

const Input* Given(const std::vector<SurveyInput>& inputs,
                   std::string_view name) {
  for (const SurveyInput& given : inputs) {
    if (given.role == Role::kValues && given.input.name() == name)
      return &given.input;
  }
  return nullptr;
}

size_t UsualRank(const Variable& variable, const ir::Program& program) {
  if (variable.is_field())
    return ir::AxesOf(program.fields[variable.index], program.grid).size() +
           (variable.kind == Kind::kFrames ? 1 : 0);
  if (variable.kind == Kind::kArray)
    return program.arrays[variable.index].shape.size();
  if (variable.kind == Kind::kParameter) return 0;
  return variable.kind == Kind::kPointValues ||
                 variable.kind == Kind::kCoordinates
             ? 2
             : 1;
}

// Positions of shape (shots, axes) could also be that many points for all the
// shots. They are one source a shot, unless the set is known to be that large.
bool IsOneSourceEach(const ir::PointSet& points, int64_t shots,
                     const std::vector<SurveyInput>& inputs,
                     const ir::Program& program) {
  const Input* values = Given(inputs, points.name);
  return ir::IsInjected(points.name, program) &&
         !ir::IsSampled(points.name, program) &&
         points.at.size() != shots * program.grid.axes &&
         (values == nullptr || values->shape().size() < 2 ||
          values->shape().back() != shots);
}

absl::Status CheckOneSet(const std::vector<std::string>& names,
                         std::string_view ends) {
  if (names.size() <= 1) return absl::OkStatus();
  return ir::UserError(
      {},
      absl::StrCat("the survey's ", ends, " could place any of ",
                   absl::StrJoin(names, ", ")),
      absl::StrCat("name them with --survey-", ends, ", as in --survey-", ends,
                   " ", absl::StrJoin(names, ",")));
}

absl::StatusOr<double> ReadParameter(const Input& input) {
  if (io::ElementCount(input.shape()) != 1) {
    return ir::UserError({},
                         absl::StrCat(input.Label(), " has shape ",
                                      io::ShapeText(input.shape())),
                         "a parameter takes one number for each shot");
  }
  double value = 0;
  LAMINA_RETURN_IF_ERROR(
      input.CopyTo(DenseBuffer(&value, sizeof value, input.shape()),
                   ir::ScalarType::kFloat64));
  return value;
}

}  // namespace

absl::StatusOr<ShotInputs> ShotInputs::Divide(
    const std::vector<SurveyInput>& inputs, const SurveyOptions& options,
    const ir::Program& program) {
  ShotInputs shots;
  LAMINA_RETURN_IF_ERROR(shots.Count(inputs, options));
  LAMINA_RETURN_IF_ERROR(shots.PlacePoints(inputs, options, program));
  LAMINA_RETURN_IF_ERROR(shots.AddListed(inputs));
  // How a set's values are read depends on how many points it has.
  for (const bool positions : {true, false}) {
    for (const SurveyInput& given : inputs) {
      if (!given.shot && given.role != Role::kSurveyFile &&
          given.input.name().ends_with(kCoordinates) == positions)
        LAMINA_RETURN_IF_ERROR(shots.AddWhole(given, inputs, program));
    }
  }
  return shots;
}

absl::StatusOr<ShotInputs::OneShot> ShotInputs::Of(
    int64_t shot, Settings settings, const ir::Program& program) const {
  OneShot own = {std::move(settings)};
  for (const Entry& entry : entries_) {
    LAMINA_ASSIGN_OR_RETURN(Input input, entry.of(shot));
    if (entry.role != Role::kValues) {
      own.terms.emplace_back(entry.role, std::move(input));
    } else if (ir::Find(program.parameters, entry.name) != nullptr) {
      LAMINA_ASSIGN_OR_RETURN(const double value, ReadParameter(input));
      own.settings.parameters.emplace_back(entry.name, value);
    } else {
      own.values.push_back(std::move(input));
    }
  }
  return own;
}

const ShotInputs::Entry* ShotInputs::Find(std::string_view name,
                                          Role role) const {
  for (const Entry& entry : entries_) {
    if (entry.name == name && entry.role == role) return &entry;
  }
  return nullptr;
}

bool ShotInputs::IsAtReceivers(std::string_view points) const {
  return std::ranges::count(receivers_, points) > 0;
}

bool ShotInputs::Varies(std::string_view name) const {
  const Entry* entry = Find(name, Role::kValues);
  return entry != nullptr && entry->varies;
}

absl::Status ShotInputs::Count(const std::vector<SurveyInput>& inputs,
                               const SurveyOptions& options) {
  const auto file =
      std::ranges::find(inputs, Role::kSurveyFile, &SurveyInput::role);
  if (file == inputs.end()) {
    count_ = options.shots.value_or(1);
  } else if (file->input.segy() == nullptr) {
    return ir::UserError(
        {}, absl::StrCat("'", file->input.path(), "' has no trace headers"),
        "--survey takes a SEG-Y or SU file; for arrays, use --shots");
  } else {
    LAMINA_ASSIGN_OR_RETURN(file_, ShotTraces::Open(file->input));
    count_ = file_->count();
  }
  if (options.shots.value_or(count_) != count_) {
    return ir::UserError({},
                         absl::StrCat("--shots is ", *options.shots, ", but '",
                                      file->input.path(), "' has ", count_),
                         "leave it out, and use --select for fewer");
  }
  if (count_ >= 1 && count_ <= kMostShots) return absl::OkStatus();
  return ir::UserError({}, absl::StrCat("cannot run ", count_, " shots"),
                       absl::StrCat("a survey has from 1 to ", kMostShots));
}

absl::Status ShotInputs::PlacePoints(const std::vector<SurveyInput>& inputs,
                                     const SurveyOptions& options,
                                     const ir::Program& program) {
  std::vector<std::string> sources = options.sources;
  receivers_ = options.receivers;
  if (file_ == nullptr) {
    if (sources.empty() && receivers_.empty()) return absl::OkStatus();
    return ir::UserError({}, "there is no survey to place those points",
                         "give --survey FILE");
  }
  for (const ir::PointSet& points : program.points) {
    const std::string& name = points.name;
    if (Given(inputs, absl::StrCat(name, kCoordinates)) != nullptr ||
        std::ranges::count(sources, name) + IsAtReceivers(name) > 0)
      continue;
    // A migration injects the recorded traces at their receivers.
    const Input* values = Given(inputs, name);
    const bool recorded = values != nullptr && values->segy() != nullptr &&
                          values->shape() == file_->file().shape();
    if (ir::IsSampled(name, program) || recorded) {
      if (options.receivers.empty()) receivers_.push_back(name);
    } else if (ir::IsInjected(name, program) && options.sources.empty()) {
      sources.push_back(name);
    }
  }
  if (options.sources.empty())
    LAMINA_RETURN_IF_ERROR(CheckOneSet(sources, "sources"));
  if (options.receivers.empty())
    LAMINA_RETURN_IF_ERROR(CheckOneSet(receivers_, "receivers"));
  moves_sources_ = sources.empty() &&
                   std::ranges::any_of(program.points, [&](const auto& points) {
                     return ir::IsInjected(points.name, program) &&
                            !IsAtReceivers(points.name);
                   });
  for (const auto* names : {&sources, &receivers_}) {
    const std::string end = names == &sources ? ":source" : ":receiver";
    for (const std::string& points : *names) {
      const std::string name = absl::StrCat(points, kCoordinates);
      entries_.push_back(
          {name, Role::kValues, true, [file = file_, name, end](int64_t shot) {
             return file->Of(shot).Named(name, end);
           }});
    }
  }
  return absl::OkStatus();
}

absl::Status ShotInputs::AddListed(const std::vector<SurveyInput>& inputs) {
  std::map<std::pair<std::string, Role>, std::map<int64_t, Input>> lists;
  for (const auto& [input, role, shot] : inputs) {
    if (!shot) continue;
    if (*shot < 0 || *shot >= count_ ||
        !lists[{input.name(), role}].emplace(*shot, input).second) {
      return ir::UserError(
          {},
          absl::StrCat("'", input.name(), "' has values for shot ", *shot,
                       *shot < 0 || *shot >= count_ ? "" : " twice"),
          absl::StrCat("give one array for each of the ", count_, " shots"));
    }
  }
  for (auto& [key, list] : lists) {
    const int64_t first = list.begin()->first;
    const auto of = [name = key.first, list = std::move(list)](
                        int64_t shot) -> absl::StatusOr<Input> {
      if (list.contains(shot)) return list.at(shot);
      return ir::UserError({},
                           absl::StrCat("'", name, "' has no values for it"),
                           "give one array for each shot");
    };
    entries_.push_back({key.first, key.second, true, of, false, first});
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const ShotTraces>> ShotInputs::TracesOf(
    const Input& input) const {
  if (file_ != nullptr && io::IsSameFile(input.path(), file_->file().path()))
    return file_;
  return ShotTraces::Open(input);
}

// False if the file holds one shot, which all then share.
absl::StatusOr<bool> ShotInputs::AddTraces(const SurveyInput& given,
                                           bool at_receivers) {
  const Input& input = given.input;
  LAMINA_ASSIGN_OR_RETURN(const auto traces, TracesOf(input));
  if (traces->count() == 1 && !at_receivers) return false;
  if (file_ == nullptr && traces->count() != count_) {
    return ir::UserError(
        {},
        absl::StrCat(input.Label(), " holds ", traces->count(),
                     " shots, but the run has ", count_),
        "give it as --survey too, or give --shots that number");
  }
  const auto of = [traces, input, file = file_,
                   at_receivers](int64_t shot) -> absl::StatusOr<Input> {
    if (file == nullptr || file == traces)
      return input.Traces(traces->survey().Traces(shot));
    return traces->Like(*file, shot, at_receivers);
  };
  entries_.push_back({input.name(), given.role, true, of});
  return true;
}

int64_t ShotInputs::PointCount(const ir::PointSet& points, int axes) const {
  const Entry* entry =
      Find(absl::StrCat(points.name, kCoordinates), Role::kValues);
  if (entry == nullptr) return std::ssize(points.at) / axes;
  // Whatever fails here is reported when that shot is bound.
  absl::StatusOr<Input> first = entry->of(entry->first);
  if (first.ok()) first = first->AsPositions(axes);
  if (first.ok() && first->shape().size() == 3) return first->shape()[1];
  return first.ok() ? io::ElementCount(first->shape()) / axes : 0;
}

absl::Status ShotInputs::AddWhole(const SurveyInput& given,
                                  const std::vector<SurveyInput>& inputs,
                                  const ir::Program& program) {
  Input input = given.input;
  Variable variable = {.kind = Kind::kParameter};
  if (ir::Find(program.parameters, input.name()) == nullptr) {
    LAMINA_ASSIGN_OR_RETURN(variable, FindVariable(input.name(), program));
  }
  const ir::PointSet* points = ir::Find(program.points, variable.name);
  if (points != nullptr && input.segy() != nullptr) {
    LAMINA_ASSIGN_OR_RETURN(const bool divided,
                            AddTraces(given, IsAtReceivers(variable.name)));
    if (divided) return absl::OkStatus();
    // A trace for each shot, as wavelets are often saved.
    if (variable.kind == Kind::kPointValues && input.shape()[0] == count_ &&
        PointCount(*points, program.grid.axes) == 1) {
      entries_.push_back(
          {input.name(), given.role, true,
           [input](int64_t shot) { return input.Traces({shot}); }});
      return absl::OkStatus();
    }
  }
  if (variable.kind == Kind::kCoordinates && input.segy() == nullptr &&
      input.shape().size() <= 2) {
    // A table's columns, or a raw file's row, must become points by axes first.
    LAMINA_ASSIGN_OR_RETURN(const Input table,
                            input.AsPositions(program.grid.axes));
    if (table.shape().size() == 2 && table.shape()[0] == count_)
      input = table.Cut(io::Box::Whole(table.shape()));
  }
  const std::vector<int64_t>& shape = input.shape();
  bool stacked = input.segy() == nullptr && !input.is_shapeless() &&
                 (shape.size() == UsualRank(variable, program) + 1 ||
                  (variable.kind == Kind::kCoordinates && shape.size() == 4));
  // One point's position and values may lack the axis for points.
  if (points != nullptr && input.segy() == nullptr && !input.is_shapeless() &&
      count_ > 1 && !shape.empty() && shape.size() <= 2 && shape[0] == count_) {
    const int axes = program.grid.axes;
    stacked = variable.kind == Kind::kCoordinates
                  ? (shape.size() == 2 || axes == 1) &&
                        IsOneSourceEach(*points, count_, inputs, program)
                  : shape.size() == 2 && shape[1] != 1 &&
                        PointCount(*points, axes) == 1;
  }
  if (stacked && shape[0] != count_) {
    return ir::UserError(
        {},
        absl::StrCat(input.Label(), " has shape ", io::ShapeText(shape),
                     ", but the run has ", count_,
                     count_ == 1 ? " shot" : " shots"),
        absl::StrCat(
            "an input that differs among shots has one entry for each, "
            "whichever "
            "are selected; --shots gives their number",
            variable.kind == Kind::kCoordinates
                ? ", and points that move take shots by steps by points by axes"
                : ""));
  }
  const auto of = [input, stacked](int64_t shot) {
    return stacked ? input.Slice(shot) : input;
  };
  entries_.push_back({input.name(), given.role, stacked, of, stacked});
  return absl::OkStatus();
}

}  // namespace lamina::api
