// Says in plain words what a pass took, what it left, and why.
#ifndef LAMINA_PASSES_EXTRACT_NOTES_H_
#define LAMINA_PASSES_EXTRACT_NOTES_H_

#include <set>
#include <string>
#include <vector>

#include "ir/cluster.h"
#include "ir/traverse.h"
#include "passes/extract/aliases.h"
#include "passes/extract/choose.h"
#include "passes/extract/context.h"

namespace lamina::passes {

struct PassOutcome {
  const AliasGraph& graph;
  const std::vector<ir::Temporary>& temporaries;
  const ir::ExprSet& selected;  // Eligible or not.
  const std::set<std::string>& obstacles;
  bool has_selector;
  Goal goal;
};

// Just "no candidates" if the pass found nothing that it selects.
std::vector<std::string> DescribePass(const PassOutcome& outcome,
                                      const ExtractionContext& context);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_NOTES_H_
