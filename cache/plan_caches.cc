#include "cache/plan_caches.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cache/active_block.h"
#include "cache/feeding.h"
#include "cache/resolve_request.h"
#include "cache/source.h"
#include "cache/temporaries.h"
#include "cache/window.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/half_float.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lamina::cache {
namespace {

using absl::StrCat;
using ir::Expr;
using ir::UserError;

// The plan's requests, each with a name that nothing else has.
absl::StatusOr<std::vector<ir::CacheRequest>> NamedRequests(
    const ir::Plan& plan, const std::vector<ir::Buffer>& buffers) {
  std::set<std::string> taken;
  const auto take = [&](const std::string& name) {
    return ir::Find(buffers, name) == nullptr && taken.insert(name).second;
  };
  std::vector<ir::CacheRequest> requests;
  for (const ir::Directive& directive : plan.directives) {
    const auto* request = std::get_if<ir::CacheRequest>(&directive);
    if (request == nullptr) continue;
    requests.push_back(*request);
    if (!request->name.value.empty() && !take(request->name.value)) {
      return UserError(
          request->name.where,
          StrCat("the name '", request->name.value, "' is already in use"),
          "give the cache another name");
    }
  }
  for (ir::CacheRequest& request : requests) {
    for (int n = 1; request.name.value.empty(); ++n) {
      const std::string name =
          StrCat(request.source.value, "_cache", n > 1 ? StrCat(n) : "");
      if (take(name)) request.name.value = name;
    }
  }
  return requests;
}

// The rolling cache, if any, whose folded axis the sweep's lanes run along.
// They would wrap around in the middle of a vector.
const ir::Cache* FoldedAlongLanes(const ir::Sweep& sweep,
                                  const std::vector<ir::Cache>& caches) {
  const auto vector =
      std::ranges::find(sweep.loops, ir::LoopKind::kVector, &ir::Loop::kind);
  if (vector == sweep.loops.end()) return nullptr;
  for (const ir::Assignment& output : sweep.outputs) {
    for (const Expr read : ir::Collect({output.value}, ir::Op::kRead)) {
      const ir::Cache* cache = ir::Find(caches, read.name());
      for (int i = 0; cache != nullptr && i < read.subscripts().size(); ++i) {
        if (cache->storage.axes[i].fold > 0 &&
            read.subscripts()[i].Uses(vector->index)) {
          return cache;
        }
      }
    }
  }
  return nullptr;
}

absl::StatusOr<ir::Kernel> KeepLanesOffFolds(ir::Kernel kernel) {
  if (const ir::Cache* cache = FoldedAlongLanes(kernel.sweep, kernel.caches)) {
    return UserError(
        cache->where,
        "the cache cannot roll along an axis that the vectorized loop moves on",
        "leave out rolling, or vectorize another loop");
  }
  for (ir::Cache& cache : kernel.caches) {
    if (FoldedAlongLanes(cache.fill, kernel.caches) == nullptr) continue;
    cache.fill.loops.back().kind = ir::LoopKind::kSerial;
    cache.notes.emplace_back(
        "the fill is not vectorized: it runs along an axis that rolls");
  }
  return kernel;
}

class Planner {
 public:
  Planner(ir::Kernel kernel, const std::vector<ir::Buffer>& buffers,
          const ir::Target& target)
      : kernel_(std::move(kernel)), buffers_(buffers), target_(target) {
    for (const ir::Cache& cache : kernel_.caches)
      Remember(cache, {.has_gaps = true}, std::nullopt);
  }

