// Everything that an interpreted run holds.
#ifndef LAMINA_RUNTIME_INTERPRETER_STATE_H_
#define LAMINA_RUNTIME_INTERPRETER_STATE_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/bindings.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/scalar_type.h"

namespace lamina::runtime::interpreter {

// A field, an array, or the values of points or a reduction: dense, in C order,
// with no halo.
struct Variable {
  std::vector<int64_t> shape = {};
  std::vector<int> axes = {};  // For a field: the grid's axis of each of those.
  int oldest_level = 0;
  int newest_level = 0;
  ir::ScalarType stored = ir::ScalarType::kFloat64;  // Stores round to it.
  std::vector<std::vector<double>> levels = {};

  std::vector<double>& at(int level) { return levels.at(level - oldest_level); }
  const std::vector<double>& at(int level) const {
    return levels.at(level - oldest_level);
  }
  double Rounded(double value) const;
  std::vector<int64_t> Strides() const;
  // In one level; a double, since it may be absurd.
  double Elements() const;
};

using Variables = std::map<std::string, Variable>;

// The program's variables, with no memory yet.
Variables DeclareVariables(const ir::Program& program,
                           const ir::Bindings& bindings);

struct State {
  ir::Program program;
  ir::Bindings bindings;
  Variables variables = {};
  int64_t step = 0;
  std::map<std::string, double> reduced = {};  // The latest values.

  // The value of an expression in symbols at this step.
  double Scalar(ir::Expr e) const;
};

}  // namespace lamina::runtime::interpreter

#endif  // LAMINA_RUNTIME_INTERPRETER_STATE_H_
