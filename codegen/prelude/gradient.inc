// Runs the three programs of a gradient. If the tape does not fit, the run is cut into
// leaves that do, and each is run again from a checkpoint.
namespace {

using lamina::step::NextCheckpoint, lamina::step::UntapedLeaves;

enum class from {
  input,     // The caller.
  fallback,  // The default in the program's text.
  start,     // What `source` starts the forward run with.
  end,       // What it ends that run with.
  seed,      // The caller's seed for it.
  adjoint,   // What it ends the reverse run with.
  zeros,
};

// A field's axes among the grid's, which for a profile are only some.
struct axis_list {
  int count, axes[3];
};

// Lists of these end with a null name.
struct transfer {
  const char* name;
  from origin;
  const char* source;
  int level;  // Of the source, or for an input, its own.
  int ahead;  // Row n has the source's row n + ahead.
  int set;    // The place of points in the forward program: -1 for a reduction, -2 for no points.
};
struct output {
  const char* name;
  int level;
  bool has_rows;
  axis_list profile;
};
struct taped {
  const char* name;
  int64_t period;
  int repeat;  // If not -1, it is kept after each pass of this one.
};
// At a pass of `repeat`, this step's row of `to` is set from a row of the forward run, or from
// an array of the reverse run, which is then cleared.
struct relay {
  const char *name, *to;
  int repeat;
  bool from_row;
};
// A field with `save=`. Its `adjoint`, if any, starts each frame as the seed and ends it as the
// gradient, and `sum` adds those up for the default.
struct framed {
  const char* name;
  int64_t period;
  bool is_given, is_output, is_asked;
  const char *adjoint, *sum;
};
// A gradient is the sum of the parts with its name and level, each `times` a slope if it has one.
// It has no `part` if it is zero.
struct gradient_part {
  const char* name;
  int level;
  const char *part, *times;
  bool in_reverse, is_parameter;
  axis_list profile;
};

struct wiring {
  const transfer *forward_links, *reverse_links, *finish_links;
  const output* outputs;
  const taped* tape;
  const relay* relays;
  const framed* frames;
  const gradient_part* gradients;
  const char* const* feedback;  // Points whose rows a step reads and then replaces.
  const int* repeats;           // For each of the reverse program, that of the forward one.
  int repeat_count;
  const char* grid_field;  // Of the reverse program. Its shape must lie in this range.
  int64_t least_shape[3], most_shape[3];
  double memory;
  bool backward, can_stop;
  int real_bytes, axes, sets;
};

template <typename Entry>
int64_t count_of(const Entry* list) {
  int64_t count = 0;
  while (list[count].name != nullptr) ++count;
  return count;
}

// The line or plane at index 0 of the other axes.
lamina_buffer along(const axis_list& profile, const lamina_buffer& b) {
  if (profile.count == 0) return b;
  lamina_buffer kept = {};
  kept.data = b.data;
  kept.element_bytes = b.element_bytes;
  for (; kept.rank < profile.count; ++kept.rank) {
    kept.extent[kept.rank] = b.extent[profile.axes[kept.rank]];
    kept.stride[kept.rank] = b.stride[profile.axes[kept.rank]];
  }
  return kept;
}

// Steps are counted from the start of the forward run, in its direction.
class gradient_run {
 public:
  gradient_run(const wiring& w, const lamina_gradient_host& host, run& forward, run& reverse, run& finish)
      : w_(w), host_(host), forward_(forward), reverse_(reverse), finish_(finish) {}
  ~gradient_run() {
    if (tape_ != nullptr) forward_.host.release(forward_.host.context, tape_, tape_bytes_);
  }

  int operator()(const lamina_setup& setup) {
    steps_ = leaf_steps_ = setup.steps;
    LAMINA_CHECKED(create(setup));
    LAMINA_CHECKED(start());
    LAMINA_CHECKED(plan());
    LAMINA_CHECKED(reverse_leaves());
    LAMINA_CHECKED(follow(from::adjoint, reverse_));
    LAMINA_CHECKED(finish_.program->prepare(finish_.state, &finish_.setup));
    LAMINA_CHECKED(finish_.program->advance(finish_.state, 0, 1));
    for (const gradient_part* g = w_.gradients; g->name != nullptr;) LAMINA_CHECKED(report(g));
    return LAMINA_OK;
  }

