// The transposes of injections and samples. Each is the other, but for where
// the weights go at the ends of the domain.
//
//   inject u.forward += src*c   --->   sample SRC += U*c;   inject C += src*U
//   sample rec = 2*u            --->   inject U += 2*REC
#ifndef LAMINA_PASSES_ADJOINT_REVERSE_POINTS_H_
#define LAMINA_PASSES_ADJOINT_REVERSE_POINTS_H_

#include <cstddef>
#include <vector>

#include "ir/expr.h"
#include "ir/program.h"
#include "passes/adjoint/activity.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/transposer.h"
#include "passes/adjoint/versions.h"

namespace lamina::passes::adjoint {

// Whether the set's adjoint is just its seed, which no step changes.
bool HasFixedAdjoint(const ir::PointSet& points, Transposer& t);

// Which values of its set the adjoint of the injection at `place` gets.
Rows::Holds ValuesSeen(size_t place, const Statements& statements,
                       Activity& activity);

// These add to `out` what must run at once, and give the rest.
std::vector<Contribution> ReverseInject(const ir::Inject& inject,
                                        ir::Expr adjoint,
                                        const VersionedStatement& at,
                                        Transposer& t, Statements& out);
std::vector<Contribution> ReverseSample(const ir::Sample& sample,
                                        const VersionedStatement& at,
                                        Transposer& t, Statements& out);

}  // namespace lamina::passes::adjoint

#endif  // LAMINA_PASSES_ADJOINT_REVERSE_POINTS_H_
