#include "runtime/interpreter/nest.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ir/analysis/arithmetic.h"
#include "ir/analysis/evaluate.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/traverse.h"
#include "runtime/interpreter/state.h"

namespace lamina::runtime::interpreter {
namespace {

using Iteration = std::vector<int64_t>;

int64_t ValueAt(const ir::AffineForm& form, const Iteration& iteration) {
  int64_t value = form.constant;
  for (size_t i = 0; i < iteration.size(); ++i) {
    value += form.coefficients[i] * iteration[i];
  }
  return value;
}

// One assignment, with its names and scalars looked up.
class Assignment {
 public:
  Assignment(const ir::Nest::Update& update,
             const std::vector<std::string>& indices, State& state)
      : array_(&state.variables.at(update.target.name())),
        target_(Resolve(update.target, indices, state)),
        accumulate_(update.accumulate) {
    ir::ExprMap<size_t> numbers;
    for (const ir::Expr e : ir::PostOrder({update.value})) {
      Node node = Resolve(e, indices, state);
      for (size_t k = 0; k < e.operands().size(); ++k) {
        node.operands[k] = numbers.at(e.operands()[k]);
      }
      numbers.emplace(e, nodes_.size());
      nodes_.push_back(std::move(node));
    }
  }

  void Run(const Iteration& iteration) {
    for (Node& node : nodes_) {
      if (node.op == ir::Op::kRead) {
        node.value = node.elements[ValueAt(node.index, iteration)];
      } else if (node.op == ir::Op::kIndexValue) {
        node.value = static_cast<double>(ValueAt(node.index, iteration));
      } else if (node.op != ir::Op::kConstant) {
        const auto [a, b, c] = node.operands;
        node.value = ir::Arithmetic(node.op, nodes_[a].value, nodes_[b].value,
                                    nodes_[c].value);
      }
    }
    double& element = target_.elements[ValueAt(target_.index, iteration)];
    const double value = nodes_.back().value;
    element = array_->Rounded(accumulate_ ? element + value : value);
  }

 private:
  struct Node {
    ir::Op op = ir::Op::kConstant;
    double value = 0;
    std::array<size_t, 3> operands = {};
    ir::AffineForm index = {};  // A read's position, or an index value.
    double* elements = nullptr;
  };

  static Node Resolve(ir::Expr e, const std::vector<std::string>& indices,
                      State& state) {
    const auto linearize = [&](const ir::Index& index) {
      return ir::Linearize(index, indices, state.program, state.bindings);
    };
    if (e.op() == ir::Op::kIndexValue) {
      return {.op = e.op(), .index = linearize(e.subscripts()[0])};
    }
    if (e.op() == ir::Op::kRead) {
      Variable& array = state.variables.at(e.name());
      ir::Index position;
      for (size_t axis = 0; axis < array.shape.size(); ++axis) {
        position = position * array.shape[axis] + e.subscripts()[axis];
      }
      return {.op = e.op(),
              .index = linearize(position),
              .elements = array.at(0).data()};
    }
    if (e.operands().empty()) return {.value = state.Scalar(e)};
    return {.op = e.op()};
  }

  const Variable* array_;
  Node target_;
  bool accumulate_;
  std::vector<Node> nodes_;  // Operands first, and the value last.
};

// Steps to the next iteration; false after the last.
bool Next(const Iteration& extents, Iteration& iteration) {
  for (size_t i = extents.size(); i > 0; --i) {
    if (++iteration[i - 1] < extents[i - 1]) return true;
    iteration[i - 1] = 0;
  }
  return false;
}

}  // namespace

void Run(const ir::Nest& nest, State& state) {
  std::vector<std::string> indices;
  Iteration extents;
  for (const ir::Nest::Loop& loop : nest.loops) {
    indices.push_back(loop.index);
    extents.push_back(
        ir::EvaluateIndex(loop.extent, state.program, state.bindings));
    if (extents.back() == 0) return;
  }
  std::vector<Assignment> body;
  body.reserve(nest.body.size());
  for (const ir::Nest::Update& update : nest.body) {
    body.emplace_back(update, indices, state);
  }
  Iteration iteration(extents.size());
  do {
    for (Assignment& assignment : body) assignment.Run(iteration);
  } while (Next(extents, iteration));
}

}  // namespace lamina::runtime::interpreter
