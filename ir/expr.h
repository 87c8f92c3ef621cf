// Real-valued expressions: immutable and hash-consed, so equal expressions are
// one node and a program is a DAG. Traverse them with ir/traverse.h.
#ifndef LAMINA_IR_EXPR_H_
#define LAMINA_IR_EXPR_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/index.h"
#include "ir/stencil.h"

namespace lamina::ir {

inline constexpr int kMaxAxes = 3;
// The names of the grid's indices, as they appear in subscripts.
inline constexpr std::array<std::string_view, kMaxAxes> kAxisNames = {"x", "y",
                                                                      "z"};
using Offset = std::array<int, kMaxAxes>;

enum class Op {
  kConstant,  // value()
  kSymbol,    // name(): a parameter, `dt`, `t`, `h_x`, or a named scalar.
  // The place subscripts()[0] + value() on axis(): its coordinate, or if it has
  // a name(), its depth into the padding.
  kCoordinate,
  kIndexValue,  // subscripts()[0] as a real.
  kRead,        // name()[subscripts()] at time level n + level().
  kStencil,     // stencil() applied to operand(0).
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kPower,
  kNegate,
  kSin,
  kCos,
  kTan,
  kExp,
  kLog,
  kSqrt,
  kTanh,
  kAbs,
  kMin,  // b < a ? b : a
  kMax,  // a < b ? b : a
  // Comparisons give 1 or 0.
  kLess,
  kLessEqual,
  kEqual,
  kNotEqual,
  kSelect,  // operand(0) != 0 ? operand(1) : operand(2)
  // The rest appear only in statements.
  kAlignedRead,  // operand(0), a read whose lanes are one aligned vector.
  kSlice,  // Lanes from value() on, of operand(0) followed by operand(1). If
           // level() is not 0, they overlap, and start that many lanes apart.
};

// How compiled code may round an operation. The interpreter has no choice.
enum class Rounding {
  kFree,       // It may be rearranged, fused or approximated.
  kAsWritten,  // Once, to the type of its stage.
  kFloat64,    // Once, to float64, in which its operands are taken too.
};

struct Node;

class Expr {
 public:
  Expr();  // Zero.
  explicit Expr(const Node* node) : node_(node) {}

  Op op() const;
  double value() const;
  const std::string& name() const;
  int level() const;
  int axis() const;
  const std::vector<Index>& subscripts() const;
  const Stencil& stencil() const;
  const std::vector<Expr>& operands() const;
  Expr operand(int i) const { return operands()[i]; }
  Rounding rounding() const;
  bool IsFree() const { return rounding() == Rounding::kFree; }

  // For a read or coordinate on the grid: the subscripts' constant parts.
  Offset offset() const;
  bool IsConstant() const { return op() == Op::kConstant; }
  bool Is(double constant) const { return IsConstant() && value() == constant; }
  // The longest path to a leaf, which bounds any recursion over the node.
  int depth() const;
  // A hash of the structure that is the same in every run.
  uint64_t fingerprint() const;

  bool operator==(const Expr&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, Expr e) {
    return H::combine(std::move(state), e.node_);
  }

 private:
  const Node* node_;
};

// Lets the standard containers, which compile faster than Abseil's, hold Exprs.
struct ExprHash {
  size_t operator()(Expr e) const { return e.fingerprint(); }
};

Expr Constant(double value);
Expr Symbol(std::string_view name);
// The position of the current sample plus `offset` cells, and half a cell more
// if `half`.
Expr Coordinate(int axis, bool half, int offset = 0);
// Likewise `pad_x`, from 0 to 1.
Expr PadDepth(int axis, bool half, int offset = 0);
inline bool IsPadDepth(Expr e) {
  return e.op() == Op::kCoordinate && !e.name().empty();
}
Expr IndexValue(const Index& index);
Expr Read(std::string_view name, int level, std::vector<Index> subscripts);
// `name[x + offset[0], ...]` on a grid of `axes` axes.
Expr GridRead(std::string_view name, int level, int axes, Offset offset = {});
Expr Apply(Stencil stencil, Expr operand);
Expr Slice(Expr low, Expr high, int first_lane, int apart = 0);

// Any operation from kAdd to kAlignedRead. Folds constants, and the identities
// of 0 and 1, with `0*a = 0` and `0/a = 0` whatever `a` is. It never reorders.
Expr Make(Op op, std::vector<Expr> operands);

// The same, rounded as `model` is.
Expr MakeLike(Expr model, Op op, std::vector<Expr> operands);

// `e` with other operands or subscripts, folded as by Make.
Expr WithOperands(Expr e, std::vector<Expr> operands);
Expr WithSubscripts(Expr e, std::vector<Index> subscripts);
// Changes `e` alone, and not its operands. A leaf is always free.
Expr WithRounding(Expr e, Rounding rounding);

inline Expr operator+(Expr a, Expr b) { return Make(Op::kAdd, {a, b}); }
inline Expr operator-(Expr a, Expr b) { return Make(Op::kSubtract, {a, b}); }
inline Expr operator*(Expr a, Expr b) { return Make(Op::kMultiply, {a, b}); }
inline Expr operator/(Expr a, Expr b) { return Make(Op::kDivide, {a, b}); }
inline Expr operator-(Expr a) { return Make(Op::kNegate, {a}); }

// Built-in scalars. A name with a dot cannot clash with a user's.
Expr Spacing(int axis);  // h_x
Expr Origin(int axis);   // origin.x
Expr TimeStep();         // dt
Expr Time();             // t

// A kernel takes a scalar whose name ends thus as a float64, and any other in
// the type of its stage.
inline constexpr std::string_view kFloat64Suffix = ".float64";

// The latest value of a reduction, as a symbol.
Expr Reduced(std::string_view name);
bool IsReduced(Expr e);
// This step's value of a series, as a symbol.
Expr Tabulated(std::string_view name);
bool IsTabulated(Expr e);
// Whether `e` is a symbol that changes as a run goes on.
inline bool ChangesWithTime(Expr e) {
  return e == Time() || IsReduced(e) || IsTabulated(e);
}
// In the default of points or of an attribute: where the point is, as a symbol.
Expr PointPosition(int axis);

// The source's name for a function from kSin to kMax; empty for other ops.
std::string_view FunctionName(Op op);

}  // namespace lamina::ir

#endif  // LAMINA_IR_EXPR_H_
