#include "passes/extract/min_cut.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lamina::passes {
namespace {

constexpr int kUnreachable = -1;

class Network {
 public:
  Network(int vertices, const std::vector<FlowEdge>& edges, int sink)
      : leaving_(vertices), sink_(sink) {
    for (const FlowEdge& edge : edges) {
      Add(edge);
      Add({.from = edge.to, .to = edge.from});
    }
  }

  // Finds each vertex's distance to the sink along edges with room left.
  void Measure() {
    distance_.assign(leaving_.size(), kUnreachable);
    next_.assign(leaving_.size(), 0);
    distance_[sink_] = 0;
    std::vector<int> queue = {sink_};
    for (size_t head = 0; head < queue.size(); ++head) {
      for (const size_t edge : leaving_[queue[head]]) {
        const FlowEdge& entering = edges_[edge ^ 1];
        if (entering.capacity > 0 && !ReachesSink(entering.from)) {
          distance_[entering.from] = distance_[entering.to] + 1;
          queue.push_back(entering.from);
        }
      }
    }
  }

  bool ReachesSink(int vertex) const {
    return distance_[vertex] != kUnreachable;
  }

  // Sends up to `limit` along shortest paths, and returns how much went.
  int64_t Push(int vertex, int64_t limit) {
    if (vertex == sink_) return limit;
    int64_t sent = 0;
    for (size_t& i = next_[vertex]; i < leaving_[vertex].size(); ++i) {
      const size_t index = leaving_[vertex][i];
      FlowEdge& edge = edges_[index];
      if (edge.capacity == 0 || distance_[edge.to] != distance_[vertex] - 1) {
        continue;
      }
      const int64_t flow = Push(edge.to, std::min(limit - sent, edge.capacity));
      edge.capacity -= flow;
      edges_[index ^ 1].capacity += flow;
      sent += flow;
      if (sent == limit) break;
    }
    return sent;
  }

 private:
  void Add(const FlowEdge& edge) {
    leaving_[edge.from].push_back(edges_.size());
    edges_.push_back(edge);
  }

  std::vector<FlowEdge> edges_;  // Edge i is the reverse of edge i ^ 1.
  std::vector<std::vector<size_t>> leaving_;
  int sink_;
  std::vector<int> distance_;
  std::vector<size_t> next_;  // The first leaving edge that is not blocked.
};

}  // namespace

std::vector<bool> MinCut(int vertices, const std::vector<FlowEdge>& edges,
                         int source, int sink) {
  Network network(vertices, edges, sink);
  for (network.Measure(); network.ReachesSink(source); network.Measure()) {
    network.Push(source, kUncuttable);
  }
  std::vector<bool> source_side(vertices);
  for (int vertex = 0; vertex < vertices; ++vertex) {
    source_side[vertex] = !network.ReachesSink(vertex);
  }
  return source_side;
}

}  // namespace lamina::passes
