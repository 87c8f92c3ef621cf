#include "passes/adjoint/reverse_step.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ir/analysis/bounds.h"
#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/traverse.h"
#include "passes/adjoint/activity.h"
#include "passes/adjoint/add_pauses.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/choose_tape.h"
#include "passes/adjoint/gather.h"
#include "passes/adjoint/pull_back.h"
#include "passes/adjoint/reverse_nests.h"
#include "passes/adjoint/reverse_points.h"
#include "passes/adjoint/transposer.h"
#include "passes/adjoint/versions.h"

namespace lamina::passes::adjoint {
namespace {

using ir::Expr;
using ir::Op;
using Carried = VersionedStatement::Carried;

Expr Older(Expr read) {
  return ir::Read(read.name(), read.level() - 1, read.subscripts());
}

class StepReverser {
 public:
  explicit StepReverser(Transposer& t)
      : t_(t),
        versions_(NumberVersions(t.primal)),
        terms_(versions_.names.size()),
        divisors_(versions_.names.size(), ir::Constant(1)) {}

  ReversedStep Run() && {
    FindDivisors(versions_.step);
    Block(versions_.step);
    for (const ir::Series& series : t_.primal.series) {
      if (t_.activity.IsActive(series.name)) EndRow(series);
    }
    // The oldest level comes first, since it was a newer one a step before.
    for (const auto& [key, entry] : versions_.entries) {
      if (!t_.activity.IsActive(key.first)) continue;
      if (FieldOf(entry).save > 0) {
        JoinFrames(key, entry);
      } else {
        JoinSteps(key, entry);
      }
    }
    Statements& statements = result_.statements;
    for (Piece& piece : out_) {
      if (piece.version >= 0 &&
          !(piece.sum.adds && terms_[piece.version].empty())) {
        const ir::Field field = FieldOf(piece.version);
        t_.gatherer.Gather(piece.sum, field, terms_[piece.version], statements);
        t_.gatherer.Release(piece.sum, field, statements);
      }
      std::ranges::move(piece.then, std::back_inserter(statements));
    }
    return std::move(result_);
  }

 private:
  // A version's terms are gathered last, when later steps have added theirs.
  struct Piece {
    int version = -1;
    Sum sum = {};
    Statements then = {};
  };

  // Consecutive equations, whose stencils are transposed together.
  struct Group {
    ir::Equation equation = {};  // The first.
    Domain domain;
    VersionedStatement at = {};  // Its place, with the reads of all.
    std::set<int> under_stencils = {};
    std::vector<Flow> flows = {};  // Its own, which are not sent yet.
    Puller puller;
  };

  // The adjoint of a scalar that a nest reads. The next pause fills its `row`.
  struct Awaited {
    std::string name, row;
    int version;  // Of a reduction, or -1 for a series.
  };

  Statements& out() { return out_.back().then; }
  ir::Field FieldOf(int version) const {
    return AsGridField(versions_.names[version], t_.primal);
  }
  bool IsActive(int version) const {
    return t_.activity.IsActive(versions_.names[version]);
  }
  // A field with frames has values only at their steps.
  int64_t PeriodOf(int version) const {
    return std::max<int64_t>(FieldOf(version).save, 1);
  }

  bool CanKeepDivided(const ir::Equation& equation, int version) {
    const ir::Field field = FieldOf(version);
    // Such a mirror moves the adjoint of its end sample to another.
    for (int axis = 0; axis < t_.scope.axes(); ++axis) {
      if (field.staggered[axis] && ir::MirrorSign(field.outside[axis][1]) != 0)
        return false;
    }
    if (equation.value.op() != Op::kDivide || !equation.region.empty() ||
        !field.regions.empty() || field.save > 0 || equation.every != 1 ||
        ir::Collect({equation.value.operand(0)}, Op::kStencil).empty())
      return false;
    const Activity::Facts facts = t_.activity.Of(equation.value.operand(1));
    return facts.is_constant() && facts.on_grid;
  }

