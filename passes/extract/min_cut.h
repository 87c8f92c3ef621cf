// The minimum cut of a flow network, by Dinic's algorithm.
#ifndef LAMINA_PASSES_EXTRACT_MIN_CUT_H_
#define LAMINA_PASSES_EXTRACT_MIN_CUT_H_

#include <cstdint>
#include <vector>

namespace lamina::passes {

// A capacity that no cut can afford.
inline constexpr int64_t kUncuttable = int64_t{1} << 60;

struct FlowEdge {
  int from = 0;
  int to = 0;
  int64_t capacity = 0;
};

// Whether each vertex is on the source's side. Of equal cuts, this is the one
// nearest the sink. Some cut must avoid every kUncuttable edge.
std::vector<bool> MinCut(int vertices, const std::vector<FlowEdge>& edges,
                         int source, int sink);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_MIN_CUT_H_
