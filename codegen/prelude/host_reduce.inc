// Ends a reduction: combines the totals from `begin` up to `end`, and records
// the result for this step.
template <typename Real>
int finish_reduction(state& s, lamina_reduction op, int totals_buffer, i64 begin, i64 end, int record_buffer, double& result) {
  const i64 count = imax(end - begin, 0);
  double* const totals = (double*)__builtin_malloc(count * sizeof(double) + 1);
  if (totals == nullptr) return LAMINA_NO_MEMORY;
  const int failed = download(s.host, totals, (double*)s.address(totals_buffer, 0) + begin, count * sizeof(double));
  result = op == LAMINA_SUM ? 0 : op == LAMINA_MIN ? __builtin_inf() : -__builtin_inf();
  for (i64 i = 0; i < count && !failed; ++i) {
    const double next = totals[i];
    result = op == LAMINA_SUM || next != next ? result + next : op == LAMINA_MIN ? lamina_min(result, next) : lamina_max(result, next);
  }
  __builtin_free(totals);
  if (failed || (kDistributed && s.host.reduce(s.host.context, &result, 1, op))) return LAMINA_HOST_FAILED;
  const Real rounded = Real(result);
  result = rounded;
  return upload(s.host, (Real*)s.address(record_buffer, 0) + s.v.step_index, &rounded, sizeof rounded);
}
