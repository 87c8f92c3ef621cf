#include "passes/stages/build_stages.h"

#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/cluster.h"
#include "ir/name_supply.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "passes/stages/check_size.h"
#include "passes/stages/drop_unread.h"
#include "passes/stages/fill_halos.h"
#include "passes/stages/form_stages.h"
#include "passes/stages/hoist_invariants.h"
#include "passes/stages/hoist_scalars.h"
#include "passes/stages/infer_bounds.h"
#include "passes/stages/name_stages.h"
#include "passes/stages/place_coordinates.h"
#include "passes/stages/point_stages.h"
#include "passes/stages/profiles.h"
#include "passes/stages/reductions.h"
#include "passes/stages/sample_early.h"
#include "passes/stages/simplify_values.h"
#include "passes/stages/time_levels.h"

namespace lamina::passes {

absl::StatusOr<ir::StagedProgram> BuildStages(
    const ir::Program& program,
    const std::vector<ir::ClusteredStatement>& statements,
    const ir::Target& target) {
  ir::NameSupply names(program);
  ir::StagedProgram staged = FormStages(program, statements, target, names);
  staged = DropUnread(std::move(staged));
  // Before anything whose time grows with the expanded size.
  LAMINA_RETURN_IF_ERROR(CheckExpandedSize(staged));

  staged = SampleEarly(std::move(staged), program);
  staged = AssignTimeLevels(std::move(staged), program);

  // Profiles come first: they cost nothing to read, so less is worth hoisting.
  staged = ExtractProfiles(std::move(staged), program, names);
  staged = HoistInvariants(std::move(staged), program, target, names);
  staged = SimplifyValues(std::move(staged), program);
  staged = DropUnread(std::move(staged));
  staged = HoistScalars(std::move(staged), names);

  // Reads are final from here on.
  staged = InferBounds(std::move(staged));
  staged = FillHalos(std::move(staged), program, target);
  // Last, since the passes above take a subscript to be an axis and an offset.
  staged = PlaceCoordinates(std::move(staged), program, target);
  staged = LowerReductions(std::move(staged));
  staged = LookUpTaps(std::move(staged));
  return MakeNamesUnique(std::move(staged));
}

}  // namespace lamina::passes
