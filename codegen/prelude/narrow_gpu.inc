// Whole vectors of 16-bit floats, packed into one access.
template <typename V, int kExponentBits>
LAMINA_INLINE V load_aligned(const half_float<kExponentBits>* p, int first = 0, int last = lanes_of<V>) {
  typedef vector<half_float<kExponentBits>, lanes_of<V>> packed;
  if (first > 0 || last < lanes_of<V>) return gather<V>(p, 1, first, last);
  lamina_check_access(p, sizeof(packed));
  const packed halves = *reinterpret_cast<const packed*>(p);
  return gather<V>(halves.lane, 1);
}

template <typename V, int kExponentBits>
LAMINA_INLINE void store_aligned(half_float<kExponentBits>* p, V v, int first = 0, int last = lanes_of<V>) {
  typedef vector<half_float<kExponentBits>, lanes_of<V>> packed;
  if (first > 0 || last < lanes_of<V>) return scatter(p, 1, v, first, last);
  lamina_check_access(p, sizeof(packed));
  packed halves;
  scatter(halves.lane, 1, v);
  *reinterpret_cast<packed*>(p) = halves;
}

// The hardware's 16-bit addition would round the term before adding it. This
// swaps the whole word that holds the value, starting from a guess of zero.
template <int kExponentBits, typename T>
LAMINA_INLINE void lamina_atomic_add(half_float<kExponentBits>* sum, T term) {
  const int place = (unsigned long long)sum & 2;
  unsigned* const word = (unsigned*)((char*)sum - place);
  lamina_check_access(word, sizeof(unsigned));
  for (unsigned expected = 0;;) {
    half_float<kExponentBits> old;
    old.bits = expected >> 8 * place;
    const unsigned change = old.bits ^ half_float<kExponentBits>(T(old) + term).bits;
#ifdef LAMINA_EMULATE
    const unsigned found = __sync_val_compare_and_swap(word, expected, expected ^ change << 8 * place);
#else
    const unsigned found = atomicCAS(word, expected, expected ^ change << 8 * place);
#endif
    if (found == expected) return;
    expected = found;
  }
}
