// What a program's scalars, sizes, regions and points come to at run time.
// Whole numbers are meaningful only for bindings that CheckBindings accepts.
#ifndef LAMINA_IR_ANALYSIS_EVALUATE_H_
#define LAMINA_IR_ANALYSIS_EVALUATE_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/bindings.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"

namespace lamina::ir {

// The values in the program's text.
Bindings DefaultBindings(const Program& program);

// An expression in parameters, spacings, origins, `dt` and `t`.
double Evaluate(Expr e, const Program& program, const Bindings& bindings,
                double t = 0);

// The same for expressions that are wanted at many times or points.
class Evaluator {
 public:
  Evaluator(const std::vector<Expr>& roots, const Program& program,
            const Bindings& bindings);

  // Stores a value for each root. `position` is needed only by PointPosition.
  void At(double t, const double* position, double* results);

 private:
  struct Operation {
    Op op;
    int result;
    std::array<int, 3> operands;
  };
  // The first are the position and `t`.
  std::vector<double> values_ = std::vector<double>(kMaxAxes + 1);
  std::vector<Operation> operations_;
  std::vector<int> roots_;
  int axes_ = 0;
};

// An index in parameters. A result beyond 2^62 either way stops there.
int64_t EvaluateIndex(const Index& index, const Program& program,
                      const Bindings& bindings);

// constant + the sum of coefficients[k] * variable k.
struct AffineForm {
  int64_t constant = 0;
  std::vector<int64_t> coefficients = {};
};

// An index that is affine in `variables`, with its parameters evaluated.
AffineForm Linearize(const Index& index,
                     const std::vector<std::string>& variables,
                     const Program& program, const Bindings& bindings);

// The `at` of `points`, points by axes. Call it again after changing a
// parameter or a spacing; it does not read `bindings.coordinates`.
std::vector<double> PointCoordinates(const PointSet& points,
                                     const Program& program,
                                     const Bindings& bindings);

// Its `at` for each step: steps by points by axes.
std::vector<double> PointPath(const PointSet& points, const Program& program,
                              const Bindings& bindings);

// Points by axes. Beyond the ends of its path, a set that moves stands still.
std::span<const double> PositionsAt(int points, int64_t step,
                                    const Bindings& bindings);

// Every place that the set is at: its path, or else its coordinates.
const std::vector<double>& AllPositions(int points, const Bindings& bindings);

// Stores the default `value` of that set at one step, for each of its points.
void EvaluateAtPoints(Evaluator& value, int points, int64_t step,
                      const Program& program, const Bindings& bindings,
                      double* results);

// The indices begin <= i < end.
struct Interval {
  int64_t begin = 0;
  int64_t end = 1;
  int64_t size() const { return end - begin; }
  bool operator==(const Interval&) const = default;
};
// An axis that the grid lacks is [0, 1).
using GridBox = std::array<Interval, kMaxAxes>;

inline bool IsEmpty(const GridBox& box) {
  return box[0].size() == 0 || box[1].size() == 0 || box[2].size() == 0;
}

// The cells of padding before and after the shape.
std::array<int64_t, 2> Padding(int axis, const Program& program,
                               const Bindings& bindings);
int64_t PaddedSize(int axis, const Program& program, const Bindings& bindings);

// The named region's indices in the padded grid, with 0 <= begin <= end <= size
// on each axis. The empty name gives the whole grid.
GridBox RegionBox(std::string_view region, const Program& program,
                  const Bindings& bindings);

inline bool IsInAny(const std::array<int64_t, kMaxAxes>& index,
                    const std::vector<GridBox>& boxes) {
  return std::ranges::any_of(boxes, [&](const GridBox& box) {
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      if (index[axis] < box[axis].begin || index[axis] >= box[axis].end)
        return false;
    }
    return true;
  });
}
// The boxes of the field's regions, or the whole grid.
std::vector<GridBox> StoredBoxes(const Field& field, const Program& program,
                                 const Bindings& bindings);

std::vector<int64_t> ArrayShape(const Array& array, const Program& program,
                                const Bindings& bindings);

// The nest that gives `array` its default value.
Nest DefaultNest(const Array& array);

}  // namespace lamina::ir

#endif  // LAMINA_IR_ANALYSIS_EVALUATE_H_