  absl::Status Add(ir::CacheRequest request) {
    LAMINA_ASSIGN_OR_RETURN(const Source source, FindSource(request));
    const std::vector<std::string> notes = WidenHalves(source, request);
    LAMINA_ASSIGN_OR_RETURN(const Feeding feeding,
                            FindFeeding(request, source, kernel_));
    LAMINA_ASSIGN_OR_RETURN(const std::vector<Expr> served,
                            ServedAccesses(request, source));
    std::vector<Subscripts> own;
    own.reserve(served.size());
    for (const Expr access : served) own.push_back(access.subscripts());
    std::vector<Subscripts> accesses = feeding.accesses;
    accesses.insert(accesses.end(), own.begin(), own.end());
    if (accesses.empty()) return NothingToCache(request, source);

    const std::vector<ir::Loop>& loops = kernel_.sweep.loops;
    LAMINA_ASSIGN_OR_RETURN(
        ir::Cache cache,
        ResolveRequest(request, source, accesses, loops, target_));
    cache.name = request.name.value;
    cache.notes.insert(cache.notes.end(), notes.begin(), notes.end());
    cache.source = Named(request.source.value, request.source_level).Spelling();
    const ActiveBlock block =
        FindActiveBlock(accesses, source.extents, loops,
                        DepthOf(cache.level, cache.location, loops),
                        cache.location == ir::MemorySpace::kShared);
    LAMINA_ASSIGN_OR_RETURN(
        Window window,
        OpenWindow(cache, request, block, source, kernel_.sweep, target_));

    const bool thrifty = request.thrifty && request.thrifty->value;
    const bool elided =
        thrifty && RepeatsSource(cache, request, block, source, target_);
    cache = std::move(window.cache);
    cache.elided = elided;
    if (thrifty) {
      cache.notes.emplace_back(elided
                                   ? "elided: the block is already contiguous, "
                                     "in the same order, type and memory space"
                                   : "not elided: the block has gaps, or "
                                     "differs in order, type or memory space");
    }
    Remember(cache, source,
             request.max_elements ? std::optional(request.max_elements->value)
                                  : std::nullopt);
    if (elided) {
      cache.fills = 0;
    } else {
      cache.fill.outputs = {
          {ir::Read(cache.name, 0, window.filled),
           ir::Read(source.name, source.level, window.filled)}};
      cache.write_back = WriteBack(cache, source);
      Redirect(served, cache.name);
    }
    if (!feeding.fills.empty())
      return Feed(std::move(cache), feeding, own, source, kernel_);
    kernel_.caches.push_back(std::move(cache));
    return absl::OkStatus();
  }

  ir::Kernel Finish() && { return std::move(kernel_); }

 private:
  // A 16-bit field is converted once, by the fill, and not at each of its
  // reads. Gives the notes for the cache.
  std::vector<std::string> WidenHalves(const Source& source,
                                       ir::CacheRequest& request) const {
    if (source.cache || !IsHalfFloat(source.type)) return {};
    if (!request.element_type) request.element_type = {{kernel_.sweep.type}};
    if (!request.copy || request.copy->value == ir::CopyKind::kRegisters)
      return {};
    request.copy.reset();
    return {"the copy goes through registers: its source has 16-bit storage"};
  }

  // Makes `cache` a source for later ones. An elided one stands for its own.
  void Remember(const ir::Cache& cache, Source source,
                std::optional<int64_t> budget) {
    if (!cache.elided) {
      source.name = cache.name;
      source.level = 0;
      source.type = cache.type;
      source.extents = cache.shape;
      source.layout = cache.layout;
      source.has_gaps |= cache.rolling;
    }
    source.cache = {cache.level,
                    DepthOf(cache.level, cache.location, kernel_.sweep.loops),
                    cache.location, budget};
    caches_.emplace(cache.name, std::move(source));
  }

  Source Named(const std::string& name, int level) const {
    return {.name = name, .level = level, .backward = kernel_.plan.backward};
  }

  std::vector<Expr> AllAccesses() const {
    std::vector<Expr> roots;
    for (const ir::Assignment& output : kernel_.sweep.outputs) {
      roots.insert(roots.end(), {output.target, output.value});
    }
    return ir::Collect(roots, ir::Op::kRead);
  }

  absl::StatusOr<Source> FindSource(const ir::CacheRequest& request) const {
    const std::string& name = request.source.value;
    if (const auto found = caches_.find(name); found != caches_.end())
      return found->second;
    Source source = Named(name, request.source_level);
    const ir::Buffer* buffer = ir::Find(buffers_, name);
    if (buffer == nullptr ||
        (!buffer->on_grid() && buffer->role != ir::Buffer::Role::kArray)) {
      return NothingToCache(request, source);
    }
    if (!buffer->regions.empty()) {
      return UserError(
          request.source.where,
          StrCat(name, " is stored on regions, and cannot be cached"),
          "leave out the cache, or the field's on=");
    }
    source.type = buffer->type;
    source.extents = buffer->shape;
    source.layout = buffer->layout;
    source.has_gaps = buffer->on_grid();
    source.written = std::ranges::any_of(kernel_.sweep.outputs,
                                         [&](const ir::Assignment& output) {
                                           return source.Matches(output.target);
                                         });
    source.input = buffer->on_grid() ? !source.written : buffer->read_only;
    return source;
  }

  absl::Status NothingToCache(const ir::CacheRequest& request,
                              const Source& source) const {
    std::set<std::string> sources;
    for (const Expr access : AllAccesses())
      sources.insert(Named(access.name(), access.level()).Spelling());
    return UserError(request.source.where,
                     StrCat(kernel_.stage.name, " has no access to ",
                            source.Spelling(), " left to cache"),
                     StrCat("it accesses ", absl::StrJoin(sources, ", ")));
  }

