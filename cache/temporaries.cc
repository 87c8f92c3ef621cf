#include "cache/temporaries.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "cache/active_block.h"
#include "cache/resolve_request.h"
#include "cache/source.h"
#include "cache/window.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/plan.h"
#include "ir/stage.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lamina::cache {
namespace {

using absl::StrCat;
using ir::Expr;
using ir::kMaxAxes;

// Offsets from the consumer's point, both ends included.
struct Reach {
  ir::Offset low, high;
};

void Include(std::optional<Reach>& reach, const Reach& more) {
  if (!reach) reach = more;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    reach->low[axis] = std::min(reach->low[axis], more.low[axis]);
    reach->high[axis] = std::max(reach->high[axis], more.high[axis]);
  }
}

// The outputs of one producer that are cached alike, and so computed together.
// The consumer is a group with no members.
struct Group {
  struct Member {
    const ir::CacheRequest* request;
    ir::Cache cache;
  };
  std::vector<Member> members;
  std::vector<Expr> values;
  std::optional<Reach> reach;
};

class Fuser {
 public:
  Fuser(ir::Kernel kernel, const ir::Target& target)
      : kernel_(std::move(kernel)), target_(target) {
    centre_.resize(kernel_.stage.box.size());
    for (const ir::Loop& loop : kernel_.sweep.loops) {
      centre_[loop.dimension] = ir::Index::Variable(loop.index);
    }
    Group consumer = {.reach = Reach{}};
    for (const ir::Assignment& output : kernel_.stage.outputs)
      consumer.values.push_back(output.value);
    groups_.push_back(std::move(consumer));
  }

  // Producers come last first, so that every reader of one is already known.
  absl::Status AddProducer(const ir::Stage& producer,
                           const std::vector<ir::CacheRequest>& requests) {
    std::vector<Group> groups;
    for (const ir::Assignment& output : producer.outputs) {
      for (const ir::CacheRequest& request : requests) {
        if (request.source.value != output.target.name()) continue;
        LAMINA_ASSIGN_OR_RETURN(ir::Cache cache, Resolve(request));
        auto group = std::ranges::find_if(groups, [&](const Group& other) {
          const ir::Cache& first = other.members.front().cache;
          return first.depth == cache.depth && first.rolling == cache.rolling &&
                 first.location == cache.location &&
                 first.strategy == cache.strategy &&
                 first.vectorize == cache.vectorize && !request.layout &&
                 !other.members.front().request->layout;
        });
        if (group == groups.end()) group = groups.emplace(groups.end());
        Include(group->reach, *ReachOf(request.source.value, nullptr));
        group->members.push_back({&request, std::move(cache)});
        group->values.push_back(output.value);
      }
    }
    if (!groups.empty()) {
      kernel_.fused_description.insert(kernel_.fused_description.begin(),
                                       producer.description.begin(),
                                       producer.description.end());
    }
    groups_.insert(groups_.end(), groups.begin(), groups.end());
    return absl::OkStatus();
  }

  absl::StatusOr<ir::Kernel> Finish() && {
    ir::Rewriter rename([&](Expr e) {
      const auto found =
          e.op() == ir::Op::kRead ? names_.find(e.name()) : names_.end();
      return found == names_.end() ? e
                                   : ir::Read(found->second, 0, e.subscripts());
    });
    for (const Group& group :
         groups_ | std::views::drop(1) | std::views::reverse) {
      LAMINA_RETURN_IF_ERROR(Open(group, rename));
    }
    for (ir::Assignment& output : kernel_.sweep.outputs)
      output.value = rename(output.value);
    return std::move(kernel_);
  }

 private:
  Source SourceOf(const std::string& name) const {
    return {.name = name, .type = kernel_.stage.type, .has_gaps = true};
  }

  std::vector<Subscripts> Corners(const Reach& reach) const {
    std::vector<Subscripts> corners = {centre_, centre_};
    for (int axis = 0; axis < centre_.size(); ++axis) {
      corners[0][axis] = centre_[axis] + reach.low[axis];
      corners[1][axis] = centre_[axis] + reach.high[axis];
    }
    return corners;
  }

  // Where `name` is read. For a `window` that rolls, only what is still needed
  // counts: a reader that rolls beside it computes just its newest plane.
  std::optional<Reach> ReachOf(const std::string& name,
                               const ir::Cache* window) const {
    std::optional<Reach> reach;
    for (const Group& reader : groups_) {
      Reach from = *reader.reach;
      if (window != nullptr && window->rolling && !reader.members.empty() &&
          reader.members.front().cache.rolling &&
          reader.members.front().cache.depth == window->depth) {
        from.low[RolledAxis(*window)] = from.high[RolledAxis(*window)];
      }
      for (const Expr read : ir::Collect(reader.values, ir::Op::kRead)) {
        if (read.name() != name) continue;
        Reach moved = from;
        for (int axis = 0; axis < kMaxAxes; ++axis) {
          moved.low[axis] += read.offset()[axis];
          moved.high[axis] += read.offset()[axis];
        }
        Include(reach, moved);
      }
    }
    return reach;
  }

