#include "passes/plan/plan_kernels.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "cache/plan_caches.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/kernel.h"
#include "ir/loop.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "ir/time_tiles.h"
#include "ir/traverse.h"
#include "passes/autoplan/default_plan.h"
#include "passes/autoplan/default_skew.h"
#include "passes/partition/clip.h"
#include "passes/plan/apply_plan.h"
#include "passes/plan/balance.h"
#include "passes/plan/distribute.h"
#include "passes/plan/prefetch.h"
#include "passes/plan/skew.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {
namespace {

using absl::StrCat;
using ir::Stage;

bool Writes(const Stage& stage, const std::string& name) {
  return stage.kind == Stage::Kind::kGrid &&
         std::ranges::any_of(stage.outputs, [&](const ir::Assignment& output) {
           return output.target.name() == name;
         });
}

bool IsSubject(const Stage& stage, const ir::Plan& plan) {
  return (stage.takes_plan() && stage.name == plan.subject.value) ||
         Writes(stage, plan.subject.value);
}

bool Accesses(const Stage& stage, const ir::CacheRequest& request) {
  return std::ranges::any_of(stage.outputs, [&](const ir::Assignment& output) {
    return std::ranges::any_of(
        ir::Collect({output.target, output.value}, ir::Op::kRead),
        [&](ir::Expr read) {
          return read.name() == request.source.value &&
                 read.level() == request.source_level;
        });
  });
}

class Planner {
 public:
  Planner(const ir::Program& program, const ir::StagedProgram& staged,
          const ir::Target& target, const GpuForm& form)
      : program_(program),
        staged_(staged),
        step_(ir::WorkIn(staged.step)),
        prepare_(ir::WorkIn(staged.prepare)),
        target_(target),
        form_(form) {
    for (const ir::Plan& plan : program.plans) {
      if (plan.target.value_or(target.kind) == target.kind)
        written_.push_back(&plan);
    }
  }

  // Goes backward, so that a producer is planned once its readers are known.
  absl::StatusOr<ir::Step<ir::Kernel>> Plan(
      const ir::Step<Stage>& step, const std::optional<ir::Skew>& skew = {}) {
    const std::vector<const Stage*> stages = ir::WorkIn(step);
    std::map<const Stage*, std::vector<ir::Kernel>> kernels;
    for (int i = static_cast<int>(stages.size()) - 1; i >= 0; --i) {
      Stage stage = *stages[i];
      std::erase_if(stage.outputs, [&](const ir::Assignment& output) {
        return IsUnread(output.target.name());
      });
      if (stage.outputs.empty()) continue;
      std::vector<Stage> producers;
      for (int k = i; k > 0 && ContinuesCluster(stages[k - 1], stages[k]) &&
                      IsProducer(*stages[k - 1]);
           --k)
        producers.insert(producers.begin(), *stages[k - 1]);
      LAMINA_ASSIGN_OR_RETURN(ir::Kernel kernel,
                              PlanOne(stage, producers, skew));
      NoteReads(kernel.sweep);
      for (const ir::Cache& cache : kernel.caches) NoteReads(cache.fill);
      kernels[stages[i]].push_back(std::move(kernel));
    }
    return ir::ReplaceWork<ir::Kernel>(
        step, [&](const Stage& stage) { return std::move(kernels[&stage]); });
  }

  bool PlansTheStep(const ir::Plan& plan) const {
    return std::ranges::any_of(
        step_, [&](const Stage* s) { return IsSubject(*s, plan); });
  }

  bool StepHasWrittenPlan() const {
    return std::ranges::any_of(
        written_, [&](const ir::Plan* plan) { return PlansTheStep(*plan); });
  }

