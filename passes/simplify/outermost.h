#ifndef LAMINA_PASSES_SIMPLIFY_OUTERMOST_H_
#define LAMINA_PASSES_SIMPLIFY_OUTERMOST_H_

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/traverse.h"

namespace lamina::passes {

// Replaces the outermost nodes for which `rule` has a value, and does not look
// inside them. It remembers results between calls.
class OutermostRewriter {
 public:
  using Rule = std::function<std::optional<ir::Expr>(ir::Expr)>;
  explicit OutermostRewriter(Rule rule) : rule_(std::move(rule)) {}

  ir::Expr operator()(ir::Expr e) {
    if (const auto found = done_.find(e); found != done_.end()) {
      return found->second;
    }
    std::optional<ir::Expr> result = rule_(e);
    if (!result) result = RewriteOperands(e);
    done_.emplace(e, *result);
    return *result;
  }

  ir::Expr RewriteOperands(ir::Expr e) {
    std::vector<ir::Expr> operands = e.operands();
    for (ir::Expr& operand : operands) operand = (*this)(operand);
    return ir::WithOperands(e, std::move(operands));
  }

 private:
  Rule rule_;
  ir::ExprMap<ir::Expr> done_;
};

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_SIMPLIFY_OUTERMOST_H_
