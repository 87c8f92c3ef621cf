#include "passes/simplify/closure.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace lamina::passes {
namespace {

constexpr int64_t kUnbounded = std::numeric_limits<int64_t>::max() / 2;

// Dinic's maximum flow.
class Network {
 public:
  explicit Network(int nodes) : leaving_(nodes) {}

  void Connect(int from, int to, int64_t capacity) {
    leaving_[from].push_back(static_cast<int>(edges_.size()));
    edges_.push_back({to, capacity});
    leaving_[to].push_back(static_cast<int>(edges_.size()));
    edges_.push_back({from, 0});
  }

  void Saturate(int source, int sink) {
    for (MeasureFrom(source); Reached(sink); MeasureFrom(source)) {
      next_edge_.assign(leaving_.size(), 0);
      while (Push(source, sink, kUnbounded) > 0) {
      }
    }
  }

  // After Saturate, whether `node` is on the source's side of the cut.
  bool Reached(int node) const { return distance_[node] >= 0; }

 private:
  // Edge i ^ 1 is the reverse of edge i.
  struct Edge {
    int to;
    int64_t spare;
  };

  void MeasureFrom(int source) {
    distance_.assign(leaving_.size(), -1);
    distance_[source] = 0;
    std::vector<int> queue = {source};
    for (size_t i = 0; i < queue.size(); ++i) {
      const int node = queue[i];
      for (const int id : leaving_[node]) {
        const Edge& edge = edges_[id];
        if (edge.spare == 0 || Reached(edge.to)) continue;
        distance_[edge.to] = distance_[node] + 1;
        queue.push_back(edge.to);
      }
    }
  }

  int64_t Push(int node, int sink, int64_t most) {
    if (node == sink) return most;
    for (size_t& i = next_edge_[node]; i < leaving_[node].size(); ++i) {
      const int id = leaving_[node][i];
      Edge& edge = edges_[id];
      if (edge.spare == 0 || distance_[edge.to] != distance_[node] + 1)
        continue;
      const int64_t flow = Push(edge.to, sink, std::min(most, edge.spare));
      if (flow == 0) continue;
      edge.spare -= flow;
      edges_[id ^ 1].spare += flow;
      return flow;
    }
    return 0;
  }

  std::vector<Edge> edges_;
  std::vector<std::vector<int>> leaving_;
  std::vector<int> distance_;
  std::vector<size_t> next_edge_;
};

}  // namespace

std::vector<bool> CheapestClosure(
    const std::vector<int64_t>& costs,
    const std::vector<Requirement>& requirements) {
  const int items = static_cast<int>(costs.size());
  const int source = items;
  const int sink = items + 1;
  Network network(items + 2);
  for (int item = 0; item < items; ++item) {
    if (costs[item] < 0) network.Connect(source, item, -costs[item]);
    if (costs[item] > 0) network.Connect(item, sink, costs[item]);
  }
  for (const auto& [item, forced] : requirements) {
    network.Connect(item, forced, kUnbounded);
  }
  network.Saturate(source, sink);
  std::vector<bool> chosen(items);
  for (int item = 0; item < items; ++item) chosen[item] = network.Reached(item);
  return chosen;
}

}  // namespace lamina::passes
