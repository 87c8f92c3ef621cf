#include "ir/analysis/dependence.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/analysis/integer_system.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/loop.h"
#include "ir/stage.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"

namespace lamina::ir {
namespace {

struct Access {
  Expr element;
  int assignment = 0;
  bool writes = false;
  bool accumulates = false;

  // Its turn within one iteration.
  std::pair<int, bool> turn() const { return {assignment, writes}; }
};

std::string Describe(const Access& access) {
  return absl::StrCat(
      access.accumulates ? "update"
      : access.writes    ? "write"
                         : "read",
      " of ", access.element.name(), "[",
      absl::StrJoin(access.element.subscripts(), ", ",
                    [](std::string* out, const Index& subscript) {
                      out->append(ToString(subscript));
                    }),
      "]");
}

// Constraints on two iterations: the first's indices, the distance from there
// to the second along each dimension, and the run-time sizes.
class IterationPairs {
 public:
  // The pairs for which `first` and `second` are one element.
  IterationPairs(const Stage& stage, Expr first, Expr second) {
    IndexMap later;
    for (size_t d = 0; d < stage.box.size(); ++d) {
      const Index index = Index::Variable(stage.box[d].index);
      distances_.push_back(Index::Variable(stage.box[d].index + ".distance"));
      later[stage.box[d].index] = index + distances_.back();
    }
    for (const Dimension& dimension : stage.box) {
      const Index index = Index::Variable(dimension.index);
      for (const Index& bound :
           {index - dimension.range.begin, dimension.range.end - 1 - index}) {
        not_negative_.push_back(bound);
        not_negative_.push_back(Substitute(bound, later));
      }
    }
    for (size_t i = 0; i < first.subscripts().size(); ++i) {
      zero_.push_back(first.subscripts()[i] -
                      Substitute(second.subscripts()[i], later));
    }
  }

  // Keeps those at most `limit` apart along `dimension`.
  void KeepWithin(int dimension, int64_t limit) {
    if (limit == 0) {
      zero_.push_back(distances_[dimension]);
    } else {
      not_negative_.push_back(limit - distances_[dimension]);
      not_negative_.push_back(limit + distances_[dimension]);
    }
  }

  // Those whose distance along `dimension` has this sign.
  IterationPairs Toward(int dimension, int sign) const {
    IterationPairs pairs = *this;
    pairs.not_negative_.push_back(distances_[dimension] * sign - 1);
    return pairs;
  }

  // An atom that is not a variable counts as an unknown of its own, which only
  // admits more pairs.
  bool MayExist() const {
    std::map<std::string_view, size_t> columns;
    for (const std::vector<Index>* constraints : {&zero_, &not_negative_}) {
      for (const Index& constraint : *constraints) {
        for (const Index::Term& term : constraint.terms()) {
          columns.try_emplace(term.atom->text, columns.size() + 1);
        }
      }
    }
    const auto rows = [&columns](const std::vector<Index>& constraints) {
      std::vector<IntegerSystem::Row> result;
      for (const Index& constraint : constraints) {
        IntegerSystem::Row& row = result.emplace_back(columns.size() + 1);
        row[0] = constraint.constant();
        for (const auto& [atom, coefficient] : constraint.terms()) {
          row[columns.at(atom->text)] = coefficient;
        }
      }
      return result;
    };
    return MayHaveSolution(
        {.zero = rows(zero_), .not_negative = rows(not_negative_)});
  }

