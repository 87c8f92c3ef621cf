// What the extraction passes know of the program and the target.
#ifndef LAMINA_PASSES_EXTRACT_CONTEXT_H_
#define LAMINA_PASSES_EXTRACT_CONTEXT_H_

#include <set>
#include <string>
#include <vector>

#include "ir/expr.h"
#include "ir/program.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lamina::passes {

struct ExtractionContext {
  int axes = 0;
  int sample_bytes = 4;
  bool is_gpu = false;
  bool has_time_loop = false;
  // The fields that have no time levels and that no statement writes.
  std::set<std::string> materials = {};
};

ExtractionContext MakeExtractionContext(const ir::Program& program,
                                        const ir::Target& target);

// The nodes under `roots` that have the same value at every step.
ir::ExprSet SteadyNodes(const std::vector<ir::Expr>& roots,
                        const ExtractionContext& context);

// The right-hand sides.
std::vector<ir::Expr> ValuesOf(const std::vector<ir::Equation>& equations);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_CONTEXT_H_
