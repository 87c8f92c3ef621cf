#include "passes/simplify/lower_powers.h"

#include <cmath>
#include <vector>

#include "ir/expr.h"
#include "ir/traverse.h"
#include "passes/simplify/variation.h"

namespace lamina::passes {
namespace {

using ir::Expr;

constexpr double kLargestExponent = 16;

Expr WholePower(Expr base, int exponent) {
  if (exponent == 0) return ir::Constant(1);
  const Expr half = WholePower(base, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * half * base;
}

}  // namespace

std::vector<Expr> LowerPowers(std::vector<Expr> roots) {
  Variations variations;
  ir::Rewriter lower([&variations](Expr e) {
    if (e.op() != ir::Op::kPower || !e.operand(1).IsConstant() ||
        variations.Of(e).scalar()) {
      return e;
    }
    const Expr base = e.operand(0);
    const double size = std::abs(e.operand(1).value());
    if (size > kLargestExponent || 2 * size != std::floor(2 * size)) return e;
    Expr power = WholePower(base, static_cast<int>(size));
    if (size != std::floor(size)) {
      power = power * ir::Make(ir::Op::kSqrt, {base});
    }
    return e.operand(1).value() < 0 ? ir::Constant(1) / power : power;
  });
  for (Expr& root : roots) root = lower(root);
  return roots;
}

}  // namespace lamina::passes