 private:
  std::vector<Index> distances_;
  std::vector<Index> zero_;
  std::vector<Index> not_negative_;
};

// Two accesses to one array, `source` in the earlier iteration.
struct Dependence {
  Access source;
  Access sink;
  bool reduction = false;
};

absl::Status Refuse(const Dependence& dependence, const Loop& loop,
                    std::string_view fault, std::string_view remedy) {
  return UserError(
      loop.where,
      absl::StrCat("the plan breaks a dependence on '",
                   dependence.source.element.name(), "': the ",
                   Describe(dependence.source), " and a later ",
                   Describe(dependence.sink), " touch one element, and loop '",
                   loop.index, "' would ", fault),
      remedy);
}

bool VectorMayCarry(const Dependence& dependence, const Dimension& dimension,
                    bool innermost) {
  const auto& [source, sink, reduction] = dependence;
  if (!reduction) return innermost && source.turn() < sink.turn();
  if (innermost && source.assignment != sink.assignment) return true;
  const auto varies = [&](const Access& access) {
    return std::ranges::any_of(
        access.element.subscripts(),
        [&](const Index& index) { return index.Uses(dimension.index); });
  };
  return !varies(source) && !varies(sink);
}

// Checks the `pairs` that first differ along dimension `level` of the box.
absl::Status CheckLevel(const Stage& stage, const std::vector<Loop>& loops,
                        const Dependence& dependence,
                        const IterationPairs& pairs, int level) {
  // The pairs that can share an iteration of every loop so far.
  IterationPairs together = pairs;
  for (const Loop& loop : loops) {
    if (loop.trips() == 1) continue;
    const int dimension = loop.dimension;
    const auto goes = [dimension](const IterationPairs& some, int sign) {
      return some.Toward(dimension, sign).MayExist();
    };
    const auto crosses = [&goes](const IterationPairs& some) {
      return goes(some, 1) || goes(some, -1);
    };
    if (!dependence.reduction && goes(together, -1)) {
      return Refuse(
          dependence, loop, "run them in the opposite order",
          absl::StrCat("keep '", loop.index, "' inside every loop over '",
                       stage.box[level].index, "'"));
    }
    if ((loop.kind == LoopKind::kParallel && crosses(together)) ||
        (loop.kind == LoopKind::kBound && crosses(pairs))) {
      return Refuse(dependence, loop, "give them to different threads",
                    absl::StrCat("leave '", loop.index,
                                 "' serial, and share out a loop whose "
                                 "iterations touch different elements"));
    }
    if (loop.kind == LoopKind::kVector &&
        !VectorMayCarry(dependence, stage.box[dimension],
                        &loop == &loops.back()) &&
        crosses(together)) {
      return Refuse(dependence, loop, "put them in lanes of one vector",
                    absl::StrCat("leave '", loop.index,
                                 "' serial, and vectorize a loop whose "
                                 "iterations touch different elements"));
    }
    together.KeepWithin(dimension, loop.step - 1);
  }
  return absl::OkStatus();
}

absl::Status CheckDependence(const Stage& stage, const std::vector<Loop>& loops,
                             const Dependence& dependence) {
  IterationPairs pairs(stage, dependence.source.element,
                       dependence.sink.element);
  for (int level = 0; level < stage.box.size() && pairs.MayExist(); ++level) {
    const IterationPairs carried = pairs.Toward(level, 1);
    if (carried.MayExist()) {
      LAMINA_RETURN_IF_ERROR(
          CheckLevel(stage, loops, dependence, carried, level));
    }
    pairs.KeepWithin(level, 0);
  }
  return absl::OkStatus();
}

std::map<std::string, std::vector<Access>> AccessesByArray(const Stage& stage) {
  std::map<std::string, std::vector<Access>> accesses;
  for (int i = 0; i < stage.outputs.size(); ++i) {
    const Assignment& output = stage.outputs[i];
    accesses[output.target.name()].push_back(
        {.element = output.target,
         .assignment = i,
         .writes = true,
         .accumulates = output.mode == Assignment::Mode::kAdd});
    for (const Expr read : Collect({output.value}, Op::kRead)) {
      accesses[read.name()].push_back({.element = read, .assignment = i});
    }
  }
  return accesses;
}

}  // namespace

absl::Status CheckDependences(const Stage& stage,
                              const std::vector<Loop>& loops) {
  if (stage.kind != Stage::Kind::kNest) return absl::OkStatus();
  for (const auto& [array, accesses] : AccessesByArray(stage)) {
    const bool reduction = std::ranges::all_of(accesses, &Access::accumulates);
    for (const Access& source : accesses) {
      for (const Access& sink : accesses) {
        if (!source.writes && !sink.writes) continue;
        LAMINA_RETURN_IF_ERROR(CheckDependence(
            stage, loops,
            {.source = source, .sink = sink, .reduction = reduction}));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace lamina::ir
