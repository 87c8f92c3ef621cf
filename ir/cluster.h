// The program as groups of equations that one sweep can compute.
#ifndef LAMINA_IR_CLUSTER_H_
#define LAMINA_IR_CLUSTER_H_

#include <string>
#include <variant>
#include <vector>

#include "ir/expr.h"
#include "ir/program.h"

namespace lamina::ir {

// An extracted value. It is read as GridRead(name, 0, ...), and is computed
// wherever it is read, beyond the domain too.
struct Temporary {
  std::string name;
  Expr value;
};

struct Cluster {
  // One list for each extraction pass that took something, in order. All run
  // before the equations. A temporary reads only those listed before it, and
  // nothing that the equations write before its use.
  std::vector<std::vector<Temporary>> producers = {};
  // The consumer: run in order at each point, all over the same region.
  std::vector<Equation> equations = {};
  // Whether the user's own selector asked for the producers.
  bool explicit_mode = false;
};

using ClusteredStatement = std::variant<Cluster, Inject, Sample, Nest, Reduce,
                                        Stop, Repeat, EndRepeat>;

}  // namespace lamina::ir

#endif  // LAMINA_IR_CLUSTER_H_
