#include "ir/expr_printer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <limits>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ir/accesses.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/spellings.h"
#include "ir/stencil.h"
#include "ir/traverse.h"

namespace lamina::ir {
namespace {

constexpr size_t kLongestPlainLine = 6000;
// Well inside the nesting that the parser takes.
constexpr int kDeepestPlainLine = 64;

int Code(const Lattice& lattice) {
  return (lattice[0] ? 1 : 0) | (lattice[1] ? 2 : 0) | (lattice[2] ? 4 : 0);
}

std::string_view InfixOperator(Op op) {
  switch (op) {
    case Op::kAdd:
      return " + ";
    case Op::kSubtract:
      return " - ";
    case Op::kMultiply:
      return "*";
    case Op::kDivide:
      return "/";
    case Op::kPower:
      return "**";
    case Op::kLess:
      return " < ";
    case Op::kLessEqual:
      return " <= ";
    case Op::kEqual:
      return " == ";
    case Op::kNotEqual:
      return " != ";
    default:
      return "";
  }
}

std::string_view CallName(Expr e) {
  switch (e.op()) {
    case Op::kStencil:
      return e.stencil().order ? "interp" : "stencil";
    case Op::kSelect:
      return "where";
    case Op::kAlignedRead:
      return "aligned";
    case Op::kSlice:
      return "slice";
    default:
      return FunctionName(e.op());
  }
}

// An array's default calls the subscripts "dim.0", ... `i0`, ...
std::string IndexSource(const Index& index) {
  return absl::StrReplaceAll(ToString(index), {{"dim.", "i"}});
}

std::string ListSource(const std::vector<double>& values) {
  const auto append = [](std::string* text, double value) {
    *text += NumberSource(value);
  };
  return absl::StrCat("[", absl::StrJoin(values, ", ", append), "]");
}

// Whether the stencil's weights follow from the location that it is placed at.
bool FollowsLocation(const Stencil& stencil) {
  return stencil.order && !stencil.spelling.shift &&
         stencil.spelling.side == Stencil::Spelling::Side::kCenter;
}

}  // namespace

std::string NumberSource(double value) {
  if (std::abs(value) < 1e15 && value == std::trunc(value)) {
    return absl::StrCat(static_cast<int64_t>(value));
  }
  std::array<char, 32> text;
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string LevelSource(int level) {
  std::string text;
  for (int i = 0; i < std::abs(level); ++i) {
    text += level > 0 ? ".forward" : ".backward";
  }
  return text;
}

std::string TupleSource(const std::vector<std::string>& items) {
  return absl::StrCat("(", absl::StrJoin(items, ", "),
                      items.size() == 1 ? ",)" : ")");
}

std::string LayoutSource(const Layout& layout) {
  if (layout.kind != Layout::Kind::kStrides) {
    return std::string(kLayoutNames[static_cast<int>(layout.kind)]);
  }
  std::vector<std::string> strides;
  strides.reserve(layout.strides.size());
  for (const int64_t stride : layout.strides) {
    strides.push_back(absl::StrCat(stride));
  }
  return TupleSource(strides);
}

ExprPrinter::ExprPrinter(const Program& program, const std::vector<Root>& roots)
    : program_(program) {
  for (const Root& root : roots) {
    roots_.push_back(root.value);
    Facts& facts = facts_[root.value];
    ++facts.uses;
    if (root.location) facts.locations.set(Code(*root.location));
  }
  order_ = PostOrder(roots_);
  for (const Expr e : order_) Summarize(e);
  for (const Expr e : std::views::reverse(order_)) PassLocationsDown(e);
}

void ExprPrinter::Summarize(Expr e) {
  Facts& facts = facts_[e];
  if (e.op() == Op::kRead && !e.subscripts().empty()) {
    const Field* field = Find(program_.fields, e.name());
    facts.has_undeclared = field == nullptr;
    facts.fields = FieldSummary(
        field ? *field : Field{.space_order = program_.grid.space_order});
  }
  for (const Expr operand : e.operands()) {
    Facts& inner = facts_[operand];
    ++inner.uses;
    facts.fields.Append(inner.fields);
    facts.has_undeclared |= inner.has_undeclared;
  }
  if (e.op() == Op::kStencil && e.stencil().order) {
    facts.fields.Enclose(e.axis());
  }
}

void ExprPrinter::PassLocationsDown(Expr e) {
  Facts& facts = facts_[e];
  if (e.op() != Op::kStencil) {
    for (const Expr operand : e.operands()) {
      facts_[operand].locations |= facts.locations;
    }
    return;
  }
  // The lattice of a temporary is not known here.
  if (facts.has_undeclared) return;
  const Stencil& stencil = e.stencil();
  Facts& inner = facts_[e.operand(0)];
  const int bit = 1 << stencil.axis;
  for (int code = 0; code < facts.locations.size(); ++code) {
    if (!facts.locations[code]) continue;
    const bool half = (code & bit) != 0;
    const bool operand_half = inner.fields.IsHalf(stencil.axis, half);
    inner.locations.set(operand_half ? code | bit : code & ~bit);
    facts.needs_shift |=
        FollowsLocation(stencil) && stencil.first + stencil.last() !=
                                        (half ? 1 : 0) - (operand_half ? 1 : 0);
  }
}

std::vector<std::string> ExprPrinter::NameParts(
    const std::function<std::string()>& fresh_name) {
  const bool too_long = std::ranges::any_of(roots_, [&](Expr root) {
    return Print(root, kLongestPlainLine).size() > kLongestPlainLine;
  });
  std::vector<std::string> lines;
  ExprMap<int> nesting;
  for (const Expr e : order_) {
    int depth = 0;
    for (int i = 0; i < e.operands().size(); ++i) {
      const Expr operand = e.operand(i);
      const bool chained = i == 0 && !InfixOperator(e.op()).empty() &&
                           e.op() != Op::kPower &&
                           PrecedenceOf(e) != Precedence::kComparison &&
                           PrecedenceOf(operand) == PrecedenceOf(e);
      depth = std::max(depth, nesting[operand] + (chained ? 0 : 1));
    }
    Facts& facts = facts_[e];
    if (depth >= kDeepestPlainLine ||
        (too_long && facts.uses > 1 && !e.operands().empty())) {
      const std::string value = Print(e);
      facts.name = fresh_name();
      lines.push_back(absl::StrCat("let ", facts.name, " = ", value));
      depth = 0;
    }
    nesting[e] = depth;
  }
  return lines;
}

std::string ExprPrinter::Print(Expr e, size_t limit) const {
  Text out = {.limit = limit};
  Emit(e, Precedence::kComparison, out);
  if (out.text.size() > limit)
    out.text.replace(limit, std::string::npos, "...");
  return out.text;
}

// How many cells past the plain name of its axis a coordinate lies.
double ExprPrinter::CoordinateOffset(Expr e) const {
  const auto& locations = facts_.at(e).locations;
  double placed = e.value();
  for (int code = 0; code < locations.size(); ++code) {
    if (locations[code]) placed = (code >> e.axis() & 1) * 0.5;
  }
  return e.subscripts()[0].constant() + e.value() - placed;
}

ExprPrinter::Precedence ExprPrinter::PrecedenceOf(Expr e) const {
  if (!facts_.at(e).name.empty()) return Precedence::kAtom;
  switch (e.op()) {
    case Op::kLess:
    case Op::kLessEqual:
    case Op::kEqual:
    case Op::kNotEqual:
      return Precedence::kComparison;
    case Op::kAdd:
    case Op::kSubtract:
      return Precedence::kSum;
    case Op::kMultiply:
    case Op::kDivide:
      return Precedence::kProduct;
    case Op::kNegate:
      return Precedence::kSign;
    case Op::kPower:
      return Precedence::kPower;
    case Op::kConstant:
      return e.value() < 0 ? Precedence::kSign : Precedence::kAtom;
    case Op::kCoordinate:
    case Op::kIndexValue:
      return IsPadDepth(e) || Leaf(e).find_first_of("+-*") == std::string::npos
                 ? Precedence::kAtom
                 : Precedence::kSum;
    default:
      return Precedence::kAtom;
  }
}

std::string ExprPrinter::Leaf(Expr e) const {
  if (e.op() == Op::kConstant) return NumberSource(e.value());
  if (e.op() == Op::kSymbol) return e.name();
  if (e.op() == Op::kRead) return ReadSource(e);
  const Index& index = e.subscripts()[0];
  if (e.op() == Op::kIndexValue) return IndexSource(index);

  const std::string_view axis = kAxisNames[e.axis()];
  if (IsPadDepth(e)) {
    if (index.constant() == 0) return e.name();
    return ReadSource(GridRead(e.name(), 0, program_.grid.axes, e.offset()));
  }
  if (!(index - Index::Variable(axis)).IsConstant()) {
    return absl::StrCat(axis, "[", ToString(index),
                        e.value() == 0 ? "]" : "+0.5]");
  }
  const double cells = CoordinateOffset(e);
  if (cells == 0) return std::string(axis);
  return absl::StrCat(
      axis, cells < 0 ? " - " : " + ",
      std::abs(cells) == 1 ? "" : NumberSource(std::abs(cells)) + "*", "h_",
      axis);
}

std::string ExprPrinter::ReadSource(Expr e) const {
  std::string text =
      e.name() + LevelSource(program_.backward ? -e.level() : e.level());
  const Field* field = Find(program_.fields, e.name());
  const std::vector<Index> subscripts =
      field != nullptr && !field->axes.empty()
          ? GridRead("", 0, program_.grid.axes, e.offset()).subscripts()
          : e.subscripts();
  bool plain = Find(program_.arrays, e.name()) == nullptr &&
               subscripts.size() <= kMaxAxes;
  for (int axis = 0; plain && axis < subscripts.size(); ++axis) {
    plain = subscripts[axis] == Index::Variable(kAxisNames[axis]);
  }
  for (int code = 0; field != nullptr && code < 1 << kMaxAxes; ++code) {
    if (!facts_.at(e).locations[code]) continue;
    for (const int axis : AxesOf(*field, program_.grid))
      plain &= ((code >> axis & 1) != 0) == field->staggered[axis];
  }
  if (plain || subscripts.empty()) return text;
  for (int i = 0; i < subscripts.size(); ++i) {
    absl::StrAppend(&text, i == 0 ? "[" : ", ", IndexSource(subscripts[i]));
  }
  return text + "]";
}

// What follows the operand: ".dx(order=4)", or ", x, order=4" inside a call.
std::string ExprPrinter::StencilSuffix(Expr e) const {
  const Stencil& stencil = e.stencil();
  const Stencil::Spelling& spelling = stencil.spelling;
  const std::string_view axis = kAxisNames[stencil.axis];
  if (!stencil.order) {
    return absl::StrCat(", ", axis, ", weights=", ListSource(stencil.weights),
                        ", first=", stencil.first);
  }
  const int usual_accuracy =
      *stencil.order == 0
          ? 2
          : facts_.at(e).fields.SpaceOrder(program_.grid.space_order);
  std::string arguments;
  if (spelling.accuracy != 0 && spelling.accuracy != usual_accuracy) {
    absl::StrAppend(&arguments, ", order=", spelling.accuracy);
  }
  if (spelling.shift || facts_.at(e).needs_shift) {
    const double middle = (stencil.first + stencil.last()) / 2.0;
    absl::StrAppend(&arguments,
                    ", shift=", NumberSource(spelling.shift.value_or(middle)));
  }
  if (spelling.user_weights) {
    absl::StrAppend(&arguments, ", weights=", ListSource(stencil.weights));
  }
  if (*stencil.order == 0) return absl::StrCat(", ", axis, arguments);

  constexpr std::array<std::string_view, 3> kSides = {"", "l", "r"};
  return absl::StrCat(
      ".d", axis, *stencil.order == 1 ? "" : absl::StrCat(*stencil.order),
      kSides[static_cast<int>(spelling.side)],
      arguments.empty() ? "" : absl::StrCat("(", arguments.substr(2), ")"));
}

void ExprPrinter::Emit(Expr e, Precedence least, Text& out) const {
  if (out.text.size() > out.limit) return;
  const bool parenthesized = PrecedenceOf(e) < least;
  if (parenthesized) out.text += '(';
  if (const std::string& name = facts_.at(e).name; !name.empty()) {
    out.text += name;
  } else if (e.operands().empty()) {
    out.text += Leaf(e);
  } else {
    EmitOperation(e, out);
  }
  if (parenthesized) out.text += ')';
}

void ExprPrinter::EmitOperation(Expr e, Text& out) const {
  if (const std::string_view infix = InfixOperator(e.op()); !infix.empty()) {
    const Precedence own = PrecedenceOf(e);
    const auto tighter = static_cast<Precedence>(static_cast<int>(own) + 1);
    const bool groups_left =
        own == Precedence::kSum || own == Precedence::kProduct;
    Emit(e.operand(0), groups_left ? own : tighter, out);
    out.text += infix;
    Emit(e.operand(1), e.op() == Op::kPower ? Precedence::kSign : tighter, out);
  } else if (e.op() == Op::kNegate) {
    out.text += '-';
    Emit(e.operand(0), Precedence::kSign, out);
  } else if (e.op() == Op::kStencil && e.stencil().order > 0) {
    // Without parentheses, `2.dx` would start with the number `2.`.
    const bool number = e.operand(0).IsConstant() && e.operand(0).value() > 0;
    if (number) out.text += '(';
    Emit(e.operand(0), Precedence::kAtom, out);
    if (number) out.text += ')';
    out.text += StencilSuffix(e);
  } else {
    out.text += CallName(e);
    for (int i = 0; i < e.operands().size(); ++i) {
      out.text += i == 0 ? "(" : ", ";
      Emit(e.operand(i), Precedence::kComparison, out);
    }
    if (e.op() == Op::kStencil) out.text += StencilSuffix(e);
    if (e.op() == Op::kSlice) out.text += ", " + NumberSource(e.value());
    out.text += ')';
  }
}

}  // namespace lamina::ir