  void FindDivisors(const std::vector<VersionedStatement>& block) {
    for (const VersionedStatement& at : block) {
      FindDivisors(at.body);
      const ir::Statement& statement = t_.primal.statements[at.place];
      const auto* equation = std::get_if<ir::Equation>(&statement);
      if (equation != nullptr && CanKeepDivided(*equation, at.defines))
        divisors_[at.defines] = equation->value.operand(1);
      if (std::holds_alternative<ir::Inject>(statement))
        divisors_[at.defines] = divisors_[at.replaces];
    }
  }

  void GatherInto(Expr target, int version, bool adds = false) {
    // Where the divisor is 0, the forward run cannot have used the value.
    const Expr divisor = divisors_[version];
    const Expr factor =
        ir::Make(Op::kSelect, {ir::Make(Op::kNotEqual, {divisor, Expr()}),
                               ir::Constant(1) / divisor, Expr()});
    out_.push_back({version, {target, adds, PeriodOf(version), factor}});
  }

  Expr Declare(int version, const char* suffix, int repeat) {
    return t_.Declare(versions_.names[version] + suffix, FieldOf(version),
                      repeat);
  }

  Expr AdjointOf(const VersionedStatement& at) {
    std::vector<Term>& terms = terms_[at.defines];
    const auto spare = std::ranges::find_if(terms, &Term::reusable);
    const bool adds = spare != terms.end();
    const Expr target =
        adds ? spare->value : Declare(at.defines, "_adjoint", at.repeat);
    if (adds) terms.erase(spare);
    for (Term& term : terms) {
      if (term.reusable) term.value = term.value * divisors_[at.defines];
    }
    GatherInto(target, at.defines, adds);
    return target;
  }

  // Only a field that is divided as the version's adjoint is can become it.
  void PassOn(Expr adjoint, int version, bool is_divided = false) {
    terms_[version].push_back(
        {.value = adjoint,
         .every = PeriodOf(version),
         .reusable = is_divided || divisors_[version].Is(1)});
  }

  // Whether it steps a field from its own past. Only then is its adjoint as
  // smooth in time as the waves, so that steps can be left out of a sum.
  bool IsRecurrence(const VersionedStatement& at) const {
    const auto* equation =
        std::get_if<ir::Equation>(&t_.primal.statements[at.place]);
    return equation != nullptr && equation->target.level() == 1 &&
           std::ranges::count(ir::Collect({equation->value}, Op::kRead),
                              equation->target.name(), &Expr::name) > 0;
  }

  void Send(std::vector<Contribution> contributions,
            const VersionedStatement& at) {
    const int64_t period = IsRecurrence(at) ? t_.question.every : 1;
    std::erase_if(contributions, [&](Contribution& one) {
      const bool read = one.leaf.op() == Op::kRead;
      const auto found =
          one.coefficient
              ? at.reads.end()
              : at.reads.find({one.leaf.name(), read ? one.leaf.level() : 0});
      if (found != at.reads.end()) {
        terms_[found->second].push_back(one.term);
      } else if (one.term.points.empty() && !ir::IsTabulated(one.leaf)) {
        const int64_t every = std::lcm(one.term.every, period);
        const int64_t steps = every / std::exchange(one.term.every, every);
        one.term.value =
            ir::Constant(static_cast<double>(steps)) * one.term.value;
      }
      return found != at.reads.end();
    });
    t_.Accumulate(contributions, out());
  }

  void Block(const std::vector<VersionedStatement>& block) {
    for (size_t i = block.size(); i-- > 0;) {
      const VersionedStatement& at = block[i];
      if (at.defines >= 0 && !IsActive(at.defines)) continue;
      std::visit([&](const auto& statement) { Reverse(statement, at); },
                 t_.primal.statements[at.place]);
      if (group_ && (i == 0 || !Joins(block[i - 1]))) EndGroup();
    }
  }

  // Whether it comes just before the group, runs where that does, and writes
  // nothing under its stencils.
  bool Joins(const VersionedStatement& at) const {
    const auto* equation =
        std::get_if<ir::Equation>(&t_.primal.statements[at.place]);
    return equation != nullptr && IsActive(at.defines) &&
           equation->every == group_->equation.every &&
           Domain{equation->region, FieldOf(at.defines).regions} ==
               group_->domain &&
           !group_->under_stencils.contains(at.defines);
  }