 private:
  // ---- Setting up ----

  const transfer* links_of(const run* r) const { return r == &reverse_ ? w_.reverse_links : w_.finish_links; }

  int create(run& r) {
    if ((spare_bytes_ -= r.program->bytes_needed(&r.setup)) < 0) return LAMINA_NO_MEMORY;
    r.host = r.calls->host(host_.device);
    return r.program->create(&r.setup, &r.host, &r.state);
  }

  // Where the forward run has those points, at one of its steps or the nearest.
  const double* positions(int set, int64_t step) const {
    int64_t steps = 0;
    const double* const path = forward_.calls->path(forward_.state, set, &steps);
    if (path == nullptr) return forward_.setup.coordinates[set];
    return path + (step < 0 ? 0 : step < steps ? step : steps - 1) * forward_.setup.point_counts[set] * w_.axes;
  }

  int follow_path(const transfer& l, int own_set) {
    int64_t steps = 0;
    if (l.set < 0 || forward_.calls->path(forward_.state, l.set, &steps) == nullptr || steps_ == 0) return LAMINA_OK;
    const int64_t size = forward_.setup.point_counts[l.set] * w_.axes;
    double* path = nullptr;
    LAMINA_CHECKED(memory_.give(steps_ * size, path));
    for (int64_t step = 0; step < steps_; ++step) memcpy(path + step * size, positions(l.set, step + l.ahead), size * sizeof *path);
    return reverse_.program->move_points(reverse_.state, own_set, path, steps_);
  }

  int create_derived(run& r) {
    int64_t* count = nullptr;
    const double** place = nullptr;
    LAMINA_CHECKED(memory_.give(count_of(links_of(&r)), count));
    LAMINA_CHECKED(memory_.give(count_of(links_of(&r)), place));
    r.setup = forward_.setup;
    r.setup.point_counts = count;
    r.setup.coordinates = place;
    // `finish` counts as the step before the first.
    const int64_t first = &r == &finish_ ? step_after(-1) : 0;
    if (&r == &finish_) r.setup.steps = 1;
    // A reduction's seed is one point at the origin.
    for (const transfer* l = links_of(&r); l->name != nullptr; ++l) {
      if (l->set < -1) continue;
      *count++ = l->set < 0 ? 1 : forward_.setup.point_counts[l->set];
      *place++ = l->set < 0 ? r.setup.origin : positions(l->set, first + l->ahead);
    }
    return create(r);
  }

  int create(const lamina_setup& setup) {
    forward_.setup = setup;
    spare_bytes_ = host_.memory_bytes > 0 ? host_.memory_bytes : w_.memory;
    LAMINA_CHECKED(create(forward_));
    for (int set = 0; host_.paths != nullptr && set < w_.sets; ++set)
      if (host_.paths[set] != nullptr) LAMINA_CHECKED(forward_.program->move_points(forward_.state, set, host_.paths[set], steps_));
    LAMINA_CHECKED(create_derived(reverse_));
    LAMINA_CHECKED(create_derived(finish_));
    int own_set = 0;
    for (const transfer* l = w_.reverse_links; l->name != nullptr; ++l)
      if (l->set >= -1) LAMINA_CHECKED(follow_path(*l, own_set++));
    const lamina_buffer grid = w_.grid_field != nullptr ? reverse_.layout(w_.grid_field) : lamina_buffer{};
    for (int axis = 0; axis < grid.rank; ++axis)
      if (grid.extent[axis] < w_.least_shape[axis] || grid.extent[axis] > w_.most_shape[axis]) return LAMINA_BAD_ARGUMENT;
    forward_.calls->watch_passes(forward_.state, on_forward_pass, this);
    reverse_.calls->watch_passes(reverse_.state, on_reverse_pass, this);
    return memory_.give(w_.repeat_count, passes_left_);
  }

