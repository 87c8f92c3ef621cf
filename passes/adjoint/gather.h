// Adds up the adjoint of a field, with the transposes of its boundary rules.
// What a read beyond the domain took from a sample goes back to that sample:
//
//   odd at x = 0:   beyond = sum[x - 4] on x=(0, 4);   A = sum
//                   A -= beyond[x - 4] on x=(1, 5);    A = 0 on x=(0, 1)
//
// where `beyond` is itself mirrored.
#ifndef LAMINA_PASSES_ADJOINT_GATHER_H_
#define LAMINA_PASSES_ADJOINT_GATHER_H_

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/expr.h"
#include "ir/program.h"
#include "passes/adjoint/declarations.h"
#include "passes/adjoint/question.h"

namespace lamina::passes::adjoint {

// One part of an adjoint.
struct Term {
  ir::Expr value;  // Beyond the domain too, unless it is injected.
  int64_t every = 1;
  std::string points = {};  // If any, it is injected at these.
  std::optional<ir::PointTaps> taps = {};
  // Whether it is a whole field that nothing else reads, and may be added to.
  bool reusable = false;
};

// Where terms are added up.
struct Sum {
  ir::Expr target;
  bool adds = false;                  // To what the target holds.
  int64_t every = 1;                  // It divides that of each term.
  ir::Expr factor = ir::Constant(1);  // Of each term, where it lands.
};

class Gatherer {
 public:
  Gatherer(Declarations& scope, const ir::Offset& shape)
      : scope_(scope), shape_(shape) {}

  // Declares a field for adjoint values, which is zero beyond the domain.
  ir::Expr Declare(const std::string& stem, const ir::Field& like, int level);
  bool IsAdjoint(const std::string& name) const {
    return adjoints_.contains(name);
  }

  // The terms are those of the adjoint of `primal`.
  void Gather(const Sum& sum, const ir::Field& primal,
              const std::vector<Term>& terms, std::vector<ir::Statement>& out);
  // The transpose of setting the samples of `primal` that a mirror holds.
  void Release(const Sum& sum, const ir::Field& primal,
               std::vector<ir::Statement>& out);

  // The size of the axis, if it is below `size`. Either answer narrows the
  // shapes that the statements are right for.
  std::optional<int> SizeBelow(int axis, int size);
  const ShapeRange& shapes() const { return shapes_; }

 private:
  // For each axis: -1 before the domain, 0 within it and 1 after it.
  using Direction = ir::Offset;

  void GatherDense(const Sum& into, const ir::Field& primal, ir::Expr sum,
                   std::vector<ir::Statement>& out);
  struct Route;

  // How the `cells` beyond one end of an axis come back.
  std::vector<Route> Routes(const ir::Field& primal, int axis, int direction,
                            int cells);
  // Stores what `sum` holds in that direction, and gives the equations that add
  // it to the target.
  std::vector<ir::Equation> Fold(const Sum& into, const ir::Field& primal,
                                 ir::Expr sum, const Direction& direction,
                                 std::vector<ir::Statement>& out);

  Declarations& scope_;
  const ir::Offset shape_;
  std::set<std::string> adjoints_;
  ShapeRange shapes_;
};

// Every direction from the domain, itself included, on a grid of `axes`.
std::vector<ir::Offset> Directions(int axes);

// The declaration of the field, or one for a scalar or a profile that is spread
// over the grid.
ir::Field AsGridField(const std::string& name, const ir::Program& program);

}  // namespace lamina::passes::adjoint

#endif  // LAMINA_PASSES_ADJOINT_GATHER_H_