  void EndGroup() {
    const ir::Equation& equation = group_->equation;
    const VersionedStatement& at = group_->at;
    ir::Field field = FieldOf(at.defines);
    field.regions = group_->domain.Regions();
    const auto store = [&](Expr product) {
      if (!IsWorthStoring(product)) return product;
      const Expr scaled = t_.Declare(field.name + "_scaled", field, at.repeat);
      out().emplace_back(ir::Equation{scaled, product, equation.region,
                                      equation.where, equation.every});
      return scaled;
    };
    group_->puller.Store(store, group_->flows);
    group_->puller.Finish(t_.SiteOf(at, group_->domain), group_->flows);
    Send(Contributions(group_->flows, equation.every), at);
    group_.reset();
  }

  void Reverse(const ir::Stop& /*stop*/, const VersionedStatement& /*at*/) {}
  void Reverse(const ir::EndRepeat& /*end*/, const VersionedStatement& /*at*/) {
  }

  void Reverse(const ir::Equation& equation, const VersionedStatement& at) {
    ir::Field field = FieldOf(at.defines);
    const Domain domain = {equation.region, field.regions};
    const auto set = [&](Expr target, Expr value) {
      out().emplace_back(ir::Equation{target, value, equation.region,
                                      equation.where, equation.every});
    };
    const bool active = t_.activity.Of(equation.value).active;
    if (group_) Send(Contributions(group_->flows, equation.every), group_->at);
    Expr adjoint = AdjointOf(at);
    if (!equation.region.empty() || equation.every != PeriodOf(at.defines)) {
      // Where the equation does not run, the older value stays.
      const Expr whole = adjoint;
      field.regions = domain.Regions();
      if (active)
        set(adjoint = t_.Declare(field.name + "_part", field, at.repeat),
            whole);
      set(whole, Expr());
      PassOn(whole, at.replaces);
    }
    if (!group_)
      group_.emplace(Group{.domain = domain, .puller = Puller(t_.activity)});
    VersionedStatement first = at;
    first.reads.merge(group_->at.reads);
    group_->at = std::move(first);
    group_->equation = equation;
    for (const Expr read :
         ir::Collect(ir::Collect({equation.value}, Op::kStencil), Op::kRead)) {
      const ir::ReadKey key = {read.name(), read.level()};
      if (at.reads.contains(key))
        group_->under_stencils.insert(at.reads.at(key));
    }
    Site site = t_.SiteOf(at, domain);
    site.divisor = divisors_[at.defines];
    group_->flows = group_->puller.Start(equation.value, adjoint, site);
  }

  // Whether it reads more than an adjoint and profiles.
  bool IsWorthStoring(Expr product) const {
    return std::ranges::count_if(
               ir::Collect({product}, Op::kRead), [this](Expr read) {
                 return read.subscripts().size() == t_.scope.axes();
               }) > 1;
  }

  void Reverse(const ir::Inject& inject, const VersionedStatement& at) {
    const Expr adjoint = AdjointOf(at);
    Send(ReverseInject(inject, adjoint * divisors_[at.defines], at, t_, out()),
         at);
    PassOn(adjoint, at.replaces, /*is_divided=*/true);
  }

  void Reverse(const ir::Sample& sample, const VersionedStatement& at) {
    if (t_.activity.IsActive(sample.points))
      Send(ReverseSample(sample, at, t_, out()), at);
  }

