// Chooses how to share out and order the steps. Every way gives the same
// values, so a run can time each on its real shape and machine, a few steps at
// a time, and keep the fastest. It does so again as its waves grow.
#include <stdint.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/box.h"
#include "runtime/step/state.h"
#include "runtime/step/table.h"

namespace lamina::step {
namespace {

// Trials are worth their cost only in a run that has this many of them left.
constexpr int64_t kLeastTrialsLeft = 6;
constexpr int64_t kStepsBetweenLooks = 64;
// New trials are due when the waves have grown so many times.
constexpr double kGrowthBetweenTrials = 3;
// A way must take less than this share of an earlier one's time, to rule out
// noise.
constexpr double kClearGain = 0.96;
// Strips that are busy for less of their time have cores that others share.
constexpr double kLeastBusyShare = 0.6;

// A plan that names no cache has left no choice, and ranks must keep in step.
// Strips need rows, and kernels that are cut along x.
bool HasChoice(const State& s) {
  const Header& h = s.header;
  if (h.distributed) return false;
  if (h.tiles.steps == kZero) return h.grid_axes == 3;
  return s[h.tiles.cache_bytes] > 0 && s[h.tiles.size[0]] > 0 &&
         h.grid_axes > 1;
}

// On a plane, threads share one column of tiles by taking a pass each.
int64_t TrialSteps(const State& s) {
  return s.header.tiles.steps == kZero ? 2 : s.header.grid_axes == 2 ? 32 : 8;
}

// The model's choice comes first. Narrower tiles fit a core's own cache, where
// the shared one is slow. Last come plain steps, for cores that others share.
void ListWays(const State& s, Schedule& c) {
  const auto add = [&c](const Way& way) { c.ways[c.count++] = way; };
  c.busy_share = 1;
  if (s.header.tiles.steps == kZero) {
    for (int halvings = 0; halvings < 3; ++halvings)
      add({Way::kPlain, {}, halvings});
    return;
  }
  TileShape shape = DefaultTiles(s);
  const bool tiled =
      shape.steps > 1 && TilesPay(s, shape.steps, /*share_of_cache=*/0.5);
  // A large volume is better shared out along two axes.
  const bool large =
      s.header.grid_axes == 3 && TotalBytes(s) > s[s.header.tiles.cache_bytes];
  if (!tiled) add({large ? Way::kPlain : Way::kStrips, {}, 0});
  if (shape.steps > 1) add({Way::kTiles, shape, 0});
  for (int i = 0; i < 2 && shape.steps > 1 && s.header.grid_axes == 3; ++i) {
    shape.size[1] /= 2;
    if (shape.size[1] >= 8) add({Way::kTiles, shape, 0});
  }
  if (tiled && s.header.grid_axes == 2) add({Way::kStrips, {}, 0});
  add({Way::kPlain, {}, 0});
}

int Run(State& s, const Way& way, int64_t first, int64_t last) {
  s.schedule.halvings = way.halvings;
  if (way.kind == Way::kPlain) return RunPlain(s, first, last);
  if (way.kind == Way::kTiles) return RunTiled(s, way.shape, first, last);
  s.schedule.busy_share = RunStrips(s, first, last);
  return LAMINA_OK;
}

bool TrialsAreDue(const State& s, double share) {
  const Schedule& c = s.schedule;
  const int64_t done = s.main().steps_run;
  return done > 0 &&
         s[s.header.steps] - done >= kLeastTrialsLeft * TrialSteps(s) &&
         (share > kGrowthBetweenTrials * c.share_at_trials ||
          done >= c.steps_at_trials + c.steps_between_trials);
}

// A change of mind may be due to noise, so it is soon tried again.
void EndTrials(const State& s, Schedule& c) {
  const int64_t soon = 8 * TrialSteps(s);
  c.steps_between_trials =
      c.best != c.earlier_best ? soon : 4 * Max(c.steps_between_trials, soon);
  c.earlier_best = c.best;
}

// `cost` is the time of one step of the whole grid.
void Judge(Schedule& c, double cost) {
  const int tried = c.next++;
  const Way::Kind kind = c.ways[tried].kind;
  // If these tiles are too narrow, so are the next.
  const bool too_narrow =
      tried > 0 && cost > c.last_cost && c.ways[tried - 1].kind == kind;
  if (tried == 0 || cost < kClearGain * c.least_cost) {
    c.best = tried;
    c.least_cost = cost;
  }
  c.last_cost = cost;
  while (too_narrow && c.next < c.count && c.ways[c.next].kind == kind)
    ++c.next;
  const bool for_shared_cores =
      c.next == c.count - 1 && c.ways[c.next].halvings == 0;
  if (for_shared_cores && c.busy_share >= kLeastBusyShare) ++c.next;
}

}  // namespace

int RunSteps(State& s, int64_t first, int64_t last) {
  // The tables of moving points hold one step at a time.
  if (s.moves) return RunPlain(s, first, last);
  if (!HasChoice(s)) {
    return TilesPay(s, last - first, /*share_of_cache=*/1)
               ? RunTiled(s, DefaultTiles(s), first, last)
               : RunPlain(s, first, last);
  }
  Schedule& c = s.schedule;
  if (c.count == 0) {
    ListWays(s, c);
    c.next = c.count;
  }
  for (double share = UpdateWaves(s); first < last;) {
    if (c.next == c.count && TrialsAreDue(s, share)) {
      c.next = 0;
      c.share_at_trials = share;
      c.steps_at_trials = s.main().steps_run;
    }
    const bool trial = c.next < c.count;
    const int64_t steps = Min(last - first, trial || s.main().steps_run == 0
                                                ? TrialSteps(s)
                                                : kStepsBetweenLooks);
    const double start = Now(), earlier_share = share;
    LAMINA_TRY(Run(s, c.ways[trial ? c.next : c.best], first, first + steps));
    const double seconds = Now() - start;
    first += steps;
    share = UpdateWaves(s);
    if (!trial) continue;
    Judge(c, seconds / steps / (earlier_share + share));
    if (c.next == c.count) EndTrials(s, c);
  }
  return LAMINA_OK;
}

}  // namespace lamina::step
