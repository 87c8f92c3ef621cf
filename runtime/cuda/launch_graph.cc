#include "runtime/cuda/launch_graph.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "cuda.h"
#include "ir/status_macros.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/stream.h"

namespace lamina::runtime {

LaunchGraph::~LaunchGraph() {
  Start().IgnoreError();
  // One that is running is freed when it ends.
  for (const auto& [launches, graph] : graphs_)
    stream_.context().Call(&CudaDriver::cuGraphExecDestroy, graph);
}

absl::Status LaunchGraph::BeforeLaunch() {
  if (held_ == kMostLaunches) LAMINA_RETURN_IF_ERROR(Start());
  // The other modes forbid calls that another library may make meanwhile.
  if (held_ == 0) {
    LAMINA_RETURN_IF_ERROR(
        LAMINA_CUDA_CALL(stream_.context(), cuStreamBeginCapture,
                         stream_.handle(), CU_STREAM_CAPTURE_MODE_RELAXED));
  }
  ++held_;
  return absl::OkStatus();
}

absl::Status LaunchGraph::Start() {
  const int launches = std::exchange(held_, 0);
  if (launches == 0) return absl::OkStatus();
  const CudaContext& context = stream_.context();
  CUgraph captured = nullptr;
  LAMINA_RETURN_IF_ERROR(LAMINA_CUDA_CALL(context, cuStreamEndCapture,
                                          stream_.handle(), &captured));
  const absl::Cleanup destroy = [&] {
    context.Call(&CudaDriver::cuGraphDestroy, captured);
  };
  if (const auto known = graphs_.find(launches); known != graphs_.end()) {
    CUgraphExecUpdateResultInfo why = {};
    const CUresult result = context.Call(&CudaDriver::cuGraphExecUpdate,
                                         known->second, captured, &why);
    if (result == CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE) {
      context.Call(&CudaDriver::cuGraphExecDestroy, known->second);
      graphs_.erase(known);
    } else {
      LAMINA_RETURN_IF_ERROR(context.Check("cuGraphExecUpdate", result));
    }
  }
  if (!graphs_.contains(launches)) {
    CUgraphExec graph = nullptr;
    LAMINA_RETURN_IF_ERROR(LAMINA_CUDA_CALL(
        context, cuGraphInstantiateWithFlags, &graph, captured, 0));
    graphs_.emplace(launches, graph);
  }
  return LAMINA_CUDA_CALL(context, cuGraphLaunch, graphs_.at(launches),
                          stream_.handle());
}

}  // namespace lamina::runtime