  // Readers spread a reduction over the grid, so its adjoint is a sum too.
  void Reverse(const ir::Reduce& reduce, const VersionedStatement& at) {
    const Expr spread = AdjointOf(at);
    if (t_.IsOutput(reduce.name)) {
      const std::string seed = t_.RowsOf({reduce.name});
      out().emplace_back(ir::Inject{spread, ir::Read(seed, 0, {}), seed,
                                    reduce.where, reduce.every});
      // A row keeps only the last value of its step.
      if (at.repeat >= 0 ||
          std::ranges::count(versions_.names, reduce.name) > 2)
        out().emplace_back(ir::Sample{
            .points = seed, .where = reduce.where, .every = reduce.every});
    }
    const std::string total =
        t_.scope.Add(ir::Reduction{reduce.name + "_total", reduce.where});
    out().emplace_back(ir::Reduce{.name = total,
                                  .value = spread,
                                  .where = reduce.where,
                                  .every = reduce.every});
    if (reduce.every > 1) {
      out().emplace_back(
          ir::Equation{spread, Expr(), "", reduce.where, reduce.every});
      PassOn(spread, at.replaces);
    }
    const Domain domain = {reduce.region};
    const Expr adjoint = t_.Declare(reduce.name + "_part",
                                    {.regions = domain.Regions()}, at.repeat);
    out().emplace_back(ir::Equation{adjoint, ir::Reduced(total), "",
                                    reduce.where, reduce.every});
    Send(Contributions(PullBack(reduce.value, adjoint, t_.SiteOf(at, domain),
                                t_.activity),
                       reduce.every),
         at);
  }

  void Reverse(const ir::Nest& nest, const VersionedStatement& at) {
    ReversedNest reversed = ReverseNest(nest, at.repeat, t_);
    result_.nests[at.place] = std::move(reversed.forward);
    if (reversed.reverse) out().emplace_back(*std::move(reversed.reverse));
    for (const std::string& name : ActiveScalars(nest, t_.activity)) {
      // The pause in front of the nest is the next repeat to be reversed.
      t_.result.handed_sums.push_back(
          {static_cast<int>(t_.result.repeats.size()), t_.ArrayOf(name),
           t_.RowsOf({name, Rows::Holds::kRelayed})});
      const auto version = at.reads.find({name, 0});
      awaited_.push_back({name, t_.result.handed_sums.back().to,
                          version == at.reads.end() ? -1 : version->second});
    }
  }

  // Gives the scalars what the host has just taken from a nest's adjoint.
  void SpreadAwaited(const ir::Location& where, int repeat) {
    for (const auto& [name, row, version] : std::exchange(awaited_, {})) {
      const Expr spread =
          version < 0 ? t_.SumOf(name) : Declare(version, "_from_nest", repeat);
      if (version >= 0) {
        out().emplace_back(ir::Equation{spread, Expr(), "", where});
        terms_[version].push_back({spread});
      }
      out().emplace_back(ir::Inject{spread, ir::Read(row, 0, {}), row, where});
    }
  }

  void Reverse(const ir::Repeat& repeat, const VersionedStatement& at) {
    std::vector<std::pair<Carried, Expr>> carried;
    std::set<std::string> names;
    for (const Carried& one : at.carried) {
      if (!IsActive(one.entry)) continue;
      const Expr adjoint = Declare(one.entry, "_carried", at.number);
      carried.emplace_back(one, adjoint);
      names.insert(adjoint.name());
      GatherInto(adjoint, one.after);
      if (one.exit != one.entry)
        terms_[one.exit].push_back({adjoint, PeriodOf(one.exit)});
    }
    t_.result.repeats.push_back(at.number);
    out().emplace_back(repeat);
    Block(at.body);
    // All change at once, so one that reads another goes through a copy.
    Statements copies;
    std::vector<std::pair<Carried, Expr>> direct;
    for (const auto& [one, adjoint] : carried) {
      const bool reads_others =
          std::ranges::any_of(terms_[one.entry], [&](const Term& term) {
            return term.value.op() == Op::kRead &&
                   names.contains(term.value.name());
          });
      if (!reads_others) {
        direct.emplace_back(one, adjoint);
        continue;
      }
      const Expr next = Declare(one.entry, "_next", at.number);
      GatherInto(next, one.entry);
      copies.emplace_back(
          ir::Equation{adjoint, one.exit == one.entry ? adjoint + next : next,
                       "", repeat.where, PeriodOf(one.entry)});
    }
    for (const auto& [one, adjoint] : direct)
      GatherInto(adjoint, one.entry, one.exit == one.entry);
    std::ranges::move(copies, std::back_inserter(out()));
    out().emplace_back(ir::EndRepeat{});
    for (const auto& [one, adjoint] : carried) PassOn(adjoint, one.before);
    SpreadAwaited(repeat.where, at.repeat);
  }

