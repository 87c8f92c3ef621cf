#include "api/report/json.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/explain.h"
#include "api/options.h"
#include "api/report/devices.h"
#include "api/report/summary.h"
#include "ir/kernel.h"
#include "ir/plan.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "nlohmann/json.hpp"
#include "passes/extract/report.h"

namespace lamina::api {
namespace {

using Json = nlohmann::ordered_json;

std::string Print(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

// A whole number is written as one.
Json Number(double value) {
  if (value == std::floor(value) && std::abs(value) < 0x1p62) {
    return static_cast<int64_t>(value);
  }
  return value;
}

template <typename T, typename Convert>
Json List(const std::vector<T>& items, const Convert& convert) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(convert(item));
  return list;
}

template <typename Names, typename Enum>
Json Spelling(const Names& names, Enum value) {
  return names[static_cast<int>(value)];
}

std::string Arch(const ir::Target& target) {
  return "sm_" + std::to_string(target.compute_capability);
}

void AddResources(const ir::KernelResources& resources, Json& json) {
  json["registers"] = resources.registers;
  json["spill_bytes"] = resources.spill_bytes;
  json["stack_bytes"] = resources.stack_bytes;
  json["shared_bytes"] = resources.shared_bytes;
}

void AddEstimate(const passes::Estimate& estimate, Json& json) {
  json["flops_per_point"] = estimate.flops;
  json["bytes_per_point"] = estimate.bytes;
  if (estimate.resources) AddResources(*estimate.resources, json);
}

Json TemporaryJson(const Explanation::Temporary& temporary) {
  return {{"name", temporary.name}, {"expr", temporary.expr}};
}

Json PassJson(const Explanation::Pass& pass) {
  Json json = {{"selector", pass.selector},
               {"temporaries", List(pass.temporaries, TemporaryJson)},
               {"notes", pass.notes}};
  AddEstimate(pass.after, json);
  return json;
}

Json ClusterJson(const Explanation::Cluster& cluster) {
  Json json = {{"mode", cluster.mode},
               {"default_mode", cluster.default_mode},
               {"passes", List(cluster.passes, PassJson)},
               {"flipped", cluster.flipped},
               {"consumer", cluster.consumer}};
  AddEstimate(cluster.before, json["before"]);
  return json;
}

Json KernelJson(const Explanation::Kernel& kernel) {
  Json json = {{"name", kernel.name},
               {"phase", kernel.phase},
               {"cluster", kernel.cluster ? Json(*kernel.cluster) : Json()},
               {"equations", kernel.equations},
               {"reads", kernel.traffic.reads},
               {"writes", kernel.traffic.writes},
               {"points", Number(kernel.points)},
               {"flops_per_point", Number(kernel.traffic.flops)},
               {"bytes_per_point", Number(kernel.traffic.bytes)},
               {"plan", kernel.plan.empty() ? Json() : Json(kernel.plan)},
               {"default_plan", kernel.default_plan}};
  if (const auto& launch = kernel.launch) {
    AddResources(launch->resources, json);
    json["launched_with"] = launch->leader;
    json["threads"] = launch->threads;
    json["block"] = launch->block;
    json["blocks"] = Number(launch->blocks);
    json["resident_blocks"] = launch->occupancy.blocks;
    json["occupancy"] = launch->occupancy.share;
  }
  return json;
}

Json CacheJson(const Explanation::Cache& cache) {
  const ir::Cache& decided = cache.decided;
  return {{"name", decided.name},
          {"kernel", cache.kernel},
          {"source", decided.source},
          {"level", decided.level},
          {"trigger_level", decided.trigger_level},
          {"shape", List(cache.shape, Number)},
          {"copies", Number(cache.copies)},
          {"bytes", Number(cache.bytes)},
          {"fills", Number(cache.fills)},
          {"elided", decided.elided},
          {"layout", decided.layout.kind == ir::Layout::Kind::kStrides
                         ? Json(decided.layout.strides)
                         : Json(LayoutText(decided.layout))},
          {"location", Spelling(ir::kMemorySpaceNames, decided.location)},
          {"double_buffer", decided.double_buffer},
          {"double_buffer_location",
           decided.double_buffer
               ? Spelling(ir::kMemorySpaceNames, decided.double_buffer_location)
               : Json()},
          {"element_type", ir::Name(decided.type)},
          {"strategy", Spelling(ir::kCacheStrategyNames, decided.strategy)},
          {"vectorize", decided.vectorize},
          {"rolling", decided.rolling},
          {"copy", Spelling(ir::kCopyKindNames, decided.copy)},
          {"computed", decided.computed},
          {"notes", decided.notes}};
}

Json HaloJson(const ir::Halo& halo, size_t axes) {
  Json sides = Json::array();
  for (size_t axis = 0; axis < axes; ++axis) {
    sides.push_back(Json::array({halo.before[axis], halo.after[axis]}));
  }
  return sides;
}

Json StorageJson(const Explanation& explanation) {
  const size_t axes = explanation.shape.size();
  const auto buffer_json = [axes](const Explanation::Buffer& buffer) -> Json {
    return {{"name", buffer.name},
            {"role", Spelling(kBufferRoleNames, buffer.role)},
            {"dtype", ir::Name(buffer.type)},
            {"slots", buffer.slots},
            {"in_place", buffer.in_place},
            {"reach", HaloJson(buffer.reach, axes)},
            {"bytes", Number(buffer.bytes)}};
  };
  const auto rank_json = [](const Explanation::Rank& rank) -> Json {
    return {{"shape", rank.shape}, {"bytes", Number(rank.bytes)}};
  };
  return {{"bytes", Number(explanation.memory_bytes)},
          {"scratch_bytes", Number(explanation.scratch_bytes)},
          {"halo", HaloJson(explanation.halo, axes)},
          {"buffers", List(explanation.buffers, buffer_json)},
          {"ranks", List(explanation.ranks, rank_json)}};
}

Json DiskJson(const Explanation& explanation) {
  const auto file_json = [](const Explanation::File& file) -> Json {
    return {{"name", file.name},
            {"path", file.path},
            {"shape", file.shape},
            {"dtype", file.type ? Json(ir::Name(*file.type)) : Json()},
            {"bytes", file.bytes ? Number(*file.bytes) : Json()}};
  };
  return {{"bytes", Number(explanation.disk_bytes())},
          {"files", List(explanation.files, file_json)}};
}

Json ExchangesJson(const Explanation& explanation) {
  const size_t axes = explanation.shape.size();
  const auto halo_json = [axes](const ir::Transfer& transfer) -> Json {
    return {{"name", transfer.name},
            {"level", transfer.level},
            {"widths", HaloJson(transfer.halo, axes)},
            {"corners", transfer.corners != ir::Halo{}}};
  };
  return List(explanation.exchanges,
              [&](const Explanation::Exchange& e) -> Json {
                return {{"halos", List(e.transfers, halo_json)},
                        {"overlaps", e.overlaps},
                        {"every", e.every},
                        {"bytes", Number(e.bytes)},
                        {"messages", e.messages}};
              });
}

Json TimedKernelJson(const KernelSummary& kernel) {
  return {{"name", kernel.name},
          {"seconds", kernel.seconds},
          {"gb_per_s", kernel.rates.gb_per_s},
          {"gflop_per_s", kernel.rates.gflop_per_s}};
}

Json LimitsJson(const Limits& limits, const Shares& shares) {
  return {
      {"gb_per_s", limits.gb_per_s},
      {"gflop_per_s", limits.gflop_per_s ? Json(*limits.gflop_per_s) : Json()},
      {"bandwidth_share", shares.bandwidth},
      {"arithmetic_share",
       shares.arithmetic ? Json(*shares.arithmetic) : Json()}};
}

Json TapeJson(const TapeSummary& tape) {
  return {{"strategy", tape.strategy},
          {"bytes", Number(tape.bytes)},
          {"checkpoints", tape.checkpoints},
          {"on_disk", tape.on_disk},
          {"recomputed_steps", Number(tape.recomputed_steps)},
          {"exact", tape.exact}};
}

}  // namespace

std::string ToJson(const Summary& summary) {
  const auto& rates = summary.rates;
  const std::optional<Shares> shares = summary.shares();
  Json reductions = Json::object();
  for (const auto& [name, value] : summary.reductions) reductions[name] = value;
  Json json = {
      {"gpts_per_s", summary.gpts_per_s},
      {"gb_per_s", rates ? Json(rates->gb_per_s) : Json()},
      {"gflop_per_s", rates ? Json(rates->gflop_per_s) : Json()},
      {"share_of_limit", shares ? Json(std::max(shares->bandwidth,
                                                shares->arithmetic.value_or(0)))
                                : Json()},
      {"limits", shares ? LimitsJson(*summary.limits, *shares) : Json()},
      {"run_seconds", summary.run_seconds},
      {"setup_seconds", summary.setup_seconds},
      {"compile_seconds", summary.compile_seconds},
      {"cache_warm", summary.cache_warm ? Json(*summary.cache_warm) : Json()},
      {"target", Name(summary.backend)},
      {"emulated", summary.emulated},
      {"device", summary.device},
      {"threads", summary.threads},
      {"ranks", summary.ranks},
      {"topology", summary.topology},
      {"wait_share", summary.wait_share},
      {"shape", summary.shape},
      {"padded_shape", summary.padded_shape},
      {"points", Number(summary.points)},
      {"computed_share", summary.computed_share},
      {"steps", summary.steps},
      {"stopped", summary.stopped},
      {"reductions", reductions},
      {"dtype", ir::Name(summary.dtype)},
      {"kernels", List(summary.kernels, TimedKernelJson)}};
  if (summary.objective) json["objective"] = *summary.objective;
  if (summary.tape) json["tape"] = TapeJson(*summary.tape);
  if (summary.shots) {
    json["shots"] = summary.shots->count;
    json["resumed_shots"] = summary.shots->resumed;
    json["shots_at_once"] = summary.shots->at_once;
    json["loop_seconds"] = summary.shots->loop_seconds;
  }
  return Print(json);
}

std::string ToJson(const Explanation& explanation) {
  const ir::Target& target = explanation.target;
  const bool gpu = target.is_gpu();
  Json json = {
      {"target", Name(gpu ? Backend::kCuda : Backend::kCpu)},
      {"arch", gpu ? Json(Arch(target)) : Json()},
      {"vector_bytes", gpu ? Json() : Json(target.vector_bytes)},
      {"shape", explanation.shape},
      {"dtype", ir::Name(explanation.dtype)},
      {"clusters", List(explanation.clusters, ClusterJson)},
      {"kernels", List(explanation.kernels, KernelJson)},
      {"launches",
       explanation.target.is_gpu() ? Json(explanation.launches) : Json()},
      {"setup_kernels", List(explanation.setup_kernels, KernelJson)},
      {"caches", List(explanation.caches, CacheJson)},
      {"topology", explanation.topology},
      {"exchanges", ExchangesJson(explanation)},
      {"storage", StorageJson(explanation)},
      {"disk", DiskJson(explanation)}};
  if (const auto& survey = explanation.survey) {
    json["shots"] = survey->selected;
    json["survey"] = {{"count", survey->count},
                      {"largest_shot", survey->largest},
                      {"varying", survey->varying},
                      {"shares_model", survey->shares_model}};
  }
  if (const auto& gradient = explanation.gradient) {
    json["tape"] = TapeJson(gradient->tape);
    json["gradient"] = {
        {"wrt", gradient->wrt},
        {"of", gradient->of},
        {"taped", gradient->taped},
        {"adjoint", gradient->adjoint},
        {"finish", gradient->finish},
        {"kernels", List(gradient->kernels, KernelJson)},
        {"leaf_steps", gradient->leaf_steps},
        {"memory_bytes", Number(std::ceil(gradient->memory_bytes))},
        {"budget_bytes", Number(std::floor(gradient->budget_bytes))}};
  }
  return Print(json);
}

std::string ToJson(const Devices& devices) {
  const Device& cpu = devices.cpu;
  Json json;
  json["cpu"] = {{"name", cpu.name},
                 {"cores", cpu.target.cores},
                 {"vector_bytes", cpu.target.vector_bytes},
                 {"l2_bytes", cpu.target.l2_bytes},
                 {"free_bytes", cpu.free_bytes}};
  if (const auto& gpu = devices.gpu) {
    json["gpu"] = {{"name", gpu->name},
                   {"arch", Arch(gpu->target)},
                   {"multiprocessors", gpu->target.cores},
                   {"shared_bytes", gpu->target.shared_bytes},
                   {"free_bytes", gpu->free_bytes},
                   {"driver_version", gpu->driver_version},
                   {"copy_gb_per_s", gpu->copy_gb_per_s}};
  } else {
    json["gpu"] = nullptr;
    json["why_no_gpu"] = devices.why_no_gpu;
  }
  return Print(json);
}

std::string FilesToJson(const std::vector<std::string>& paths) {
  Json json;
  json["files"] = paths;
  return Print(json);
}

}  // namespace lamina::api
