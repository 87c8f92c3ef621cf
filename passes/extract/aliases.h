// Merges the expressions that are equal up to an index shift.
//
//   u.dx(shift=0.5),  u.dx(shift=-0.5),  u[x, y+1].dx(shift=0.5)
//       --->   one alias A, used as A[x, y], A[x-1, y] and A[x, y+1]
#ifndef LAMINA_PASSES_EXTRACT_ALIASES_H_
#define LAMINA_PASSES_EXTRACT_ALIASES_H_

#include <bitset>
#include <compare>
#include <vector>

#include "ir/expr.h"
#include "ir/traverse.h"
#include "passes/extract/candidates.h"

namespace lamina::passes {

// An alias evaluated `shift` samples further along the grid.
struct AliasUse {
  int alias = 0;
  ir::Offset shift = {};  // Zero along the axes where the alias is constant.
  auto operator<=>(const AliasUse&) const = default;
};

struct Alias {
  ir::Expr example;  // The member whose reads are written with least offset.
  Role role = Role::kOther;
  std::bitset<ir::kMaxAxes> varies = {};
  // As an alias, a stencil has its first weight at offset zero.
  std::vector<AliasUse> operands = {};
};

struct AliasGraph {
  std::vector<ir::Expr> roots = {};
  std::vector<Alias> aliases = {};  // Operands before their users.
  ir::ExprMap<AliasUse> uses = {};  // Of every node.
};

// Nodes of different roles never merge. One that `roles` lacks is kOther.
AliasGraph FindAliases(const std::vector<ir::Expr>& roots,
                       const ir::ExprMap<Role>& roles);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_ALIASES_H_