  // Its readers spread a series over the grid, so each row of its gradient is
  // the sum of what they gave back in that step.
  void EndRow(const ir::Series& series) {
    const Expr spread = t_.SumOf(series.name);
    const std::string rows =
        t_.scope.Add(ir::Reduction{series.name + "_adjoint", series.where});
    out().emplace_back(
        ir::Reduce{.name = rows, .value = spread, .where = series.where});
    out().emplace_back(ir::Equation{spread, Expr(), "", series.where});
    t_.result.row_gradients[series.name] = rows;
  }

  // The term as the next step of the reverse run sees it, if what it reads
  // lasts.
  std::optional<Term> Aged(Term term) {
    const auto is_seed = [this](const std::string& name) {
      return t_.result.rows.contains(name);
    };
    const auto lasts = [&](Expr e) {
      if (e.op() != Op::kRead) return !ir::ChangesWithTime(e);
      return t_.levelled.contains(e.name()) || is_seed(e.name()) ||
             ir::Find(t_.primal.fields, e.name()) != nullptr ||
             ir::Find(t_.primal.attributes, e.name()) != nullptr;
    };
    if (term.every > 1 ||
        !std::ranges::all_of(ir::PostOrder({term.value}), lasts))
      return std::nullopt;
    if (!term.points.empty()) {
      Rows later = t_.result.rows.at(term.points);
      ++later.delay;
      term.points = t_.RowsOf(later);
    }
    term.value = ir::Rewriter([&](Expr e) {
      if (e.op() != Op::kRead) return e;
      if (is_seed(e.name())) return ir::Read(term.points, 0, {});
      return t_.levelled.contains(e.name()) ? Older(e) : e;
    })(term.value);
    term.reusable = false;
    return term;
  }

  // What cannot wait for the next step is stored in a carry, which starts as
  // the seed.
  void JoinSteps(const ir::ReadKey& key, int entry) {
    const int exit = versions_.exits.at(key);
    std::vector<Term>& between = result_.between[key];
    std::erase_if(terms_[entry], [&](const Term& term) {
      const std::optional<Term> aged =
          exit == entry ? std::nullopt : Aged(term);
      if (aged) between.push_back(*aged);
      return aged.has_value();
    });
    const bool seeded = t_.IsOutput(key.first, key.second) &&
                        ir::Find(t_.primal.fields, key.first) != nullptr;
    if (seeded || !terms_[entry].empty()) {
      const Expr carry = Declare(entry, "_carry", -1);
      GatherInto(carry, entry);
      between.push_back({Older(carry)});
      if (seeded) t_.result.seeds[key] = carry.name();
    }
    std::ranges::copy(between, std::back_inserter(terms_[exit]));
  }

  // Each frame of the adjoint starts as the seed, and ends as the gradient.
  void JoinFrames(const ir::ReadKey& key, int entry) {
    const ir::Field field = FieldOf(entry);
    const bool starts_active = t_.StartsActive(field.name, field.initial);
    if (!starts_active && !t_.IsOutput(field.name)) return;
    const Expr frames = t_.gatherer.Declare(field.name + "_frames", field, 0);
    t_.scope.program().fields.back().save = field.save;
    if (t_.IsOutput(field.name)) {
      t_.result.seeds[key] = frames.name();
      terms_[versions_.exits.at(key)].push_back({frames, field.save});
    }
    if (!starts_active) return;
    t_.result.row_gradients[field.name] = frames.name();
    GatherInto(frames, entry);
  }

  Transposer& t_;
  const Versions versions_;
  std::vector<std::vector<Term>> terms_;  // For each version.
  std::vector<Expr> divisors_;  // What each one's adjoint is kept divided by.
  std::vector<Piece> out_ = {{}};
  std::optional<Group> group_;
  std::vector<Awaited> awaited_;
  ReversedStep result_;
};

}  // namespace

ReversedStep ReverseStep(Transposer& t) { return StepReverser(t).Run(); }

}  // namespace lamina::passes::adjoint
