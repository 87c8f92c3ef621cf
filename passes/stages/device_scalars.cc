#include "passes/stages/device_scalars.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/device_scalars.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/step.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "passes/simplify/as_written.h"
#include "passes/stages/reductions.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using ir::Expr;
using ir::Index;
using ir::Op;
using ir::Stage;
using Step = ir::Step<Stage>;

constexpr ir::ScalarType kFloat64 = ir::ScalarType::kFloat64;
// One thread adds up so many values at the end.
constexpr int64_t kLanes = 32;
// On one axis there are as many totals as points, so they are folded twice.
constexpr int64_t kWideLanes = 4096;

Expr Only(const std::string& buffer) { return ir::Read(buffer, 0, {0}); }

Expr Identity(ir::ReduceOp op) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return ir::Constant(op == ir::ReduceOp::kSum   ? 0
                      : op == ir::ReduceOp::kMin ? kInfinity
                                                 : -kInfinity);
}

// What one thread does.
Stage Once(std::string name, std::string description) {
  return {.name = std::move(name),
          .kind = Stage::Kind::kGeneral,
          .type = kFloat64,
          .description = {std::move(description)}};
}

class Keeper {
 public:
  Keeper(ir::StagedProgram& staged, const ir::Program& program)
      : staged_(staged), program_(program) {
    ir::ForEachNode(staged.step, [this](const auto& node, int64_t /*period*/) {
      has_repeat_ |= node.template As<ir::host::Repeat>() != nullptr;
    });
    Stage clear = Once("clear_reductions", "the reductions start as 0");
    for (const ir::Reduction& reduction : program.reductions) {
      const std::string name = ir::OnDevice(reduction.name);
      values_[reduction.name] = Only(Declare(name, program.type));
      clear.outputs.push_back({Only(name), Expr()});
    }
    staged.prepare.push_back({std::move(clear)});
    ir::Rewriter expand([this](Expr e) {
      const auto found =
          e.op() == Op::kSymbol ? values_.find(e.name()) : values_.end();
      return found == values_.end() ? e : found->second;
    });
    for (const ir::Scalar& scalar : staged.scalars) {
      const Expr value = expand(scalar.value);
      if (value != scalar.value)
        values_[scalar.name] = RoundThroughout(value, ir::Rounding::kAsWritten);
    }
  }

  Step Rewrite(const Step& block) {
    Step out;
    std::set<std::string> fresh;  // Computed since the last reduction.
    for (auto begin = block.begin(), end = begin; begin != block.end();
         begin = end) {
      do {
        ++end;
      } while (end != block.end() &&
               ContinuesCluster(end[-1].work(), end->work()));
      if (begin->work() != nullptr) {
        Compute(ScalarsOf({begin, end}), fresh, out);
        out.insert(out.end(), begin, end);
      } else if (const auto* stop = begin->As<ir::host::Stop>()) {
        Decide(*stop, fresh, out);
      } else if (const auto* reduce = begin->As<ir::host::Reduce>()) {
        Finish(*reduce, out);
        fresh.clear();
      } else {
        out.push_back({begin->node, Rewrite(begin->body)});
        fresh.clear();
      }
    }
    return out;
  }

 private:
  std::string Declare(std::string name, ir::ScalarType type,
                      int64_t length = 1) {
    if (ir::Find(staged_.buffers, name) == nullptr) {
      staged_.buffers.push_back({.name = name,
                                 .role = ir::Buffer::Role::kPartial,
                                 .type = type,
                                 .shape = {length}});
    }
    return name;
  }

  static std::vector<std::string> ScalarsOf(
      std::span<const ir::StepNode<Stage>> nodes) {
    std::vector<std::string> names;
    for (const Stage* stage : ir::WorkIn(nodes)) {
      for (const Expr symbol : ir::Collect(Values(*stage), Op::kSymbol))
        names.push_back(symbol.name());
    }
    return names;
  }

  void Compute(const std::vector<std::string>& scalars,
               std::set<std::string>& fresh, Step& out) {
    Stage stage = Once("scalars", "the scalars that depend on reductions:");
    for (const std::string& name : scalars) {
      if (!values_.contains(name) ||
          ir::Find(program_.reductions, name) != nullptr ||
          !fresh.insert(name).second)
        continue;
      stage.outputs.push_back(
          {Only(Declare(ir::OnDevice(name), kFloat64)), values_.at(name)});
      absl::StrAppend(&stage.description.back(), " ", name);
    }
    if (!stage.outputs.empty()) out.push_back({std::move(stage)});
  }

