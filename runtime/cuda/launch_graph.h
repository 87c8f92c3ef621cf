// Hands a stream's launches to the GPU many at a time, as graphs, which leave
// shorter gaps between kernels.
#ifndef LAMINA_RUNTIME_CUDA_LAUNCH_GRAPH_H_
#define LAMINA_RUNTIME_CUDA_LAUNCH_GRAPH_H_

#include <map>

#include "absl/status/status.h"
#include "cuda.h"
#include "runtime/cuda/stream.h"

namespace lamina::runtime {

class LaunchGraph {
 public:
  static constexpr int kMostLaunches = 128;

  explicit LaunchGraph(Stream& stream) : stream_(stream) {}
  LaunchGraph(const LaunchGraph&) = delete;
  LaunchGraph& operator=(const LaunchGraph&) = delete;
  ~LaunchGraph();

  // The stream's next launch is then held back, to be part of a graph.
  absl::Status BeforeLaunch();
  // Starts those that were. Call it before any other use of the stream.
  absl::Status Start();

 private:
  Stream& stream_;
  int held_ = 0;
  // By their number of launches. Arguments change from step to step, and to
  // give a graph new ones is much cheaper than to make another.
  std::map<int, CUgraphExec> graphs_;
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_CUDA_LAUNCH_GRAPH_H_
