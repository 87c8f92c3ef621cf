// Walks over expression DAGs. Each visits a shared node once, in an order that
// depends only on the structure.
#ifndef LAMINA_IR_TRAVERSE_H_
#define LAMINA_IR_TRAVERSE_H_

#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"

namespace lamina::ir {

template <typename Value>
using ExprMap = std::unordered_map<Expr, Value, ExprHash>;
using ExprSet = std::unordered_set<Expr, ExprHash>;

// Every distinct node under `roots`, operands before their users.
std::vector<Expr> PostOrder(const std::vector<Expr>& roots);

// The distinct nodes with this op, left to right.
std::vector<Expr> Collect(const std::vector<Expr>& roots, Op op);

// Rebuilds expressions from the leaves up, passing each node, with its operands
// already rewritten, through `rule`. It remembers results between calls.
class Rewriter {
 public:
  explicit Rewriter(std::function<Expr(Expr)> rule) : rule_(std::move(rule)) {}
  Expr operator()(Expr e);

 private:
  std::function<Expr(Expr)> rule_;
  ExprMap<Expr> done_;
};

// A rewriter that passes every subscript through `change`.
Rewriter SubscriptRewriter(std::function<Index(const Index&)> change);

// `e` with index variables replaced in every subscript.
Expr Substitute(Expr e, const IndexMap& values);

// `e` evaluated `offset` samples further along the grid.
Expr Shift(Expr e, const Offset& offset);

}  // namespace lamina::ir

#endif  // LAMINA_IR_TRAVERSE_H_
