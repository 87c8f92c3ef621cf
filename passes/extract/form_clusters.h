// Groups consecutive equations over one region into the original clusters.
//
//   a = u.dx;  b = a + 1;  c = b.dx   --->   {a = u.dx;  b = a + 1}  {c = b.dx}
//
// A cluster ends before an equation that reads at a spatial offset a level of a
// field that the cluster writes, or writes one that the cluster reads so.
#ifndef LAMINA_PASSES_EXTRACT_FORM_CLUSTERS_H_
#define LAMINA_PASSES_EXTRACT_FORM_CLUSTERS_H_

#include <vector>

#include "ir/cluster.h"
#include "ir/program.h"

namespace lamina::passes {

std::vector<ir::ClusteredStatement> FormClusters(
    const std::vector<ir::Statement>& statements,
    const std::vector<ir::Field>& fields = {});

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_FORM_CLUSTERS_H_
