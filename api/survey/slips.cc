#include "api/survey/slips.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/files/trace_positions.h"
#include "api/input.h"
#include "api/job.h"
#include "api/run/buffers.h"
#include "api/survey/shot_inputs.h"
#include "ir/accesses.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"

namespace lamina::api {

std::vector<absl::Status> SharedInputWarnings(const ShotInputs& inputs,
                                              const ir::Program& program,
                                              const Job& first) {
  const int64_t count = inputs.count();
  const size_t axes = program.grid.axes;
  std::vector<absl::Status> warnings;
  if (count == 1) return warnings;
  for (size_t i = 0; i < program.points.size(); ++i) {
    const ir::PointSet& points = program.points[i];
    const size_t given = first.bindings.coordinates[i].size() / axes;
    if (!ir::IsInjected(points.name, program) || points.at.size() != axes ||
        given < 2 || inputs.Varies(points.name) ||
        inputs.Varies(points.name + ".coordinates"))
      continue;
    warnings.push_back(ir::UserError(
        {},
        absl::StrCat("all ", given, " points of '", points.name,
                     "' fire in each of the ", count, " shots"),
        absl::StrCat("for one point a shot, give --shots ", given)));
  }
  if (std::ranges::none_of(inputs.entries(), &ShotInputs::Entry::varies)) {
    warnings.push_back(ir::UserError(
        {}, absl::StrCat("all ", count, " shots have the same inputs"),
        absl::StrCat("give one a first axis of that length, such as positions "
                     "of shape (",
                     count, ", 1, ", axes, ")")));
  }
  return warnings;
}

absl::Status CheckSourceOf(const Input& traces, const ir::Program& program,
                           const Job& job) {
  const int axes = program.grid.axes;
  if (traces.segy() == nullptr ||
      ir::Find(program.points, traces.name()) == nullptr)
    return absl::OkStatus();
  const std::vector<double> stated =
      StatedPositions(traces.Named(traces.name(), ":source"), axes)
          .value_or(std::vector<double>{});
  if (stated.size() != axes) return absl::OkStatus();
  if (std::ranges::count(stated, 0) == axes) return absl::OkStatus();
  const std::vector<double>* own = nullptr;
  for (size_t i = 0; i < program.points.size(); ++i) {
    const std::vector<double>& at = job.bindings.coordinates[i];
    if (!ir::IsInjected(program.points[i].name, program) || at.size() != axes)
      continue;
    own = &at;
    // Depths are often left out.
    const size_t across = axes < 3 ? 1 : 2;
    if (AgreeAsHeaders({at.data(), across}, {stated.data(), across}))
      return absl::OkStatus();
  }
  if (own == nullptr) return absl::OkStatus();
  return ir::UserError(
      {},
      absl::StrCat(traces.Label(), " has its source at (",
                   absl::StrJoin(stated, ", "), "), but the shot is run from (",
                   absl::StrJoin(*own, ", "), ")"),
      absl::StrCat("its shots are taken in the order of their field records; "
                   "to take the positions from it too, give --survey ",
                   traces.path()));
}

}  // namespace lamina::api
