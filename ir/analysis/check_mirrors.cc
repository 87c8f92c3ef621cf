#include "ir/analysis/check_mirrors.h"

#include <algorithm>
#include <cstdint>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "ir/accesses.h"
#include "ir/analysis/bounds.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/boundary.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/status_macros.h"

namespace lamina::ir {
namespace {

// How many cells past an end the taps of a statement's points can lie.
int TapReach(const Statement& statement, const Program& program) {
  const auto* inject = std::get_if<Inject>(&statement);
  const auto* sample = std::get_if<Sample>(&statement);
  if (inject == nullptr && sample == nullptr) return 0;
  const PointSet& points =
      *Find(program.points, inject ? inject->points : sample->points);
  return points.interpolation == Interpolation::kSinc ? 4 : 1;
}

absl::Status Check(const std::vector<Expr>& reads, int taps,
                   const Program& program, const Bindings& bindings) {
  for (const auto& [key, halo] : ReadReach(reads)) {
    const Field* field = Find(program.fields, key.first);
    if (field == nullptr) continue;
    for (const int axis : AxesOf(*field, program.grid)) {
      const Sides sides = field->outside[axis];
      const int reach =
          std::max(MirrorSign(sides[0]) == 0 ? -1 : halo.before[axis] + taps,
                   MirrorSign(sides[1]) == 0 ? -1 : halo.after[axis] + taps);
      const int64_t size = PaddedSize(axis, program, bindings);
      if (reach < 0 || size >= reach + 2) continue;
      return UserError(
          field->where,
          absl::StrFormat("'%s' is mirrored along %s, where the grid's %d "
                          "points are too few for reads %d cells past an end",
                          field->name, kAxisNames[axis], size, reach),
          absl::StrFormat("give that axis at least %d points", reach + 2));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckMirrors(const Program& program, const Bindings& bindings) {
  const auto mirrored = [](const Field& field) {
    return field.outside.Has(Outside::kOdd) ||
           field.outside.Has(Outside::kEven);
  };
  if (std::ranges::none_of(program.fields, mirrored)) return absl::OkStatus();
  for (const Field& field : program.fields) {
    LAMINA_RETURN_IF_ERROR(Check(
        {field.initial, FieldRead(field, program.grid)}, 0, program, bindings));
  }
  for (const Statement& statement : program.statements) {
    const Expr* value = GridValue(statement);
    if (value == nullptr) continue;
    const Expr* target = GridTarget(statement);
    LAMINA_RETURN_IF_ERROR(Check({*value, target ? *target : Expr()},
                                 TapReach(statement, program), program,
                                 bindings));
  }
  return absl::OkStatus();
}

}  // namespace lamina::ir
