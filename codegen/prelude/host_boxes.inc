// Boxes of grid indices.
struct box {
  i64 begin[3];
  i64 end[3];
};
constexpr box kWholeGrid = {{-kUnbounded, -kUnbounded, -kUnbounded}, {kUnbounded, kUnbounded, kUnbounded}};

// Rows of adjacent elements in memory. The strides are in bytes.
struct strided_box {
  char* data;
  i64 extent[3];
  i64 stride[2];
};

inline bool is_empty(const box& b) { return b.begin[0] >= b.end[0] || b.begin[1] >= b.end[1] || b.begin[2] >= b.end[2]; }

inline box meet(box a, const box& b) {
  for (int i = 0; i < 3; ++i) a.begin[i] = imax(a.begin[i], b.begin[i]), a.end[i] = imin(a.end[i], b.end[i]);
  return a;
}

inline box shrunk(const box& b, i64 x, i64 y) { return {{b.begin[0] + x, b.begin[1] + y, b.begin[2]}, {b.end[0] - x, b.end[1] - y, b.end[2]}}; }

// Calls `run` with disjoint boxes that cover what the holes leave of `b`.
template <typename Run>
int each_piece(box b, const box* holes, int count, const Run& run) {
  if (is_empty(b)) return LAMINA_OK;
  if (count == 0) return run(b);
  const box hole = meet(b, *holes);
  if (is_empty(hole)) return each_piece(b, holes + 1, count - 1, run);
  for (int i = 0; i < 3; ++i) {
    box before = b, after = b;
    before.end[i] = b.begin[i] = hole.begin[i];
    after.begin[i] = b.end[i] = hole.end[i];
    if (const int result = each_piece(before, holes + 1, count - 1, run)) return result;
    if (const int result = each_piece(after, holes + 1, count - 1, run)) return result;
  }
  return LAMINA_OK;
}
