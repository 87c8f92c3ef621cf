// One field, array or table, with all its time levels.
struct storage {
  const char* name;  // Null if it is the program's own.
  int slots;
  i64 origin;  // Elements before the one at index zero.
  i64 elements;
  lamina_buffer view;
  void* memory[9];
  unsigned long long exponents;  // Their bits, in 8 bytes of values.

  i64 bytes() const { return imax(elements, 1) * view.element_bytes; }
};

struct state {
  lamina_host host;
  values v;
  storage buffers[kBufferCount];
  i64 steps_run;  // The time levels rotate by one slot at each step.
  int threads;
  char* scratch;
  i64 scratch_bytes;  // For each thread.
  double seconds[kKernelCount];

  void* address(int buffer, int level) const {
    const storage& b = buffers[buffer];
    return (char*)b.memory[floor_mod(steps_run + level, b.slots)] + b.origin * b.view.element_bytes;
  }
};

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

// Fills the tables of samples and weights around each point, along one axis.
// It works in double, so that every precision picks the same cell.
template <typename Real>
int locate_points(state& s, const lamina_setup& setup, int points, int axes, int axis, bool staggered, int taps,
                  beyond rule, int index_buffer, int weight_buffer) {
  const i64 count = setup.point_counts[points] * taps;
  const i64 size = setup.shape[axis];
  if (count == 0) return LAMINA_OK;
  Real* const weights = (Real*)__builtin_malloc(count * (sizeof(Real) + sizeof(int)));
  if (weights == nullptr) return LAMINA_NO_MEMORY;
  int* const indices = (int*)(weights + count);
  int result = LAMINA_OK;
  for (i64 i = 0; i < count; ++i) {
    const double cells = (setup.coordinates[points][i / taps * axes + axis] - setup.origin[axis]) / setup.spacing[axis];
    if (!(cells >= -0.5 && cells <= size + 0.5)) {
      result = LAMINA_BAD_ARGUMENT;
      break;
    }
    const double place = cells - (staggered ? 0.5 : 0);
    const i64 tap = i64(__builtin_floor(place)) + 1 - taps / 2 + i % taps;
    const i64 nearest = imin(imax(tap, 0), size - 1);
    indices[i] = int(rule == keep ? tap : rule == skip ? nearest : floor_mod(tap, size));
    weights[i] = rule == skip && tap != nearest ? 0 : Real(tap_weight(tap - place, taps));
  }
  if (result == LAMINA_OK) result = upload(s.host, s.address(index_buffer, 0), indices, count * sizeof(int));
  if (result == LAMINA_OK) result = upload(s.host, s.address(weight_buffer, 0), weights, count * sizeof(Real));
  __builtin_free(weights);
  return result;
}

#undef LAMINA_TRY
#define LAMINA_TRY(call) \
  if (const int result = (call)) return result
