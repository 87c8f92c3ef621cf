// Sums of weighted terms, and the cheapest expressions for them. An operation
// is cheapest as the product in a fused multiply-add.
#ifndef LAMINA_PASSES_SIMPLIFY_TERMS_H_
#define LAMINA_PASSES_SIMPLIFY_TERMS_H_

#include <vector>

#include "ir/expr.h"
#include "ir/scalar_type.h"
#include "passes/simplify/weight.h"

namespace lamina::passes {

struct Term;
using Sum = std::vector<Term>;

// weight * (value op factor). A `sum` stands in for `value`; each of its terms
// has a weight of its own, so it can take on one more at no cost.
struct Term {
  Weight weight = Weight();
  ir::Expr value = ir::Constant(1);
  Sum sum = {};
  ir::Op op = ir::Op::kMultiply;  // Or kDivide.
  ir::Expr factor = ir::Constant(1);
  bool tap = false;  // Of a stencil.

  bool IsScalar() const { return sum.empty() && value.Is(1) && factor.Is(1); }
  bool IsReciprocal() const {
    return sum.empty() && value.Is(1) && op == ir::Op::kDivide;
  }
};

// Fields multiply in the order given; only weights move. They move no further
// than leaves every intermediate value well inside the range of the type.
class TermAlgebra {
 public:
  explicit TermAlgebra(ir::ScalarType type);

  // The terms of `b` after those of `a`. Terms of `b` that could cancel exactly
  // are added up first.
  Sum Add(Sum a, Sum b) const;
  Sum Scale(Sum sum, const Weight& weight) const;
  // `op` is kMultiply or kDivide.
  Term Combine(ir::Op op, Term a, Term b) const;

  // The sum as one term, with like terms merged and common factors pulled out.
  Term Collapse(Sum sum) const;
  // The term as a plain value with a weight of 1 or -1.
  Term Close(Term term) const;
  // The term as a plain value, with as much weight as can be left outside it.
  Term CloseBody(Term term) const;
  ir::Expr ToExpr(Term term) const;

 private:
  bool CanDefer(const Weight& weight) const;
  bool CanScale(const Sum& sum, const Weight& weight) const;
  Sum PullOutFactors(Sum sum) const;
  Sum GroupByWeight(Sum sum) const;
  Term Join(Sum sum) const;
  // Adds up two or more terms in order, to a closed term.
  Term Chain(Sum sum) const;

  // In powers of ten: how far from 1 a weight may be if it is to be applied
  // later or earlier than in the source, and if it is to be stored at all.
  double deferrable_decades_;
  double storable_decades_;
};

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_SIMPLIFY_TERMS_H_