  int RolledAxis(const ir::Cache& cache) const {
    return kernel_.sweep.loops[cache.depth - 1].dimension;
  }

  absl::StatusOr<ir::Cache> Resolve(const ir::CacheRequest& request) {
    const std::string& name = request.source.value;
    const std::optional<Reach> reach = ReachOf(name, nullptr);
    if (!reach || !names_.emplace(name, request.name.value).second) {
      return ir::UserError(
          request.source.where,
          StrCat(name,
                 reach ? " is cached twice" : " is not read in this kernel"),
          "cache each temporary once, along with the temporaries that read it");
    }
    LAMINA_ASSIGN_OR_RETURN(
        ir::Cache cache,
        ResolveRequest(request, SourceOf(name), Corners(*reach),
                       kernel_.sweep.loops, target_));
    if (cache.trigger_level != cache.level ||
        cache.copy != ir::CopyKind::kRegisters) {
      return ir::UserError(request.source.where,
                           StrCat(name,
                                  " is computed into its cache, so there is no "
                                  "copy to trigger or overlap"),
                           "leave out the trigger and copy, or add reads=(x, "
                           "y, z) to copy from a whole array");
    }
    cache.name = request.name.value;
    cache.computed = true;
    for (const Group& reader : groups_ | std::views::drop(1)) {
      const std::vector<Expr> reads = ir::Collect(reader.values, ir::Op::kRead);
      if (std::ranges::find(reads, name, &Expr::name) == reads.end()) continue;
      const ir::Cache& other = reader.members.front().cache;
      if (cache.depth > other.depth ||
          (cache.depth == other.depth && other.rolling && !cache.rolling) ||
          (other.location == ir::MemorySpace::kShared &&
           cache.location != other.location)) {
        return ir::UserError(
            request.source.where,
            StrCat(other.source, " reads ", name,
                   ", whose cache does not hold all that it needs"),
            StrCat("cache ", name,
                   " further out, or with the same level, location and rolling "
                   "as ",
                   other.source));
      }
    }
    return cache;
  }

  absl::Status Open(const Group& group, ir::Rewriter& rename) {
    const size_t first = kernel_.caches.size();
    Subscripts filled;
    for (int i = 0; i < group.members.size(); ++i) {
      const auto& [request, cache] = group.members[i];
      const std::string& name = request->source.value;
      Reach held = *group.reach;
      if (cache.rolling)
        held.low[RolledAxis(cache)] =
            ReachOf(name, &cache)->low[RolledAxis(cache)];
      const ActiveBlock block =
          FindActiveBlock(Corners(held), {}, kernel_.sweep.loops, cache.depth,
                          cache.location == ir::MemorySpace::kShared);
      LAMINA_ASSIGN_OR_RETURN(Window window,
                              OpenWindow(cache, *request, block, SourceOf(name),
                                         kernel_.sweep, target_));
      if (cache.rolling) {
        window.cache.warm_up = group.reach->high[RolledAxis(cache)] -
                               group.reach->low[RolledAxis(cache)];
      }
      if (i == 0) filled = window.filled;
      kernel_.caches.push_back(std::move(window.cache));

      ir::IndexMap place;
      for (int axis = 0; axis < filled.size(); ++axis)
        place.emplace(ir::kAxisNames[axis], filled[axis]);
      kernel_.caches[first].fill.outputs.push_back(
          {ir::Read(cache.name, 0, filled),
           ir::Substitute(rename(group.values[i]), place)});
    }
    return absl::OkStatus();
  }

  ir::Kernel kernel_;
  const ir::Target& target_;
  Subscripts centre_;
  std::vector<Group> groups_;                 // Readers before what they read.
  std::map<std::string, std::string> names_;  // Of each temporary's cache.
};

}  // namespace

absl::StatusOr<ir::Kernel> CacheTemporaries(
    ir::Kernel kernel, const std::vector<ir::CacheRequest>& requests,
    const std::vector<ir::Stage>& producers, const ir::Target& target) {
  if (requests.empty()) return kernel;
  Fuser fuser(std::move(kernel), target);
  for (const ir::Stage& producer : std::views::reverse(producers)) {
    LAMINA_RETURN_IF_ERROR(fuser.AddProducer(producer, requests));
  }
  return std::move(fuser).Finish();
}

}  // namespace lamina::cache