  int start() {
    for (const transfer* l = w_.forward_links; l->name != nullptr; ++l) {
      const auto fill = [&](const lamina_buffer& b) { return outcome_of(host_.input(host_.context, l->name, l->level, -1, &b)); };
      LAMINA_CHECKED(l->origin == from::fallback ? forward_.program->fill_default(forward_.state, l->name)
                                                 : forward_.write(l->name, l->level, fill));
    }
    LAMINA_CHECKED(forward_.program->prepare(forward_.state, &forward_.setup));
    LAMINA_CHECKED(memory_.give(count_of(w_.frames), default_frames_));
    for (const framed* f = w_.frames; f->name != nullptr; ++f)
      if (!f->is_given) LAMINA_CHECKED(forward_.keep(f->name, memory_, default_frames_[f - w_.frames]));
    int sets = 0;
    while (w_.feedback[sets] != nullptr) ++sets;
    LAMINA_CHECKED(memory_.give(sets, first_rows_));
    while (sets-- > 0) LAMINA_CHECKED(forward_.keep(w_.feedback[sets], memory_, first_rows_[sets]));
    for (const transfer* l = w_.reverse_links; l->name != nullptr; ++l)
      if (l->origin == from::fallback) LAMINA_CHECKED(reverse_.program->fill_default(reverse_.state, l->name));
    return follow(from::start, forward_);
  }

  // Copies what the other programs take from `source` at this time.
  int follow(from origin, const run& source) {
    for (const run* r : {&reverse_, &finish_}) {
      for (const transfer* l = links_of(r); l->name != nullptr; ++l) {
        const auto give = [&](const lamina_buffer& b) { return r->set(l->name, b); };
        if (l->origin == origin) LAMINA_CHECKED(source.read(l->source, l->level, give));
      }
    }
    return LAMINA_OK;
  }

  // ---- Leaves and checkpoints ----

  // Zero, unless the kernels use its frames in place.
  int64_t frame_bytes(const taped& t) const { return t.repeat < 0 ? forward_.calls->frame_bytes(forward_.state, t.name) : 0; }
  int64_t track_bytes(const taped& t, int64_t steps) const { return (steps + t.period - 1) / t.period * frame_bytes(t); }
  double leaf_bytes(int64_t steps) const {
    double bytes = (double)steps * stacked_per_step_;
    for (const taped* t = w_.tape; t->name != nullptr; ++t) bytes += track_bytes(*t, steps);
    return bytes;
  }
  int64_t leaves(int64_t leaf_steps) const { return steps_ == 0 ? 1 : (steps_ + leaf_steps - 1) / leaf_steps; }
  // The first leaf is the short one.
  int64_t start_of(int64_t leaf) const { return leaf == 0 ? 0 : steps_ - (leaves(leaf_steps_) - leaf) * leaf_steps_; }

  int plan() {
    bool stacks = w_.repeat_count > 0;
    for (const taped* t = w_.tape; t->name != nullptr; ++t) stacks |= frame_bytes(*t) == 0;
    for (const framed* f = w_.frames; f->name != nullptr; ++f) stacks |= f->is_output;
    if (spare_bytes_ == HUGE_VAL || (!stacks && leaf_bytes(steps_) <= spare_bytes_)) return LAMINA_OK;
    const double checkpoint_bytes = forward_.calls->checkpoint_bytes(forward_.state);
    if (checkpoint_bytes > spare_bytes_) return LAMINA_NO_MEMORY;
    LAMINA_CHECKED(memory_.give(kMostCheckpoints, checkpoints_));
    LAMINA_CHECKED(save(0));
    // Only a first run can tell how many steps and passes there are.
    scouting_ = stacks || w_.can_stop;
    if (scouting_) LAMINA_CHECKED(sweep(steps_, false));
    scouting_ = false;
    double least = HUGE_VAL;
    for (int64_t count = 1; count <= kMostCheckpoints; ++count) {
      const double room = spare_bytes_ - count * checkpoint_bytes;
      if (leaf_bytes(1) > room) break;
      int64_t leaf = 1;
      for (int64_t stride = int64_t{1} << 31; stride > 0; stride /= 2)
        if (leaf + stride <= steps_ && leaf_bytes(leaf + stride) <= room) leaf += stride;
      const double cost = UntapedLeaves(leaves(leaf), count) * leaf - (leaves(leaf) * leaf - steps_);
      if (cost < least) least = cost, leaf_steps_ = leaf, most_saved_ = count;
    }
    return least == HUGE_VAL ? LAMINA_NO_MEMORY : stack_.reserve(leaf_steps_ * stacked_per_step_);
  }