  // The host counts the passes of a repeat, so it cannot run ahead of one.
  void Decide(const ir::host::Stop& stop, std::set<std::string>& fresh,
              Step& out) {
    if (has_repeat_ || !values_.contains(stop.condition)) {
      Compute({stop.condition}, fresh, out);
      out.push_back({stop});
      return;
    }
    const Expr flag = Only(Declare(std::string(ir::kStopFlag), kFloat64));
    Stage stage = Once("decide_" + stop.condition, "whether to stop");
    stage.outputs = {
        {flag,
         ir::Make(Op::kSelect, {values_.at(stop.condition),
                                ir::IndexValue(ir::CurrentStep() + 1), flag})}};
    out.push_back({std::move(stage)});
  }

  // Folds `count` values of `from` into a buffer of `lanes`, and gives its
  // name.
  std::string Fold(const ir::host::Reduce& reduce, const std::string& from,
                   const Index& first, const Index& count, int64_t lanes,
                   Step& out) {
    const Index last = ir::Find(staged_.buffers, from)->shape.front() - 1;
    const std::string to =
        Declare(absl::StrCat("reduction.lanes", lanes), kFloat64, lanes);
    const Index turn = Index::Variable("turn"), lane = Index::Variable("lane");
    const Index place = turn * lanes + lane;
    const Expr value =
        ir::Make(Op::kSelect, {ir::IndexValue(Max(count - place, 0)),
                               ir::Read(from, 0, {Min(first + place, last)}),
                               Identity(reduce.op)});
    out.push_back(
        {Stage{.name = "reduce_" + reduce.name + "_lanes",
               .kind = Stage::Kind::kReduce,
               .type = kFloat64,
               .box = {{"turn", {0, Max(CeilDiv(count, lanes), 1)}},
                       {"lane", {0, lanes}}},
               .outputs = {Accumulate(reduce.op, ir::Read(to, 0, {lane}), value,
                                      turn)},
               .description = {absl::StrCat("the totals of ", reduce.name,
                                            " as ", lanes, " values")}}});
    return to;
  }

  void Finish(const ir::host::Reduce& reduce, Step& out) {
    Index any = 1;
    for (const ir::Range& side : reduce.box) any = Min(any, side.size());
    std::string from = reduce.totals;
    Index first = reduce.box.back().begin;
    Index count = Max(any, 0) * reduce.box.back().size();
    if (reduce.box.size() == 1) {
      from = Fold(reduce, from, first, count, kWideLanes, out);
      first = 0;
      count = kWideLanes;
    }
    from = Fold(reduce, from, first, count, kLanes, out);
    std::vector<Expr> terms(kLanes);
    for (int64_t i = 0; i < kLanes; ++i) terms[i] = ir::Read(from, 0, {i});
    for (size_t half = kLanes / 2; half > 0; half /= 2) {
      for (size_t i = 0; i < half; ++i)
        terms[i] = Combine(reduce.op, terms[i], terms[i + half]);
    }
    Stage record = Once("reduce_" + reduce.name + "_record",
                        "the value of " + reduce.name + " at this step");
    record.outputs = {
        {ir::Read(reduce.name, 0, {ir::CurrentStep()}), terms.front()},
        {values_.at(reduce.name), terms.front()}};
    out.push_back({std::move(record)});
  }

  ir::StagedProgram& staged_;
  const ir::Program& program_;
  bool has_repeat_ = false;
  // The reductions and the scalars that depend on them, as the GPU finds them.
  std::map<std::string, Expr> values_;
};

}  // namespace

ir::StagedProgram KeepScalarsOnDevice(ir::StagedProgram staged,
                                      const ir::Program& program,
                                      const ir::Target& target) {
  if (target.has_costly_launches() && !target.distributed &&
      !program.reductions.empty())
    staged.step = Keeper(staged, program).Rewrite(staged.step);
  return staged;
}

}  // namespace lamina::passes
