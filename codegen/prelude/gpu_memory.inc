template <typename T>
LAMINA_INLINE T lamina_load(const T* p) {
  lamina_note_load(p, sizeof(T));
  return *p;
}

template <typename V, typename T>
LAMINA_INLINE V load(const T* p, i64 first = 0, i64 last = lanes_of<V>) {
  lamina_note_load(p + imax(first, 0), (imin(last, lanes_of<V>) - imax(first, 0)) * sizeof(T));
  return gather<V>(p, 1, first, last);
}

template <typename V, typename T>
LAMINA_INLINE void store(T* p, V v, i64 first = 0, i64 last = lanes_of<V>) { scatter(p, 1, v, first, last); }

// One instruction, if every lane is in use.
template <typename V, typename T>
LAMINA_INLINE V load_aligned(const T* p, int first = 0, int last = lanes_of<V>) {
  if (first > 0 || last < lanes_of<V>) return load<V>(p, first, last);
  lamina_note_load(p, sizeof(V));
  lamina_check_access(p, sizeof(V));
  return *reinterpret_cast<const V*>(p);
}

template <typename V, typename T>
LAMINA_INLINE void store_aligned(T* p, V v, int first = 0, int last = lanes_of<V>) {
  if (first > 0 || last < lanes_of<V>) return scatter(p, 1, v, first, last);
  lamina_check_access(p, sizeof(V));
  *reinterpret_cast<V*>(p) = v;
}

template <typename V, typename T>
LAMINA_INLINE void copy_async(T* to, int to_stride, const T* from, i64 from_stride, int first = 0, int last = lanes_of<V>) {
  LAMINA_EACH_LANE(V) {
    if (first <= i && i < last) lamina_copy_async<sizeof(T)>(to + i * to_stride, from + i * from_stride);
  }
}

template <typename V, typename T>
LAMINA_INLINE void copy_async_aligned(T* to, const T* from, int first = 0, int last = lanes_of<V>) {
  if (first > 0 || last < lanes_of<V>) return copy_async<V>(to, 1, from, 1, first, last);
  lamina_copy_async<sizeof(V)>(to, from);
}
