#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "api/explain.h"
#include "api/report/summary.h"
#include "ir/expr.h"
#include "ir/half_float.h"
#include "ir/kernel.h"
#include "ir/plan.h"
#include "ir/scalar_type.h"
#include "ir/spellings.h"
#include "ir/stage.h"
#include "passes/extract/report.h"
#include "runtime/device.h"

namespace lamina::api {
namespace {

using runtime::FormatBytes;

std::string Lines(const std::vector<std::string>& lines,
                  std::string_view prefix) {
  std::string text;
  for (const std::string& line : lines) {
    absl::StrAppend(&text, prefix, line, "\n");
  }
  return text;
}

std::string Names(const std::vector<std::string>& names) {
  return names.empty() ? "nothing" : absl::StrJoin(names, ", ");
}

std::string Cost(const passes::Estimate& estimate) {
  std::string text = absl::StrFormat("%d flops and %d bytes a point",
                                     estimate.flops, estimate.bytes);
  if (estimate.resources) {
    absl::StrAppendFormat(&text, ", %d registers",
                          estimate.resources->registers);
  }
  if (estimate.resources && estimate.resources->spill_bytes > 0) {
    absl::StrAppendFormat(&text, ", %d bytes spilled",
                          estimate.resources->spill_bytes);
  }
  return text;
}

std::string Heading(const Explanation& explanation) {
  const ir::Target& target = explanation.target;
  std::string text =
      target.is_gpu()
          ? absl::StrCat("target: cuda, sm_", target.compute_capability)
          : absl::StrFormat("target: cpu, %d-bit vectors",
                            8 * target.vector_bytes);
  if (!explanation.shape.empty()) {
    absl::StrAppend(&text, "\ngrid: ", absl::StrJoin(explanation.shape, " x "),
                    ", ", ir::Name(explanation.dtype));
  }
  return text + "\nFlops, bytes and occupancy are predictions.\n";
}

std::string ClusterText(const Explanation::Cluster& cluster, size_t number) {
  std::string text = absl::StrFormat(
      "\ncluster %d: cire-mode '%s'%s%s\n  before extraction: %s\n", number,
      cluster.mode, cluster.default_mode ? " (the compiler's choice)" : "",
      cluster.flipped ? ", derivatives flipped" : "", Cost(cluster.before));
  for (size_t i = 0; i < cluster.passes.size(); ++i) {
    const Explanation::Pass& pass = cluster.passes[i];
    absl::StrAppendFormat(&text, "  pass %d, %s: %s\n", i + 1, pass.selector,
                          Cost(pass.after));
    for (const auto& [name, expr] : pass.temporaries) {
      absl::StrAppend(&text, "    ", name, " = ", expr, "\n");
    }
    text += Lines(pass.notes, "    note: ");
  }
  return absl::StrCat(text, "  consumer:\n", Lines(cluster.consumer, "    "));
}

std::string LaunchText(const Explanation::Launch& launch) {
  return absl::StrFormat(
      "  %d registers, %d bytes spilled, %d of stack, %d of shared memory\n"
      "  %.0f blocks of %s threads, %d to a multiprocessor: %.0f%% occupancy\n",
      launch.resources.registers, launch.resources.spill_bytes,
      launch.resources.stack_bytes, launch.resources.shared_bytes,
      launch.blocks, absl::StrJoin(launch.block, " x "),
      launch.occupancy.blocks, 100 * launch.occupancy.share);
}

std::string CacheText(const Explanation::Cache& cache, bool on_gpu) {
  const ir::Cache& decided = cache.decided;
  const auto space = [](ir::MemorySpace location) {
    return ir::kMemorySpaceNames[static_cast<int>(location)];
  };
  std::vector<std::string> facts = {
      absl::StrCat(space(decided.location), " ", ir::Name(decided.type)),
      LayoutText(decided.layout)};
  if (on_gpu) {
    facts.emplace_back(
        ir::kCacheStrategyNames[static_cast<int>(decided.strategy)]);
  }
  if (decided.elided) facts.emplace_back("elided");
  if (decided.computed) facts.emplace_back("computed in place");
  if (decided.rolling) facts.emplace_back("rolling");
  if (decided.vectorize) facts.emplace_back("vectorized");
  if (decided.copy == ir::CopyKind::kAsync) facts.emplace_back("asynchronous");
  if (decided.double_buffer) {
    facts.push_back(absl::StrCat("double-buffered through ",
                                 space(decided.double_buffer_location)));
  }
  return absl::StrFormat(
      "  cache %s of %s: block %s at level %d, %.0f held from level %d\n"
      "    %s, at most %.0f fills; %s\n%s",
      decided.name, decided.source, absl::StrJoin(cache.shape, " x "),
      decided.level, cache.copies, decided.trigger_level,
      FormatBytes(cache.bytes), cache.fills, absl::StrJoin(facts, ", "),
      Lines(decided.notes, "    note: "));
}

std::string KernelText(const Explanation::Kernel& kernel,
                       const Explanation& explanation) {
  std::string text = absl::StrFormat(
      "\nkernel %s%s\n%s  reads %s; writes %s\n"
      "  %.4g flops and %.4g bytes a point, on %.0f points\n",
      kernel.name,
      kernel.cluster ? absl::StrCat(", of cluster ", *kernel.cluster) : "",
      Lines(kernel.equations, "    "), Names(kernel.traffic.reads),
      Names(kernel.traffic.writes), kernel.traffic.flops, kernel.traffic.bytes,
      kernel.points);
  if (kernel.launch) text += LaunchText(*kernel.launch);
  if (kernel.launch && kernel.launch->leader != kernel.name)
    absl::StrAppend(&text, "  in the launch of ", kernel.launch->leader, "\n");
  for (const Explanation::Cache& cache : explanation.caches) {
    if (cache.kernel != kernel.name) continue;
    text += CacheText(cache, explanation.target.is_gpu());
  }
  // Flush left, so that it can be pasted into the program.
  if (!kernel.plan.empty()) {
    absl::StrAppend(&text,
                    kernel.default_plan ? "# The compiler's own plan.\n"
                                        : "# The program's plan.\n",
                    kernel.plan, "\n");
  }
  return text;
}

std::string HaloText(const ir::Halo& halo, size_t axes) {
  std::vector<std::string> sides;
  sides.reserve(axes);
  for (size_t axis = 0; axis < axes; ++axis) {
    sides.push_back(absl::StrFormat("%s -%d/+%d", ir::kAxisNames[axis],
                                    halo.before[axis], halo.after[axis]));
  }
  return absl::StrJoin(sides, ", ");
}

std::string StorageText(const Explanation& explanation) {
  const size_t axes = explanation.shape.size();
  std::string text = "\nstorage: " + FormatBytes(explanation.memory_bytes);
  if (axes > 0) text += ", halo " + HaloText(explanation.halo, axes);
  text += "\n";
  std::vector<Explanation::Buffer> listed;
  size_t width = 0;
  double table_bytes = 0;
  for (const Explanation::Buffer& buffer : explanation.buffers) {
    if (buffer.role == ir::Buffer::Role::kPointTable) {
      table_bytes += buffer.bytes;
      continue;
    }
    listed.push_back(buffer);
    width = std::max(width, buffer.name.size());
  }
  for (const Explanation::Buffer& buffer : listed) {
    absl::StrAppendFormat(&text, "  %-*s  %-12s %10s", width, buffer.name,
                          kBufferRoleNames[static_cast<int>(buffer.role)],
                          FormatBytes(buffer.bytes));
    if (IsHalfFloat(buffer.type))
      absl::StrAppend(&text, ", ", ir::Name(buffer.type));
    if (buffer.slots > 1) absl::StrAppend(&text, ", ", buffer.slots, " levels");
    if (buffer.in_place) text += ", updated in place";
    if (buffer.reach != ir::Halo{}) {
      text += ", reach " + HaloText(buffer.reach, axes);
    }
    text += "\n";
  }
  if (table_bytes > 0) {
    absl::StrAppend(&text, "  and ", FormatBytes(table_bytes),
                    " for the points' indices and weights\n");
  }
  if (explanation.scratch_bytes > 0) {
    absl::StrAppend(&text, "  and ", FormatBytes(explanation.scratch_bytes),
                    " for the threads' caches\n");
  }
  return text;
}

// Ranks that need the same memory share a line, and the largest come first.
std::string RanksText(const Explanation& explanation) {
  if (explanation.topology.empty()) return "";
  constexpr size_t kMostNamed = 8;
  std::map<double, std::vector<size_t>, std::greater<>> by_bytes;
  for (size_t rank = 0; rank < explanation.ranks.size(); ++rank)
    by_bytes[explanation.ranks[rank].bytes].push_back(rank);
  size_t all = 1;
  for (const int count : explanation.topology) all *= count;
  std::string text = "\nmemory of each rank";
  if (explanation.ranks.size() < all)
    absl::StrAppend(&text, ", for the first ", explanation.ranks.size());
  text += ":\n";
  for (const auto& [bytes, ranks] : by_bytes) {
    const size_t named = std::min(ranks.size(), kMostNamed);
    absl::StrAppendFormat(&text, "  %10s  %s %s", FormatBytes(bytes),
                          ranks.size() == 1 ? "rank" : "ranks",
                          absl::StrJoin(std::span(ranks).first(named), ", "));
    if (named < ranks.size())
      absl::StrAppend(&text, " and ", ranks.size() - named, " more");
    text += "\n";
  }
  return text;
}

std::string DiskText(const Explanation& explanation) {
  if (explanation.files.empty()) return "";
  std::string text =
      absl::StrCat("\ndisk: ", FormatBytes(explanation.disk_bytes()), "\n");
  size_t width = 0;
  for (const Explanation::File& file : explanation.files)
    width = std::max(width, file.path.size());
  for (const Explanation::File& file : explanation.files) {
    absl::StrAppendFormat(&text, "  %-*s  %11s  %s, %s, %s\n", width, file.path,
                          file.bytes ? FormatBytes(*file.bytes) : "not counted",
                          file.name, absl::StrJoin(file.shape, " x "),
                          file.type ? ir::Name(*file.type) : "as a picture");
  }
  return text;
}

std::string ExchangesText(const Explanation& explanation) {
  if (explanation.topology.empty()) return "";
  std::string text =
      absl::StrCat("\nexchanges of a step, on ",
                   absl::StrJoin(explanation.topology, " x "), " ranks:\n");
  for (const Explanation::Exchange& exchange : explanation.exchanges) {
    if (exchange.messages == 0) continue;
    absl::StrAppend(&text, "  ", FormatBytes(exchange.bytes), " a rank, from ",
                    exchange.messages,
                    exchange.messages == 1 ? " neighbour" : " neighbours",
                    exchange.overlaps ? ", during the next kernel\n" : "\n");
    for (const ir::Transfer& transfer : exchange.transfers) {
      absl::StrAppend(
          &text, "    ", transfer.name, " at level ", transfer.level, ", ",
          HaloText(transfer.halo, explanation.shape.size()),
          transfer.corners == ir::Halo{} ? "\n" : ", with corners\n");
    }
  }
  return text;
}

double StepBytes(const std::vector<Explanation::Kernel>& kernels) {
  double bytes = 0;
  for (const Explanation::Kernel& kernel : kernels)
    bytes += kernel.points * kernel.traffic.bytes;
  return bytes;
}

std::string GradientText(const Explanation& explanation) {
  if (!explanation.gradient) return "";
  const Explanation::Gradient& gradient = *explanation.gradient;
  std::string text = absl::StrCat(
      "\ngradient of ", Names(gradient.of), " with respect to ",
      Names(gradient.wrt), "\n  taped at each step:\n",
      gradient.taped.empty() ? "    nothing\n" : Lines(gradient.taped, "    "),
      "  the adjoint, from the last step to the first:\n",
      Lines(gradient.adjoint, "    "));
  if (!gradient.finish.empty())
    absl::StrAppend(&text, "  then, once:\n", Lines(gradient.finish, "    "));
  for (Explanation::Kernel kernel : gradient.kernels) {
    kernel.name = "adjoint." + kernel.name;
    text += KernelText(kernel, explanation);
  }
  const auto steps = static_cast<double>(gradient.steps);
  const double forward = steps + gradient.tape.recomputed_steps;
  absl::StrAppend(&text, "\ntape     ", ToText(gradient.tape), "\nmemory   ",
                  runtime::FormatBytes(gradient.memory_bytes), " of ",
                  runtime::FormatBytes(gradient.budget_bytes), ", with ",
                  gradient.leaf_steps, " of ", gradient.steps,
                  " steps taped at a time\n");
  absl::StrAppendFormat(
      &text,
      "cost     %.2f forward runs and one of the adjoint, which move at most "
      "%s in all\n",
      steps > 0 ? forward / steps : 1,
      runtime::FormatBytes(forward * StepBytes(explanation.kernels) +
                           steps * StepBytes(gradient.kernels)));
  return text;
}

std::string SurveyText(const Explanation& explanation) {
  if (!explanation.survey) return "";
  const Explanation::Survey& survey = *explanation.survey;
  return absl::StrCat(
      "\nshots    ", survey.selected, " of ", survey.count,
      "; the sizes above are those of shot ", survey.largest,
      ", the largest\ndiffer   in ",
      survey.varying.empty() ? "nothing" : absl::StrJoin(survey.varying, ", "),
      survey.shares_model ? "; they have the same grid and model\n" : "\n");
}

}  // namespace

std::string LayoutText(const ir::Layout& layout) {
  if (layout.kind == ir::Layout::Kind::kStrides) {
    return absl::StrCat("(", absl::StrJoin(layout.strides, ", "), ")");
  }
  return std::string(ir::kLayoutNames[static_cast<int>(layout.kind)]);
}

std::string ToText(const Explanation& explanation) {
  std::string text = Heading(explanation);
  for (size_t i = 0; i < explanation.clusters.size(); ++i) {
    text += ClusterText(explanation.clusters[i], i);
  }
  for (const Explanation::Kernel& kernel : explanation.kernels) {
    text += KernelText(kernel, explanation);
  }
  if (explanation.target.is_gpu())
    absl::StrAppend(&text, "\nlaunches in a step: ", explanation.launches,
                    "\n");
  if (!explanation.setup_kernels.empty()) text += "\nbefore the first step:\n";
  for (const Explanation::Kernel& kernel : explanation.setup_kernels) {
    absl::StrAppend(&text, "  ", kernel.name, "\n",
                    Lines(kernel.equations, "    "));
  }
  return text + ExchangesText(explanation) + StorageText(explanation) +
         RanksText(explanation) + DiskText(explanation) +
         GradientText(explanation) + SurveyText(explanation);
}

}  // namespace lamina::api