  absl::StatusOr<std::optional<ir::Skew>> WrittenSkew() const {
    std::optional<ir::Skew> chosen;
    for (const ir::Plan* plan : written_) {
      for (const ir::Directive& directive : plan->directives) {
        const auto* skew = std::get_if<ir::Skew>(&directive);
        if (skew == nullptr) continue;
        if (!target_.can_tile_time()) {
          return ir::UserError(skew->where, "skew is for a CPU",
                               "limit the plan with (target=cpu)");
        }
        if (chosen || !PlansTheStep(*plan)) {
          return ir::UserError(
              skew->where, "skew tiles the whole time step",
              "write it once, in the plan of one of the step's kernels");
        }
        chosen = *skew;
      }
    }
    return chosen;
  }

  bool IsUnread(const std::string& name) const {
    return IsTemporary(name) && !read_.contains(name);
  }

  absl::Status CheckEveryPlanWasUsed() const {
    for (const ir::Plan* plan : written_) {
      if (used_.contains(plan)) continue;
      const std::string& name = plan->subject.value;
      return ir::UserError(
          plan->subject.where,
          IsTemporary(name)
              ? StrCat(name,
                       " is computed inside another kernel, and has none of "
                       "its own")
              : StrCat("no kernel is named '", name, "' or writes it"),
          "a plan names a nest, a kernel, or a field or temporary that a "
          "kernel writes; "
          "`lamina explain` lists them");
    }
    return absl::OkStatus();
  }

  const ir::Target& target() const { return target_; }
  std::vector<absl::Status> TakeWarnings() { return std::move(warnings_); }

 private:
  bool IsTemporary(const std::string& name) const {
    const ir::Buffer* buffer = ir::Find(staged_.buffers, name);
    return buffer != nullptr && buffer->role == ir::Buffer::Role::kTemporary;
  }

  // A rank runs its sweeps in parts, to overlap them with exchanges.
  Stage Clipped(const Stage& stage, const std::optional<ir::Skew>& skew) const {
    if (skew) return ClipToTile(stage, TiledAxes(*skew, target_), target_);
    // A GPU runs the whole of a thin face, or skips the whole of it.
    const bool is_clipped =
        stage.kind == Stage::Kind::kGrid
            ? stage.wave_reach || target_.distributed
            : stage.wave_reach && !target_.has_thread_blocks();
    return is_clipped ? ClipToTile(stage, {true, true}, target_) : stage;
  }

  bool IsProducer(const Stage& stage) const {
    return IsTemporary(stage.outputs.front().target.name());
  }

  void NoteReads(const ir::Sweep& sweep) {
    std::vector<ir::Expr> values;
    values.reserve(sweep.outputs.size());
    for (const ir::Assignment& output : sweep.outputs)
      values.push_back(output.value);
    for (const ir::Expr read : ir::Collect(values, ir::Op::kRead))
      read_.insert(read.name());
  }

  absl::StatusOr<const ir::Plan*> WrittenPlan(const Stage& stage) const {
    const ir::Plan* found = nullptr;
    for (const ir::Plan* plan : written_) {
      if (!IsSubject(stage, *plan)) continue;
      if (found != nullptr) {
        return ir::UserError(
            plan->subject.where,
            StrCat("the kernel ", stage.name, " already has the plan for ",
                   found->subject.value),
            "keep one plan for each kernel and target");
      }
      found = plan;
    }
    return found;
  }

  // A field's name outlasts a kernel's, but serves only if it means one kernel.
  std::string SubjectOf(const Stage& stage) const {
    for (const ir::Assignment& output : stage.outputs) {
      const auto writes = [&](const Stage* other) {
        return Writes(*other, output.target.name());
      };
      if (writes(&stage) && std::ranges::count_if(prepare_, writes) +
                                    std::ranges::count_if(step_, writes) ==
                                1) {
        return output.target.name();
      }
    }
    return stage.name;
  }

