// Evaluates grid expressions a whole box at a time.
#ifndef LAMINA_RUNTIME_INTERPRETER_BOX_EXPRESSION_H_
#define LAMINA_RUNTIME_INTERPRETER_BOX_EXPRESSION_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ir/analysis/bounds.h"
#include "ir/analysis/evaluate.h"
#include "ir/expr.h"
#include "runtime/interpreter/state.h"

namespace lamina::runtime::interpreter {

using GridIndex = std::array<int64_t, ir::kMaxAxes>;

// Calls `visit` with each index of `box`, in C order.
template <typename Visit>
void ForEachIndex(const ir::GridBox& box, const Visit& visit) {
  for (int64_t x = box[0].begin; x < box[0].end; ++x) {
    for (int64_t y = box[1].begin; y < box[1].end; ++y) {
      for (int64_t z = box[2].begin; z < box[2].end; ++z) {
        visit(GridIndex{x, y, z});
      }
    }
  }
}

// Where the sample at `index` of the domain is in a level of `field`.
int64_t Position(const Variable& field, const GridIndex& index);

// Values over a box. Those that are all equal are stored once, with strides 0.
struct Block {
  GridIndex first = {};
  GridIndex strides = {};
  std::vector<double> values = {};

  int64_t Position(const GridIndex& index) const {
    return (index[0] - first[0]) * strides[0] +
           (index[1] - first[1]) * strides[1] +
           (index[2] - first[2]) * strides[2];
  }
  double operator[](const GridIndex& index) const {
    return values[Position(index)];
  }
};

// Each node of the DAG is computed once, over the box that its users need, and
// freed after the last of them.
class BoxExpression {
 public:
  explicit BoxExpression(ir::Expr root);

  // `box` may lie beyond the domain. A read of a point set gives the value of
  // its point number `point` at this step.
  Block Evaluate(const ir::GridBox& box, const State& state,
                 int64_t point = 0) const;

  // The most memory that Evaluate holds at once.
  double PeakBytes(const ir::GridBox& box) const;

 private:
  struct Node {
    ir::Expr expr;
    ir::OffsetBox needed = {};
    std::vector<size_t> operands = {};
    size_t last_user = 0;
    bool uniform = false;  // The same at every index.
  };

  std::vector<Node> nodes_;  // Operands first, and the root last.
};

}  // namespace lamina::runtime::interpreter

#endif  // LAMINA_RUNTIME_INTERPRETER_BOX_EXPRESSION_H_
