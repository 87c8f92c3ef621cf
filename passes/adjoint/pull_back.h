// The chain rule, from the root of a grid expression to its leaves. It gathers
// and never scatters: a transposed stencil is a stencil of the product.
//
//   c*u.dx with the adjoint A   --->   u: -(A*c).dx     c: A*u.dx
#ifndef LAMINA_PASSES_ADJOINT_PULL_BACK_H_
#define LAMINA_PASSES_ADJOINT_PULL_BACK_H_

#include <functional>
#include <vector>

#include "ir/expr.h"
#include "ir/traverse.h"
#include "passes/adjoint/activity.h"

namespace lamina::passes::adjoint {

// A leaf is a read, a symbol or a stencil. A coefficient is any constant part.
enum class Leaves { kPlain, kWithCoefficients };

struct Partial {
  ir::Expr leaf;
  ir::Expr slope;
};

// The derivative of `value` by each active leaf that is under no stencil. Any
// of `joints` counts as a leaf.
std::vector<Partial> Partials(ir::Expr value, Leaves leaves, Activity& activity,
                              const ir::ExprSet& joints = {});

// Where an expression stands.
struct Site {
  // Gives a value of the forward run to the adjoint. It is needed `beyond` the
  // statement's own points if it lies under a stencil.
  std::function<ir::Expr(ir::Expr value, bool beyond)> recall;
  Leaves leaves = Leaves::kPlain;
  bool partial = false;  // The statement does not cover the grid.
  bool beyond = false;   // It is evaluated beyond the domain.
  // The adjoint that it is given has been divided by this already.
  ir::Expr divisor = ir::Constant(1);
};

// `adjoint*slope`, safe where the forward run never computed the slope, if it
// is `exposed` to such points.
ir::Expr Scaled(ir::Expr adjoint, const Partial& partial, const Site& site,
                bool exposed, Activity& activity);

struct Flow {
  ir::Expr leaf;     // A read with no offset, a symbol, or a coefficient.
  ir::Expr adjoint;  // Beyond the domain too, unless it is a coefficient's.
  bool coefficient = false;
};

// Pulls adjoints back through several values, and once through each stencil
// that they share.
class Puller {
 public:
  explicit Puller(Activity& activity) : activity_(activity) {}

  // Goes as far as the outermost stencils. `adjoint` must be zero wherever
  // `value` was not used.
  std::vector<Flow> Start(ir::Expr value, ir::Expr adjoint, const Site& site);
  // Passes what those stencils will be applied to through `store`, and replaces
  // it in `flows` too.
  void Store(const std::function<ir::Expr(ir::Expr)>& store,
             std::vector<Flow>& flows);
  void Finish(const Site& site, std::vector<Flow>& flows);

 private:
  void Descend(ir::Expr root, ir::Expr adjoint, const Site& site,
               const ir::ExprSet& joints, std::vector<Flow>& flows);

  Activity& activity_;
  std::vector<ir::Expr> values_;
  ir::ExprMap<ir::Expr> adjoints_;  // Of stencils and joints.
};

// All of that for one value, with nothing stored.
std::vector<Flow> PullBack(ir::Expr value, ir::Expr adjoint, const Site& site,
                           Activity& activity);

ir::Offset Opposite(ir::Offset offset);

}  // namespace lamina::passes::adjoint

#endif  // LAMINA_PASSES_ADJOINT_PULL_BACK_H_
