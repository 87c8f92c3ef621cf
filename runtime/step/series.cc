// Gives each step its values of the series.
#include <stdint.h>

#include "runtime/lamina_abi.h"
#include "runtime/step/state.h"
#include "runtime/step/table.h"

namespace lamina::step {

int LoadSeries(State& s, int64_t first, int64_t last) {
  const Span all = s.header.series;
  if (all.begin == all.end) return LAMINA_OK;
  const int real_bytes = s.storage[all.begin].view.element_bytes;
  const int64_t bytes = (last - first) * real_bytes;
  if (Reserve(s.series, bytes * (all.end - all.begin)) == nullptr)
    return LAMINA_NO_MEMORY;
  s.first_row = first;
  s.rows = last - first;
  for (int i = all.begin; i < all.end; ++i)
    LAMINA_TRY(Download(s, s.series.data + (i - all.begin) * bytes,
                        s.Address(i) + first * real_bytes, bytes));
  return LAMINA_OK;
}

void SetSeriesValues(const State& s, Value* values) {
  const Span all = s.header.series;
  const int64_t row = values[kStepIndex].integer - s.first_row;
  for (int i = all.begin; i < all.end; ++i)
    values[s.table->buffers[i].row_value].real =
        RealAt(s.series.data, s.storage[i].view.element_bytes,
               (i - all.begin) * s.rows + row);
}

}  // namespace lamina::step