  int save(int64_t leaf) {
    checkpoint& c = checkpoints_[saved_++];
    c.leaf = leaf;
    if (c.state == nullptr) LAMINA_CHECKED(memory_.give(forward_.calls->checkpoint_bytes(forward_.state), c.state));
    return forward_.calls->save(forward_.state, c.state);
  }

  // Brings the forward run to the start of that leaf.
  int approach(int64_t target) {
    while (checkpoints_[saved_ - 1].leaf > target) --saved_;
    int64_t leaf = checkpoints_[saved_ - 1].leaf;
    LAMINA_CHECKED(forward_.calls->restore(forward_.state, checkpoints_[saved_ - 1].state));
    for (int i = 0; w_.feedback[i] != nullptr; ++i) LAMINA_CHECKED(forward_.set(w_.feedback[i], first_rows_[i]));
    for (done_ = start_of(leaf); leaf < target;) {
      leaf = saved_ < most_saved_ ? NextCheckpoint(leaf, target, most_saved_ - saved_) : target;
      LAMINA_CHECKED(sweep(start_of(leaf), false));
      if (leaf < target) LAMINA_CHECKED(save(leaf));
    }
    return LAMINA_OK;
  }

  int reverse_leaves() {
    for (const taped* t = w_.tape; t->name != nullptr; ++t) tape_bytes_ += track_bytes(*t, leaf_steps_);
    if (tape_bytes_ > 0 && (tape_ = (char*)forward_.host.allocate(forward_.host.context, tape_bytes_)) == nullptr)
      return LAMINA_NO_MEMORY;
    const int64_t last = leaves(leaf_steps_) - 1;
    for (int64_t leaf = last; leaf >= 0; --leaf) {
      if (saved_ > 0) LAMINA_CHECKED(approach(leaf));
      const int64_t begin = done_, end = leaf == last ? steps_ : start_of(leaf + 1);
      LAMINA_CHECKED(lend_tape(forward_, tape_, begin, end, leaf != last));
      LAMINA_CHECKED(sweep(end, true));
      LAMINA_CHECKED(lend_tape(forward_, nullptr, begin, end, false));
      if (leaf == last) LAMINA_CHECKED(take_seeds());
      LAMINA_CHECKED(lend_tape(reverse_, tape_, begin, end, false));
      LAMINA_CHECKED(rewind(begin));
    }
    return LAMINA_OK;
  }

  // ---- Steps ----

  int64_t step_after(int64_t done) const { return w_.backward ? forward_.setup.steps - 1 - done : done; }
  int64_t lowest_step(int64_t begin, int64_t end) const { return w_.backward ? step_after(end - 1) : begin; }

  int lend_tape(const run& r, char* frames, int64_t begin, int64_t end, bool stale) const {
    for (const taped* t = w_.tape; t->name != nullptr; ++t) {
      if (frame_bytes(*t) == 0) continue;
      if (r.calls->frame_bytes(r.state, t->name) != frame_bytes(*t)) return LAMINA_BAD_ARGUMENT;
      const int64_t first = (lowest_step(begin, end) + t->period - 1) / t->period;
      LAMINA_CHECKED(r.calls->lend_frames(r.state, t->name, frames, first, stale));
      if (frames != nullptr) frames += track_bytes(*t, leaf_steps_);
    }
    return LAMINA_OK;
  }

  // How many of the steps from `step` on can run at once. The host acts only around the last.
  int64_t chunk(int64_t step, bool descends, int64_t most) const {
    bool single = scouting_ || w_.relays->name != nullptr;
    for (const taped* t = w_.tape; t->name != nullptr; ++t) single |= t->repeat < 0 && frame_bytes(*t) == 0;
    for (const framed* f = w_.frames; f->name != nullptr; ++f) {
      const int64_t before = descends ? step % f->period : (f->period - step % f->period) % f->period;
      if (before < most) most = before + 1;
    }
    return single ? 1 : most;
  }