  // One plan may serve several kernels. This leaves out the caches, and the
  // caches of those, that only the others have a use for.
  ir::Plan WithoutOthersCaches(ir::Plan plan, const Stage& stage,
                               const std::vector<Stage>& producers) const {
    std::set<std::string> left_out;
    const auto is_others = [&](const ir::CacheRequest& request) {
      const auto uses = [&](const Stage& s) { return Accesses(s, request); };
      if (left_out.contains(request.source.value)) return true;
      if (uses(stage) || std::ranges::any_of(producers, uses)) return false;
      return std::ranges::any_of(step_, [&](const Stage* other) {
        return IsSubject(*other, plan) && uses(*other);
      });
    };
    for (const ir::Directive& directive : std::exchange(plan.directives, {})) {
      const auto* request = std::get_if<ir::CacheRequest>(&directive);
      if (request != nullptr && is_others(*request)) {
        left_out.insert(request->name.value);
      } else {
        plan.directives.push_back(directive);
      }
    }
    return plan;
  }

  absl::StatusOr<ir::Kernel> PlanOne(Stage stage,
                                     const std::vector<Stage>& producers,
                                     const std::optional<ir::Skew>& skew) {
    LAMINA_ASSIGN_OR_RETURN(const ir::Plan* written, WrittenPlan(stage));
    ir::Plan plan;
    if (written != nullptr) {
      plan = WithoutOthersCaches(*written, stage, producers);
      used_.insert(written);
    } else {
      // A producer with a plan of its own stays a kernel of its own.
      const bool planned =
          std::ranges::any_of(producers, [&](const Stage& producer) {
            return std::ranges::any_of(written_, [&](const ir::Plan* other) {
              return IsSubject(producer, *other);
            });
          });
      const bool in_arrays =
          target_.has_shared_memory() &&
          (!form_.on_chip ||
           std::ranges::any_of(producers, &Stage::explicit_mode));
      plan = DefaultPlan(
          stage, planned || in_arrays ? std::vector<Stage>{} : producers,
          program_, staged_.buffers, target_);
      plan.subject.value = SubjectOf(stage);
      if (form_.two_blocks.contains(stage.name))
        plan.directives.emplace_back(ir::Occupancy{{2}});
    }
    // A CPU's cache may hold whole rows, which keep their length.
    if (stage.wave_reach && !target_.has_shared_memory() &&
        std::ranges::any_of(plan.directives, [](const ir::Directive& d) {
          return std::holds_alternative<ir::CacheRequest>(d);
        }))
      (*stage.wave_reach)[2] = ir::kWholeAxis;
    LAMINA_ASSIGN_OR_RETURN(ir::Kernel kernel,
                            ApplyPlan(Clipped(stage, skew), plan, target_));
    LAMINA_ASSIGN_OR_RETURN(kernel, Balance(std::move(kernel), target_));
    kernel.stage = stage;
    kernel.default_plan = written == nullptr;
    if (written != nullptr && target_.has_thread_blocks() &&
        std::ranges::none_of(kernel.sweep.loops, &ir::Loop::is_thread)) {
      warnings_.push_back(ir::UserError(
          plan.subject.where,
          "this plan binds no loop to threads, so it is slow on a GPU",
          "add bind(index, THREAD_X), or limit the plan with (target=cpu)"));
    }
    LAMINA_ASSIGN_OR_RETURN(
        kernel, cache::PlanCaches(std::move(kernel), producers, staged_.buffers,
                                  target_));
    LAMINA_RETURN_IF_ERROR(CheckBalancedCaches(kernel));
    // Rows in a cache need not be aligned, or have room for idle lanes.
    for (const ir::Cache& cache : kernel.caches)
      kernel.sweep.owns_vectors &= cache.write_back.empty();
    if (written != nullptr) kernel.plan = *written;
    LAMINA_ASSIGN_OR_RETURN(
        kernel, AddPrefetches(std::move(kernel), staged_.buffers, target_));
    return Distribute(std::move(kernel));
  }

