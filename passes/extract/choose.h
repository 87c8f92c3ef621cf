// Chooses which candidates to store.
//
// Whatever the consumer needs, it either loads or computes again at every tap,
// and then it needs the operands too. The cheapest choice is a minimum cut
// through the candidates; on a tie, single stencils win over combinations.
//
//   g = a*p.dx + b*p.dy
//   (a*g).dx + (b*g).dy   --->   store g: not p.dx and p.dy, nor a*g and b*g
//
// Only a preset on a CPU may store a*g and b*g, to read fewer rows.
#ifndef LAMINA_PASSES_EXTRACT_CHOOSE_H_
#define LAMINA_PASSES_EXTRACT_CHOOSE_H_

#include <cstdint>
#include <vector>

#include "passes/extract/aliases.h"
#include "passes/extract/context.h"

namespace lamina::passes {

enum class Goal : uint8_t {
  kEveryStencil,  // No selected stencil stays in the consumer.
  kGain,          // One stays unless storing is cheaper.
};

// Whether to store each alias.
std::vector<bool> ChooseTemporaries(const AliasGraph& graph, Goal goal,
                                    const ExtractionContext& context);

// The fewest of `stored` that relieve the consumer of `share` (0 to 1) of the
// work that all of them would. Each costs the same traffic.
std::vector<bool> KeepCostliest(const AliasGraph& graph,
                                const std::vector<bool>& stored, double share,
                                const ExtractionContext& context);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_CHOOSE_H_