  int push(const lamina_buffer& values) {
    lamina_buffer kept = values;
    LAMINA_CHECKED(stack_.push(kept));
    return kept.data != nullptr ? copy(values, kept) : LAMINA_OK;
  }

  int push_tape(int repeat) {
    for (const taped* t = w_.tape; t->name != nullptr; ++t) {
      if (t->repeat == repeat && frame_bytes(*t) == 0 && (stack_.keeps || scouting_))
        LAMINA_CHECKED(forward_.read(t->name, 0, [&](const lamina_buffer& b) { return push(b); }));
    }
    return LAMINA_OK;
  }

  int pop_tape(int repeat) {
    for (const taped* t = w_.tape + count_of(w_.tape); t-- != w_.tape;) {
      if (t->repeat == repeat && frame_bytes(*t) == 0)
        LAMINA_CHECKED(reverse_.set(t->name, stack_.pop(forward_.layout(t->name))));
    }
    return LAMINA_OK;
  }

  // A field in 16 bits has its seed and its gradient in the program's type.
  lamina_buffer widened(lamina_buffer b) const {
    if (b.element_bytes == 2) b.element_bytes = w_.real_bytes;
    return b;
  }

  int load_frame(const framed& f) const {
    if (!f.is_given) return forward_.set(f.name, default_frames_[&f - w_.frames]);
    return forward_.write(f.name, 0, [&](const lamina_buffer& b) {
      return outcome_of(host_.input(host_.context, f.name, 0, step_ / f.period, &b));
    });
  }

  int push_seed(const framed& f) {
    lamina_buffer seed = widened(forward_.layout(f.name));
    LAMINA_CHECKED(stack_.push(seed));
    if (seed.data == nullptr) return LAMINA_OK;
    return forward_.read(f.name, 0, [&](const lamina_buffer& b) {
      return outcome_of(host_.seed(host_.context, f.name, 0, step_ / f.period, &b, &seed));
    });
  }

  int sweep(int64_t end, bool tapes) {
    stack_.keeps = tapes;
    while (done_ < end) {
      const int64_t count = chunk(step_after(done_), w_.backward, end - done_), first = lowest_step(done_, done_ + count);
      step_ = step_after(done_ + count - 1);
      stack_.pushed = 0;
      for (const framed* f = w_.frames; f->name != nullptr; ++f)
        if (step_ % f->period == 0) LAMINA_CHECKED(load_frame(*f));
      const int outcome = forward_.calls->advance(forward_.state, first, first + count);
      if (outcome != LAMINA_OK && outcome != LAMINA_STOPPED) return outcome;
      step_ = forward_.program->last_step(forward_.state);
      done_ = step_after(step_) + 1;
      if (outcome == LAMINA_STOPPED) end = steps_ = done_;
      LAMINA_CHECKED(push_tape(-1));
      for (const framed* f = w_.frames; f->name != nullptr; ++f)
        if (f->is_output && step_ % f->period == 0) LAMINA_CHECKED(push_seed(*f));
      if (scouting_ && stack_.pushed > stacked_per_step_) stacked_per_step_ = stack_.pushed;
    }
    return LAMINA_OK;
  }

  int take_frame(const framed& f) {
    return reverse_.read(f.adjoint, 0, [&](const lamina_buffer& b) -> int {
      const auto add = [&](const lamina_buffer& sum) {
        for_each_index(b, false, [&](const int64_t* index) { add_real(sum, index, real_at(b, index)); });
        return LAMINA_OK;
      };
      if (f.sum != nullptr) LAMINA_CHECKED(finish_.write(f.sum, 0, add));
      if (!f.is_asked) return LAMINA_OK;
      LAMINA_CHECKED(reverse_.program->check_finite(reverse_.state, f.adjoint));
      return outcome_of(host_.gradient(host_.context, f.name, 0, step_ / f.period, &b));
    });
  }