  const ir::Program& program_;
  const ir::StagedProgram& staged_;
  const std::vector<const Stage*> step_;
  const std::vector<const Stage*> prepare_;
  const ir::Target& target_;
  const GpuForm& form_;
  std::vector<const ir::Plan*> written_;
  std::set<const ir::Plan*> used_;
  std::set<std::string> read_;
  std::vector<absl::Status> warnings_;
};

absl::Status AddTimeTiles(const ir::Skew& skew, const ir::StagedProgram& staged,
                          const ir::Target& target, PlannedProgram& planned) {
  LAMINA_ASSIGN_OR_RETURN(ir::TimeTiles tiles,
                          FindSkew(skew, planned.step, staged, target));
  const std::vector<ir::Kernel*> kernels = ir::WorkIn(planned.step);
  for (const ir::Kernel* kernel : kernels) {
    if (kernel->stage.has_points())
      planned.storage.buffers.push_back(OrderOfPoints(kernel->stage));
  }
  // The compiler's own skew is shown in the first plan that could hold it.
  if (std::ranges::all_of(kernels, &ir::Kernel::default_plan)) {
    const auto is_sweep = [](const ir::Kernel* k) {
      return k->stage.kind == Stage::Kind::kGrid;
    };
    (*std::ranges::find_if(kernels, is_sweep))
        ->plan.directives.emplace_back(skew);
  }
  planned.step = {{std::move(tiles), std::move(planned.step)}};
  return absl::OkStatus();
}

absl::StatusOr<PlannedProgram> PlanAll(Planner planner,
                                       const ir::StagedProgram& staged,
                                       const std::optional<ir::Skew>& skew) {
  PlannedProgram planned;
  LAMINA_ASSIGN_OR_RETURN(planned.step, planner.Plan(staged.step, skew));
  LAMINA_ASSIGN_OR_RETURN(planned.prepare, planner.Plan(staged.prepare));
  for (const ir::DefaultValue& value : staged.defaults) {
    LAMINA_ASSIGN_OR_RETURN(ir::Step<ir::Kernel> kernels,
                            planner.Plan(value.stages));
    planned.defaults.push_back({value.name, std::move(kernels)});
  }
  LAMINA_RETURN_IF_ERROR(planner.CheckEveryPlanWasUsed());
  planned.warnings = planner.TakeWarnings();
  planned.storage = {.halo = staged.halo,
                     .scalars = staged.scalars,
                     .tables = staged.tables,
                     .cores = staged.cores};
  for (const ir::Buffer& buffer : staged.buffers) {
    if (!planner.IsUnread(buffer.name))
      planned.storage.buffers.push_back(buffer);
  }
  if (skew)
    LAMINA_RETURN_IF_ERROR(
        AddTimeTiles(*skew, staged, planner.target(), planned));
  return planned;
}

}  // namespace

absl::StatusOr<PlannedProgram> PlanKernels(const ir::Program& program,
                                           const ir::StagedProgram& staged,
                                           const ir::Target& target,
                                           const GpuForm& form) {
  const Planner planner(program, staged, target, form);
  LAMINA_ASSIGN_OR_RETURN(const std::optional<ir::Skew> written,
                          planner.WrittenSkew());
  const std::optional<ir::Skew> own = DefaultSkew(program, staged, target);
  if (own && !planner.StepHasWrittenPlan()) {
    absl::StatusOr<PlannedProgram> tiled = PlanAll(planner, staged, own);
    if (tiled.ok()) return tiled;
  }
  absl::StatusOr<PlannedProgram> planned = PlanAll(planner, staged, written);
  if (planned.ok() || !written || !target.distributed) return planned;
  // On ranks, tiles are cut along both axes, which a periodic edge forbids. A
  // program that runs on one rank must run on many, so it loses only its tiles.
  const std::string_view cause = planned.status().message();
  LAMINA_ASSIGN_OR_RETURN(PlannedProgram untiled,
                          PlanAll(planner, staged, std::nullopt));
  untiled.warnings.push_back(ir::UserError(
      written->where,
      StrCat("skew is ignored on several ranks: ",
             cause.substr(0, cause.find('\n'))),
      "the results are the same; leave out skew to silence this"));
  return untiled;
}

}  // namespace lamina::passes
