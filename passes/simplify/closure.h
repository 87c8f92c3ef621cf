// The closure problem, solved as a minimum cut.
#ifndef LAMINA_PASSES_SIMPLIFY_CLOSURE_H_
#define LAMINA_PASSES_SIMPLIFY_CLOSURE_H_

#include <cstdint>
#include <utility>
#include <vector>

namespace lamina::passes {

// Choosing item `first` forces the choice of item `second`.
using Requirement = std::pair<int, int>;

// The smallest of the sets of items whose total cost is least. Costs may be
// negative.
std::vector<bool> CheapestClosure(const std::vector<int64_t>& costs,
                                  const std::vector<Requirement>& requirements);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_SIMPLIFY_CLOSURE_H_