  int report_zeros(const framed& f) const {
    arena memory;
    lamina_buffer zeros = widened(forward_.layout(f.name));
    LAMINA_CHECKED(give_zeros(memory, zeros));
    return outcome_of(host_.gradient(host_.context, f.name, 0, step_ / f.period, &zeros));
  }

  int rewind(int64_t begin) {
    while (done_ > begin) {
      // A step that has a frame runs by itself.
      step_ = step_after(done_ - 1);
      int64_t count = chunk(step_, !w_.backward, done_ - begin);
      if (count > 1 && w_.frames->name != nullptr) --count;
      for (const framed* f = w_.frames + count_of(w_.frames); f-- != w_.frames;) {
        if (step_ % f->period != 0) continue;
        const lamina_buffer seed = f->is_output ? stack_.pop(widened(forward_.layout(f->name))) : lamina_buffer{};
        if (f->adjoint != nullptr) LAMINA_CHECKED(reverse_.set(f->adjoint, seed));
      }
      LAMINA_CHECKED(pop_tape(-1));
      const int64_t first = lowest_step(done_ - count, done_);
      LAMINA_CHECKED(reverse_.calls->advance(reverse_.state, first, first + count));
      done_ -= count;
      for (const framed* f = w_.frames; f->name != nullptr; ++f) {
        if (step_ % f->period != 0 || (!f->is_asked && f->sum == nullptr)) continue;
        LAMINA_CHECKED(f->adjoint != nullptr ? take_frame(*f) : report_zeros(*f));
      }
    }
    return LAMINA_OK;
  }

  // ---- Passes of repeats ----

  static lamina_buffer number_at(int64_t* number) {
    lamina_buffer b = {};
    b.data = number;
    b.element_bytes = sizeof *number;
    return b;
  }

  static int on_forward_pass(void* context, int repeat, int64_t pass, bool after) {
    gradient_run& self = *(gradient_run*)context;
    if (!after) return LAMINA_OK;
    LAMINA_CHECKED(self.push_tape(repeat));
    for (const relay* r = self.w_.relays; r->name != nullptr; ++r) {
      const auto keep = [&](const lamina_buffer& rows) { return self.push(row_of(rows, self.step_)); };
      if (r->from_row && r->repeat == repeat) LAMINA_CHECKED(self.forward_.read(r->name, 0, keep));
    }
    return self.push(number_at(&pass));
  }

  int hand_over(const relay& r) {
    return reverse_.write(r.to, 0, [&](const lamina_buffer& rows) -> int {
      const lamina_buffer row = row_of(rows, step_);
      if (r.from_row) return copy(stack_.pop(row), row);
      return reverse_.write(r.name, 0, [&](const lamina_buffer& sum) {
        const int64_t first[LAMINA_MAX_RANK] = {};
        copy({}, row);
        add_real(row, first, real_at(sum, first));
        return copy({}, sum);
      });
    });
  }

  static int on_reverse_pass(void* context, int repeat, int64_t /*pass*/, bool after) {
    gradient_run& self = *(gradient_run*)context;
    int64_t& left = self.passes_left_[repeat];
    if (after) return left == 0 ? LAMINA_STOPPED : LAMINA_OK;
    copy(self.stack_.pop(number_at(&left)), number_at(&left));
    for (const relay* r = self.w_.relays; r->name != nullptr; ++r)
      if (r->repeat == self.w_.repeats[repeat]) LAMINA_CHECKED(self.hand_over(*r));
    return self.pop_tape(self.w_.repeats[repeat]);
  }

  // ---- Seeds and gradients ----

  int take_seeds() {
    LAMINA_CHECKED(follow(from::end, forward_));
    for (const output* o = w_.outputs; o->name != nullptr; ++o) LAMINA_CHECKED(take_seed(*o));
    return reverse_.program->prepare(reverse_.state, &reverse_.setup);
  }

