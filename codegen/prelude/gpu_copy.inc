// Copies `count` elements, `length` to a row and `rows` rows to a plane. With nothing to copy from, it stores zeros.
LAMINA_INLINE void copy_box(char* to, i64 to_plane, i64 to_row, const char* from, i64 from_plane, i64 from_row, i64 count, i64 rows, i64 length,
                            int element_bytes) {
  const i64 i = i64{lamina_block_x()} * 256 + lamina_thread_x();
  if (i >= count) return;
  const i64 plane = i / length / rows, row = i / length % rows, along = i % length * element_bytes;
  const i64 source = plane * from_plane + row * from_row + along;
  to += plane * to_plane + row * to_row + along;
  if (element_bytes == 2) *(unsigned short*)to = from ? *(const unsigned short*)(from + source) : 0;
  if (element_bytes == 4) *(float*)to = from ? *(const float*)(from + source) : 0;
  if (element_bytes == 8) *(double*)to = from ? *(const double*)(from + source) : 0;
}
