// What becomes of a point's tap beyond the domain.
enum beyond { keep, skip, wrap };

inline double bessel_i0(double x) {
  double total = 1, term = 1;
  for (int k = 1; k < 24; ++k) total += term *= x * x / (4.0 * k * k);
  return total;
}

// The weight of a sample `distance` cells from a point: linear on 2 taps, or a
// sinc under a Kaiser window on 8.
inline double tap_weight(double distance, int taps) {
  if (taps == 2) return 1 - lamina_abs(distance);
  if (distance == __builtin_floor(distance)) return distance == 0;
  const double angle = 3.14159265358979323846 * distance;
  return lamina_sin(angle) / angle * bessel_i0(4.14 * lamina_sqrt(1 - distance * distance / 16)) / bessel_i0(4.14);
}

struct point_table {
  int points, axes, axis;
  bool staggered;
  int taps;
  beyond rule;
  int mirrors[2];  // The sign of each side's, or 0.
  int index_buffer, weight_buffer;
};

// A point acts together with its images in the mirrors. Gives the sample that
// the tap's weight goes to.
inline i64 fold_tap(const point_table& t, i64 tap, i64 size, double& weight) {
  const int side = 2 * tap >= size;
  const i64 image = 2 * side * (size - 1) - tap - t.staggered;
  if (image == tap) weight *= 1 + t.mirrors[side];
  if (t.mirrors[side] == 0 || (side == 0 ? image <= tap : image >= tap)) return tap;
  weight *= t.mirrors[side];
  return image;
}

// Fills the tables of samples and weights around each point, along one axis. A
// tap that another process holds has no weight here. It works in double, so
// that every precision picks the same cell.
template <typename Real>
int locate_points(state& s, const lamina_setup& setup, const point_table& t) {
  const i64 count = setup.point_counts[t.points] * t.taps;
  const grid_axis& g = s.axes[t.axis];
  if (count == 0) return LAMINA_OK;
  Real* const weights = (Real*)__builtin_malloc(count * (sizeof(Real) + sizeof(int)));
  if (weights == nullptr) return LAMINA_NO_MEMORY;
  int* const indices = (int*)(weights + count);
  const i64 lowest = t.rule == keep && g.holds(0) ? -t.taps : 0;
  const i64 highest = g.size - 1 + (t.rule == keep && g.holds(1) ? t.taps : 0);
  int result = LAMINA_OK;
  for (i64 point = 0; point < count / t.taps; ++point) {
    const double cells = (setup.coordinates[t.points][point * t.axes + t.axis] - setup.origin[t.axis]) / setup.spacing[t.axis];
    if (!(cells + g.pad[0] >= -0.5 && cells + g.pad[0] <= g.whole + 0.5)) {
      result = LAMINA_BAD_ARGUMENT;
      break;
    }
    const double place = cells - (t.staggered ? 0.5 : 0);
    const i64 first = i64(__builtin_floor(place)) + 1 - t.taps / 2 + g.pad[0];
    double sums[8] = {};
    for (int k = 0; k < t.taps; ++k) {
      double weight = tap_weight(first - g.pad[0] + k - place, t.taps);
      const i64 landing = fold_tap(t, first + k, g.whole, weight) - first;
      if (landing >= 0 && landing < t.taps) sums[landing] += weight;
    }
    for (int k = 0; k < t.taps; ++k) {
      const i64 tap = (t.rule == wrap ? floor_mod(first + k, g.whole) : first + k) - g.offset;
      const i64 nearest = imin(imax(tap, lowest), highest);
      indices[point * t.taps + k] = int(nearest);
      weights[point * t.taps + k] = tap == nearest ? Real(sums[k]) : 0;
    }
  }
  if (result == LAMINA_OK) result = upload(s.host, s.address(t.index_buffer, 0), indices, count * sizeof(int));
  if (result == LAMINA_OK) result = upload(s.host, s.address(t.weight_buffer, 0), weights, count * sizeof(Real));
  __builtin_free(weights);
  return result;
}