  int take_seed(const output& o) {
    arena memory;
    lamina_buffer seed = widened(forward_.layout(o.name, o.level));
    if (o.has_rows && !w_.backward) seed.extent[0] = steps_;
    LAMINA_CHECKED(give_zeros(memory, seed));
    LAMINA_CHECKED(forward_.read(o.name, o.level, [&](lamina_buffer b) {
      b.extent[0] = seed.extent[0];
      return outcome_of(host_.seed(host_.context, o.name, o.level, -1, &b, &seed));
    }));
    for (const run* r : {&reverse_, &finish_}) {
      for (const transfer* l = links_of(r); l->name != nullptr; ++l) {
        if (l->origin != from::seed || strcmp(l->source, o.name) != 0 || l->level != o.level) continue;
        LAMINA_CHECKED(r->write(l->name, 0, [&](const lamina_buffer& b) {
          if (!o.has_rows) return copy(seed, along(o.profile, b));
          return seed_rows(seed, b, l->ahead + (r == &finish_ ? step_after(-1) : 0), l->ahead != 0);
        }));
      }
    }
    return LAMINA_OK;
  }

  int seed_rows(const lamina_buffer& values, const lamina_buffer& rows, int64_t ahead, bool only_run) const {
    const int64_t bytes = rows.extent[1] * rows.element_bytes;
    for (int64_t row = 0; row < rows.extent[0]; ++row) {
      const int64_t step = row + ahead;
      if (step < 0 || step >= values.extent[0] || (only_run && step_after(step) >= steps_)) continue;
      memcpy(row_of(rows, row).data, row_of(values, step).data, bytes);
    }
    return LAMINA_OK;
  }

  // `sum` holds doubles.
  int add_part(const gradient_part& g, const lamina_buffer& sum) const {
    const run& holder = g.in_reverse ? reverse_ : finish_;
    LAMINA_CHECKED(holder.program->check_finite(holder.state, g.part));
    return holder.read(g.part, 0, [&](const lamina_buffer& values) {
      return holder.read(g.times != nullptr ? g.times : g.part, 0, [&](const lamina_buffer& factors) {
        for_each_index(values, false, [&](const int64_t* index) {
          int64_t own[LAMINA_MAX_RANK] = {};
          for (int i = 0; i < sum.rank; ++i) own[i] = index[g.profile.count > 0 ? g.profile.axes[i] : i];
          const double value = real_at(values, index);
          if (value != 0) add_real(sum, own, g.times != nullptr ? value * real_at(factors, index + values.rank - factors.rank) : value);
        });
        return LAMINA_OK;
      });
    });
  }

  // Moves `g` past the parts of one gradient.
  int report(const gradient_part*& g) const {
    const gradient_part& first = *g;
    lamina_buffer values = first.is_parameter ? lamina_buffer{} : widened(forward_.layout(first.name));
    lamina_buffer sum = values;
    sum.element_bytes = sizeof(double);
    arena memory;
    LAMINA_CHECKED(give_zeros(memory, sum));
    for (; g->name != nullptr && strcmp(g->name, first.name) == 0 && g->level == first.level; ++g)
      if (g->part != nullptr) LAMINA_CHECKED(add_part(*g, sum));
    if (values.element_bytes == sizeof(float)) {
      LAMINA_CHECKED(give_zeros(memory, values));
      for_each_index(sum, false, [&](const int64_t* index) { add_real(values, index, real_at(sum, index)); });
      sum = values;
    }
    return outcome_of(host_.gradient(host_.context, first.name, first.level, -1, &sum));
  }

  struct checkpoint {
    int64_t leaf;
    char* state;
  };
  static constexpr int64_t kMostCheckpoints = 1000;

  const wiring& w_;
  const lamina_gradient_host& host_;
  run &forward_, &reverse_, &finish_;
  arena memory_;
  stack stack_;
  char* tape_ = nullptr;  // Where the programs' buffers are.
  lamina_buffer *default_frames_ = nullptr, *first_rows_ = nullptr;
  checkpoint* checkpoints_ = nullptr;
  int64_t* passes_left_ = nullptr;  // For each repeat of the reverse program.
  double spare_bytes_ = 0;
  int64_t steps_ = 0, done_ = 0, step_ = 0, leaf_steps_ = 0, tape_bytes_ = 0, stacked_per_step_ = 0;
  int64_t saved_ = 0, most_saved_ = 0;
  bool scouting_ = false;
};

}  // namespace
