#include "ir/analysis/integer_system.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "absl/numeric/int128.h"

namespace lamina::ir {
namespace {

using Row = IntegerSystem::Row;

constexpr size_t kMaxNewRows = 1024;
constexpr int64_t kMaxEntry = int64_t{1} << 62;

// p*a + q*b, if it fits.
std::optional<int64_t> Combine(int64_t p, int64_t a, int64_t q, int64_t b) {
  const absl::int128 sum = absl::int128(p) * a + absl::int128(q) * b;
  if (sum > kMaxEntry || sum < -kMaxEntry) return std::nullopt;
  return static_cast<int64_t>(sum);
}

// The unknown with the smallest coefficient other than zero; 0 if there is
// none.
size_t Pivot(const Row& row) {
  size_t pivot = 0;
  for (size_t i = 1; i < row.size(); ++i) {
    if (row[i] == 0) continue;
    if (pivot == 0 || std::abs(row[i]) < std::abs(row[pivot])) pivot = i;
  }
  return pivot;
}

// Subtracts a multiple of one column from another, which is a change of
// unknowns that keeps them whole. False on overflow.
bool SubtractColumn(size_t from, int64_t multiple, size_t column,
                    IntegerSystem& system) {
  for (std::vector<Row>* rows : {&system.zero, &system.not_negative}) {
    for (Row& row : *rows) {
      const auto entry = Combine(1, row[from], -multiple, row[column]);
      if (!entry) return false;
      row[from] = *entry;
    }
  }
  return true;
}

// Removes the equations by Euclid's algorithm on their coefficients. Returns
// the answer if that settles it.
std::optional<bool> SolveEquations(IntegerSystem& system) {
  while (!system.zero.empty()) {
    Row& equation = system.zero.back();
    const size_t pivot = Pivot(equation);
    if (pivot == 0) {
      if (equation[0] != 0) return false;
      system.zero.pop_back();
      continue;
    }
    for (size_t i = 0; i < equation.size(); ++i) {
      const int64_t multiple = equation[i] / equation[pivot];
      if (i == pivot || multiple == 0) continue;
      if (!SubtractColumn(i, multiple, pivot, system)) return true;
    }
    if (Pivot(equation) != pivot) continue;
    // Only the pivot is left, with a remainder smaller than its coefficient.
    if (equation[0] != 0) return false;
    SubtractColumn(pivot, 1, pivot, system);
  }
  return std::nullopt;
}

// Divides rows by their common factors, rounding the constants down, and keeps
// the tightest of those that are parallel. False if a row cannot hold.
bool Tighten(std::vector<Row>& rows) {
  std::map<Row, int64_t> constants;
  for (Row& row : rows) {
    const int64_t constant = std::exchange(row[0], 0);
    int64_t factor = 0;
    for (const int64_t entry : row) factor = std::gcd(factor, entry);
    if (factor == 0) {
      if (constant < 0) return false;
      continue;
    }
    for (int64_t& entry : row) entry /= factor;
    const int64_t rounded = constant / factor - (constant % factor < 0 ? 1 : 0);
    int64_t& kept =
        constants.try_emplace(std::move(row), rounded).first->second;
    kept = std::min(kept, rounded);
  }
  rows.clear();
  for (const auto& [row, constant] : constants) {
    rows.push_back(row);
    rows.back()[0] = constant;
  }
  return true;
}

// The unknown whose elimination makes the fewest rows, among those for which it
// loses nothing, if there are any.
size_t NextUnknown(const std::vector<Row>& rows) {
  size_t best = 0;
  std::pair<bool, int64_t> best_cost;
  for (size_t i = 1; i < rows[0].size(); ++i) {
    int64_t lower = 0;
    int64_t upper = 0;
    for (const Row& row : rows) {
      lower += row[i] > 0 ? 1 : 0;
      upper += row[i] < 0 ? 1 : 0;
    }
    if (lower + upper == 0) continue;
    const bool lossy =
        std::ranges::any_of(rows, [i](const Row& r) { return r[i] > 1; }) &&
        std::ranges::any_of(rows, [i](const Row& r) { return r[i] < -1; });
    const std::pair cost(lossy, lower * upper);
    if (best == 0 || cost < best_cost) {
      best = i;
      best_cost = cost;
    }
  }
  return best;
}

// What a lower and an upper bound on `unknown` say about the other unknowns.
std::optional<Row> Cancel(const Row& lower, const Row& upper, size_t unknown) {
  Row row(lower.size());
  for (size_t i = 0; i < row.size(); ++i) {
    const auto entry =
        Combine(-upper[unknown], lower[i], lower[unknown], upper[i]);
    if (!entry) return std::nullopt;
    row[i] = *entry;
  }
  return row;
}

// Leaving a row out only admits more solutions, so the limits are safe.
std::vector<Row> Eliminate(const std::vector<Row>& rows, size_t unknown) {
  std::vector<Row> result;
  for (const Row& lower : rows) {
    if (lower[unknown] == 0) result.push_back(lower);
    if (lower[unknown] <= 0) continue;
    for (const Row& upper : rows) {
      if (upper[unknown] >= 0 || result.size() >= kMaxNewRows) continue;
      if (auto row = Cancel(lower, upper, unknown)) {
        result.push_back(*std::move(row));
      }
    }
  }
  return result;
}

}  // namespace

bool MayHaveSolution(IntegerSystem system) {
  if (const std::optional<bool> answer = SolveEquations(system)) return *answer;
  std::vector<Row> rows = std::move(system.not_negative);
  while (Tighten(rows)) {
    if (rows.empty()) return true;
    rows = Eliminate(rows, NextUnknown(rows));
  }
  return false;
}

}  // namespace lamina::ir
