#include "passes/adjoint/reverse_points.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/accesses.h"
#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/traverse.h"
#include "passes/adjoint/activity.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/declarations.h"
#include "passes/adjoint/gather.h"
#include "passes/adjoint/pull_back.h"
#include "passes/adjoint/transposer.h"
#include "passes/adjoint/versions.h"
#include "passes/simplify/expand_stencils.h"

namespace lamina::passes::adjoint {
namespace {

using ir::Expr;
using ir::Op;

// Past this many nodes, a sample's adjoint is a sweep and not one injection for
// each read.
constexpr int kMostExpandedNodes = 200;

Expr ValueOf(const std::string& points) { return ir::Read(points, 0, {}); }

bool Samples(const ir::Statement& statement, const std::string& points) {
  const auto* sample = std::get_if<ir::Sample>(&statement);
  return sample != nullptr && sample->points == points;
}

// The statements of the outermost repeat around `place`, or that one alone.
std::array<size_t, 2> Surroundings(size_t place, const Statements& statements) {
  for (size_t i = 0; i < place; ++i) {
    if (!std::holds_alternative<ir::Repeat>(statements[i])) continue;
    const size_t end = ir::EndOfRepeat(statements, i);
    if (end > place) return {i, end};
    i = end;
  }
  return {place, place};
}

// How far beyond the domain a point's taps can lie.
int TapReach(const ir::Sample& sample, const ir::Program& program) {
  return ir::Find(program.points, sample.points)->interpolation ==
                 ir::Interpolation::kLinear
             ? 2
             : 5;
}

// An injection reads its factors at the sample that it writes. So they must be
// uniform, or no tap may be moved by a rule.
bool CanInject(const Partial& partial, const ir::Sample& sample,
               Transposer& t) {
  const ir::Field field = AsGridField(partial.leaf.name(), t.primal);
  if (!field.regions.empty()) return false;
  const Activity::Facts facts = t.activity.Of(partial.slope);
  if (!facts.on_grid && !facts.evolves) return true;
  for (int axis = 0; axis < t.scope.axes(); ++axis) {
    const int cells =
        TapReach(sample, t.primal) + std::abs(partial.leaf.offset()[axis]);
    for (const int side : {0, 1}) {
      if (field.outside[axis][side] != ir::Outside::kZero &&
          t.question.near_end(sample.points, axis, side, cells))
        return false;
    }
  }
  return true;
}

std::optional<std::vector<Contribution>> AsInjections(const ir::Sample& sample,
                                                      const std::string& seed,
                                                      const Site& site,
                                                      Transposer& t) {
  if (!CountCopies({sample.value}, kMostExpandedNodes)) return std::nullopt;
  std::vector<Partial> partials = Partials(
      ExpandStencils({sample.value}).front(), Leaves::kPlain, t.activity);
  std::erase_if(partials,
                [](const Partial& p) { return ir::IsPointRead(p.leaf); });
  if (!std::ranges::all_of(
          partials, [&](const Partial& p) { return CanInject(p, sample, t); }))
    return std::nullopt;
  std::vector<Contribution> contributions;
  for (const Partial& partial : partials) {
    const ir::Offset offset = partial.leaf.offset();
    const Expr product =
        Scaled(ValueOf(seed), partial, site, /*exposed=*/true, t.activity);
    const ir::PointTaps taps = {
        sample.lattice, AsGridField(partial.leaf.name(), t.primal).outside,
        /*as_read=*/true, offset};
    contributions.push_back(
        {partial.leaf,
         {ir::Shift(product, Opposite(offset)), sample.every, seed, taps}});
  }
  return contributions;
}

// A shift that brings some of the samples around the domain into a slab of it.
struct Inward {
  ir::Offset shift = {};
  Declarations::Slab slab = {};
};

// The first is the domain itself. The rest cover what the taps reach beyond it.
std::vector<Inward> WaysInward(const ir::Sample& sample, Transposer& t) {
  const int reach = TapReach(sample, t.primal);
  std::vector<Inward> ways(1);
  for (int axis = 0; axis < t.scope.axes(); ++axis) {
    for (Inward way : std::vector(ways)) {
      for (const int side : {0, 1}) {
        if (!t.question.near_end(sample.points, axis, side, reach)) continue;
        const int width = t.gatherer.SizeBelow(axis, reach).value_or(reach);
        way.slab[axis] =
            side == 1 ? std::array{-width, 0} : std::array{0, width};
        for (int covered = 0; covered < reach; covered += width) {
          way.shift[axis] = (side == 1 ? -1 : 1) * (covered + width);
          ways.push_back(way);
        }
      }
    }
  }
  return ways;
}

// The sum of weight times `value` at each sample, also beyond the domain. What
// lies there is stored in slabs just inside it.
Expr SpreadSeed(const ir::Sample& sample, const std::string& seed, Expr value,
                int repeat, Transposer& t, Statements& out) {
  const std::string stem = sample.points + "_spread";
  Expr total;
  std::optional<Expr> moved;
  for (const auto& [inward, slab] : WaysInward(sample, t)) {
    const bool inside = inward == ir::Offset{};
    if (!inside && !moved) moved = t.gatherer.Declare(stem, {}, 0);
    Expr spread = inside ? t.Declare(stem, {}, repeat) : *moved;
    out.emplace_back(
        ir::Equation{spread, Expr(), "", sample.where, sample.every});
    out.emplace_back(ir::Inject{
        spread, ir::Shift(value, Opposite(inward)), seed, sample.where,
        sample.every,
        ir::PointTaps{sample.lattice, {}, /*as_read=*/true, inward}});
    if (!inside) {
      spread = t.Declare(stem, {.regions = {t.scope.Add(slab)}}, repeat);
      out.emplace_back(
          ir::Equation{spread, *moved, "", sample.where, sample.every});
    }
    total = total + ir::Shift(spread, inward);
  }
  return total;
}

}  // namespace

Rows::Holds ValuesSeen(size_t place, const Statements& statements,
                       Activity& activity) {
  const auto& inject = std::get<ir::Inject>(statements[place]);
  const auto [first, last] = Surroundings(place, statements);
  const auto samples = [&](const ir::Statement& s) {
    return Samples(s, inject.points);
  };
  if (std::none_of(statements.begin(), statements.begin() + last, samples))
    return Rows::Holds::kInitialValues;
  if (std::none_of(statements.begin() + first, statements.end(), samples))
    return Rows::Holds::kFinalValues;
  const Expr own = ValueOf(inject.points);
  const auto needs_values = [own](const Partial& partial) {
    return partial.leaf != own ||
           std::ranges::count(ir::Collect({partial.slope}, Op::kRead), own) > 0;
  };
  return std::ranges::any_of(Partials(inject.value, Leaves::kPlain, activity),
                             needs_values)
             ? Rows::Holds::kRelayed
             : Rows::Holds::kInitialValues;
}

bool HasFixedAdjoint(const ir::PointSet& points, Transposer& t) {
  if (ir::IsInjected(points.name, t.primal) ||
      t.StartsActive(points.name, points.initial))
    return false;
  const Statements& statements = t.primal.statements;
  int replacements = 0;
  for (size_t i = 0; i < statements.size(); ++i) {
    if (!Samples(statements[i], points.name)) continue;
    if (Surroundings(i, statements)[0] != i) return false;
    replacements += std::get<ir::Sample>(statements[i]).accumulate ? 0 : 1;
  }
  return replacements == 1;
}

std::vector<Contribution> ReverseInject(const ir::Inject& inject, Expr adjoint,
                                        const VersionedStatement& at,
                                        Transposer& t, Statements& out) {
  const Rows::Holds seen =
      ValuesSeen(at.place, t.primal.statements, t.activity);
  std::optional<std::string> values;
  const auto own_values = [&] {
    if (values) return *values;
    values = t.RowsOf({inject.points, seen});
    // The pause that follows the injection has just been reversed.
    if (seen == Rows::Holds::kRelayed)
      t.result.taped_rows.push_back(
          {t.result.repeats.back(), inject.points, *values});
    return *values;
  };
  ir::Rewriter with_own_values([&](Expr e) {
    return e == ValueOf(inject.points) ? ValueOf(own_values()) : e;
  });
  Site site = t.SiteOf(at, {});
  site.recall = [&, recall = site.recall](Expr value, bool beyond) {
    return recall(with_own_values(value), beyond);
  };
  const Expr value = ir::Rewriter([&t](Expr e) {
    const bool whole = e.op() != Op::kStencil || t.activity.Of(e).is_constant();
    return whole ? e : ExpandStencils({e}).front();
  })(inject.value);

  const ir::PointTaps taps = ir::TapsOf(inject, t.primal);
  std::vector<Contribution> contributions;
  for (const Partial& partial :
       Partials(value, Leaves::kWithCoefficients, t.activity)) {
    const Expr leaf = partial.leaf;
    const Expr product = with_own_values(
        Scaled(adjoint, partial, site, /*exposed=*/false, t.activity));
    if (ir::IsPointRead(leaf)) {
      out.emplace_back(ir::Sample{t.RowsOf({leaf.name()}), product,
                                  taps.lattice, inject.where, inject.every,
                                  /*accumulate=*/true, taps});
    } else if (t.activity.Of(leaf).is_constant()) {
      t.Accumulate({{leaf,
                     {product, inject.every, own_values(), taps},
                     /*coefficient=*/true}},
                   out);
    } else {
      const Expr spread = t.Declare(inject.points + "_spread", {}, at.repeat);
      out.emplace_back(
          ir::Equation{spread, Expr(), "", inject.where, inject.every});
      out.emplace_back(ir::Inject{spread, product, own_values(), inject.where,
                                  inject.every, taps});
      contributions.push_back(
          {leaf, {ir::Shift(spread, Opposite(leaf.offset())), inject.every}});
    }
  }
  return contributions;
}

std::vector<Contribution> ReverseSample(const ir::Sample& sample,
                                        const VersionedStatement& at,
                                        Transposer& t, Statements& out) {
  const std::string seed = t.RowsOf({sample.points});
  const bool fixed =
      HasFixedAdjoint(*ir::Find(t.primal.points, sample.points), t);
  const Site site = {
      .recall = t.SiteOf(at, {}).recall, .partial = true, .beyond = true};
  // An attribute has no value between the points, so the factors that hold one
  // are applied before the seed is spread.
  std::vector<Partial> parts = {{sample.value, ir::Constant(1)}};
  if (std::ranges::any_of(ir::PostOrder({sample.value}), ir::IsPointRead))
    parts = Partials(sample.value, Leaves::kPlain, t.activity);
  const auto seed_of = [&](const Partial& part) {
    return Scaled(ValueOf(seed), part, site, /*exposed=*/true, t.activity);
  };
  std::erase_if(parts, [&](const Partial& part) {
    if (!ir::IsPointRead(part.leaf)) return !t.activity.Of(part.leaf).active;
    out.emplace_back(ir::Sample{t.RowsOf({part.leaf.name()}), seed_of(part),
                                sample.lattice, sample.where, sample.every,
                                /*accumulate=*/true});
    return true;
  });
  if (fixed) {
    if (auto injections = AsInjections(sample, seed, site, t))
      return *std::move(injections);
  }
  std::vector<Contribution> contributions;
  for (const Partial& part : parts) {
    const Expr spread =
        SpreadSeed(sample, seed, seed_of(part), at.repeat, t, out);
    std::ranges::move(
        Contributions(PullBack(part.leaf, spread, site, t.activity),
                      sample.every),
        std::back_inserter(contributions));
  }
  // What the row held before has no effect.
  if (!fixed && !sample.accumulate)
    out.emplace_back(ir::Sample{
        .points = seed, .where = sample.where, .every = sample.every});
  return contributions;
}

}  // namespace lamina::passes::adjoint
