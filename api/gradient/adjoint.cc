#include "api/gradient/adjoint.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/executable.h"
#include "api/gradient/subject.h"
#include "api/job.h"
#include "api/names.h"
#include "api/options.h"
#include "api/program.h"
#include "api/ranks/decomposition.h"
#include "api/ranks/ranks.h"
#include "ir/accesses.h"
#include "ir/analysis/bounds.h"
#include "ir/analysis/evaluate.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"
#include "passes/adjoint/adjoint.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/question.h"
#include "passes/adjoint/tangent.h"
#include "passes/pipeline.h"

namespace lamina::api {
namespace {

constexpr size_t kMostKept = 8;

bool Affects(const Variable& input, const std::set<std::string>& active,
             const Job& job, const ir::Program& program) {
  if (input.kind != Variable::Kind::kParameter)
    return active.contains(input.name);
  std::set<std::string> moved = {input.name};
  for (const auto& value : job.followed) {
    for (const ir::Expr symbol : ir::Collect({value.value}, ir::Op::kSymbol)) {
      if (moved.contains(symbol.name()))
        moved.insert(program.parameters[value.index].name);
    }
  }
  return std::ranges::any_of(
      moved, [&](const std::string& name) { return active.contains(name); });
}

}  // namespace

absl::StatusOr<passes::AdjointPrograms> Derive(
    const Program& program, const passes::Question& question) {
  passes::AdjointPrograms programs =
      passes::MakeAdjoint(program.placed(), question);
  // It runs once, and a slope such as that of 1/m can be beyond float32's
  // range.
  programs.finish.type = ir::ScalarType::kFloat64;
  if (programs.tape.empty() || program.options().backend == Backend::kReference)
    return programs;
  ir::Halo halo;
  for (const ir::Program* one : {&programs.forward, &programs.reverse}) {
    passes::Unit unit = {*one, program.target()};
    LAMINA_RETURN_IF_ERROR(passes::RunPasses("place", "stages", unit));
    halo = ir::Union(halo, unit.staged.halo);
  }
  programs.forward.options.least_halo =
      programs.reverse.options.least_halo = {halo.before, halo.after};
  return programs;
}

std::vector<absl::Status> WarnOfZeroGradients(
    const passes::AdjointPrograms& programs, const Program& program,
    const Subject& subject, const Job& job) {
  const ir::Program& placed = program.placed();
  std::vector<absl::Status> warnings;
  for (const Variable& input : subject.inputs) {
    if (Affects(input, programs.active, job, placed)) continue;
    warnings.push_back(ir::UserError(
        {},
        absl::StrCat("the outputs do not depend on '", Spelling(input, placed),
                     "', so its gradient is zero"),
        "an input for a later field replaces its default, and a condition has "
        "no derivative"));
  }
  return warnings;
}

Job DerivedJob(const ir::Program& derived,
               const passes::AdjointPrograms& programs, const Job& job) {
  Job own = {.bindings = job.bindings,
             .threads = job.threads,
             .keep_pad = true,
             .topology = job.topology,
             .later_rows = job.later_rows};
  const ir::Program& forward = programs.forward;
  const auto& origin = job.bindings.origin;
  const int64_t direction = forward.backward ? -1 : 1;
  // `finish` counts as the step before the first.
  const bool finishes = &derived == &programs.finish;
  const int64_t first = !finishes          ? 0
                        : forward.backward ? job.end_step()
                                           : job.bindings.first_step - 1;
  own.bindings.coordinates.clear();
  own.bindings.paths.clear();
  for (int i = 0; i < derived.points.size(); ++i) {
    const passes::Rows& rows = programs.rows.at(derived.points[i].name);
    std::vector<double>& coordinates = own.bindings.coordinates.emplace_back(
        origin.begin(), origin.begin() + derived.grid.axes);
    const std::string owner = ir::OwnerOf(rows.source);
    if (ir::Find(forward.points, owner) == nullptr) continue;
    const int source = ir::PlaceOfPoints(owner, forward);
    const auto at = [&](int64_t step) {
      return ir::PositionsAt(source, step + direction * rows.delay,
                             job.bindings);
    };
    coordinates.assign(at(first).begin(), at(first).end());
    if (finishes || !job.bindings.paths.contains(source)) continue;
    for (int64_t step = 0; step < job.bindings.steps; ++step)
      std::ranges::copy(at(step), std::back_inserter(own.bindings.paths[i]));
  }
  if (finishes) {
    own.bindings.first_step = own.later_rows = 0;
    own.bindings.steps = 1;
  }
  return own;
}

absl::Status SettleTopology(const Program& program,
                            const Compilations& compiled, Job& job) {
  const auto& world = program.options().world;
  Divisible grid = {.axes = program.placed().grid.axes};
  for (const passes::Compilation* one : compiled) {
    if (world == nullptr) continue;
    const Divisible own = DivisibleOf(one->module, job);
    grid.size = own.size;
    for (int axis = 0; axis < grid.axes; ++axis)
      grid.thinnest[axis] = std::max(grid.thinnest[axis], own.thinnest[axis]);
  }
  if (world == nullptr && job.topology.empty()) return absl::OkStatus();
  LAMINA_ASSIGN_OR_RETURN(
      const Topology topology,
      ChooseTopology(grid, world ? world->size() : 1, job.topology));
  job.topology.assign(topology.begin(), topology.begin() + grid.axes);
  return absl::OkStatus();
}

Derivatives::Entry Derivatives::Find(const passes::Question& question,
                                     bool tangent) {
  const auto holds = [&question](const Answer& a) {
    return question.near_end(a.points, a.axis, a.side, a.cells) == a.near;
  };
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    const passes::Question& earlier = entry.question;
    if ((entry.tangent != nullptr) == tangent &&
        earlier.inputs == question.inputs &&
        earlier.outputs == question.outputs &&
        earlier.given == question.given && earlier.every == question.every &&
        (tangent || entry.adjoint->programs.shapes.Contains(question.shape)) &&
        std::ranges::all_of(entry.answers, holds))
      return entry;
  }
  return {question};
}

