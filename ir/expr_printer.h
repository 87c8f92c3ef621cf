// The part of ir/print.h that prints expressions.
#ifndef LAMINA_IR_EXPR_PRINTER_H_
#define LAMINA_IR_EXPR_PRINTER_H_

#include <bitset>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "ir/expr.h"
#include "ir/field_summary.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/traverse.h"

namespace lamina::ir {

// The shortest text that reads back as `value`.
std::string NumberSource(double value);
// ".forward", ".backward.backward", or nothing for level 0.
std::string LevelSource(int level);
// "(a, b)", or "(a,)".
std::string TupleSource(const std::vector<std::string>& items);
std::string LayoutSource(const Layout& layout);

// Prints a group of expressions. Where it knows the location that one is
// evaluated at, it spells out whatever placing the text there would change:
// `u[x, y]` for a read that is not averaged, and `shift=` for such a stencil.
class ExprPrinter {
 public:
  struct Root {
    Expr value;
    std::optional<Lattice> location = {};
  };

  ExprPrinter(const Program& program, const std::vector<Root>& roots);

  // If a root is too long or too deep for one line, names subexpressions and
  // returns their `let` lines. Print() uses those names from then on.
  std::vector<std::string> NameParts(
      const std::function<std::string()>& fresh_name);

  // `e` is a root.
  std::string Print(Expr e,
                    size_t limit = std::numeric_limits<size_t>::max()) const;

 private:
  enum class Precedence { kComparison, kSum, kProduct, kSign, kPower, kAtom };
  struct Facts {
    FieldSummary fields;
    bool has_undeclared = false;
    // Bit a of a position in the set means half cells on axis a.
    std::bitset<1 << kMaxAxes> locations;
    bool needs_shift = false;
    int uses = 0;
    std::string name;
  };
  struct Text {
    std::string text;
    size_t limit;
  };

  void Summarize(Expr e);
  void PassLocationsDown(Expr e);
  Precedence PrecedenceOf(Expr e) const;
  double CoordinateOffset(Expr e) const;
  std::string Leaf(Expr e) const;
  std::string ReadSource(Expr e) const;
  std::string StencilSuffix(Expr e) const;
  void Emit(Expr e, Precedence least, Text& out) const;
  void EmitOperation(Expr e, Text& out) const;

  const Program& program_;
  std::vector<Expr> roots_;
  std::vector<Expr> order_;
  ExprMap<Facts> facts_;
};

}  // namespace lamina::ir

#endif  // LAMINA_IR_EXPR_PRINTER_H_
