#include "api/explain.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "api/compile.h"
#include "api/job.h"
#include "api/program.h"
#include "api/ranks/decomposition.h"
#include "api/report/sizes.h"
#include "ir/accesses.h"
#include "ir/boundary.h"
#include "ir/cluster.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/module.h"
#include "ir/print.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/statement.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "passes/extract/report.h"
#include "passes/model/occupancy.h"
#include "passes/pipeline.h"
#include "runtime/communicator.h"

namespace lamina::api {
namespace {

// In the enumerators' order.
constexpr std::array<std::string_view, 3> kPhaseNames = {"default", "prepare",
                                                         "step"};

// More would make `explain` slow. The first ranks have the largest parts.
constexpr int kMostRanksListed = 4096;

Explanation::Cluster ExplainCluster(const passes::ClusterReport& report,
                                    const ir::Program& program) {
  Explanation::Cluster cluster = {
      .mode = report.mode,
      .default_mode = report.is_default,
      .flipped = report.flipped,
      .before = report.before,
      .consumer = ir::ToSourceLines(report.consumer, program)};
  for (const passes::PassReport& pass : report.passes) {
    cluster.passes.push_back(
        {.selector = pass.selector, .notes = pass.notes, .after = pass.after});
    for (const ir::Temporary& temporary : pass.temporaries) {
      cluster.passes.back().temporaries.push_back(
          {.name = temporary.name,
           .expr = ir::ToSource(temporary.value, program)});
    }
  }
  return cluster;
}

Explanation::Kernel ExplainKernel(const ir::Function& function,
                                  const Sizes& sizes) {
  const ir::Kernel& kernel = function.kernel;
  std::vector<std::string> equations = kernel.fused_description;
  equations.insert(equations.end(), kernel.stage.description.begin(),
                   kernel.stage.description.end());

  return {.name = function.name(),
          .phase = std::string(kPhaseNames[static_cast<int>(function.phase)]),
          .cluster = kernel.stage.cluster,
          .equations = std::move(equations),
          .traffic = sizes.Traffic(function),
          .points = sizes.Points(kernel.stage),
          .plan = kernel.stage.takes_plan() ? ir::ToSource(kernel.plan) : "",
          .default_plan = kernel.default_plan};
}

// Each piece of a kernel's regions is a launch, unless it shares one.
int CountLaunches(const ir::Module& module) {
  size_t count = module.merged.size();
  for (const ir::Launch* launch : ir::WorkIn(module.step)) {
    const ir::Stage& stage = module.functions[launch->function].kernel.stage;
    if (module.MergedLaunchOf(launch->function) == nullptr)
      count += std::max<size_t>(stage.regions.size(), 1);
  }
  return static_cast<int>(count);
}

Explanation::Launch ExplainLaunch(int number, ir::KernelResources resources,
                                  const ir::Module& module,
                                  const Sizes& sizes) {
  const ir::Function& function = module.functions[number];
  resources.shared_bytes += static_cast<int>(function.shared_bytes);
  const auto [x, y, z] = function.threads;
  const int launched = module.MergedLaunchOf(number) != nullptr
                           ? ir::MergedLaunch::kThreads
                           : x * y * z;
  double blocks = 1;
  for (const ir::Index& count : function.blocks) blocks *= sizes.Of(count);
  return {
      .resources = resources,
      .block = function.threads,
      .threads = x * y * z,
      .blocks = blocks,
      .occupancy = passes::PredictOccupancy(
          module.target, launched, resources.registers, resources.shared_bytes),
      .leader = module.functions[module.Leader(number)].name()};
}

Explanation::Cache ExplainCache(const ir::Cache& cache,
                                const ir::Function& function,
                                const Sizes& sizes) {
  Explanation::Cache explained = {
      .kernel = function.name(),
      .decided = cache,
      .copies = sizes.Of(cache.copies),
      .fills = sizes.Of(cache.fills),
      .bytes = cache.elided
                   ? 0
                   : sizes.Of(cache.storage.elements) * ir::Bytes(cache.type)};
  for (const ir::Index& extent : cache.shape) {
    explained.shape.push_back(sizes.Of(extent));
  }
  return explained;
}

Explanation::Buffer ExplainBuffer(const ir::Allocation& allocation,
                                  const ir::Program& program,
                                  const Sizes& sizes) {
  const ir::Buffer& buffer = allocation.buffer;
  const ir::Field* field = ir::Find(program.fields, buffer.name);
  return {.name = buffer.name,
          .role = buffer.role,
          .type = buffer.type,
          .slots = buffer.slots,
          .in_place = field != nullptr && buffer.slots == field->time_order,
          .reach = buffer.reach,
          .bytes = sizes.Of(allocation.storage.elements) *
                   ir::Bytes(buffer.type) * buffer.slots};
}

Explanation::Exchange ExplainExchange(const ir::host::Exchange& action,
                                      int64_t period,
                                      const ir::Program& program,
                                      const runtime::Part& largest) {
  Explanation::Exchange exchange = {action.transfers, action.overlaps, period};
  std::set<std::pair<int, int>> neighbours;
  for (const auto& [name, level, halo, corners] : action.transfers) {
    const ir::Field& field = *ir::Find(program.fields, name);
    const std::vector<int> axes = ir::AxesOf(field, program.grid);
    for (const int axis : axes) {
      const int ranks = largest.topology[axis];
      std::array<int, 2> widths = {halo.before[axis], halo.after[axis]};
      if (ranks == 2 && field.outside[axis][0] != ir::Outside::kPeriodic)
        widths = {std::ranges::max(widths), 0};
      double face = ir::Bytes(field.storage.value_or(program.type));
      for (const int i : axes) {
        if (i == axis) continue;
        face *= static_cast<double>(corners.before[i] + largest.extent[i] +
                                    corners.after[i]);
      }
      for (int side = 0; side < 2 && ranks > 1; ++side) {
        if (widths[side] > 0) neighbours.emplace(axis, side);
        exchange.bytes += face * widths[side];
      }
    }
  }
  exchange.messages = static_cast<int>(neighbours.size());
  return exchange;
}

double ScratchBytes(const ir::Module& module, const Sizes& sizes, int threads) {
  double bytes = 0;
  for (const ir::Function& function : module.functions)
    bytes = std::max(bytes, sizes.Of(function.scratch_bytes) * threads);
  return bytes;
}

Explanation::Rank ExplainRank(const ir::Module& module, const Job& job,
                              const runtime::Part& part) {
  const Sizes sizes(module, job.bindings, &part);
  Explanation::Rank rank = {
      .shape = {part.extent.begin(),
                part.extent.begin() + module.program.grid.axes},
      .bytes = ScratchBytes(module, sizes, job.threads)};
  for (const ir::Allocation& allocation : module.allocations)
    rank.bytes += ExplainBuffer(allocation, module.program, sizes).bytes;
  return rank;
}

void AddExchanges(const ir::Module& module, const Divisible& grid,
                  const Topology& topology, Explanation& explanation) {
  explanation.topology.assign(topology.begin(), topology.begin() + grid.axes);
  ir::ForEachNode(
      module.step, [&](const ir::StepNode<ir::Launch>& node, int64_t period) {
        if (const auto* exchange = node.As<ir::host::Exchange>())
          explanation.exchanges.push_back(ExplainExchange(
              *exchange, period, module.program, PartOf(0, topology, grid)));
      });
}

}  // namespace

absl::StatusOr<Explanation> Explain(const Program& program,
                                    const passes::Compilation& compilation,
                                    const Job& job) {
  const ir::Module& module = compilation.module;
  const ir::Program& placed = module.program;
  const Sizes sizes(module, job.bindings);
  std::vector<ir::KernelResources> resources;
  if (module.target.is_gpu()) {
    LAMINA_ASSIGN_OR_RETURN(resources, Assemble(module, program));
  }

  Explanation explanation = {
      .target = module.target,
      .dtype = placed.type,
      .shape = {job.bindings.shape.begin(),
                job.bindings.shape.begin() + placed.grid.axes},
      .halo = module.halo};
  for (const passes::ClusterReport& report : compilation.clusters) {
    explanation.clusters.push_back(ExplainCluster(report, placed));
  }
  if (module.target.is_gpu()) explanation.launches = CountLaunches(module);
  for (int i = 0; i < module.functions.size(); ++i) {
    const ir::Function& function = module.functions[i];
    Explanation::Kernel kernel = ExplainKernel(function, sizes);
    if (module.target.is_gpu()) {
      kernel.launch = ExplainLaunch(i, resources[i], module, sizes);
    }
    if (function.phase != ir::Function::Phase::kStep) {
      explanation.setup_kernels.push_back(std::move(kernel));
      continue;
    }
    explanation.kernels.push_back(std::move(kernel));
    for (const ir::Cache& cache : function.kernel.caches) {
      explanation.caches.push_back(ExplainCache(cache, function, sizes));
    }
  }
  explanation.scratch_bytes = ScratchBytes(module, sizes, job.threads);
  explanation.memory_bytes = explanation.scratch_bytes;
  for (const ir::Allocation& allocation : module.allocations) {
    explanation.buffers.push_back(ExplainBuffer(allocation, placed, sizes));
    explanation.memory_bytes += explanation.buffers.back().bytes;
  }
  const Divisible grid = DivisibleOf(module, job);
  Topology topology = {1, 1, 1};
  if (const auto& world = program.options().world) {
    LAMINA_ASSIGN_OR_RETURN(topology,
                            ChooseTopology(grid, world->size(), job.topology));
    AddExchanges(module, grid, topology, explanation);
  }
  const int ranks = topology[0] * topology[1] * topology[2];
  for (int rank = 0; rank < std::min(ranks, kMostRanksListed); ++rank)
    explanation.ranks.push_back(
        ExplainRank(module, job, PartOf(rank, topology, grid)));
  return explanation;
}

}  // namespace lamina::api
