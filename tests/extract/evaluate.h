#ifndef LAMINA_TESTS_EXTRACT_EVALUATE_H_
#define LAMINA_TESTS_EXTRACT_EVALUATE_H_

#include <vector>

#include "ir/cluster.h"

namespace lamina::testing {

// What each equation writes at one point of an endless grid whose samples are
// noise between 0.5 and 1.5. Temporaries see the fields as they were before the
// cluster, and only the temporaries listed before them.
std::vector<double> EvaluateAtAPoint(const ir::Cluster& cluster);

}  // namespace lamina::testing

#endif  // LAMINA_TESTS_EXTRACT_EVALUATE_H_