void Derivatives::Keep(Entry entry) {
  entry.question.near_end = {};
  const std::scoped_lock lock(mutex_);
  if (entries_.size() == kMostKept) entries_.erase(entries_.begin());
  entries_.push_back(std::move(entry));
}

absl::StatusOr<std::shared_ptr<const Adjoint>> Derivatives::AdjointFor(
    const Program& program, const passes::Question& question) {
  Entry entry = Find(question, /*tangent=*/false);
  if (entry.adjoint) return entry.adjoint;
  entry.question.near_end = [&](const std::string& points, int axis, int side,
                                int cells) {
    const bool near = question.near_end(points, axis, side, cells);
    return entry.answers.emplace_back(Answer{points, axis, side, cells, near})
        .near;
  };
  LAMINA_ASSIGN_OR_RETURN(passes::AdjointPrograms programs,
                          Derive(program, entry.question));
  LAMINA_ASSIGN_OR_RETURN(const Executable forward,
                          BuildInTurn(program.With(programs.forward)));
  LAMINA_ASSIGN_OR_RETURN(const Executable reverse,
                          BuildInTurn(program.With(programs.reverse)));
  LAMINA_ASSIGN_OR_RETURN(const Executable finish,
                          BuildInTurn(program.With(programs.finish)));
  entry.adjoint = std::make_shared<const Adjoint>(Adjoint{
      std::move(programs), forward, reverse, finish, pages_, derived_++});
  Keep(entry);
  return entry.adjoint;
}

absl::StatusOr<std::shared_ptr<const Tangent>> Derivatives::TangentFor(
    const Program& program, const passes::Question& question) {
  Entry entry = Find(question, /*tangent=*/true);
  if (entry.tangent) return entry.tangent;
  passes::Tangent derived = passes::MakeTangent(program.placed(), question);
  LAMINA_ASSIGN_OR_RETURN(const Executable executable,
                          BuildInTurn(program.With(derived.program)));
  entry.tangent =
      std::make_shared<const Tangent>(Tangent{std::move(derived), executable});
  Keep(entry);
  return entry.tangent;
}

}  // namespace lamina::api
