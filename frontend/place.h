// Placement: evaluates a term at a location, from the top down.
//
//   b*p.dx   --- at half cells in x --->   interp(b, x)*p.dx, staggered
#ifndef LAMINA_FRONTEND_PLACE_H_
#define LAMINA_FRONTEND_PLACE_H_

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "frontend/term.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/stencil.h"
#include "ir/traverse.h"

namespace lamina::frontend {

// It remembers its results, so a `let` is placed once for each location.
class Placer {
 public:
  explicit Placer(const ir::Program& program) : program_(program) {}

  absl::StatusOr<ir::Expr> Place(const Term& term, ir::Lattice location = {});

  // Where the source has the divisor, base or argument of a placed division,
  // power or logarithm.
  ir::Location OriginOf(ir::Expr e, ir::Location otherwise) const;

  // Counts work towards the limit for the whole program.
  absl::Status Charge(int64_t work, ir::Location where);

 private:
  struct Site {
    ir::Lattice location = {};
    ir::Offset offset = {};
    int level = 0;
    ir::Location level_where = {};  // What last changed the level.
  };
  using Result = absl::StatusOr<ir::Expr>;

  Result At(const Term& term, const Site& site);
  Result Compute(const Term& term, const Site& site);
  Result FieldAt(const Term& term, const Site& site);
  Result OperationAt(const Term& term, const Site& site);
  Result StencilAt(const Term& term, const Site& site);
  Result MovedAt(const Term& term, const Site& site);
  Result SolutionAt(const Term& term, const Site& site);

  // `gap` is the location minus the operand's lattice, in cells.
  Result ApplyStencil(const StencilRequest& request, double gap,
                      ir::Expr operand);
  Result Average(ir::Expr e, const ir::Lattice& from, const ir::Lattice& to);

  const ir::Program& program_;
  std::map<std::tuple<const Term*, ir::Lattice, ir::Offset, int>, ir::Expr>
      placed_;
  // By order, accuracy, side and point of evaluation.
  std::map<std::tuple<int, int, int, double>, std::vector<double>> weights_;
  ir::ExprMap<ir::Location> origins_;
  int64_t work_ = 0;
};

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_PLACE_H_
