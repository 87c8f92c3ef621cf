#include "api/survey/shot_traces.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/files/trace_positions.h"
#include "api/input.h"
#include "api/run/buffers.h"
#include "io/segy/survey.h"
#include "ir/diagnostic.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"

namespace lamina::api {
namespace {

using Position = std::array<double, 3>;

double Distance(const Position& a, const Position& b) {
  return std::max(
      {std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

absl::StatusOr<std::vector<Position>> Receivers(const Input& shot) {
  LAMINA_ASSIGN_OR_RETURN(const std::vector<double> stated,
                          StatedPositions(shot.Named(shot.name(), ""), 3));
  std::vector<Position> positions;
  for (size_t i = 0; i < stated.size(); i += 3)
    positions.push_back({stated[i], stated[i + 1], stated[i + 2]});
  return positions;
}

std::vector<size_t> SortedPlaces(const std::vector<Position>& positions) {
  std::vector<size_t> places(positions.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [&](size_t i) { return positions[i]; });
  return places;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const ShotTraces>> ShotTraces::Open(Input file) {
  LAMINA_ASSIGN_OR_RETURN(io::SegySurvey survey,
                          io::SegySurvey::Open(file.segy()));
  ShotTraces traces(std::move(file), std::move(survey));
  for (int64_t shot = 0; shot < traces.count(); ++shot)
    traces.shots_by_record_.emplace(traces.survey_.shots()[shot].record, shot);
  return std::make_shared<const ShotTraces>(std::move(traces));
}

absl::StatusOr<Input> ShotTraces::Like(const ShotTraces& other, int64_t shot,
                                       bool at_receivers) const {
  const io::SegySurvey::Shot& wanted = other.survey_.shots()[shot];
  const auto refuse = [&](const auto&... fault) {
    return ir::UserError(
        {}, absl::StrCat(file_.Label(), fault...),
        absl::StrCat("give it the shots of '", other.file_.path(),
                     "', or --select those that it has"));
  };
  const auto [first, last] = shots_by_record_.equal_range(wanted.record);
  if (first == last) return refuse(" has no field record ", wanted.record);
  const auto miss = [&](const auto& entry) {
    return Distance(survey_.shots()[entry.second].source, wanted.source);
  };
  const auto nearest = std::ranges::min_element(first, last, {}, miss);
  const io::SegySurvey::Shot& found = survey_.shots()[nearest->second];
  const Input own = Of(nearest->second);
  if (!at_receivers) return own;
  if (found.traces != wanted.traces)
    return refuse(" has ", found.traces, " traces for it, not ", wanted.traces);
  // Processing often drops the positions, and then only the order is left.
  const absl::StatusOr<std::vector<Position>> here = Receivers(own);
  if (!here.ok()) return own;
  if (found.source != Position{} &&
      !AgreeAsHeaders(found.source, wanted.source))
    return refuse(" has its source at (", absl::StrJoin(found.source, ", "),
                  "), not (", absl::StrJoin(wanted.source, ", "), ")");
  LAMINA_ASSIGN_OR_RETURN(const auto there, Receivers(other.Of(shot)));
  const std::vector<size_t> from = SortedPlaces(*here);
  const std::vector<size_t> to = SortedPlaces(there);
  const std::vector<int64_t> traces = survey_.Traces(nearest->second);
  std::vector<int64_t> ordered(traces.size());
  for (size_t i = 0; i < traces.size(); ++i) {
    if (!AgreeAsHeaders((*here)[from[i]], there[to[i]]))
      return refuse(" has no receiver at (", absl::StrJoin(there[to[i]], ", "),
                    ")");
    ordered[to[i]] = traces[from[i]];
  }
  return file_.Traces(std::move(ordered));
}

}  // namespace lamina::api