  absl::StatusOr<std::vector<Expr>> ServedAccesses(
      const ir::CacheRequest& request, const Source& source) const {
    std::vector<Expr> served = AllAccesses();
    std::erase_if(served, [&](Expr access) { return !source.Matches(access); });
    if (request.reads) {
      const std::vector<ir::Dimension>& box = kernel_.stage.box;
      const std::vector<std::string>& axes = request.reads->value;
      const bool known =
          std::ranges::all_of(axes, [&](const std::string& axis) {
            const auto computes = [&](const ir::Cache& cache) {
              return cache.computed && cache.source == axis;
            };
            return std::ranges::count(box, axis, &ir::Dimension::index) > 0 ||
                   std::ranges::any_of(kernel_.caches, computes);
          });
      if (kernel_.stage.kind != ir::Stage::Kind::kGrid || source.written ||
          !known) {
        return UserError(request.reads->where, "reads= does not fit this cache",
                         "it names axes of the grid and temporaries that the "
                         "kernel computes, for a field or temporary "
                         "that the kernel only reads");
      }
      if (std::ranges::none_of(box,
                               [&](const ir::Dimension& dimension) {
                                 return std::ranges::count(axes,
                                                           dimension.index) > 0;
                               }) &&
          !axes.empty())
        served.clear();
      for (int axis = 0; axis < box.size(); ++axis) {
        if (std::ranges::find(axes, box[axis].index) != axes.end()) continue;
        std::erase_if(served, [&](Expr read) {
          return read.subscripts()[axis].constant() != 0;
        });
      }
    }
    return served;
  }

  // Runs the kernel's own loops again for each written element, so that nothing
  // else in the block is touched: other threads may own it.
  std::vector<ir::Sweep> WriteBack(const ir::Cache& cache,
                                   const Source& source) const {
    const ir::Sweep& consumer = kernel_.sweep;
    std::vector<ir::Sweep> sweeps;
    ir::ExprSet done;
    for (const ir::Assignment& output : consumer.outputs) {
      const Expr target = output.target;
      if (!source.Matches(target) || !done.insert(target).second) continue;
      std::set<int> dimensions;
      for (const ir::Loop& loop : consumer.loops) {
        for (const ir::Index& subscript : target.subscripts()) {
          if (subscript.Uses(loop.index)) dimensions.insert(loop.dimension);
        }
      }
      ir::Sweep sweep = consumer;
      sweep.outputs = {{target, ir::Read(cache.name, 0, target.subscripts())}};
      sweep.loops.erase(sweep.loops.begin(), sweep.loops.begin() + cache.depth);
      std::erase_if(sweep.loops, [&](const ir::Loop& loop) {
        return !dimensions.contains(loop.dimension);
      });
      for (ir::Loop& loop : sweep.loops) {
        if (loop.kind == ir::LoopKind::kParallel ||
            (loop.kind == ir::LoopKind::kVector && !cache.vectorize)) {
          loop.kind = ir::LoopKind::kSerial;
        }
      }
      sweeps.push_back(std::move(sweep));
    }
    return sweeps;
  }

  void Redirect(const std::vector<Expr>& accesses, const std::string& cache) {
    const ir::ExprSet served(accesses.begin(), accesses.end());
    ir::Rewriter redirect([&](Expr e) {
      return served.contains(e) ? ir::Read(cache, 0, e.subscripts()) : e;
    });
    for (ir::Assignment& output : kernel_.sweep.outputs) {
      output.target = redirect(output.target);
      output.value = redirect(output.value);
    }
  }

  ir::Kernel kernel_;
  const std::vector<ir::Buffer>& buffers_;
  const ir::Target& target_;
  std::map<std::string, Source> caches_;
};

}  // namespace

absl::StatusOr<ir::Kernel> PlanCaches(ir::Kernel kernel,
                                      const std::vector<ir::Stage>& producers,
                                      const std::vector<ir::Buffer>& buffers,
                                      const ir::Target& target) {
  LAMINA_ASSIGN_OR_RETURN(const std::vector<ir::CacheRequest> requests,
                          NamedRequests(kernel.plan, buffers));
  std::set<std::string> temporaries;
  for (const ir::Stage& producer : producers) {
    for (const ir::Assignment& output : producer.outputs)
      temporaries.insert(output.target.name());
  }
  std::vector<ir::CacheRequest> computed;
  std::vector<ir::CacheRequest> copied;
  for (const ir::CacheRequest& request : requests) {
    (temporaries.contains(request.source.value) && !request.reads ? computed
                                                                  : copied)
        .push_back(request);
  }

  LAMINA_ASSIGN_OR_RETURN(
      kernel, CacheTemporaries(std::move(kernel), computed, producers, target));
  Planner planner(std::move(kernel), buffers, target);
  for (const ir::CacheRequest& request : copied)
    LAMINA_RETURN_IF_ERROR(planner.Add(request));
  return KeepLanesOffFolds(std::move(planner).Finish());
}

}  // namespace lamina::cache
