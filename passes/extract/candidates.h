// Finds the expressions that a pass may store: the stencils that it selects,
// and linear combinations of them.
//
//   (c*(u.dx + v.dy)).dz   under x|y   offers   u.dx,  v.dy,
//                                               u.dx + v.dy,  c*(u.dx + v.dy)
//
// Temporaries are computed before the cluster's equations, so nothing that
// reads what an earlier equation writes is a candidate.
#ifndef LAMINA_PASSES_EXTRACT_CANDIDATES_H_
#define LAMINA_PASSES_EXTRACT_CANDIDATES_H_

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "ir/program.h"
#include "ir/traverse.h"
#include "passes/extract/context.h"

namespace lamina::passes {

struct Selection {
  ir::ExprSet stencils = {};
  // Stencils that count as plain coefficients.
  ir::ExprSet averages = {};
};

// The presets' selection: every stencil with no other inside it. In a time
// loop, a two-point average of materials is computed once, so it is no stencil.
Selection SelectInnermost(const std::vector<ir::Equation>& equations,
                          const ExtractionContext& context);

enum class Role : uint8_t {
  kOther,
  kCoefficient,  // Free of stencils.
  kSelected,
  kCombination,
};

inline bool IsCandidate(Role role) {
  return role == Role::kSelected || role == Role::kCombination;
}

struct Candidates {
  ir::ExprMap<Role> roles = {};  // Of every node.
  // The written fields that kept something from being a candidate.
  std::set<std::string> obstacles = {};
};

Candidates FindCandidates(const std::vector<ir::Equation>& equations,
                          const Selection& selection);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_CANDIDATES_H_
